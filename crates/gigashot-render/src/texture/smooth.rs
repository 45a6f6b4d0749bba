//! Smooth magnification: a bicubic patch over each cell, made once and used for all its pixels.
//!
//! The slope at a texel is Catmull and Rom's, limited as in van Leer's monotonised central scheme. So the surface goes
//! through every texel, has no creases, keeps ramps straight and flat parts flat, and does not ring at an edge.

use fearless_simd::{f32x4, prelude::*};
use gigashot_lanes::{F, I, LANES, Simd};

use super::{Texels, texels::MASKS};
use crate::{grid::set_bits, vector::Triple};

/// Patches kept before all are forgotten.
const CAPACITY: usize = 128;
const HASH_BITS: u32 = 9;

/// Where a packet's pixels lie in the cells of the full-size level.
pub struct Curve<S: Simd> {
    cells: I<S>,
    within: [F<S>; 2],
    share: F<S>,
}

impl<S: Simd> Curve<S> {
    #[inline(always)]
    pub fn new(texels: &Texels, uv: [F<S>; 2], share: F<S>) -> Self {
        let (simd, layout) = (share.simd(), &texels.store.layout);
        let place = each!(axis in 2 => uv[axis].mul_add(texels.size[axis] as f32, 0.5));
        let cell = each!(axis in 2 => place[axis].to_int());
        let cells = layout.index(I::splat(simd, layout.starts[0]), I::splat(simd, texels.size[0]), cell);
        Self { cells, within: each!(axis in 2 => place[axis] - cell[axis].to_float()), share }
    }
}

/// A polynomial's coefficients: by power of Y, and in the lanes by power of X and channel. The fourth channel is idle.
type Patch<S> = [F<S>; 4];

/// The patches made lately.
pub struct Patches<S: Simd> {
    /// Each patch's texture and cell.
    keys: Vec<(usize, i32)>,
    patches: Vec<Patch<S>>,
    /// For each hash of a key, the last patch that had it.
    places: [u8; 1 << HASH_BITS],
}

impl<S: Simd> Patches<S> {
    pub fn new() -> Self {
        Self { keys: Vec::new(), patches: Vec::new(), places: [0; _] }
    }

    /// Adds the curve's share of the texture.
    #[inline(always)]
    pub fn add(&mut self, curve: &Curve<S>, texels: &Texels, sums: &mut Triple<S>) {
        if self.keys.len() + LANES > CAPACITY {
            self.keys.clear();
            self.patches.clear();
        }
        let (simd, cells, [x, y]) = (curve.cells.simd(), curve.cells.array(), curve.within);
        let (mut places, mut unfound, mut count) = (I::splat(simd, 0), curve.share.gt(0.0).bits(), 0);
        let mut place = 0;
        while let Some(lane) = set_bits(unfound).next() {
            let same = curve.cells.eq(cells[lane]);
            place = self.find(simd, texels, cells[lane]);
            (places, unfound, count) =
                (same.select(I::splat(simd, place as i32), places), unfound & !same.bits(), count + 1);
        }
        let values = match count {
            0 => return,
            1 => {
                let rows = each!(power in 4 => self.patches[place][power].array());
                each!(channel in 3 => {
                    let rows = each!(row in 4 => x.polynomial(each!(power in 4 => rows[row][4 * power + channel])));
                    rows[3].mul_add(y, rows[2]).mul_add(y, rows[1]).mul_add(y, rows[0])
                })
            }
            _ => self.at_each(places, curve.within),
        };
        *sums = each!(channel in 3 => values[channel].clamp(0.0, 1.0).mul_add(curve.share, sums[channel]));
    }

    /// Each lane's own patch, one pixel at a time with its channels side by side.
    #[inline(always)]
    fn at_each(&self, places: I<S>, [x, y]: [F<S>; 2]) -> Triple<S> {
        let simd = places.simd();
        let lanes = (places.array(), x.array(), y.array());
        // Broadcasting from memory is cheaper than the lane extractions that the compiler would choose.
        let (places, xs, ys) = std::hint::black_box(&lanes);
        let mut colours = [[0.0; 4]; LANES];
        for lane in 0..LANES {
            let (rows, x, y) = (&self.patches[places[lane] as usize], xs[lane], ys[lane]);
            let [a, b, c, d] = quarters(rows[3].mul_add(y, rows[2]).mul_add(y, rows[1]).mul_add(y, rows[0]));
            colours[lane] = (((d * x + c) * x + b) * x + a).to_array();
        }
        let [red, green, blue, _] = F::from_quads(
            simd,
            #[inline(always)]
            |lane| colours[lane],
        );
        [red, green, blue]
    }

    #[inline(always)]
    fn find(&mut self, simd: S, texels: &Texels, cell: i32) -> usize {
        let key = (std::ptr::from_ref(&*texels.store).addr(), cell);
        let hash = (((key.0 as u32).wrapping_add(cell as u32)).wrapping_mul(0x9E37_79B9) >> (32 - HASH_BITS)) as usize;
        if self.keys.get(usize::from(self.places[hash])) != Some(&key) {
            self.places[hash] = self.keys.len() as u8;
            self.keys.push(key);
            self.patches.push(patch(simd, texels, cell));
        }
        usize::from(self.places[hash])
    }
}

#[inline(always)]
fn patch<S: Simd>(simd: S, texels: &Texels, cell: i32) -> Patch<S> {
    let (window, units) = (texels.store.window(cell), texels.content.units());
    let masks = I::new(simd, bytemuck::cast([[MASKS[0], MASKS[1], MASKS[2], 0]; 4]));
    let units = F::new(simd, bytemuck::cast([[units[0], units[1], units[2], 0.0]; 4]));
    let rows = each!(row in 4 => {
        let value = (I::new(simd, bytemuck::cast(each!(column in 4 => [window[row][column]; 4]))) & masks).to_float();
        (if texels.content.is_colour() { value * value } else { value }) * units
    });
    powers(transposed(powers(ends(transposed(ends(rows))))))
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
