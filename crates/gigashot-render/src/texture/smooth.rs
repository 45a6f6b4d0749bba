//! Smooth magnification: a bicubic patch over each cell, made once and used for all its pixels.
//!
//! The slope at a texel is Catmull and Rom's, limited as in van Leer's monotonised central scheme. So the surface goes
//! through every texel, has no creases, keeps ramps straight and flat parts flat, and does not ring at an edge.

use fearless_simd::{f32x4, prelude::*};
use gigashot_lanes::{F, I, LANES, Mask, Simd, outlined};

use super::{Texels, texels::MASKS};
use crate::{grid::set_bits, vector::Triple};

/// The squared extent of a pixel, in texels, at which smoothing begins and at which it is whole: a magnification of 4
/// and of 5. Below that a cell has too few pixels to show that it is bilinear.
const SPANS: [f32; 2] = [1.0 / 16.0, 1.0 / 25.0];

/// Patches kept before all are forgotten.
const CAPACITY: usize = 192;
const HASH_BITS: u32 = 10;

/// Where a packet's pixels lie in the cells of the full-size level.
pub struct Curve<S: Simd> {
    cells: I<S>,
    within: [F<S>; 2],
    span: F<S>,
    pub is_whole: bool,
    is_one_cell: bool,
}

impl<S: Simd> Curve<S> {
    /// Whether any lane is magnified enough.
    #[inline(always)]
    pub fn shows(span: F<S>) -> bool {
        span.lt(SPANS[0]).any()
    }

    #[inline(always)]
    pub fn new(texels: &Texels, uv: [F<S>; 2], span: F<S>) -> Self {
        let (simd, layout) = (span.simd(), &texels.store.layout);
        let place = each!(axis in 2 => uv[axis].mul_add(texels.size[axis] as f32, 0.5));
        let cell = each!(axis in 2 => place[axis].to_int());
        let cells = layout.index(I::splat(simd, layout.starts[0]), I::splat(simd, texels.size[0]), cell);
        Self {
            cells,
            within: each!(axis in 2 => place[axis] - cell[axis].to_float()),
            span,
            is_whole: span.le(SPANS[1]).all(),
            is_one_cell: cells.eq(cells.array()[0]).all(),
        }
    }

    /// Whether one patch gives all that the packet shows.
    #[inline(always)]
    pub fn is_one_patch(&self) -> bool {
        self.is_whole && self.is_one_cell
    }
}

/// Whether a cell's colours differ by more than two 8-bit steps. If not, its patch is within half a step of bilinear.
#[inline(always)]
pub fn are_rough<S: Simd>([[first, a], [b, c]]: [[I<S>; 2]; 2]) -> Mask<S> {
    const EACH: i32 = 1 | 1 << 10 | 1 << 20;
    let raised = first + 8 * EACH;
    (((raised - a) | (raised - b) | (raised - c)) & (0x3F0 * EACH)).gt(0)
}

struct Patch<S: Simd> {
    /// By power of Y, and in the lanes by power of X and channel. The fourth channel is idle.
    coefficients: [F<S>; 4],
    /// The address of its texture, and its cell.
    key: (usize, i32),
    is_bilinear: bool,
}

/// The patches made lately.
pub struct Patches<S: Simd> {
    patches: Vec<Patch<S>>,
    /// For each hash of a key, the last patch that had it.
    places: [u8; 1 << HASH_BITS],
}

impl<S: Simd> Patches<S> {
    pub fn new() -> Self {
        Self { patches: Vec::new(), places: [0; _] }
    }

    /// Mixes the curve into the bilinear values of the lanes that have a bit set.
    #[inline(always)]
    pub fn blend(&mut self, curve: &Curve<S>, lanes: u32, texels: &Texels, values: &mut Triple<S>) {
        let lanes = lanes & if curve.is_whole { 0xFFFF } else { curve.span.lt(SPANS[0]).bits() };
        if lanes == 0 {
            return;
        }
        if self.patches.len() + LANES > CAPACITY {
            self.patches.clear();
        }
        let (simd, cells) = (curve.cells.simd(), curve.cells.0.as_slice());
        let smooth = if curve.is_one_cell {
            let place = self.find(simd, texels, cells[0]);
            self.patches[place].at(curve.within)
        } else {
            let (mut places, mut unfound) = (I::splat(simd, 0), lanes);
            while let Some(lane) = set_bits(unfound).next() {
                let same = curve.cells.eq(cells[lane]);
                places = same.select(I::splat(simd, self.find(simd, texels, cells[lane]) as i32), places);
                unfound &= !same.bits();
            }
            self.at_each(places, curve.within)
        };
        *values = if curve.is_whole && lanes == 0xFFFF {
            smooth
        } else {
            let share = ((curve.span - SPANS[0]) * (1.0 / (SPANS[1] - SPANS[0]))).min(1.0);
            let share = Mask::from_bits(simd, lanes).keep(share.to_bits()).as_float();
            each!(channel in 3 => values[channel].lerp(smooth[channel], share))
        };
    }

