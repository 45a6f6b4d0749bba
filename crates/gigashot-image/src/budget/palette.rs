//! Palettes with alpha, for which no library under a permissive licence will do.
//!
//! A sample of the colours is split again and again where it varies most, which gives a first palette of every
//! length at once. Lloyd's iteration then settles the one that is wanted. Opaque stays opaque, and clear stays clear.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use gigashot_lanes::{F, I, Isa, LANES, Simd, dispatch};

use crate::pixels::Pixels;

type Rgba = [u8; 4];

const MOST_ENTRIES: usize = 256;
const MOST_SAMPLES: usize = 1 << 16;
const ROUNDS: usize = 3;

/// A colour of the picture.
#[derive(Clone, Copy)]
struct Sample {
    colour: Rgba,
    point: [f32; 4],
    weight: f32,
}

/// What a picture's palettes are made from.
pub struct Colours {
    isa: Isa,
    samples: Vec<Sample>,
    /// The first palette of each length, shortest first.
    starts: Vec<Vec<Rgba>>,
}

pub struct Palette {
    isa: Isa,
    entries: Vec<Rgba>,
}

/// Where a colour lies in a space of even differences: luma and two chromas, all times alpha, and alpha.
/// Chroma is stretched, since a map that has lost a hue has lost more than one that has lost a shade.
#[inline(always)]
fn point([red, green, blue, alpha]: Rgba) -> [f32; 4] {
    const APART: f32 = 1000.0;
    let [red, green, blue, alpha] = [f32::from(red), f32::from(green), f32::from(blue), f32::from(alpha)];
    let (luma, cover) = (0.3 * red + 0.55 * green + 0.15 * blue, alpha * (1.0 / 255.0));
    let gap = if alpha == 255.0 {
        APART
    } else if alpha == 0.0 {
        -APART
    } else {
        0.0
    };
    [(luma - 128.0) * cover, 0.9 * (red - luma) * cover, 0.65 * (blue - luma) * cover, 0.5 * alpha + gap]
}

/// Clear, partly clear, or opaque.
fn class(colour: Rgba) -> u8 {
    colour[3].min(1) + colour[3] / 255
}

fn colour_of(pixel: &[u8]) -> Rgba {
    match pixel.get(3) {
        Some(0) => [0; 4],
        alpha => [pixel[0], pixel[1], pixel[2], alpha.copied().unwrap_or(255)],
    }
}

fn colours_of(pixels: Pixels<'_>) -> impl Iterator<Item = Rgba> {
    pixels.bytes.chunks_exact(pixels.format.bytes()).map(colour_of)
}

impl Colours {
    pub fn of(picture: Pixels<'_>, isa: Isa) -> Self {
        let mut samples = sample(picture);
        let mut groups =
            Vec::from_iter(samples.chunk_by_mut(|a, b| class(a.colour) == class(b.colour)).map(Group::new));
        let mut starts = Vec::new();
        loop {
            starts.push(groups.iter().map(|group| group.mean).collect());
            let widest = (0..groups.len()).max_by(|&a, &b| groups[a].spread.total_cmp(&groups[b].spread));
            match widest.filter(|&at| groups.len() < MOST_ENTRIES && groups[at].samples.len() > 1) {
                Some(at) => {
                    let halves = groups.swap_remove(at).split();
                    groups.extend(halves);
                }
                None => break,
            }
        }
        Self { isa, samples, starts }
    }

    /// The lengths that a palette may have. The longest is exact if the picture has no more colours than that.
    pub fn counts(&self) -> RangeInclusive<usize> {
        let (least, most) = (self.starts[0].len(), self.starts[0].len() + self.starts.len() - 1);
        least.max(2).min(most)..=most
    }

    pub fn palette(&self, count: usize) -> Palette {
        let mut palette = Palette { isa: self.isa, entries: self.starts[count - self.starts[0].len()].clone() };
        for _ in 0..ROUNDS {
            let mut means = vec![Mean::default(); count];
            let nearest = palette.nearest(self.samples.iter().map(|sample| sample.point));
            self.samples.iter().zip(nearest).for_each(|(sample, entry)| means[usize::from(entry)].add(sample));
            for (entry, mean) in palette.entries.iter_mut().zip(means).filter(|(_, mean)| mean.weight > 0.0) {
                *entry = mean.colour();
            }
        }
        // PNG lists alphas only up to the last entry that is not opaque.
        palette.entries.sort_by_key(|entry| entry[3]);
        palette
    }
}

/// Distinct colours, in order of alpha: those of evenly spread pixels, one of each class, and all if they are few.
fn sample(picture: Pixels<'_>) -> Vec<Sample> {
    let (mut few, mut classes, mut last) = (BTreeSet::new(), [None; 3], None);
    for colour in colours_of(picture).filter(|&colour| last.replace(colour) != Some(colour)) {
        classes[usize::from(class(colour))] = Some(colour);
        few.extend((few.len() <= MOST_ENTRIES).then_some(colour));
        if few.len() > MOST_ENTRIES && !(picture.format.has_alpha() && classes.contains(&None)) {
            break;
        }
    }
    let (step, bytes) = ((picture.size.area() as usize).div_ceil(MOST_SAMPLES), picture.format.bytes());
    // One pixel of each run, at a place that no grid in the picture can keep step with.
    let place = |run: u64| (run.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % step;
    let runs = picture.bytes.chunks(step * bytes).zip(0..);
    let mut colours =
        Vec::from_iter(runs.filter_map(|(pixels, run)| pixels.chunks(bytes).nth(place(run))).map(colour_of));
    colours.extend(few.into_iter().chain(classes.into_iter().flatten()));
    colours.sort_unstable_by_key(|&colour| u32::from_le_bytes(colour));
    let runs = colours.chunk_by(|a, b| a == b);
    runs.map(|run| Sample { colour: run[0], point: point(run[0]), weight: run.len() as f32 }).collect()
}

/// Samples that share an entry.
struct Group<'a> {
    samples: &'a mut [Sample],
    mean: Rgba,
    /// The axis along which they vary most, their middle on it, and their squared distance from that.
    axis: usize,
    middle: f64,
    spread: f64,
}

