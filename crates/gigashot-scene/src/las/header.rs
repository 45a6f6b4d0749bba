//! What a LAS file says about its points.

use glam::DVec3;
use las::raw::Vlr;

use super::{Place, Shade, compressed::Compression};
use crate::{
    Error,
    error::{Result, intact, require},
};

/// For each point format, the length of its record, and where its colour lies or zero.
const FORMATS: [(usize, usize); 11] =
    [(20, 0), (28, 0), (26, 20), (34, 28), (57, 0), (63, 28), (30, 0), (36, 30), (38, 30), (59, 0), (67, 30)];

/// The records that name the coordinate system: as GeoTIFF's keys, and as well-known text.
const GEO_KEYS: u16 = 34735;
const WKT: u16 = 2112;

pub(super) struct Header {
    /// Where the points start. It is within the file.
    pub start: usize,
    pub count: u64,
    pub layout: Layout,
    pub scale: DVec3,
    pub offset: DVec3,
    /// In metres.
    pub unit: Option<f64>,
    pub compression: Option<Compression>,
}

/// Where things lie in a record.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub format: u8,
    pub length: usize,
    /// How many of its bytes the format does not name.
    pub extra: u16,
    colour: usize,
}

impl Header {
    pub fn read(file: &[u8]) -> Result<Self> {
        let raw =
            las::raw::Header::read_from(file).map_err(|error| Error::damaged(format_args!("its header: {error}")))?;
        let start = raw.offset_to_point_data as usize;
        let mut rest = (file.get(raw.header_size.into()..start))
            .ok_or_else(|| Error::damaged("its points do not start within the file"))?;
        // Writers miscount these, and only one of them can be needed.
        let records = (0..raw.number_of_variable_length_records).map_while(|_| Vlr::read_from(&mut rest, false).ok());
        let records: Vec<Vlr> = records.collect();
        let record = |user: &str, id: u16| {
            let found =
                records.iter().find(|record| record.user_id.starts_with(user.as_bytes()) && record.record_id == id);
            found.map(|record| &record.data[..])
        };

        let layout = Layout::new(raw.point_data_record_format & 0x3F, raw.point_data_record_length)?;
        let compression =
            match (raw.point_data_record_format & 0xC0, record(laz::LazVlr::USER_ID, laz::LazVlr::RECORD_ID)) {
                (0, _) => None,
                (_, Some(record)) => Some(Compression::new(record, layout)?),
                (_, None) => return Err(Error::damaged("it does not say how its points are compressed")),
            };
        let scale = DVec3::new(raw.x_scale_factor, raw.y_scale_factor, raw.z_scale_factor);
        let offset = DVec3::new(raw.x_offset, raw.y_offset, raw.z_offset);
        intact!(
            scale.is_finite() && offset.is_finite() && scale.abs().min_element() > 0.0,
            "its scale is zero or no number"
        );
        // The wide count is the only one that can pass 32 bits, and formats from 6 on leave the narrow one at zero.
        let count = match (raw.number_of_point_records, raw.large_file) {
            (0, Some(large)) => large.number_of_point_records,
            (narrow, _) => narrow.into(),
        };
        let projection = |id: u16| record("LASF_Projection", id);
        let unit = projection(WKT).and_then(unit_in_text).or_else(|| projection(GEO_KEYS).and_then(unit_in_keys));
        Ok(Self { start, count, layout, scale, offset, unit, compression })
    }
}

impl Layout {
    fn new(format: u8, length: u16) -> Result<Self> {
        require!(
            usize::from(format) < FORMATS.len(),
            "point format {format} is not known; save it as one from 0 to 10"
        );
        let (least, colour) = FORMATS[usize::from(format)];
        intact!(usize::from(length) >= least, "a point of format {format} cannot be {length} bytes long");
        Ok(Self { format, length: length.into(), extra: length - least as u16, colour })
    }

    #[inline(always)]
    pub fn point(&self, record: &[u8]) -> (Place, Shade) {
        let place = bytemuck::pod_read_unaligned(&record[..12]);
        let [red, green, blue] = match self.colour {
            0 => [0; 3],
            at => bytemuck::pod_read_unaligned(&record[at..at + 6]),
        };
        (place, [red, green, blue, u16::from_le_bytes([record[12], record[13]])])
    }

    #[inline(always)]
    pub fn is_withheld(&self, record: &[u8]) -> bool {
        record[15] & if self.format < 6 { 0x80 } else { 0x04 } != 0
    }
}

/// The last unit of a projected system, which is that of its axes. A vertical system may follow it.
fn unit_in_text(text: &[u8]) -> Option<f64> {
    let text = String::from_utf8_lossy(text);
    let projected = text.split_once("PROJC")?.1.split("VERT").next()?;
    let factor = projected.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?;
    factor.trim().parse().ok().filter(|metres| (1e-3..=1e4).contains(metres))
}

/// From `ProjLinearUnitsGeoKey`, which holds an EPSG code.
fn unit_in_keys(keys: &[u8]) -> Option<f64> {
    let mut keys = keys.chunks_exact(8).skip(1).map(bytemuck::pod_read_unaligned::<[u16; 4]>);
    match keys.find(|key| key[0] == 3076)?[3] {
        9001 => Some(1.0),
        9002 => Some(0.3048),
        9003 => Some(1200.0 / 3937.0),
        _ => None,
    }
}
