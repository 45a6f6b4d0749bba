//! Tiled TIFF 6.0 with overviews. The directories come last, so the choice of BigTIFF can wait for the true size.
//! One with a georeference is then [rearranged](super::cog).

use std::io;

use super::archive::{Body, Extent, Index};
use super::{cog, tiles_under};
use crate::codec::icc;
use crate::pyramid::Pyramid;
use crate::pyramid::grid::{Grid, Tile};
use crate::{Dpi, Georeference, NO_DATA, OutputOptions, PixelFormat};

pub struct Tiff {
    grid: Grid,
    pixels: PixelFormat,
    dpi: Option<Dpi>,
    georeference: Option<Georeference>,
    /// Each level's tiles, row by row.
    pub levels: Vec<Vec<Extent>>,
}

/// A type of value: its number in the format, and the bytes of each word.
#[derive(Clone, Copy, PartialEq)]
pub struct Kind(u16, usize);

const ASCII: Kind = Kind(2, 1);
const SHORT: Kind = Kind(3, 2);
pub const LONG: Kind = Kind(4, 4);
/// Two words a value.
const RATIONAL: Kind = Kind(5, 4);
const UNDEFINED: Kind = Kind(7, 1);
const DOUBLE: Kind = Kind(12, 8);
pub const LONG8: Kind = Kind(16, 8);

struct Field {
    tag: u16,
    kind: Kind,
    bytes: Vec<u8>,
}

fn field<T: Into<u64>>(tag: u16, kind: Kind, words: impl IntoIterator<Item = T>) -> Field {
    Field { tag, kind, bytes: words.into_iter().flat_map(|word| little_endian(word.into(), kind.1)).collect() }
}

fn little_endian(value: u64, bytes: usize) -> impl Iterator<Item = u8> {
    value.to_le_bytes().into_iter().take(bytes)
}

impl Tiff {
    pub fn new(
        &Pyramid { grid, pixels, .. }: &Pyramid,
        &OutputOptions { dpi, georeference, .. }: &OutputOptions,
    ) -> Self {
        let levels = (0..=grid.top).map(|level| vec![Extent::default(); grid.tiles(level).area() as usize]).collect();
        Self { grid, pixels, dpi, georeference, levels }
    }

    fn fields(&self, level: u32, address: Kind) -> Vec<Field> {
        let (size, tiles) = (self.grid.pixels(level), &self.levels[level as usize]);
        let short = |tag, value: u16| field(tag, SHORT, [value]);
        let mut fields = vec![
            field(254, LONG, [level > 0]), // Is an overview.
            field(256, LONG, [size.width]),
            field(257, LONG, [size.height]),
            short(259, 8), // Deflate.
            short(284, 1), // Interleaved.
            field(322, LONG, [self.grid.side]),
            field(323, LONG, [self.grid.side]),
            field(324, address, tiles.iter().map(|tile| tile.offset)),
            field(325, LONG, tiles.iter().map(|tile| tile.length)),
        ];
        if self.pixels == PixelFormat::LinearRgbaF32 {
            // One grey sample of 32 bits, a float, with the predictor for those.
            fields.extend([short(277, 1), short(262, 1), short(258, 32), short(339, 3), short(317, 3)]);
            fields.push(field(42113, ASCII, format!("{:e}\0", f64::from(NO_DATA)).bytes()));
        } else {
            // RGB, predicted from the left.
            fields.extend([short(277, self.pixels.channels() as u16), short(262, 2), short(317, 2)]);
            fields.push(field(258, SHORT, vec![8 * self.pixels.depth() as u16; self.pixels.channels()]));
            fields.push(field(34675, UNDEFINED, icc::srgb()));
            fields.extend(self.pixels.has_alpha().then(|| short(338, 2))); // Straight alpha.
        }
        if let Some(place) = self.georeference.filter(|_| level == 0) {
            let tags = place.model_tags().into_iter();
            fields.extend(tags.map(|(tag, values)| field(tag, DOUBLE, values.into_iter().map(f64::to_bits))));
            fields.extend(place.keys().map(|keys| field(34735, SHORT, keys)));
        }
        if let Some(dpi) = self.dpi {
            let per_inch = [(dpi.get() * 1000.0).round() as u32, 1000 << level];
            fields.extend([field(282, RATIONAL, per_inch), field(283, RATIONAL, per_inch), short(296, 2)]);
        }
        fields.sort_by_key(|field| field.tag);
        fields
    }

