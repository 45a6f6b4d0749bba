//! The light of lamps, of soft suns and of suns behind glass, as it arrives at each packet.

use std::{f32::consts::FRAC_1_PI, ops::Range};

use gigashot_lanes::{F, I, Mask, Simd, outlined};
use glam::Vec3;

use super::{
    Ambient,
    lamps::{FAIR_SHARE, own_part},
    shading_rays::{Aim, ShadingRays},
    sunlit,
};
use crate::{
    fragments::Packet,
    grid::{Sixteen, set_bits},
    job::Bin,
    material::{Clarity, Program},
    shade::Attributes,
    shadow::Darkness,
    surface::Offset,
    trace::{Beam, Quest, Tracer},
    vector::{Triple, dot, greatest, grey, load, normalise, splat, store},
};

/// One light at one packet.
#[repr(C, align(64))]
pub struct Arrival {
    pub toward: [Sixteen<f32>; 3],
    pub irradiance: [Sixteen<f32>; 3],
    /// What white matte would show of a lamp if nothing cast a shadow; zero for a sun.
    pub unshadowed: Sixteen<f32>,
}

/// What is known of a packet before any light is.
#[repr(C, align(64))]
struct Spot {
    place: [Sixteen<f32>; 3],
    normal: [Sixteen<f32>; 3],
    samples: Sixteen<f32>,
    all_lamps: Sixteen<f32>,
}

#[derive(Default)]
pub struct Arrivals {
    all: Vec<Arrival>,
    /// For each packet of a material, in order; empty if there are no arrivals.
    ranges: Vec<Range<usize>>,
    /// For each sun, whether it comes as arrivals in this bin.
    suns: Vec<bool>,
    lamps: Vec<usize>,
    spots: Vec<Spot>,
    rays: ShadingRays,
}

