//! Alpha for cutouts.
//!
//! It is always read at full size: a cutout is geometry, so its outline and its shadow must not thin out or thicken
//! with distance, as they do on mip levels.

use gigashot_lanes::{F, Mask, Simd};
use gigashot_scene::{Filter, Sampler};

use super::{
    sample::{straddle, wrap},
    texels::Level,
};

/// Each word holds a whole 2x2 footprint, so that a lane takes one load.
pub struct AlphaMap {
    cells: Vec<i32>,
    size: [i32; 2],
}

impl AlphaMap {
    /// From RGBA pixels; `None` if they are all opaque.
    pub(super) fn new(pixels: &[i32], level: Level, repeats: [bool; 2]) -> Option<Self> {
        let pixels: &[[u8; 4]] = bytemuck::cast_slice(pixels);
        if pixels.iter().all(|pixel| pixel[3] == 255) {
            return None;
        }
        let mut alphas = vec![0; level.end()];
        for (y, row) in pixels.chunks(level.width).enumerate() {
            alphas[level.row(y)..].iter_mut().zip(row).for_each(|(alpha, pixel)| *alpha = pixel[3]);
        }
        level.fill_border(&mut alphas, repeats);
        let rows = alphas.windows(2).zip(alphas[level.width + 2..].windows(2));
        let cells = rows.map(|(upper, lower)| i32::from_le_bytes([upper[0], upper[1], lower[0], lower[1]])).collect();
        Some(Self { cells, size: [level.width as i32, level.height as i32] })
    }

    /// Alpha from 0 to 255.
    #[inline(always)]
    pub fn read<S: Simd>(&self, sampler: &Sampler, uv: [F<S>; 2]) -> F<S> {
        let simd = uv[0].simd();
        let nearest = if sampler.magnify == Filter::Nearest { Some(Mask::from_bits(simd, u32::MAX)) } else { None };
        let [(x, right), (y, below)] = each!(axis in 2 => {
            straddle(wrap(uv[axis], sampler.wrap[axis]), F::splat(simd, self.size[axis] as f32), nearest)
        });
        let cell = (y * (self.size[0] + 2) + x).gather(&self.cells);
        let [a, b, c, d] = each!(corner in 4 => (cell.shr_unsigned(8 * corner as u32) & 255).to_float());
        a.lerp(b, right).lerp(c.lerp(d, right), below)
    }
}