    /// The start of a file whose first directory is at `start`.
    pub fn header(start: u64, address: Kind) -> Vec<u8> {
        let magic: &[u8] = if address == LONG { b"II*\0" } else { b"II+\0\x08\0\0\0" };
        magic.iter().copied().chain(little_endian(start, address.1)).collect()
    }

    /// Each level's directory and then its long values, for the place `start`. Offsets are of the kind `address`.
    pub fn directories(&self, start: u64, address: Kind) -> Vec<u8> {
        let (width, count_width) = (address.1, if address == LONG { 2 } else { 8 });
        let mut out = Vec::new();
        for level in 0..=self.grid.top {
            let fields = self.fields(level, address);
            let mut free = start + (out.len() + count_width + fields.len() * (4 + 2 * width) + width) as u64;
            out.extend(little_endian(fields.len() as u64, count_width));
            for Field { tag, kind, bytes } in &fields {
                out.extend([*tag, kind.0].map(u16::to_le_bytes).as_flattened());
                out.extend(little_endian((bytes.len() / kind.1 / if *kind == RATIONAL { 2 } else { 1 }) as u64, width));
                if bytes.len() <= width {
                    out.extend(bytes.iter().chain(&[0; 8]).take(width));
                } else {
                    out.extend(little_endian(free, width));
                    free += bytes.len().next_multiple_of(2) as u64;
                }
            }
            out.extend(little_endian(if level < self.grid.top { free } else { 0 }, width));
            for field in fields.iter().filter(|field| field.bytes.len() > width) {
                // Each starts on a word boundary.
                out.extend(field.bytes.iter().chain(&[0]).take(field.bytes.len().next_multiple_of(2)));
            }
        }
        out
    }
}

impl Index for Tiff {
    const DATA_START: u64 = 16;
    const SPARSE: bool = false;

    fn add(&mut self, top: Tile, level: u32, extent: Extent) {
        let across = self.grid.tiles(level).width as usize;
        for Tile { x, y, .. } in tiles_under(top, level) {
            self.levels[level as usize][y as usize * across + x as usize] = extent;
        }
    }

    fn publish(self, mut body: Body) -> io::Result<()> {
        if self.georeference.is_some() {
            return cog::write(self, &mut body.file, &body.output);
        }
        let start = body.end.next_multiple_of(2);
        let (mut trailer, mut address) = (self.directories(start, LONG), LONG);
        if start + trailer.len() as u64 > u32::MAX.into() {
            (trailer, address) = (self.directories(start, LONG8), LONG8);
        }
        trailer.splice(..0, (body.end..start).map(|_| 0));
        body.enclose::<Self>(Self::header(start, address), &trailer)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use gigashot_testkit::{output_of, program};

    use super::super::Store;
    use super::super::archive::Archive;
    use super::*;
    use crate::buffer::Buffer;
    use crate::codec::Scratch;
    use crate::pixels::Pixels;
    use crate::pyramid::journal::Entry;
    use crate::{Format, Region, Size};

    #[test]
    fn a_file_past_4_gib_becomes_bigtiff() {
        let Some(vips) = program("vips") else { return };
        let folder = tempfile::tempdir().unwrap();
        let (path, size) = (folder.path().join("out.tif"), Size { width: 256, height: 256 });
        let pyramid = Pyramid::new(Format::Tiff, Region::whole(size), PixelFormat::Rgb8, &Default::default());
        let (pixels, mut bytes) = ([10, 20, 30].repeat(256 * 256), Buffer::default());
        let pixels = Pixels { format: PixelFormat::Rgb8, size, bytes: &pixels };
        pyramid.codec.encode(pixels, &mut Scratch::for_this_cpu().unwrap(), &mut bytes).unwrap();
        for (gap, magic) in [(u32::MAX - 100_000, b"II*"), (u32::MAX - 100, b"II+"), (u32::MAX, b"II+")] {
            let mut archive =
                Archive::open(Tiff::new(&pyramid, &Default::default()), &folder.path().join("data"), &path).unwrap();
            // A hole in the file stands for other tiles.
            archive.keep(Entry { tile: pyramid.grid.root(), offset: 16, length: gap, crc: 0 }).unwrap();
            archive.put(pyramid.grid.root(), &bytes).unwrap();
            Box::new(archive).publish().unwrap();
            let mut start = [0; 3];
            std::io::Read::read_exact(&mut std::fs::File::open(&path).unwrap(), &mut start).unwrap();
            assert_eq!(&start, magic);
            let read = output_of(std::process::Command::new(&vips).arg("getpoint").arg(&path).args(["255", "255"]));
            assert_eq!(read.trim(), "10 20 30");
        }
    }
}
