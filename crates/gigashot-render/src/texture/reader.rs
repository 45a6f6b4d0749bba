//! Filters textures for a run of packets: first finds the texels under every pixel, then reads each map there.

use std::ops::Range;

use gigashot_lanes::{F, I, Mask, Simd};
use gigashot_scene::{Filter, Sampler};

use super::{
    Spot, Texels,
    smooth::{Curve, Patches},
    spot::{Probes, nearest_place, wrap},
    store::Store,
    texels::MASKS,
};
use crate::vector::Triple;

/// The squared extent of a pixel, in texels, at which smoothing begins and at which it is whole: a magnification of 3
/// and of 4. Below that a cell has too few pixels to show that it is bilinear.
const SMOOTHING: [f32; 2] = [1.0 / 9.0, 1.0 / 16.0];

/// Four texels of one level for each lane.
#[derive(Clone, Copy)]
struct Cell<S: Simd> {
    /// The left texel of each row.
    rows: [I<S>; 2],
    weights: [[F<S>; 2]; 2],
}

/// A packet's cells, and its curve if it has one.
struct Footprint {
    cells: Range<usize>,
    curve: Option<usize>,
}

/// The texels under the pixels of some packets. They serve every texture of the same layout and sampler.
pub struct Reader<S: Simd> {
    simd: S,
    footprints: Vec<Footprint>,
    cells: Vec<Cell<S>>,
    curves: Vec<Curve<S>>,
    patches: Patches<S>,
}

impl<S: Simd> Reader<S> {
    pub fn new(simd: S) -> Self {
        Self { simd, footprints: Vec::new(), cells: Vec::new(), curves: Vec::new(), patches: Patches::new() }
    }

    /// Forgets the packets.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.footprints.clear();
        self.cells.clear();
        self.curves.clear();
    }

    /// Adds a packet.
    #[inline(always)]
    pub fn locate(&mut self, texels: &Texels, sampler: &Sampler, spot: &Spot<S>) {
        let (simd, first) = (self.simd, self.cells.len());
        let nearest = match (sampler.magnify, sampler.minify) {
            (Filter::Linear, Filter::Linear) => None,
            (Filter::Linear, Filter::Nearest) => Some(spot.span.gt(1.01)),
            (Filter::Nearest, Filter::Linear) => Some(spot.span.le(1.01)),
            (Filter::Nearest, Filter::Nearest) => Some(Mask::from_bits(simd, u32::MAX)),
        };
        let (mut share, mut curve) = (F::splat(simd, 1.0), None);
        if sampler.magnify == Filter::Linear && texels.finest == 0 && spot.span.lt(SMOOTHING[0]).any() {
            share = ((spot.span - SMOOTHING[1]) * (1.0 / (SMOOTHING[0] - SMOOTHING[1]))).clamp(0.0, 1.0);
            curve = Some(self.curves.len());
            self.curves.push(Curve::new(texels, wrapped(spot.uv, sampler), -share + 1.0));
        }
        match &spot.probes {
            Some(probes) => self.add_probes(texels, sampler, spot.uv, probes, nearest, share),
            None if curve.is_some() && !share.gt(0.0).any() => {}
            None => {
                self.cells.push(Level::one(simd, texels, 0).cell(texels, wrapped(spot.uv, sampler), nearest, share))
            }
        }
        self.footprints.push(Footprint { cells: first..self.cells.len(), curve });
    }

    #[inline(always)]
    fn add_probes(
        &mut self,
        texels: &Texels,
        sampler: &Sampler,
        uv: [F<S>; 2],
        &Probes { detail, count, step }: &Probes<S>,
        nearest: Option<Mask<S>>,
        share: F<S>,
    ) {
        let last = texels.store.layout.starts.len() as i32 - 1;
        let detail = if sampler.mip == Some(Filter::Nearest) { (detail + 127) & !255 } else { detail };
        let detail = detail.clamp((texels.finest as i32) << 8, last << 8);
        let share = share * (1.0 / count as f32);
        let coarse = share * (detail & 255).to_float() * (1.0 / 256.0);
        for pass in 0..1 + i32::from((detail & 255).gt(0).any()) {
            let level = Level::each(texels, ((detail >> 8) + pass).min(last));
            let share = if pass == 0 { share - coarse } else { coarse };
            for probe in 0..count {
                let along = probe as f32 - 0.5 * (count - 1) as f32;
                let uv = wrapped(each!(axis in 2 => step[axis].mul_add(along, uv[axis])), sampler);
                self.cells.push(level.cell(texels, uv, nearest, share));
            }
        }
    }

    /// The filtered red, green and blue of a packet, from 0 to 1.
    #[inline(always)]
    pub fn read(&mut self, packet: usize, texels: &Texels) -> Triple<S> {
        let Footprint { cells, curve } = &self.footprints[packet];
        let (mut sums, units) = ([F::splat(self.simd, 0.0); 3], texels.content.units());
        for cell in &self.cells[cells.clone()] {
            if texels.content.is_colour() {
                cell.add(&texels.store, true, &mut sums);
            } else {
                cell.add(&texels.store, false, &mut sums);
            }
        }
        sums = each!(channel in 3 => sums[channel] * units[channel]);
        if let Some(curve) = *curve {
            self.patches.add(&self.curves[curve], texels, &mut sums);
        }
        sums
    }
}

