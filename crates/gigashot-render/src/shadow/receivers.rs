//! The points that may be shadowed, in bundles and groups.

use gigashot_lanes::{F, I, Mask, Simd, outlined};

use super::{
    Bin,
    order::Order,
    space::LightSpace,
    surfaces::{Facing, Surfaces},
};
use crate::{
    fragments::Packet,
    geometry::Bounds,
    grid::{Sixteen, parts, set_bits, stamp_corner},
    vector::Triple,
};

/// In a bin with more triangles than this, casters are likely as small as pixels, and tight bundles pay for sorting.
const DENSE: usize = 1200;
/// A packet that spreads over more pixels than this across the light holds surfaces far apart.
const SCATTERED: f32 = 96.0;

/// Sixteen points.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Row {
    pub points: [Sixteen<f32>; 3],
    /// 256 times the packet, plus 16 times the lane, plus the sample.
    pub origins: Sixteen<i32>,
}

/// Points under one box: all samples of a packet, or one row of sorted points.
pub struct Bundle {
    bounds: Bounds,
    /// For each row, a bit for each point that is still lit.
    pub lit: Sixteen<u16>,
    /// A whole stamp's rows are made only if some shadow's edge comes near.
    first_row: Option<u32>,
    packet: Option<u32>,
    /// The instance and triangle that all the points lie on.
    pub surface: Option<(u32, u32)>,
}

/// Up to 16 bundles.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Group {
    centres: [Sixteen<f32>; 3],
    halves: [Sixteen<f32>; 3],
    pub bundles: Sixteen<u32>,
    /// The centre and half sides of the box around them all.
    pub extent: [[f32; 3]; 2],
    /// A bit for each bundle with a point still lit.
    pub alive: u32,
}

impl Group {
    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S, at: usize) -> [Triple<S>; 2] {
        [
            each!(axis in 3 => F::load(simd, &self.centres[axis], at)),
            each!(axis in 3 => F::load(simd, &self.halves[axis], at)),
        ]
    }
}

#[derive(Default)]
pub struct Receivers {
    pub groups: Vec<Group>,
    pub bundles: Vec<Bundle>,
    rows: Vec<Row>,
    surfaces: Surfaces,
    /// Points waiting to be sorted, with the bits of their origins last.
    pool: Vec<[f32; 4]>,
    order: Order,
}

