//! A source whose every pixel is known, and ways to save it.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use gigashot_image::*;

/// Gradients, flat squares and noise; blank outside `covered`.
pub struct Pattern {
    pub size: Size,
    pub alpha: bool,
    pub covered: Region,
    pub painted: AtomicU64,
}

impl Pattern {
    pub fn new(width: u32, height: u32, alpha: bool) -> Self {
        let size = Size { width, height };
        Self { size, alpha, covered: Region::whole(size), painted: AtomicU64::new(0) }
    }

    /// Blank but for a rectangle.
    pub fn covering(self, covered: &str) -> Self {
        Self { covered: covered.parse().unwrap(), ..self }
    }

    /// All of it, at eight bits a channel.
    pub fn bytes(&self) -> Vec<u8> {
        self.expected(Region::whole(self.size), if self.alpha { PixelFormat::Rgba8 } else { PixelFormat::Rgb8 })
    }

    pub fn at(&self, x: u32, y: u32) -> [u16; 4] {
        if self.is_blank(Region { x, y, width: 1, height: 1 }) {
            return if self.alpha { [0; 4] } else { [0x2020, 0x4040, 0x6060, 0xffff] };
        }
        let hash = (x.wrapping_mul(0x9e37_79b1) ^ y.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0xc2b2_ae35);
        let wave = |at: u32| ((at % 131_070) as i32 - 65535).unsigned_abs() as u16;
        let noise = if (x / 96 + y / 160) % 3 == 1 { hash >> 21 } else { 0 };
        let square = if (x / 48 + y / 48).is_multiple_of(2) { 0x5000 } else { 0x9000 };
        [wave(x * 97 + noise), wave(y * 131 + noise), square, if self.alpha { wave((x + y) * 211) } else { 0xffff }]
    }

    /// The bytes of a region, worked out with no help from the scheduler.
    pub fn expected(&self, region: Region, format: PixelFormat) -> Vec<u8> {
        let mut bytes = Vec::new();
        for y in region.y..region.y + region.height {
            for x in region.x..region.x + region.width {
                for value in &self.at(x, y)[..format.channels()] {
                    match format.depth() {
                        1 => bytes.push((value >> 8) as u8),
                        2 => bytes.extend(value.to_ne_bytes()),
                        _ => bytes.extend((f32::from(value >> 6) / 256.0).to_ne_bytes()),
                    }
                }
            }
        }
        bytes
    }

    pub fn save(&self, path: &Path, options: &OutputOptions) -> Result<(), OutputError> {
        Output::plan(path, self.size, self.alpha, options)?.save(self, &Fingerprint::default(), &mut no_progress)
    }
}

impl Source for Pattern {
    fn size(&self) -> Size {
        self.size
    }

    fn has_alpha(&self) -> bool {
        self.alpha
    }

    fn painter(&self) -> Box<dyn Painter + '_> {
        Box::new(self)
    }

    fn is_blank(&self, Region { x, y, width, height }: Region) -> bool {
        let covered = self.covered;
        x >= covered.x + covered.width
            || y >= covered.y + covered.height
            || x + width <= covered.x
            || y + height <= covered.y
    }
}

impl Painter for &Pattern {
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError> {
        assert!(target.format().has_alpha() || !self.alpha);
        assert!(region.x + region.width <= self.size.width && region.y + region.height <= self.size.height);
        self.painted.fetch_add(region.size().area(), Ordering::Relaxed);
        for y in 0..region.height {
            let row = self.expected(Region { y: region.y + y, height: 1, ..region }, target.format());
            target.row(y as usize).copy_from_slice(&row);
        }
        Ok(())
    }
}

/// Options from their settings-file form.
pub fn options(json: serde_json::Value) -> OutputOptions {
    serde_json::from_value(json).unwrap()
}

/// Every file under a folder, by its path from there.
pub fn files(folder: &Path) -> std::collections::BTreeMap<String, Vec<u8>> {
    let mut found = std::collections::BTreeMap::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            found.extend(files(&entry.path()).into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)));
        } else {
            found.insert(name, std::fs::read(entry.path()).unwrap());
        }
    }
    found
}

/// The size and pixels of a PNG, by a reader that checks every sum.
pub fn read_png(bytes: &[u8]) -> (Size, Vec<u8>) {
    let mut checks = png::DecodeOptions::default();
    checks.set_ignore_adler32(false);
    let mut reader = png::Decoder::new_with_options(std::io::Cursor::new(bytes), checks).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    reader.finish().unwrap();
    if frame.bit_depth == png::BitDepth::Sixteen {
        pixels.as_chunks_mut().0.iter_mut().for_each(|pair| *pair = u16::from_be_bytes(*pair).to_ne_bytes());
    }
    (Size { width: frame.width, height: frame.height }, pixels)
}

pub fn mean_error(a: &[u8], b: &[u8]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}
