//! A picture of the light from all around, prepared for lanes to read.

use std::{
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
};

use gigashot_lanes::{F, I, Simd};
use glam::Vec3;
use rayon::prelude::*;

use super::globe::Globe;
use crate::{curves::atan2_turns, vector::Triple};

/// The width of the level for each roughness: 0, 1/16, and then each eighth. The first two are merely that small.
const WIDTHS: [usize; 10] = [2048, 512, 256, 128, 64, 64, 64, 64, 64, 64];

/// An equirectangular environment: the top row looks along +Y, the middle column along +X, and columns turn towards +Z.
pub struct Panorama {
    /// Texels of 9 bits a channel and a shared exponent, relative to `unit`. Each level has a border of one texel.
    words: Vec<i32>,
    /// For each level: first those of [`WIDTHS`], without the sun; then the whole picture, halved again and again.
    starts: Vec<i32>,
    sizes: [Vec<i32>; 2],
    pub(super) unit: f32,
    /// Without the sun.
    pub(super) mean: [f32; 3],
    /// Its direction and irradiance.
    pub(super) sun: Option<(Vec3, Vec3)>,
}

impl Panorama {
    /// From linear red, green and blue, top row first; `None` unless they fill whole rows. What is negative or not a
    /// number counts as black. Works on the current rayon pool.
    pub fn new(width: usize, pixels: Vec<[f32; 3]>) -> Option<Self> {
        let height = pixels.len().checked_div(width).filter(|height| *height > 0 && height * width == pixels.len())?;
        let tamed = |pixel: [f32; 3]| Vec3::from(pixel.map(|value| if value > 0.0 { value.min(1e15) } else { 0.0 }));
        Some(Self::of(Globe { width, height, texels: pixels.into_iter().map(tamed).collect() }))
    }

    /// A grey room with three soft boxes, in which white matte shows about 1. Its key light is to the left of +Z.
    pub fn studio() -> Self {
        /// Where each box stands, the tangents of its half sides, and its radiance.
        const BOXES: [([f32; 3], [f32; 2], f32); 3] = [
            ([-0.5, 0.62, 0.6], [0.3, 0.24], 12.0),
            ([0.9, 0.25, 0.35], [0.2, 0.42], 3.5),
            ([0.2, 0.6, -0.75], [0.5, 0.14], 7.0),
        ];
        let boxes = BOXES.map(|(place, half, radiance)| {
            let axis = Vec3::from(place).normalize();
            let across = axis.cross(Vec3::Y).normalize();
            (axis, [across / half[0], across.cross(axis) / half[1]], radiance)
        });
        let ease = |amount: f32| amount * amount * (3.0 - 2.0 * amount);
        Self::of(Globe::of(512, |toward| {
            let lamps = boxes.iter().filter(|(axis, ..)| axis.dot(toward) > 0.0).map(|(axis, sides, radiance)| {
                let inside = |side: &Vec3| 0.5 + 4.0 * (1.0 - (side.dot(toward) / axis.dot(toward)).abs());
                sides.iter().map(|side| ease(inside(side).clamp(0.0, 1.0))).product::<f32>() * radiance
            });
            Vec3::splat(0.26 + 0.2 * ease(0.5 + 0.5 * toward.y) + lamps.sum::<f32>())
        }))
    }

    fn of(whole: Globe) -> Self {
        let sharpest = whole.width.next_power_of_two().clamp(WIDTHS[1], WIDTHS[0]);
        let mut lighting = vec![whole.resized(sharpest, sharpest / 2)];
        let sun = lighting[0].take_sun();
        for width in &WIDTHS[1..] {
            lighting.push(lighting[lighting.len() - 1].resized(*width, width / 2));
        }
        let mean = lighting[2].mean();
        lighting
            .par_iter_mut()
            .skip(2)
            .enumerate()
            .for_each(|(at, level)| *level = level.blurred((at + 1) as f32 / 8.0));
        let (unit, mean) = (mean.max_element().max(1e-20), mean.into());
        let mut panorama = Self { words: Vec::new(), starts: Vec::new(), sizes: Default::default(), unit, mean, sun };
        let halved =
            |level: &Globe| (level.width > 256).then(|| level.resized(level.width / 2, level.height.div_ceil(2)));
        lighting.into_iter().chain(std::iter::successors(Some(whole), halved)).for_each(|level| panorama.add(&level));
        panorama
    }

    fn add(&mut self, Globe { width, height, texels }: &Globe) {
        let (start, scale) = (self.words.len(), 1.0 / self.unit);
        self.starts.push(start as i32);
        self.sizes.iter_mut().zip([width, height]).for_each(|(sizes, &side)| sizes.push(side as i32));
        self.words.resize(start + (width + 2) * (height + 2), 0);
        self.words[start..].par_chunks_mut(width + 2).enumerate().for_each(|(row, words)| {
            let texels = &texels[row.saturating_sub(1).min(height - 1) * width..][..*width];
            words[1..].iter_mut().zip(texels).for_each(|(word, &texel)| *word = pack(texel * scale));
            (words[0], words[width + 1]) = (words[*width], words[1]);
        });
    }