impl Receivers {
    #[inline(never)]
    pub fn gather<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, space: &LightSpace) {
        outlined!(simd, {
            self.surfaces.prepare(bin, space);
            self.bundles.clear();
            self.rows.clear();
            self.pool.clear();
            let is_dense = bin.fragments.surfaces.len() > DENSE;
            for (index, packet) in bin.fragments.packets.iter().enumerate() {
                if packet.material.is_none() {
                    continue;
                }
                let first = packet.surfaces[0] as usize;
                let surface = &bin.fragments.surfaces[first];
                match self.surfaces.facings[first] {
                    Facing::Away if packet.is_whole || surface.normals.is_none() => {}
                    Facing::Toward if packet.is_whole => self.bundles.push(Bundle {
                        bounds: self.stamp_bounds(bin, packet),
                        lit: [u16::MAX; 16],
                        first_row: None,
                        packet: Some(index as u32),
                        surface: Some((bin.visibility.drawn[surface.drawn].placed.instance, surface.triangle)),
                    }),
                    _ => {
                        let widest = if is_dense { -1.0 } else { SCATTERED * (surface.anchored.w / space.w) as f32 };
                        self.add_packet(simd, bin, index as u32, widest);
                    }
                }
            }
            let has_pool = !self.pool.is_empty();
            if has_pool {
                self.bundle_pool(simd);
            }
            self.group(has_pool);
        })
    }

    /// The box around a stamp on one plane, which is that around its corners.
    #[inline(always)]
    fn stamp_bounds(&self, bin: Bin<'_, '_>, packet: &Packet) -> Bounds {
        let surface = packet.surfaces[0] as usize;
        let (frame, [point, across, down]) = (bin.fragments.frames[surface], self.surfaces.positions[surface]);
        let corner = stamp_corner(packet.stamp());
        let x = [0.0, 4.0, 0.0, 4.0].map(|side| corner[0] as f32 + side - frame[0]);
        let y = [0.0, 0.0, 4.0, 4.0].map(|side| corner[1] as f32 + side - frame[1]);
        let stretch = each!(at in 4 => {
            let shrink = 1.0 + x[at] * frame[2] + y[at] * frame[3];
            1.0 / if shrink > 1e-7 { shrink } else { 1e-7 }
        });
        let (s, t) = (each!(at in 4 => x[at] * stretch[at]), each!(at in 4 => y[at] * stretch[at]));
        let [a, b, c, d] = each!(at in 4 => {
            let place = each!(axis in 4 => point[axis] + across[axis] * s[at] + down[axis] * t[at]);
            Bounds { low: place, high: place }
        });
        a.join(b).join(c.join(d))
    }

    /// Makes a bundle of a packet's points, or leaves them to be sorted if they spread wider than `widest`.
    #[inline(always)]
    fn add_packet<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, packet: u32, widest: f32) {
        let first_row = self.rows.len();
        let (lit, bounds) = self.make_rows(simd, bin, packet);
        if lit != [0; 16] && (bounds.high[0] - bounds.low[0]) + (bounds.high[1] - bounds.low[1]) <= widest {
            let (first_row, packet) = (Some(first_row as u32), Some(packet));
            return self.bundles.push(Bundle { bounds, lit, first_row, packet, surface: None });
        }
        for (row, lit) in self.rows[first_row..].iter().zip(lit) {
            let [u, v, w] = &row.points;
            for lane in set_bits(lit.into()) {
                self.pool.push([u[lane], v[lane], w[lane], f32::from_bits(row.origins[lane] as u32)]);
            }
        }
        self.rows.truncate(first_row);
    }

    /// Adds a row for each sample of a packet. Gives the points that face the light, and the box around them.
    #[inline(always)]
    fn make_rows<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, index: u32) -> (Sixteen<u16>, Bounds) {
        const LANES: Sixteen<i32> = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        let (pattern, packet, first_row) = (&bin.job.pattern, &bin.fragments.packets[index as usize], self.rows.len());
        self.rows.resize(first_row + pattern.count, Row::default());
        let (mut lit, mut extremes) = ([0; 16], Extremes::new(simd));
        for at in parts::<S>() {
            let picked = self.surfaces.pick(simd, bin, packet, at);
            let coverage = picked.faces_light.keep(I::load(simd, &packet.coverage, at));
            let origins = (I::load(simd, &LANES, at) << 4) + 256 * index as i32;
            for (sample, (row, lit)) in self.rows[first_row..].iter_mut().zip(&mut lit).enumerate() {
                let point = picked.point(each!(axis in 2 => pattern.offsets[axis][sample]));
                let is_used = (coverage & (1 << sample)).gt(0);
                *lit |= (is_used.bits() << at) as u16;
                extremes.include(point, is_used);
                for axis in 0..3 {
                    point[axis].store(&mut row.points[axis], at);
                }
                (origins + sample as i32).store(&mut row.origins, at);
            }
        }
        (lit, extremes.bounds())
    }

    #[inline(always)]
    fn bundle_pool<S: Simd>(&mut self, simd: S) {
        self.order.sort(&self.pool, |point| [point[0], point[1]]);
        for run in self.order.runs() {
            let (mut row, mut bounds) = (Row::default(), Bounds::EMPTY);
            for &key in run {
                let place = self.pool[key as u32 as usize];
                bounds = bounds.join(Bounds::point([place[0], place[1], place[2]]));
            }
            for at in parts::<S>().filter(|&at| at < run.len()) {
                let quads = F::from_quads(
                    simd,
                    #[inline(always)]
                    |lane| self.pool[run[(at + lane).min(run.len() - 1)] as u32 as usize],
                );
                for axis in 0..3 {
                    quads[axis].store(&mut row.points[axis], at);
                }
                quads[3].to_bits().store(&mut row.origins, at);
            }
            let mut lit = [0; 16];
            lit[0] = u16::MAX >> (16 - run.len());
            self.bundles.push(Bundle {
                bounds,
                lit,
                first_row: Some(self.rows.len() as u32),
                packet: None,
                surface: None,
            });
            self.rows.push(row);
        }
    }

    #[inline(always)]
    fn group(&mut self, is_scattered: bool) {
        if is_scattered {
            self.order.sort(&self.bundles, |bundle| [bundle.bounds.centre()[0], bundle.bounds.centre()[1]]);
        } else {
            self.order.keep(self.bundles.len());
        }
        self.groups.clear();
        for run in self.order.runs() {
            let (mut group, mut all) = (Group { alive: (1 << run.len()) - 1, ..Group::default() }, Bounds::EMPTY);
            for (lane, &key) in run.iter().enumerate().take(16) {
                let bounds = self.bundles[key as u32 as usize].bounds;
                let (centre, half) = (bounds.centre(), bounds.safe_half());
                for axis in 0..3 {
                    (group.centres[axis][lane], group.halves[axis][lane]) = (centre[axis], half[axis]);
                }
                (group.bundles[lane], all) = (key as u32, all.join(bounds));
            }
            group.extent = [all.centre(), all.safe_half()];
            self.groups.push(group);
        }
    }

    /// A bundle's rows, and their bits.
    #[inline(always)]
    pub fn open<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, bundle: usize) -> (&[Row], &mut [u16]) {
        let Bundle { first_row, packet, .. } = self.bundles[bundle];
        let first_row = first_row.unwrap_or(self.rows.len() as u32);
        if let (None, Some(packet)) = (self.bundles[bundle].first_row.replace(first_row), packet) {
            self.make_rows_late(simd, bin, packet);
        }
        let count = if packet.is_some() { bin.job.pattern.count } else { 1 };
        (&self.rows[first_row as usize..][..count], &mut self.bundles[bundle].lit[..count])
    }

    #[inline(never)]
    fn make_rows_late<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, packet: u32) {
        outlined!(simd, {
            self.make_rows(simd, bin, packet);
        })
    }

    /// Adds each point that is still lit to its fragment's count.
    #[inline(always)]
    pub fn count_lit<S: Simd>(&self, simd: S, bin: Bin<'_, '_>, counts: &mut [Sixteen<f32>]) {
        let samples = bin.job.pattern.count;
        for group in &self.groups {
            for bundle in set_bits(group.alive).map(|lane| &self.bundles[group.bundles[lane] as usize]) {
                match (bundle.packet, bundle.first_row) {
                    (Some(packet), None) => counts[packet as usize] = [samples as f32; 16],
                    (Some(packet), Some(_)) => {
                        for at in parts::<S>() {
                            let mut count = I::splat(simd, 0);
                            for &lit in &bundle.lit[..samples] {
                                count = count + Mask::from_bits(simd, u32::from(lit) >> at).keep(I::splat(simd, 1));
                            }
                            count.to_float().store(&mut counts[packet as usize], at);
                        }
                    }
                    (None, row) => {
                        let origins = &self.rows[row.unwrap_or_default() as usize].origins;
                        for origin in set_bits(bundle.lit[0].into()).map(|lane| origins[lane] as usize) {
                            counts[origin >> 8][origin >> 4 & 15] += 1.0;
                        }
                    }
                }
            }
        }
    }
}

/// The least and greatest coordinates so far in each lane.
struct Extremes<S: Simd> {
    low: Triple<S>,
    high: Triple<S>,
}

impl<S: Simd> Extremes<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { low: [F::splat(simd, f32::MAX); 3], high: [F::splat(simd, f32::MIN); 3] }
    }

    #[inline(always)]
    fn include(&mut self, point: Triple<S>, is_used: Mask<S>) {
        // All ones is a NaN, which `min` and `max` pass over.
        let unused = (!is_used).keep(I::splat(point[0].simd(), -1));
        let point = each!(axis in 3 => (point[axis].to_bits() | unused).as_float());
        self.low = each!(axis in 3 => point[axis].min(self.low[axis]));
        self.high = each!(axis in 3 => point[axis].max(self.high[axis]));
    }

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        let [low, high] = [each!(axis in 3 => self.low[axis].least()), each!(axis in 3 => self.high[axis].greatest())];
        Bounds { low: Bounds::point(low).low, high: Bounds::point(high).high }
    }
}
