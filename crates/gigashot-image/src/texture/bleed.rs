//! Colour for pixels that do not show. A GPU filters colour and alpha apart, so black there would darken every edge.

use std::ops::Range;
use std::sync::LazyLock;

use crate::pixels::Pixels;

/// Filtering needs one pixel. Three keep strange colours out of any 4x4 block in which something shows.
const REACH: u32 = 3;

/// Steps to the pixels within reach, nearest first.
static STEPS: LazyLock<Vec<[i32; 2]>> = LazyLock::new(|| {
    let span = -(REACH as i32)..=REACH as i32;
    let mut steps = Vec::from_iter(span.clone().flat_map(|y| span.clone().map(move |x| [x, y])));
    steps.sort_by_key(|[x, y]| x * x + y * y);
    steps
});

/// Copies rows of an RGBA8 level. An unseen pixel gets the colour of the nearest that shows, or else of `far`.
pub fn copy_rows(level: Pixels<'_>, rows: Range<u32>, far: [u8; 4], out: &mut [[u8; 4]]) {
    let (width, height, pixels) = (level.size.width, level.size.height, level.bytes.as_chunks::<4>().0);
    let around = |span: Range<u32>, side: u32| span.start.saturating_sub(REACH)..side.min(span.end + REACH);
    // Spares most of the empty pixels their search.
    let mut column_alphas = vec![0; width as usize];
    for y in around(rows.clone(), height) {
        column_alphas.iter_mut().zip(level.row(y).as_chunks::<4>().0).for_each(|(alpha, pixel)| *alpha |= pixel[3]);
    }
    let is_near = Vec::from_iter((0..width).map(|x| around(x..x + 1, width).any(|x| column_alphas[x as usize] > 0)));
    let shown = |x: u32, y: u32| {
        (x < width && y < height).then(|| pixels[(y * width + x) as usize]).filter(|pixel| pixel[3] > 0)
    };
    out.copy_from_slice(level.slice(rows.clone()).bytes.as_chunks().0);
    for (y, row) in rows.zip(out.chunks_exact_mut(width as usize)) {
        for (x, pixel) in (0..width).zip(row).filter(|(_, pixel)| pixel[3] == 0) {
            let steps = if is_near[x as usize] { &STEPS[..] } else { &[] };
            let nearest = steps.iter().find_map(|&[i, j]| shown(x.wrapping_add_signed(i), y.wrapping_add_signed(j)));
            pixel[..3].copy_from_slice(&nearest.unwrap_or(far)[..3]);
        }
    }
}