    /// Each lane's own patch, one pixel at a time with its channels side by side.
    #[inline(always)]
    fn at_each(&self, places: I<S>, [x, y]: [F<S>; 2]) -> Triple<S> {
        let simd = places.simd();
        let lanes = (places.array(), x.array(), y.array());
        // Broadcasting from memory is cheaper than the lane extractions that the compiler would choose.
        let (places, xs, ys) = std::hint::black_box(&lanes);
        let mut colours = [[0.0; 4]; LANES];
        // Four at a time, because each is a long chain.
        for first in (0..LANES).step_by(4) {
            let rows = each!(lane in 4 => &self.patches[places[first + lane] as usize].coefficients);
            let mut sums = each!(lane in 4 => rows[lane][3]);
            for power in (0..3).rev() {
                sums = each!(lane in 4 => sums[lane].mul_add(ys[first + lane], rows[lane][power]));
            }
            let terms = each!(lane in 4 => quarters(sums[lane]));
            let mut sums = each!(lane in 4 => terms[lane][3]);
            for power in (0..3).rev() {
                sums = each!(lane in 4 => sums[lane].mul_add_precise(xs[first + lane], terms[lane][power]));
            }
            colours[first..first + 4].copy_from_slice(&each!(lane in 4 => sums[lane].to_array()));
        }
        let colours = F::from_quads(
            simd,
            #[inline(always)]
            |lane| colours[lane],
        );
        each!(channel in 3 => colours[channel].clamp(0.0, 1.0))
    }

    #[inline(always)]
    fn find(&mut self, simd: S, texels: &Texels, cell: i32) -> usize {
        let key = (std::ptr::from_ref(&*texels.store).addr(), cell);
        let hash = (((key.0 as u32).wrapping_add(cell as u32)).wrapping_mul(0x9E37_79B9) >> (32 - HASH_BITS)) as usize;
        if self.patches.get(usize::from(self.places[hash])).is_none_or(|patch| patch.key != key) {
            self.places[hash] = self.patches.len() as u8;
            self.make(simd, texels, key);
        }
        usize::from(self.places[hash])
    }

    #[inline(never)]
    fn make(&mut self, simd: S, texels: &Texels, key: (usize, i32)) {
        outlined!(simd, {
            let (window, units, is_colour) =
                (texels.store.view().window(0, key.1), texels.content.units(), texels.content.is_colour());
            let masks = I::new(simd, bytemuck::cast([[MASKS[0], MASKS[1], MASKS[2], 0]; 4]));
            let units = F::new(simd, bytemuck::cast([[units[0], units[1], units[2], 0.0]; 4]));
            let rows = each!(row in 4 => {
                let value = (I::new(simd, bytemuck::cast(each!(column in 4 => [window[row][column]; 4]))) & masks).to_float();
                value * if is_colour { value * units } else { units }
            });
            let is_bilinear = is_colour
                && !are_rough(each!(row in 2 => each!(column in 2 => I::splat(simd, window[row + 1][column + 1]))))
                    .any();
            let coefficients = if is_bilinear {
                line(transposed(line(transposed(rows))))
            } else {
                powers(transposed(powers(ends(transposed(ends(rows))))))
            };
            self.patches.push(Patch { coefficients, key, is_bilinear });
        })
    }
}

impl<S: Simd> Patch<S> {
    #[inline(always)]
    fn at(&self, [x, y]: [F<S>; 2]) -> Triple<S> {
        let rows = each!(power in 4 => self.coefficients[power].0.as_slice());
        if self.is_bilinear {
            return each!(channel in 3 => {
                let rows = each!(row in 2 => x.mul_add(rows[row][4 + channel], rows[row][channel]));
                rows[1].mul_add(y, rows[0])
            });
        }
        each!(channel in 3 => {
            let rows = each!(row in 4 => x.polynomial(each!(power in 4 => rows[row][4 * power + channel])));
            rows[3].mul_add(y, rows[2]).mul_add(y, rows[1]).mul_add(y, rows[0]).clamp(0.0, 1.0)
        })
    }
}

/// The coefficients of the line through the middle two of four values in a row.
#[inline(always)]
fn line<S: Simd>([_, from, to, _]: [F<S>; 4]) -> [F<S>; 4] {
    [from, to - from, F::splat(from.simd(), 0.0), F::splat(from.simd(), 0.0)]
}

/// The middle two of four values in a row, and the slopes there.
#[inline(always)]
fn ends<S: Simd>(values: [F<S>; 4]) -> [F<S>; 4] {
    let rises = each!(at in 3 => values[at + 1] - values[at]);
    let [first, second] = each!(at in 2 => {
        let (before, after) = (rises[at], rises[at + 1]);
        ((before + after) * 0.25).clamp(before.max(after).min(0.0), before.min(after).max(0.0)) * 2.0
    });
    [values[1], values[2], first, second]
}

/// The coefficients of the cubic with these [`ends`].
#[inline(always)]
fn powers<S: Simd>([from, to, first, second]: [F<S>; 4]) -> [F<S>; 4] {
    let (rise, cube) = (to - from, (to - from).mul_add(-2.0, first + second));
    [from, first, rise - first - cube, cube]
}

#[inline(always)]
fn quarters<S: Simd>(lanes: F<S>) -> [f32x4<S>; 4] {
    let (low, high) = lanes.0.split();
    [low.split().0, low.split().1, high.split().0, high.split().1]
}

/// Swaps the rows and columns of 4x4 texels.
#[inline(always)]
fn transposed<S: Simd>(rows: [F<S>; 4]) -> [F<S>; 4] {
    let [a, b, c, d] = each!(row in 4 => quarters(rows[row]));
    each!(column in 4 => F(a[column].combine(b[column]).combine(c[column].combine(d[column]))))
}