impl<'a> Group<'a> {
    fn new(samples: &'a mut [Sample]) -> Self {
        let (mut mean, mut sums, mut squares) = (Mean::default(), [0.0; 4], [0.0; 4]);
        for sample in &*samples {
            mean.add(sample);
            for (axis, value) in sample.point.map(f64::from).into_iter().enumerate() {
                sums[axis] += f64::from(sample.weight) * value;
                squares[axis] += f64::from(sample.weight) * value * value;
            }
        }
        let spreads: [f64; 4] = std::array::from_fn(|axis| squares[axis] - sums[axis] * sums[axis] / mean.weight);
        let axis = (0..4).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).expect("there are axes");
        let spread = if samples.len() > 1 { spreads[axis].max(0.0) } else { -1.0 };
        Self { samples, mean: mean.colour(), axis, middle: sums[axis] / mean.weight, spread }
    }

    fn split(self) -> [Self; 2] {
        let mut below = 0;
        for at in 0..self.samples.len() {
            if f64::from(self.samples[at].point[self.axis]) < self.middle {
                self.samples.swap(at, below);
                below += 1;
            }
        }
        let below = below.clamp(1, self.samples.len() - 1);
        <[_; 2]>::from(self.samples.split_at_mut(below)).map(Self::new)
    }
}

#[derive(Clone, Copy, Default)]
struct Mean {
    /// Colour times alpha, and alpha.
    sums: [f64; 4],
    weight: f64,
    heaviest: (f32, Rgba),
}

impl Mean {
    fn add(&mut self, sample: &Sample) {
        let ([red, green, blue, alpha], weight) = (sample.colour.map(f64::from), f64::from(sample.weight));
        self.sums.iter_mut().zip([red, green, blue, 1.0]).for_each(|(sum, value)| *sum += value * alpha * weight);
        self.weight += weight;
        if sample.weight > self.heaviest.0 {
            self.heaviest = (sample.weight, sample.colour);
        }
    }

    /// A colour that is most of the weight, such as a background, is kept exactly.
    fn colour(&self) -> Rgba {
        let [red, green, blue, alpha] = self.sums;
        match 2.0 * f64::from(self.heaviest.0) > self.weight {
            true => self.heaviest.1,
            false => [red / alpha, green / alpha, blue / alpha, alpha / self.weight].map(|value| (value + 0.5) as u8),
        }
    }
}

impl Palette {
    pub fn entries(&self) -> &[Rgba] {
        &self.entries
    }

    /// Each pixel's nearest entry.
    pub fn indices(&self, pixels: Pixels<'_>) -> Vec<u8> {
        self.nearest(colours_of(pixels).map(point))
    }

    fn nearest(&self, mut points: impl Iterator<Item = [f32; 4]>) -> Vec<u8> {
        let (entries, mut indices) = (Vec::from_iter(self.entries.iter().copied().map(point)), Vec::new());
        loop {
            let (mut axes, mut count) = ([[0.0; LANES]; 4], 0);
            for point in points.by_ref().take(LANES) {
                axes.iter_mut().zip(point).for_each(|(axis, value)| axis[count] = value);
                count += 1;
            }
            if count == 0 {
                return indices;
            }
            let nearest = dispatch!(self.isa, simd => nearest_entries(simd, &entries, &axes));
            indices.extend(nearest[..count].iter().map(|&entry| entry as u8));
        }
    }
}

#[inline(always)]
fn nearest_entries<S: Simd>(simd: S, entries: &[[f32; 4]], axes: &[[f32; LANES]; 4]) -> [i32; LANES] {
    let axes = [F::new(simd, axes[0]), F::new(simd, axes[1]), F::new(simd, axes[2]), F::new(simd, axes[3])];
    let mut best = I::splat(simd, i32::MAX);
    for (index, entry) in (0..).zip(entries) {
        let [a, b, c, d] = [axes[0] - entry[0], axes[1] - entry[1], axes[2] - entry[2], axes[3] - entry[3]];
        // Distances order as their bits do, and can spare the lowest eight for the index.
        best = best.min(((a * a + b * b) + (c * c + d * d)).to_bits() & !255 | index);
    }
    best.array()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{PixelFormat, Size};

    #[test]
    fn few_colours_are_kept_exactly_however_rare_on_every_instruction_set() {
        let mut random = fastrand::Rng::with_seed(11);
        let mut pixels = vec![[9, 9, 9, 255]; 600 * 300];
        for _ in 0..255 {
            pixels[random.usize(..600 * 300)] =
                [random.u8(..4), random.u8(..4), random.u8(..), [1, 200, 255][random.usize(..3)]];
        }
        let picture =
            Pixels { format: PixelFormat::Rgba8, size: Size { width: 600, height: 300 }, bytes: pixels.as_flattened() };
        for isa in Isa::available() {
            let colours = Colours::of(picture, isa);
            let palette = colours.palette(*colours.counts().end());
            assert!(palette.indices(picture).iter().map(|&index| &palette.entries()[usize::from(index)]).eq(&pixels));
        }
    }
}
