//! Mip levels. A graphics API rounds an odd side down, and stretches the smaller level over the same area.

use std::ops::Range;

use gigashot_lanes::Isa;

use super::{TABLES, halve};
use crate::Size;
use crate::buffer::Buffer;
use crate::pixels::Pixels;

/// The size of the next smaller level.
pub fn next_size(size: Size) -> Size {
    Size { width: (size.width / 2).max(1), height: (size.height / 2).max(1) }
}

/// Fills `out` with some rows of the level after an RGBA8 one. Each pixel is the mean of the area that it covers.
pub fn next_rows(isa: Isa, level: Pixels<'_>, rows: Range<u32>, out: &mut Buffer) {
    let Size { width, height } = level.size;
    if [width, height].iter().all(|&side| side == 1 || side.is_multiple_of(2)) {
        halve(isa, level.slice(2 * rows.start..height.min(2 * rows.end)), out);
        return;
    }
    let (tables, next) = (&*TABLES, next_size(level.size));
    // Red, green and blue light times alpha, and alpha.
    let mut sums = vec![[0.0_f32; 4]; width as usize];
    for y in rows {
        sums.fill([0.0; 4]);
        for (row, share) in taps(y, height) {
            for (sum, pixel) in sums.iter_mut().zip(level.row(row).as_chunks::<4>().0) {
                let [red, green, blue] =
                    [0, 1, 2].map(|channel| tables.linear[usize::from(pixel[channel])] as i32 as f32);
                add(sum, [red, green, blue, 1.0], share * f32::from(pixel[3]));
            }
        }
        for (x, out) in (0..).zip(out.grow(4 * next.width as usize).as_chunks_mut().0) {
            let mut mean = [0.0; 4];
            taps(x, width).into_iter().for_each(|(column, share)| add(&mut mean, sums[column as usize], share));
            let scale = 1.0 / mean[3].max(f32::MIN_POSITIVE);
            let code = |channel: usize| tables.encode(u32::from((mean[channel] * scale) as u16));
            *out = [code(0), code(1), code(2), (mean[3] + 0.5) as u8];
        }
    }
}

/// The pixels of a side that pixel `at` of the next level covers, and the share of each.
fn taps(at: u32, side: u32) -> [(u32, f32); 3] {
    let half = side / 2;
    let shares = if side.is_multiple_of(2) { [half, half, 0] } else { [half - at, half, at + 1] };
    [0, 1, 2].map(|tap| ((2 * at + tap).min(side - 1), shares[tap as usize] as f32 / side as f32))
}

fn add(sum: &mut [f32; 4], values: [f32; 4], share: f32) {
    *sum = std::array::from_fn(|channel| sum[channel] + values[channel] * share);
}