#[inline(always)]
fn wrapped<S: Simd>(uv: [F<S>; 2], sampler: &Sampler) -> [F<S>; 2] {
    each!(axis in 2 => wrap(uv[axis], sampler.wrap[axis]))
}

/// A level for each lane.
#[derive(Clone, Copy)]
struct Level<S: Simd> {
    start: I<S>,
    width: I<S>,
    size: [F<S>; 2],
}

impl<S: Simd> Level<S> {
    #[inline(always)]
    fn one(simd: S, texels: &Texels, level: i32) -> Self {
        let size = texels.size.map(|side| (side >> level).max(1));
        Self {
            start: I::splat(simd, texels.store.layout.starts[level as usize]),
            width: I::splat(simd, size[0]),
            size: each!(axis in 2 => F::splat(simd, size[axis] as f32)),
        }
    }

    #[inline(always)]
    fn each(texels: &Texels, level: I<S>) -> Self {
        let (simd, first) = (level.simd(), level.array()[0]);
        if level.eq(first).all() {
            return Self::one(simd, texels, first);
        }
        let size = each!(axis in 2 => (I::splat(simd, texels.size[axis]) >> level).max(1));
        let start = level.gather(&texels.store.layout.starts);
        Self { start, width: size[0], size: each!(axis in 2 => size[axis].to_float()) }
    }

    #[inline(always)]
    fn cell(&self, texels: &Texels, uv: [F<S>; 2], nearest: Option<Mask<S>>, share: F<S>) -> Cell<S> {
        // From here on floats step by 1/128. Rounding to that also drops the error in UV, so that a pixel on a texel's
        // centre shows that texel alone, however large the texture.
        const ORIGIN: f32 = 65536.0;
        let [x, y] = each!(axis in 2 => {
            let mut place = uv[axis].mul_add(self.size[axis], ORIGIN + 0.5);
            if let Some(nearest) = nearest {
                place = nearest.select(nearest_place(uv[axis], self.size[axis]) + ORIGIN, place);
            }
            place.to_bits() - ORIGIN.to_bits() as i32
        });
        let layout = &texels.store.layout;
        let first = layout.index(self.start, self.width, [x >> 7, y >> 7]);
        let [right, below] = each!(axis in 2 => ([x, y][axis] & 127).to_float() * (1.0 / 128.0));
        let lower = share * below;
        let upper = share - lower;
        let (upper_right, lower_right) = (upper * right, lower * right);
        Cell {
            rows: [first, first + layout.pitch(self.width)],
            weights: [[upper - upper_right, upper_right], [lower - lower_right, lower_right]],
        }
    }
}

impl<S: Simd> Cell<S> {
    #[inline(always)]
    fn add(&self, store: &Store, is_colour: bool, sums: &mut Triple<S>) {
        for (texels, weights) in store.cells(self.rows).into_iter().zip(&self.weights) {
            for (texel, weight) in texels.into_iter().zip(weights) {
                *sums = each!(channel in 3 => {
                    let value = (texel & MASKS[channel]).to_float();
                    weight.mul_add(if is_colour { value * value } else { value }, sums[channel])
                });
            }
        }
    }
}
