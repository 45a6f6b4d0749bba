//! Where an image lies on the ground, as GeoTIFF and world files say it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The usual systems whose coordinates are degrees, or are taken from the middle of the earth.
const UNPROJECTED: [u16; 17] =
    [4167, 4171, 4230, 4258, 4267, 4269, 4277, 4283, 4326, 4490, 4612, 4674, 4978, 4979, 6318, 6668, 7844];

/// The place of an image on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Georeference {
    /// Easting and northing are each `a column + b row + c`, where (0, 0) is the top-left corner of the top-left pixel
    /// that is written.
    pub pixel_to_ground: [[f64; 3]; 2],
    /// The system that they are in, if it is known.
    pub crs: Option<Crs>,
}

/// A projected coordinate reference system: `EPSG:32633`, or with one for heights, `EPSG:25832+7837`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Crs {
    projected: u16,
    vertical: Option<u16>,
}

impl Georeference {
    /// The text of an Esri world file, which counts from the middle of the top-left pixel.
    pub fn world_file(&self) -> String {
        let [[a, b, c], [d, e, f]] = self.pixel_to_ground;
        [a, d, b, e, c + (a + b) / 2.0, f + (d + e) / 2.0].map(|term| format!("{}\n", term + 0.0)).concat()
    }

    /// The text of the `.aux.xml` file from which GDAL takes the system of an image that cannot hold one.
    pub fn aux_xml(&self) -> Option<String> {
        self.crs.map(|crs| format!("<PAMDataset>\n  <SRS>{crs}</SRS>\n</PAMDataset>\n"))
    }

    /// GeoTIFF's tags that place the pixels, with their values.
    pub(crate) fn model_tags(&self) -> Vec<(u16, Vec<f64>)> {
        let [[a, b, c], [d, e, f]] = self.pixel_to_ground;
        if b == 0.0 && d == 0.0 && a > 0.0 && e < 0.0 {
            // A scale and a tie point, which is all that many readers know.
            vec![(33550, vec![a, -e, 0.0]), (33922, vec![0.0, 0.0, 0.0, c, f, 0.0])]
        } else {
            vec![(34264, [[a, b, 0.0, c], [d, e, 0.0, f], [0.0; 4], [0.0, 0.0, 0.0, 1.0]].concat())]
        }
    }

    /// GeoTIFF's directory of keys, if there is a system. With or without it, coordinates are those of pixels' corners.
    pub(crate) fn keys(&self) -> Option<Vec<u16>> {
        let Crs { projected, vertical } = self.crs?;
        // The model is projected, and a pixel is an area.
        let mut keys = vec![(1024, 1), (1025, 1), (3072, projected)];
        keys.extend(vertical.map(|code| (4096, code)));
        // GDAL heeds the vertical system only in GeoTIFF 1.1.
        let header = [1, 1, vertical.is_some().into(), keys.len() as u16];
        Some(header.into_iter().chain(keys.into_iter().flat_map(|(key, value)| [key, 0, 1, value])).collect())
    }
}

impl FromStr for Crs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let code = |part: &str| {
            let part = part.trim().to_uppercase();
            let code =
                part.trim_start_matches("EPSG:").trim_start().parse().ok().filter(|code| (1024..32767).contains(code));
            code.ok_or("expected an EPSG code from 1024 to 32766, such as EPSG:32633 or EPSG:25832+7837")
        };
        let (projected, vertical) = text.split_once('+').map_or((text, None), |(first, second)| (first, Some(second)));
        let crs = Self { projected: code(projected)?, vertical: vertical.map(code).transpose()? };
        if UNPROJECTED.contains(&crs.projected) {
            return Err("that system is not a projection, so nothing in it is true to scale; export the scene in a \
                        projected one, such as its UTM zone"
                .into());
        }
        Ok(crs)
    }
}

impl fmt::Display for Crs {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "EPSG:{}", self.projected)?;
        self.vertical.map_or(Ok(()), |code| write!(out, "+{code}"))
    }
}

impl From<Crs> for String {
    fn from(crs: Crs) -> Self {
        crs.to_string()
    }
}

impl TryFrom<String> for Crs {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
