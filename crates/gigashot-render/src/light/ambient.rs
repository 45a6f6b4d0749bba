//! Brings what the probes found to a bin's fragments.
//!
//! Each probe is first averaged with those around it that lie on the same surface, which together hold every direction
//! once. A fragment then takes from its four nearest, again by how well they match it.

use gigashot_lanes::{F, Simd, outlined};
use glam::DVec3;

use super::probes::{MARGIN, PATCH, Prober, Probes};
use crate::{
    grid::BIN,
    job::Bin,
    surface::Picker,
    trace::Tracer,
    vector::{Triple, dot},
};

/// A probe's place, normal and one over its size; then its findings.
const PLANES: usize = 15;
const FINDINGS: usize = 7;

/// A probe after the blur: its place and one over its size; its normal; the share of light that arrives, the share of
/// the view that is open and the light of all lamps; and the irradiance from faint lamps.
type Blurred = [[f32; 4]; 4];

/// What reaches fragments from afar.
pub struct Reaching<S: Simd> {
    pub light: F<S>,
    pub open: F<S>,
    pub all_lamps: F<S>,
    pub faint_lamps: Triple<S>,
}

#[derive(Default)]
pub struct Ambient<'a> {
    prober: Prober<'a>,
    planes: [Vec<f32>; PLANES],
    blurred: Vec<Blurred>,
    /// Probes in a row of both.
    width: usize,
    /// From the bin's pixels to probes.
    scale: f32,
    offset: [f32; 2],
    /// From the origin of the fragments' places to that of the probes'.
    shift: [f32; 3],
    has_lamps: bool,
    is_ready: bool,
}

impl<'a> Ambient<'a> {
    pub fn forget(&mut self) {
        self.is_ready = false;
    }

    /// `origin` is that of the fragments' places.
    pub fn prepare<S: Simd>(&mut self, simd: S, bin: Bin<'a, '_>, origin: DVec3, tracer: &mut Tracer<'a>) {
        let Some(probes) = &bin.job.probes else { return };
        self.shift = (origin - bin.job.base()).as_vec3().into();
        if !std::mem::replace(&mut self.is_ready, true) {
            let height = self.fetch(simd, bin, probes, tracer);
            self.blur(simd, height);
        }
    }

    /// Gives the number of rows.
    fn fetch<S: Simd>(&mut self, simd: S, bin: Bin<'a, '_>, probes: &'a Probes, tracer: &mut Tracer<'a>) -> usize {
        let first = bin.corner.map(|pixel| pixel / probes.pitch);
        let end = bin.corner.map(|pixel| (pixel + BIN).div_ceil(probes.pitch) + 2 * MARGIN + 1);
        let [width, height] = [0, 1].map(|axis| (end[axis] - first[axis]) as usize);
        (self.width, self.scale, self.has_lamps) = (width, 1.0 / probes.pitch as f32, bin.job.lamps.are_many());
        self.offset = bin.corner.map(|pixel| (pixel % probes.pitch) as f32 * self.scale);
        self.planes.iter_mut().for_each(|plane| plane.resize(width * height + 16, 0.0));
        for row in first[1] / PATCH..end[1].div_ceil(PATCH) {
            for column in first[0] / PATCH..end[0].div_ceil(PATCH) {
                let page = self.prober.page(simd, bin.job, probes, [column, row].map(|patch| patch * PATCH / BIN));
                let within = [column, row].map(|patch| patch % (BIN / PATCH));
                let findings = self.prober.findings(simd, (bin.job, probes), (&page, within), tracer);
                for y in first[1].max(row * PATCH)..end[1].min((row + 1) * PATCH) {
                    for x in first[0].max(column * PATCH)..end[0].min((column + 1) * PATCH) {
                        let site = &page.sites[(y % BIN * BIN + x % BIN) as usize];
                        let closeness = if site.size > 0.0 { 1.0 / site.size } else { 0.0 };
                        let [place, normal] = [site.place, site.normal];
                        let own = [place.x, place.y, place.z, normal.x, normal.y, normal.z, closeness];
                        let at = (y - first[1]) as usize * width + (x - first[0]) as usize;
                        let values = own.iter().chain(&findings[(y % PATCH * PATCH + x % PATCH) as usize]);
                        self.planes.iter_mut().zip(values).for_each(|(plane, &value)| plane[at] = value);
                    }
                }
            }
        }
        height
    }