    /// The level of the whole picture whose texels are between a half and one pixel of this angle, or the finest.
    pub(super) fn level_for(&self, pixel_angle: f64) -> usize {
        let is_fine = |level: &usize| std::f64::consts::TAU / f64::from(self.sizes[0][*level]) <= pixel_angle;
        (WIDTHS.len()..self.starts.len()).rfind(is_fine).unwrap_or(WIDTHS.len())
    }

    /// What a surface of this roughness mirrors, in `unit`s.
    #[inline(always)]
    pub(super) fn blurred<S: Simd>(&self, direction: Triple<S>, roughness: F<S>) -> Triple<S> {
        let place = (roughness * 16.0).min(roughness.mul_add(8.0, 1.0)).clamp(0.0, WIDTHS.len() as f32 - 1.0);
        let (uv, level) = (place_of(direction), place.to_int());
        let (coarser, mut sums) = (place - level.to_float(), [F::splat(place.simd(), 0.0); 3]);
        for step in 0..1 + i32::from(coarser.gt(0.0).any()) {
            self.read(level + step, uv, if step == 0 { -coarser + 1.0 } else { coarser }, &mut sums);
        }
        sums
    }

    /// One level in `unit`s, under a cubic B-spline made of four bilinear reads (Sigg and Hadwiger 2005), which
    /// shows no texels however far it is magnified.
    #[inline(always)]
    pub(super) fn smooth<S: Simd>(&self, direction: Triple<S>, level: usize) -> Triple<S> {
        let (uv, simd) = (place_of(direction), direction[0].simd());
        let [across, down] = each!(axis in 2 => {
            let side = self.sizes[axis][level] as f32;
            let place = uv[axis].mul_add(side, -0.5);
            let (whole, t) = (place.floor(), place - place.floor());
            let (second, last) = (t.polynomial([2.0 / 3.0, 0.0, -1.0, 0.5]), t * t * t * (1.0 / 6.0));
            let before = t.polynomial([5.0 / 6.0, -0.5, -0.5, 1.0 / 3.0]);
            let after = -before + 1.0;
            [((whole - 0.5 + second / before) / side, before), ((whole + 1.5 + last / after) / side, after)]
        });
        let mut sums = [F::splat(simd, 0.0); 3];
        for tap in 0..4 {
            let ((u, wide), (v, high)) = (across[tap % 2], down[tap / 2]);
            self.read(I::splat(simd, level as i32), [u - u.floor(), v], wide * high, &mut sums);
        }
        sums
    }

    /// Adds a share of a bilinear read.
    #[inline(always)]
    fn read<S: Simd>(&self, level: I<S>, uv: [F<S>; 2], share: F<S>, sums: &mut Triple<S>) {
        let [start, width, height] =
            each!(table in 3 => look_up(level, [&self.starts, &self.sizes[0], &self.sizes[1]][table]));
        let [(x, right), (y, below)] = each!(axis in 2 => {
            let place = uv[axis].clamp(0.0, 1.0).mul_add([width, height][axis].to_float(), 0.5);
            (place.to_int(), place - place.to_int().to_float())
        });
        for row in 0..2 {
            let share = share * if row == 0 { -below + 1.0 } else { below };
            let words = (start + (y + row) * (width + 2) + x).gather_pairs(&self.words);
            for (word, weight) in words.into_iter().zip([share - share * right, share * right]) {
                let weight = weight * ((word.shr_unsigned(27) + LEAST_EXPONENT) << 23).as_float();
                *sums = each!(channel in 3 => (word >> (9 * channel as u32) & 511).to_float().mul_add(weight, sums[channel]));
            }
        }
    }
}

/// The biased exponent of the least step: texels span from 2^-21 to 2^19 units.
const LEAST_EXPONENT: i32 = 127 - 21;

fn pack(texel: Vec3) -> i32 {
    let exponent = ((texel.max_element().to_bits() >> 23) as i32 - 8 - LEAST_EXPONENT).clamp(0, 31);
    let scale = f32::from_bits(((254 - exponent - LEAST_EXPONENT) as u32) << 23);
    let [red, green, blue] = texel.to_array().map(|value| (value * scale + 0.5).min(511.0) as i32);
    red | green << 9 | blue << 18 | exponent << 27
}

#[inline(always)]
fn look_up<S: Simd>(index: I<S>, table: &[i32]) -> I<S> {
    let first = index.array()[0];
    if index.eq(first).all() { I::splat(index.simd(), table[first as usize]) } else { index.gather(table) }
}

#[inline(always)]
fn place_of<S: Simd>([x, y, z]: Triple<S>) -> [F<S>; 2] {
    [atan2_turns(z, x) + 0.5, atan2_turns(x.mul_add(x, z * z).sqrt(), y) * 2.0]
}

/// Stands for all of its texels, so that printed settings tell two pictures apart.
impl fmt::Debug for Panorama {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut hasher = DefaultHasher::new();
        self.words.hash(&mut hasher);
        write!(out, "Panorama({:016x}, {:?}, {:?})", hasher.finish(), self.unit, self.sun)
    }
}