impl Arrivals {
    #[inline(always)]
    pub fn at(&self, packet: usize) -> &[Arrival] {
        self.ranges.get(packet).map_or(&[], |range| &self.all[range.clone()])
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    #[inline(always)]
    pub fn has_sun(&self, sun: usize) -> bool {
        self.suns.get(sun) == Some(&true)
    }

    #[inline(never)]
    pub fn gather<'a, S: Simd>(
        &mut self,
        simd: S,
        bin: Bin<'a, '_>,
        attributes: &Attributes,
        (darkness, ambient): (&[Darkness], &Ambient<'_>),
        tracer: &mut Tracer<'a>,
    ) {
        let (job, is_soft) = (bin.job, bin.job.settings.shadows && bin.job.settings.sun_size > 0.0);
        self.all.clear();
        self.ranges.clear();
        self.suns.clear();
        let may_be_tinted =
            job.settings.shadows && job.has_veils && !job.suns.is_empty() && !bin.visibility.shows_layer;
        if job.lamps.is_empty() && !is_soft && !may_be_tinted {
            return;
        }
        let ([low, high], least_lamps) = outlined!(simd, self.locate(simd, bin, attributes, ambient));
        let (centre, radius) = ((low + high) * 0.5, (high - low).length() * 0.5 + 1e-20);
        let length = |sun: &crate::job::Sunlight| {
            (job.reach(sun.direction) - attributes.origin.dot(sun.direction)) as f32 + centre.length() + radius
        };
        for sun in &job.suns {
            let mut beams = [Beam::wide(centre, Vec3::from(sun.toward) * length(sun), radius, 0.0)];
            if may_be_tinted && !is_soft {
                let wants = |program: &Program| program.clarity != Clarity::Opaque;
                tracer.trace(
                    simd,
                    Quest {
                        job,
                        origin: attributes.origin,
                        beams: &mut beams,
                        wants,
                        meet: &mut |_, beams, _| beams[0].stop(),
                    },
                );
            }
            self.suns.push(is_soft || beams[0].is_stopped());
        }
        // From the lamps' origin to the fragments'.
        let shift = attributes.origin - job.base();
        outlined!(simd, self.choose_lamps(simd, bin, (centre + shift.as_vec3(), radius), least_lamps));
        if self.lamps.is_empty() && !self.suns.contains(&true) {
            return;
        }
        self.rays.start(bin);
        outlined!(simd, {
            for ((program, packet), spot) in packets(bin).zip(&self.spots) {
                let first = self.all.len();
                let (place, normal) = (load(simd, &spot.place), load(simd, &spot.normal));
                let covers = I::new(simd, packet.coverage).gt(0)
                    & Mask::from_bits(simd, if program.material.unlit { 0 } else { !0 });
                let mut is_placed = false;
                let sources = (0..job.suns.len())
                    .filter(|&sun| self.suns[sun])
                    .map(Ok)
                    .chain(self.lamps.iter().copied().map(Err));
                for source in sources {
                    let (toward, share, colour, aim) = match source {
                        Ok(index) => {
                            let (sun, samples) = (&job.suns[index], F::new(simd, spot.samples));
                            let toward = splat(simd, sun.toward);
                            let Some(share) = sunlit(darkness.get(index), packet, [normal, toward], samples) else {
                                continue;
                            };
                            (toward, share, sun.irradiance, Aim::Sun(Vec3::from(sun.toward) * length(sun)))
                        }
                        Err(index) => {
                            let (lamp, [position, intensity]) =
                                (job.lamps.load(simd, index / 16, Some(index % 16)), job.lamps.one(index));
                            let position = (position.as_dvec3() - shift).as_vec3();
                            let (toward, mut share) = lamp.falls(each!(axis in 3 => -place[axis] + position[axis]));
                            if job.lamps.are_many() {
                                share = share * own_part(share * lamp.strength(), F::new(simd, spot.all_lamps));
                            }
                            // A lamp behind glass shines through it.
                            if program.clarity < Clarity::Clear {
                                share = dot(normal, toward).gt(0.0).keep(share.to_bits()).as_float();
                            }
                            (toward, share, intensity.into(), Aim::Lamp(position))
                        }
                    };
                    let lanes = (covers & share.gt(0.0)).bits();
                    if lanes == 0 {
                        continue;
                    }
                    let irradiance: Triple<S> = each!(channel in 3 => share * colour[channel]);
                    let scale = if source.is_err() { FRAC_1_PI } else { 0.0 };
                    let unshadowed = (grey(irradiance) * dot(normal, toward).max(0.0) * scale).array();
                    if job.settings.shadows {
                        if !std::mem::replace(&mut is_placed, true) {
                            self.rays.add_packet(simd, bin, attributes, packet);
                        }
                        self.rays.add_light(simd, aim, toward, lanes);
                    }
                    self.all.push(Arrival { toward: store(toward), irradiance: store(irradiance), unshadowed });
                }
                self.ranges.push(first..self.all.len());
            }
        });
        if job.settings.shadows {
            self.rays.trace(simd, job, attributes.origin, tracer);
            outlined!(simd, {
                for (light, arrival) in self.all.iter_mut().enumerate() {
                    let (passed, irradiance) = (self.rays.passed(simd, light), load(simd, &arrival.irradiance));
                    arrival.irradiance = store(each!(channel in 3 => irradiance[channel] * passed[channel]));
                }
            });
        }
    }

    /// Gives the box around all fragments, and the least of the light of all lamps.
    #[inline(always)]
    fn locate<S: Simd>(
        &mut self,
        simd: S,
        bin: Bin<'_, '_>,
        attributes: &Attributes,
        ambient: &Ambient<'_>,
    ) -> ([Vec3; 2], f32) {
        let far = F::splat(simd, f32::MAX);
        let (mut low, mut high, mut least) = ([far; 3], [-far; 3], far);
        self.spots.clear();
        for (program, packet) in packets(bin) {
            let (picker, (pixel, samples)) = (packet.picker(simd), packet.centroids(simd, &bin.job.pattern));
            let offset = Offset::new(
                picker.quads(&bin.fragments.frames, |frame| *frame),
                pixel,
                bin.job.projection.is_perspective,
            );
            let [x, y, z, _] = picker.values(&attributes.places, &offset);
            let (place, mut normal, mut all_lamps) = ([x, y, z], splat(simd, [0.0; 3]), F::splat(simd, 0.0));
            if !program.material.unlit {
                let [x, y, z, _] = picker.values(&attributes.normals, &offset);
                normal = normalise([x, y, z]);
                if bin.job.lamps.are_many() {
                    all_lamps = ambient.at(pixel, place, normal).all_lamps;
                }
                let covers = samples.gt(0.0);
                low = each!(axis in 3 => covers.select(place[axis], far).min(low[axis]));
                high = each!(axis in 3 => covers.select(place[axis], -far).max(high[axis]));
                least = covers.select(all_lamps, far).min(least);
            }
            self.spots.push(Spot {
                place: store(place),
                normal: store(normal),
                samples: samples.array(),
                all_lamps: all_lamps.array(),
            });
        }
        (
            [each!(axis in 3 => low[axis].least()).into(), each!(axis in 3 => high[axis].greatest()).into()],
            least.least(),
        )
    }

    /// Keeps the lamps that may be drawn by themselves somewhere in a sphere.
    #[inline(always)]
    fn choose_lamps<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, (centre, radius): (Vec3, f32), least_lamps: f32) {
        self.lamps.clear();
        for group in 0..bin.job.lamps.group_count() {
            let lamps = bin.job.lamps.load(simd, group, None);
            let way = each!(axis in 3 => lamps.position[axis] - centre[axis]);
            let gap = (dot(way, way).sqrt() - radius * 1.001).max(0.0);
            let matters = greatest(lamps.intensity).gt(gap * gap * (least_lamps * FAIR_SHARE))
                & (gap * gap * lamps.closeness).lt(1.0);
            self.lamps.extend(set_bits(matters.bits()).map(|lane| 16 * group + lane));
        }
    }
}

/// Every packet of a material, in the order of shading.
#[inline(always)]
fn packets<'a, 'b>(bin: Bin<'a, 'b>) -> impl Iterator<Item = (&'a Program, &'b Packet)> {
    let queues =
        bin.fragments.queues().iter().filter_map(move |queue| Some((&bin.job.set.programs[queue.material?], queue)));
    queues.flat_map(|(program, queue)| queue.packets.iter().map(move |packet| (program, packet)))
}
