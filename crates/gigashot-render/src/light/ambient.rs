//! Brings what the probes found to a bin's fragments.
//!
//! Each probe is first averaged with those around it that lie near in depth, which together hold every direction once.
//! That is done apart for the six ways in which a surface can face, so a ledge narrower than the lattice gets the light
//! of ledges all along, not just where a probe lands on it. A fragment then takes from its four nearest probes.

use gigashot_lanes::{F, I, Simd, outlined};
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
const PLANES: usize = 13;
const FINDINGS: usize = 7;

/// A probe after the blur.
#[derive(Clone, Copy)]
struct Blurred {
    /// Gives how many probe spacings a place is off its plane.
    plane: [f32; 4],
    /// For each axis: the first two findings of what faces along it, and of what faces against it.
    sky: [[f32; 4]; 3],
}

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
    /// The other four findings, for each of the six ways.
    lamps: Vec<[[f32; 4]; 6]>,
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
                self.prober.patch(simd, (bin.job, probes), [column, row], tracer, |patch, findings| {
                    for y in first[1].max(row * PATCH)..end[1].min((row + 1) * PATCH) {
                        for x in first[0].max(column * PATCH)..end[0].min((column + 1) * PATCH) {
                            let site = &patch.sites(y % PATCH)[(x % PATCH) as usize];
                            let closeness = if site.size > 0.0 { 1.0 / site.size } else { 0.0 };
                            let [place, normal] = [site.place, site.normal];
                            let own = [place.x, place.y, place.z, normal.x, normal.y, normal.z, closeness];
                            let at = (y - first[1]) as usize * width + (x - first[0]) as usize;
                            let values = own.iter().chain(&findings[(y % PATCH * PATCH + x % PATCH) as usize]);
                            self.planes.iter_mut().zip(values).for_each(|(plane, &value)| plane[at] = value);
                        }
                    }
                });
            }
        }
        height
    }

    /// Over 5x5 probes, with half weights at the rim. Lanes run on across the ends of rows, where nothing is read.
    #[inline(never)]
    fn blur<S: Simd>(&mut self, simd: S, height: usize) {
        let (width, used) = (self.width, if self.has_lamps { 6 } else { 2 });
        self.blurred.clear();
        self.lamps.clear();
        outlined!(simd, {
            let zero = F::splat(simd, 0.0);
            for first in (0..width * (height - 4) - 4).step_by(16) {
                let middle = first + 2 * width + 2;
                let ([place, normal], closeness) = (self.pose(simd, middle), F::load(simd, &self.planes[6], middle));
                let (mut sums, mut totals) = ([[zero; 6]; 6], [zero; 6]);
                for tap in 0..25 {
                    let at = first + tap / 5 * width + tap % 5;
                    let rim = [0.5, 1.0, 1.0, 1.0, 0.5][tap / 5] * [0.5, 1.0, 1.0, 1.0, 0.5][tap % 5];
                    let [other, facing] = self.pose(simd, at);
                    let way = each!(axis in 3 => (other[axis] - place[axis]) * closeness);
                    // Any probe that faces the right way is better than none.
                    let weight =
                        nearness(dot(way, normal).abs().max(dot(way, facing).abs()) * 0.5).mul_add(rim, 0.015 * rim);
                    for (side, (sums, total)) in sums.iter_mut().zip(&mut totals).enumerate() {
                        let weight = weight * share(facing[side / 2], side % 2);
                        if weight.gt(0.0).any() {
                            *total = *total + weight;
                            for (sum, plane) in sums.iter_mut().zip(&self.planes[FINDINGS..]).take(used) {
                                *sum = F::load(simd, plane, at).mul_add(weight, *sum);
                            }
                        }
                    }
                }
                // A way that no probe faces takes the mean of all; without any, the view is open.
                let all = (totals[0] + totals[1] + totals[2] + totals[3] + totals[4] + totals[5] + 1e-6).recip();
                for finding in 0..used {
                    let mut mean = F::splat(simd, if finding < 2 { 1e-6 } else { 0.0 });
                    for sums in &sums {
                        mean = mean + sums[finding];
                    }
                    for (sums, &total) in sums.iter_mut().zip(&totals) {
                        sums[finding] = mean.mul_add(all * 0.03, sums[finding]) / (total + 0.03);
                    }
                }
                let [x, y, z] = each!(axis in 3 => normal[axis] * closeness);
                let planes = F::to_quads([x, y, z, -dot([x, y, z], place)]);
                let sky = each!(axis in 3 => F::to_quads(each!(at in 4 => sums[2 * axis + at / 2][at % 2])));
                self.blurred.extend(
                    (0..16).map(|lane| Blurred { plane: planes[lane], sky: each!(axis in 3 => sky[axis][lane]) }),
                );
                if self.has_lamps {
                    self.lamps.resize(first + 16, Default::default());
                    for (side, sums) in sums.iter().enumerate() {
                        let quads = F::to_quads(each!(at in 4 => sums[2 + at]));
                        self.lamps[first..].iter_mut().zip(quads).for_each(|(probe, quad)| probe[side] = quad);
                    }
                }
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
        let picker = Picker::new(simd, &cells, I::new(simd, cells).eq(cells[0]).all());
        // Two like branches, so that the usual one keeps its probes out of memory.
        if picker.is_uniform {
            return self.blend(picker, [right, below], [place, normal]);
        }
        self.blend(picker, [right, below], [place, normal])
    }

    #[inline(always)]
    fn blend<S: Simd>(
        &self,
        picker: Picker<'_, S>,
        [right, below]: [F<S>; 2],
        [place, normal]: [Triple<S>; 2],
    ) -> Reaching<S> {
        let (zero, taps) = (F::splat(right.simd(), 0.0), [0, 1, self.width, self.width + 1]);
        let weights = each!(tap in 4 => {
            let near = [-right + 1.0, right][tap % 2] * [-below + 1.0, below][tap / 2];
            let [x, y, z, offset] = picker.quads(&self.blurred[taps[tap]..], #[inline(always)] |probe| probe.plane);
            // What matches no probe, such as a wire, takes their plain mean.
            nearness(dot([x, y, z], place) + offset).mul_add(near, near * 0.002)
        });
        let (mut total, mut sky, mut lamps) = (zero, [zero; 2], [zero; 4]);
        for (axis, &facing) in normal.iter().enumerate() {
            if !facing.abs().gt(ASIDE).any() {
                continue;
            }
            let shares = each!(side in 2 => share(facing, side));
            total = total + (shares[0] + shares[1]);
            let found = weighed(
                weights,
                each!(tap in 4 => picker.quads(&self.blurred[taps[tap]..], #[inline(always)] |probe| probe.sky[axis])),
            );
            sky = each!(at in 2 => found[at].mul_add(shares[0], found[2 + at].mul_add(shares[1], sky[at])));
            for (side, &share) in shares.iter().enumerate().filter(|_| self.has_lamps) {
                let found = weighed(
                    weights,
                    each!(tap in 4 => picker.quads(&self.lamps[taps[tap]..], #[inline(always)] |probe| probe[2 * axis + side])),
                );
                lamps = each!(at in 4 => found[at].mul_add(share, lamps[at]));
            }
        }
        let scale = (total * ((weights[0] + weights[1]) + (weights[2] + weights[3]))).max(1e-9).recip();
        Reaching {
            light: sky[0] * scale,
            open: sky[1] * scale,
            all_lamps: lamps[3] * scale,
            faint_lamps: each!(channel in 3 => lamps[channel] * scale),
        }
    }
}

/// A normal with no more than this along an axis does not count as facing that way.
const ASIDE: f32 = 0.3;

/// How much a normal faces along (side 0) or against an axis, given its part along that.
#[inline(always)]
fn share<S: Simd>(along: F<S>, side: usize) -> F<S> {
    let part = (if side == 0 { along } else { -along } - ASIDE).max(0.0) * (1.0 / (1.0 - ASIDE));
    part * part
}

/// From 1 towards 0, as two places are more probe spacings apart in depth.
#[inline(always)]
fn nearness<S: Simd>(apart: F<S>) -> F<S> {
    let root = (apart * apart).mul_add(-0.25, 1.0).max(0.0);
    root * root
}

#[inline(always)]
fn weighed<S: Simd>(weights: [F<S>; 4], [a, b, c, d]: [[F<S>; 4]; 4]) -> [F<S>; 4] {
    each!(at in 4 => a[at].mul_add(weights[0], b[at].mul_add(weights[1], c[at].mul_add(weights[2], d[at] * weights[3]))))
}