    /// Over 5x5 probes, with half weights at the rim. Lanes run on across the ends of rows, where nothing is read.
    #[inline(never)]
    fn blur<S: Simd>(&mut self, simd: S, height: usize) {
        let (width, sums_used) = (self.width, if self.has_lamps { 8 } else { 4 });
        self.blurred.clear();
        outlined!(simd, {
            let zero = F::splat(simd, 0.0);
            for first in (0..width * (height - 4) - 4).step_by(16) {
                let middle = first + 2 * width + 2;
                let [place, normal] = self.pose(simd, middle);
                let closeness = F::load(simd, &self.planes[6], middle);
                let (mut sums, mut total) = ([zero; 8], zero);
                for tap in 0..25 {
                    let at = first + tap / 5 * width + tap % 5;
                    let rim = [0.5, 1.0, 1.0, 1.0, 0.5][tap / 5] * [0.5, 1.0, 1.0, 1.0, 0.5][tap % 5];
                    // A probe that is alone on its surface still takes a little from the others, against its noise.
                    let weight = likeness([place, normal], self.pose(simd, at), closeness).mul_add(rim, 0.02 * rim);
                    for (sum, plane) in sums.iter_mut().zip(&self.planes[FINDINGS..]).take(sums_used) {
                        *sum = F::load(simd, plane, at).mul_add(weight, *sum);
                    }
                    total = total + F::load(simd, &self.planes[6], at).gt(0.0).select(weight, zero);
                }
                let is_there = closeness.gt(0.0);
                let [open, light] = each!(at in 2 => {
                    (is_there & sums[2 * at + 1].gt(0.0)).select(sums[2 * at] / sums[2 * at + 1], zero + 1.0)
                });
                let [red, green, blue, all] = each!(at in 4 => sums[4 + at] / total.max(1e-9));
                let quads = [
                    F::to_quads([place[0], place[1], place[2], closeness]),
                    F::to_quads([normal[0], normal[1], normal[2], zero]),
                    F::to_quads([light, open, all, zero]),
                    F::to_quads([red, green, blue, zero]),
                ];
                self.blurred.extend((0..16).map(|lane| each!(at in 4 => quads[at][lane])));
            }
        })
    }

    #[inline(always)]
    fn pose<S: Simd>(&self, simd: S, at: usize) -> [Triple<S>; 2] {
        each!(part in 2 => each!(axis in 3 => F::load(simd, &self.planes[3 * part + axis], at)))
    }

    /// For fragments at these pixels and places, with these unit normals.
    #[inline(always)]
    pub fn at<S: Simd>(&self, pixel: [F<S>; 2], place: Triple<S>, normal: Triple<S>) -> Reaching<S> {
        let (simd, place) = (pixel[0].simd(), each!(axis in 3 => place[axis] + self.shift[axis]));
        let [(x, right), (y, below)] = each!(axis in 2 => {
            let probes = pixel[axis].mul_add(self.scale, self.offset[axis]);
            (probes.to_int(), probes - probes.to_int().to_float())
        });
        let cells = (y * self.width as i32 + x).array();
        let (picker, zero) = (Picker::new(simd, &cells), F::splat(simd, 0.0));
        let (mut total, mut sums, mut lamps) = (zero, [zero; 3], [zero; 3]);
        for tap in 0..4 {
            let probes = &self.blurred[tap / 2 * self.width + tap % 2..];
            let near = (if tap % 2 == 0 { -right + 1.0 } else { right }) * if tap < 2 { -below + 1.0 } else { below };
            let [x, y, z, closeness] = picker.quads(
                probes,
                #[inline(always)]
                |probe| probe[0],
            );
            let [u, v, w, _] = picker.quads(
                probes,
                #[inline(always)]
                |probe| probe[1],
            );
            // What matches no probe, such as a wire, takes their plain mean.
            let weight = likeness([place, normal], [[x, y, z], [u, v, w]], closeness).mul_add(near, near * 0.002);
            let found = picker.quads(
                probes,
                #[inline(always)]
                |probe| probe[2],
            );
            (total, sums) = (total + weight, each!(at in 3 => found[at].mul_add(weight, sums[at])));
            if self.has_lamps {
                let found = picker.quads(
                    probes,
                    #[inline(always)]
                    |probe| probe[3],
                );
                lamps = each!(channel in 3 => found[channel].mul_add(weight, lamps[channel]));
            }
        }
        let scale = total.recip();
        let [light, open, all_lamps] = each!(at in 3 => sums[at] * scale);
        Reaching { light, open, all_lamps, faint_lamps: each!(channel in 3 => lamps[channel] * scale) }
    }
}

/// From 1 for two places with normals on one plane, towards 0. A missing probe has no normal, and gives 0.
#[inline(always)]
fn likeness<S: Simd>([place, normal]: [Triple<S>; 2], [other, other_normal]: [Triple<S>; 2], closeness: F<S>) -> F<S> {
    let way = each!(axis in 3 => (other[axis] - place[axis]) * closeness);
    let (own, theirs) = (dot(way, normal), dot(way, other_normal));
    let ratio = dot(normal, other_normal).max(0.0) / own.mul_add(own, theirs.mul_add(theirs, 1.0));
    ratio * ratio
}
