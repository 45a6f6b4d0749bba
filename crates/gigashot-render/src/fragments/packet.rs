//! Sixteen fragments, the unit of shading.

use gigashot_lanes::{F, I, Simd};

use crate::{
    grid::{Pattern, SAMPLE_STEPS, STAMPS, Sixteen, cells, stamp_corner},
    surface::Picker,
};

/// Where a packet's fragments lie.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layout {
    /// Anywhere.
    #[default]
    Loose,
    /// One in each pixel of a stamp.
    Stamp,
    /// The same, and each covers all samples. If they take light, they are one surface or a lit sheet.
    Whole,
}

/// Sixteen fragments of one material. Spare lanes repeat the first and cover nothing.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Packet {
    /// Index into the bin's surfaces.
    pub surfaces: Sixteen<i32>,
    /// Sixteen times the stamp, plus the cell within it.
    pub pixels: Sixteen<i32>,
    /// A bit for each sample.
    pub coverage: Sixteen<i32>,
    pub layout: Layout,
    /// Whether each stands in for the other triangles in its pixel, and a sun's shadows may fall on them.
    pub is_sunlit_sheet: bool,
    /// Whether it is known to be of one surface.
    is_uniform: bool,
    /// How many lanes are filled.
    pub(super) count: u8,
}

impl Packet {
    /// A fragment of one surface in each pixel of a stamp.
    #[inline(always)]
    pub fn of_surface(stamp: usize, layout: Layout, surface: i32, coverage: Sixteen<i32>) -> Self {
        let pixels = std::array::from_fn(|cell| (16 * stamp + cell) as i32);
        Self { surfaces: [surface; 16], pixels, coverage, layout, is_sunlit_sheet: false, is_uniform: true, count: 16 }
    }

    /// The same for any surfaces.
    #[inline(always)]
    pub fn of_stamp<S: Simd>(stamp: usize, layout: Layout, surfaces: I<S>, coverage: Sixteen<i32>) -> Self {
        let (is_uniform, surfaces) = (surfaces.eq(surfaces.array()[0]).all(), surfaces.array());
        Self { surfaces, is_uniform, ..Self::of_surface(stamp, layout, 0, coverage) }
    }

    /// For tables that are indexed by surface.
    #[inline(always)]
    pub fn picker<S: Simd>(&self, simd: S) -> Picker<'_, S> {
        Picker::new(simd, &self.surfaces, self.is_uniform)
    }

    /// The top-left corner of each lane's pixel.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S) -> [F<S>; 2] {
        if self.layout != Layout::Loose {
            let cells = cells(simd, stamp_corner(self.stamp()), 1);
            return each!(axis in 2 => cells[axis].to_float());
        }
        let pixels = I::new(simd, self.pixels);
        each!(axis in 2 => {
            let bits = pixels >> (2 * axis as u32);
            ((bits & 3) | (bits >> 2 & 12) | (bits >> 4 & 48)).to_float()
        })
    }

    /// The middle of each lane's samples, and how many they are.
    #[inline(always)]
    pub fn centroids<S: Simd>(&self, simd: S, pattern: &Pattern) -> ([F<S>; 2], F<S>) {
        let corners = self.corners(simd);
        if self.layout == Layout::Whole {
            return (each!(axis in 2 => corners[axis] + 0.5), F::splat(simd, f32::from(pattern.count as u8)));
        }
        let (coverage, mut sums) = (I::new(simd, self.coverage), I::splat(simd, 0));
        with_samples!(count = pattern.count => for sample in 0..count {
            sums = sums + (coverage & (1 << sample)).gt(0).keep(I::splat(simd, pattern.terms[sample]));
        });
        let count = (sums >> 20).to_float();
        let scale = (count.max(1.0) * SAMPLE_STEPS as f32).recip();
        (each!(axis in 2 => (sums >> (10 * axis as u32) & 1023).to_float().mul_add(scale, corners[axis])), count)
    }

    /// The stamp of a packet that is not loose.
    #[inline(always)]
    pub fn stamp(&self) -> usize {
        (self.pixels[0] as usize >> 4) & (STAMPS - 1)
    }
}
