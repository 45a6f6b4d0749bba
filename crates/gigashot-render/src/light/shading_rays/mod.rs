//! Rays from every sample to a light: the shadows of lamps, of soft suns, and of what is not opaque.
//!
//! The rays of a packet go down the trees as one wide beam, or a few if its fragments lie apart. A beam that
//! meets much fine detail gives up, and its fragments that are still lit go again, each by itself.

mod meeting;

use std::ops::Range;

use gigashot_lanes::{F, I, Mask, Simd, outlined};
use glam::{DVec3, Vec3};

use crate::{
    fragments::Packet,
    grid::{Sixteen, set_bits},
    job::{Bin, Job},
    material::{Clarity, Program},
    shade::Attributes,
    surface::Offset,
    trace::{Beam, Quest, Targets, Tracer},
    vector::{Triple, dot, load, splat, store},
};

/// Rays start this many pixels above their surface.
const CLEARANCE: f32 = 0.125;
/// The fragments of one beam lie within this many pixels of the first.
const TOGETHER: f32 = 12.0;

/// A beam gives up after this many leaves and triangles, which cost about as much as a few single fragments would.
const PATIENCE: u32 = 40;

/// Where rays go.
#[derive(Clone, Copy)]
pub enum Aim {
    /// To this place.
    Lamp(Vec3),
    /// By this step.
    Sun(Vec3),
}

impl Aim {
    #[inline(always)]
    fn beam(self, start: Vec3, radius: f32, spread: f32) -> Beam {
        match self {
            Self::Lamp(place) => Beam::wide(start, place - start, radius, 0.0),
            Self::Sun(step) => Beam::wide(start, step, radius, spread),
        }
    }
}

/// A packet's rays.
#[repr(C, align(64))]
struct Start {
    middle: [Sixteen<f32>; 3],
    face: [Sixteen<f32>; 3],
    turns: Sixteen<f32>,
    /// How far each fragment's samples are from its middle.
    reach: Sixteen<f32>,
    /// Its first entry in the samples.
    samples: usize,
    bundles: Range<usize>,
}

/// A packet's rays to one light.
#[repr(C, align(64))]
struct Fan {
    /// A bit for each sample that is stopped, or for each point of a soft sun.
    dark: [Sixteen<i32>; 2],
    start: usize,
    aim: Aim,
    /// Its first entry in the tints, once it has any.
    tints: Option<usize>,
    /// Lanes on a facet that is turned from the light, of a smooth surface that is not. Their rays start inwards, and
    /// may come out again unhindered.
    grazed: u32,
}

/// Whose rays a beam stands for.
#[derive(Clone, Copy)]
struct Owner {
    fan: usize,
    lanes: u32,
    /// The work left before it gives up.
    patience: u32,
}

#[derive(Default)]
pub struct ShadingRays {
    starts: Vec<Start>,
    /// For each sample of each start, where it lies.
    samples: Vec<[Sixteen<f32>; 3]>,
    /// Lanes that lie together, and the sphere around them.
    bundles: Vec<(u32, Vec3, f32)>,
    fans: Vec<Fan>,
    /// For each sample of some fans, what glass and veils let through.
    tints: Vec<[Sixteen<f32>; 3]>,
    /// Those that anything may stop, and those of hard suns, which are only tinted.
    beams: [Vec<Beam>; 2],
    owners: [Vec<Owner>; 2],
    /// Whether the fragments are of a layer, and so take only shadows that are wholly dark.
    is_layer: bool,
    count: usize,
    /// The tangent of half a sun's size.
    spread: f32,
}

impl ShadingRays {
    pub fn start(&mut self, Bin { job, visibility, .. }: Bin<'_, '_>) {
        self.is_layer = visibility.shows_layer;
        self.starts.clear();
        self.samples.clear();
        self.bundles.clear();
        self.fans.clear();
        self.tints.clear();
        self.beams.iter_mut().for_each(Vec::clear);
        self.owners.iter_mut().for_each(Vec::clear);
        (self.count, self.spread) = (job.pattern.count, libm::tan(job.settings.sun_size / 2.0) as f32);
    }

