//! A small picture of a render, which fills in as its tiles arrive.

use std::ops::Range;

use gigashot_image::{PixelFormat, Progress, Size};

use super::preview::fit;

const WITHIN: [u32; 2] = [1280, 1280];

/// Dims the preview, over which the page lays this picture.
const VEIL: [u8; 4] = [16, 18, 22, 184];

/// Samples along each side of a pixel. The job's threads wait while they are taken.
const SAMPLES: u32 = 3;

pub(super) struct Watch {
    full: Size,
    pub size: Size,
    pub pixels: Vec<[u8; 4]>,
}

impl Watch {
    pub fn new(full: Size) -> Self {
        let size = fit(full, WITHIN);
        Self { full, size, pixels: vec![VEIL; size.area() as usize] }
    }

    /// A tile that needed no painting only lifts the veil.
    pub fn add(&mut self, Progress { region, pixels, .. }: &Progress<'_>) {
        let across = Axis { start: region.x, length: region.width, full: self.full.width, small: self.size.width };
        let down = Axis { start: region.y, length: region.height, full: self.full.height, small: self.size.height };
        let tile = pixels.map(|pixels| (pixels.format(), pixels.rows().collect::<Vec<_>>()));
        for (x, y) in down.owned().flat_map(|y| across.owned().map(move |x| (x, y))) {
            let mean = |(format, rows): &(PixelFormat, Vec<&[u8]>)| {
                let places = down.samples(y).flat_map(|row| across.samples(x).map(move |column| (row, column)));
                let samples = places.map(|(row, column)| rgba(*format, &rows[row][column * format.bytes()..]));
                let sums =
                    samples.fold([0; 4], |sums, sample| std::array::from_fn(|at| sums[at] + u32::from(sample[at])));
                sums.map(|sum: u32| (sum / (SAMPLES * SAMPLES)) as u8)
            };
            self.pixels[(y * self.size.width + x) as usize] = tile.as_ref().map_or([0; 4], mean);
        }
    }
}

/// A tile's extent along one axis, and the two pictures' sides.
#[derive(Clone, Copy)]
struct Axis {
    start: u32,
    length: u32,
    full: u32,
    small: u32,
}

impl Axis {
    /// The small picture's pixels whose centres lie in the tile.
    fn owned(self) -> Range<u32> {
        let first = |edge: u32| (f64::from(edge) * f64::from(self.small) / f64::from(self.full) - 0.5).ceil() as u32;
        first(self.start)..first(self.start + self.length)
    }

    /// The tile's pixels that stand for one of those.
    fn samples(self, at: u32) -> impl Iterator<Item = usize> {
        (0..SAMPLES).map(move |sample| {
            let share = (f64::from(at) + (f64::from(sample) + 0.5) / f64::from(SAMPLES)) / f64::from(self.small);
            ((share * f64::from(self.full)) as u32).saturating_sub(self.start).min(self.length - 1) as usize
        })
    }
}

fn rgba(format: PixelFormat, pixel: &[u8]) -> [u8; 4] {
    std::array::from_fn(|channel| match format.depth() {
        _ if channel >= format.channels() => u8::MAX,
        4 => {
            let light = f32::from_ne_bytes(pixel.as_chunks().0[channel]);
            // Near enough to sRGB for a glance.
            (255.0 * if channel < 3 { light.sqrt() } else { light }) as u8
        }
        depth => pixel[depth * channel + depth - 1],
    })
}
