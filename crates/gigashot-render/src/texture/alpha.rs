//! Alpha for cutouts.
//!
//! It is always read at full size: a cutout is geometry, so its outline and its shadow must not thin out or thicken
//! with distance, as they do on mip levels.

use std::sync::Arc;

use gigashot_lanes::{F, I, Simd};
use gigashot_scene::{Filter, Sampler, Wrap};

use super::{
    scratch::{Coding, Scratch},
    spot::{nearest_place, wrap},
    store::{Store, Writer},
};

/// Each word holds a texel's alpha and those to its right and below, so that a lane takes one load.
#[derive(Clone)]
pub struct AlphaMap {
    pub(super) store: Arc<Store>,
    size: [i32; 2],
}

impl AlphaMap {
    /// Alpha from 0 to 255.
    #[inline(always)]
    pub fn read<S: Simd>(&self, sampler: &Sampler, uv: [F<S>; 2]) -> F<S> {
        let simd = uv[0].simd();
        let [(x, right), (y, below)] = each!(axis in 2 => {
            let (wrapped, side) = (wrap(uv[axis], sampler.wrap[axis]), F::splat(simd, self.size[axis] as f32));
            let place = match (sampler.magnify, sampler.wrap[axis]) {
                (Filter::Nearest, _) => nearest_place(wrapped, side),
                (_, Wrap::Repeat) => wrapped.mul_add(side, 0.5),
                // Here the border copies the first word, which holds the second texel too.
                _ => wrapped.mul_add(side, 0.5).max(1.0),
            };
            (place.to_int(), place - place.to_int().to_float())
        });
        let cell =
            self.store.view().gather(self.store.layout.index(I::splat(simd, 0), I::splat(simd, self.size[0]), [x, y]));
        let [a, b, c, d] = each!(corner in 4 => (cell.shr_unsigned(8 * corner as u32) & 255).to_float());
        a.lerp(b, right).lerp(c.lerp(d, right), below)
    }
}

/// Makes an [`AlphaMap`] of an image's rows, and holds nothing while they are opaque.
pub(super) struct AlphaWriter {
    size: [usize; 2],
    repeats: [bool; 2],
    scratch: Option<(Arc<Scratch>, Coding)>,
    writer: Option<Writer>,
    /// Of the top row and the latest: each texel's alpha, and in the next byte that to its right.
    top: Vec<i32>,
    latest: Vec<i32>,
}

impl AlphaWriter {
    pub fn new(size: [usize; 2], repeats: [bool; 2], scratch: Option<(Arc<Scratch>, Coding)>) -> Self {
        Self { size, repeats, scratch, writer: None, top: vec![0xFFFF; size[0]], latest: vec![0xFFFF; size[0]] }
    }

    pub fn put(&mut self, y: usize, pixels: &[[u8; 4]]) {
        if self.writer.is_none() {
            if pixels.iter().fold(255, |all, pixel| all & pixel[3]) == 255 {
                return;
            }
            let writer = self.writer.insert(Writer::new(vec![self.size], 0, self.repeats, self.scratch.take()));
            let opaque = vec![-1; pixels.len()];
            (1..y).for_each(|y| writer.put(0, y - 1, &opaque));
        }
        let last = pixels.len() - 1;
        let pair = |left: &[u8; 4], right: &[u8; 4]| i32::from(left[3]) | i32::from(right[3]) << 8;
        let mut row: Vec<_> = pixels.iter().zip(&pixels[1..]).map(|(left, right)| pair(left, right)).collect();
        row.push(pair(&pixels[last], &pixels[if self.repeats[0] { 0 } else { last }]));
        match y.checked_sub(1) {
            Some(above) => self.join(above, &row),
            None => self.top.clone_from(&row),
        }
        self.latest = row;
    }

    /// Writes the latest row, which is row `y`, with the one below it.
    fn join(&mut self, y: usize, below: &[i32]) {
        self.latest.iter_mut().zip(below).for_each(|(cell, below)| *cell |= below << 16);
        self.writer.iter_mut().for_each(|writer| writer.put(0, y, &self.latest));
    }

    /// `None` if all was opaque.
    pub fn finish(mut self) -> Option<AlphaMap> {
        let below = if self.repeats[1] { &self.top } else { &self.latest }.clone();
        self.join(self.size[1] - 1, &below);
        Some(AlphaMap { store: Arc::new(self.writer?.finish()), size: self.size.map(|side| side as i32) })
    }
}