    #[inline(never)]
    pub fn add_packet<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, attributes: &Attributes, packet: &Packet) {
        outlined!(simd, {
            let (picker, pattern) = (packet.picker(simd), &bin.job.pattern);
            let (frame, plane) =
                (picker.quads(&bin.fragments.frames, |frame| *frame), picker.planes(&attributes.places));
            let [x, y, z, pixel_size] = picker.quads(&attributes.faces, |face| *face);
            let (face, corners, centroid) = ([x, y, z], packet.corners(simd), packet.centroids(simd, pattern).0);
            let (samples, mut middle, mut reach) = (self.samples.len(), face, F::splat(simd, 0.0));
            // First the middle, which also stands in for samples that the fragment does not cover.
            for sample in 0..=pattern.count {
                let is_own = (I::new(simd, packet.coverage) << 1 & (1 << sample)).gt(0);
                let pixel = each!(axis in 2 => is_own.select(corners[axis] + pattern.offsets[axis][(sample + 15) % 16], centroid[axis]));
                let place = Offset::new(frame, pixel, bin.job.projection.is_perspective).values(&plane);
                let place = each!(axis in 3 => face[axis].mul_add(pixel_size * CLEARANCE, place[axis]));
                if sample == 0 {
                    middle = place;
                } else {
                    let way = each!(axis in 3 => place[axis] - middle[axis]);
                    reach = reach.max(dot(way, way));
                    self.samples.push(store(place));
                }
            }
            let (first, reach, mut left) =
                (self.bundles.len(), reach.sqrt(), I::new(simd, packet.coverage).gt(0).bits());
            while let Some(lane) = set_bits(left).next() {
                let way = each!(axis in 3 => middle[axis] - middle[axis].array()[lane]);
                let limit = TOGETHER * pixel_size.array()[lane];
                let lanes = left & dot(way, way).le(limit * limit).bits() | 1 << lane;
                let is_in = Mask::from_bits(simd, lanes);
                let way = each!(axis in 3 => is_in.keep(way[axis].to_bits()).as_float());
                let offset = each!(axis in 3 => 0.5 * (way[axis].least() + way[axis].greatest()));
                let apart = each!(axis in 3 => way[axis] - offset[axis]);
                let radius = is_in.keep((dot(apart, apart).sqrt() + reach).to_bits()).as_float().greatest();
                let centre = each!(axis in 3 => middle[axis].array()[lane] + offset[axis]);
                self.bundles.push((lanes, centre.into(), radius * 1.001 + 0.01 * limit / TOGETHER));
                left &= !lanes;
            }
            // The R2 sequence over the image, which leaves fine, even grain.
            let [x, y] = each!(axis in 2 => corners[axis].to_int() + bin.corner[axis] as i32);
            let turns =
                (x * 0xC13F_A9A9_u32 as i32 + y * 0x91E1_0DA5_u32 as i32).to_float() * (0.25 / (1 << 30) as f32);
            let bundles = first..self.bundles.len();
            self.starts.push(Start {
                middle: store(middle),
                face: store(face),
                turns: turns.array(),
                reach: reach.mul_add(1.001, pixel_size * 0.01).array(),
                samples,
                bundles,
            });
        })
    }

    /// Adds rays from some lanes of the last packet.
    #[inline(always)]
    pub fn add_light<S: Simd>(&mut self, simd: S, aim: Aim, toward: Triple<S>, lanes: u32) {
        let start = &self.starts[self.starts.len() - 1];
        for &(bundled, centre, radius) in
            self.bundles[start.bundles.clone()].iter().filter(|bundle| bundle.0 & lanes != 0)
        {
            let is_soft = self.spread > 0.0 && matches!(aim, Aim::Sun(_));
            let (list, lanes) = (usize::from(!is_soft && matches!(aim, Aim::Sun(_))), bundled & lanes);
            self.beams[list].push(aim.beam(centre, radius, self.spread));
            // A soft sun's beam is wide however few fragments it has.
            let patience = if is_soft || bundled.count_ones() == 1 { u32::MAX } else { PATIENCE };
            self.owners[list].push(Owner { fan: self.fans.len(), lanes, patience });
        }
        let grazed = dot(load(simd, &start.face), toward).lt(0.0).bits();
        self.fans.push(Fan { dark: [[0; 16]; 2], start: self.starts.len() - 1, aim, tints: None, grazed });
    }

    pub fn trace<'a, S: Simd>(&mut self, simd: S, job: &'a Job<'a>, origin: DVec3, tracer: &mut Tracer<'a>) {
        let all: fn(&Program) -> bool = if self.is_layer { Program::may_be_solid } else { |_| true };
        for (list, wants) in [all, |program| program.clarity != Clarity::Opaque].into_iter().enumerate() {
            let mut beams = std::mem::take(&mut self.beams[list]);
            while !beams.is_empty() {
                let meet = &mut |targets: &mut Targets<'a>, beams: &mut [Beam], listed: &[u32]| {
                    self.meet(simd, targets, (beams, list), listed)
                };
                tracer.trace(simd, Quest { job, origin, beams: &mut beams, wants, meet });
                beams.clear();
                self.split(list, &mut beams);
            }
            self.beams[list] = beams;
        }
    }

    /// Makes a beam for each lit fragment of the beams that gave up.
    fn split(&mut self, list: usize, beams: &mut Vec<Beam>) {
        let tired: Vec<_> = self.owners[list].drain(..).filter(|owner| owner.patience == 0).collect();
        for owner in tired {
            let fan = &self.fans[owner.fan];
            let start = &self.starts[fan.start];
            for lane in set_bits(owner.lanes).filter(|&lane| fan.dark[0][lane].count_ones() < self.count as u32) {
                let tints = fan.tints.map_or(0..0, |first| first..first + self.count);
                self.tints[tints].as_flattened_mut().iter_mut().for_each(|channel| channel[lane] = 1.0);
                beams.push(fan.aim.beam(each!(axis in 3 => start.middle[axis][lane]).into(), start.reach[lane], 0.0));
                self.owners[list].push(Owner { lanes: 1 << lane, patience: u32::MAX, ..owner });
            }
        }
    }

    /// The share of a light, in the order of adding, that reached each fragment.
    #[inline(always)]
    pub fn passed<S: Simd>(&self, simd: S, light: usize) -> Triple<S> {
        let fan = &self.fans[light];
        let [mut dark, more] = each!(word in 2 => I::new(simd, fan.dark[word]));
        let mut share = F::splat(simd, 1.0 / self.count as f32);
        if self.is_soft(fan) {
            share = (dark.count_ones() + more.count_ones()).to_float().mul_add(-1.0 / 64.0, 1.0) * share;
            dark = I::splat(simd, 0);
        }
        let Some(first) = fan.tints else { return [(-dark.count_ones() + self.count as i32).to_float() * share; 3] };
        let mut sums = splat(simd, [0.0; 3]);
        for (sample, tint) in self.tints[first..][..self.count].iter().enumerate() {
            let (share, tint) = ((dark & (1 << sample)).eq(0).keep(share.to_bits()).as_float(), load(simd, tint));
            sums = each!(channel in 3 => tint[channel].mul_add(share, sums[channel]));
        }
        sums
    }

    fn is_soft(&self, fan: &Fan) -> bool {
        self.spread > 0.0 && matches!(fan.aim, Aim::Sun(_))
    }
}
