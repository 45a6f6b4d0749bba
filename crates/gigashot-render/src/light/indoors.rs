//! Tells whether a picture is of the inside of something, where next to none of the environment's light could come.

use gigashot_lanes::{Simd, outlined};
use glam::Vec3;

use super::{
    probes::{Probes, Site},
    survey::Survey,
};
use crate::{
    grid::set_bits,
    job::Job,
    material::{Clarity, Program},
    trace::{Beam, Quest, Targets, Tracer},
    vector::splat,
};

/// Points are tried on a square grid of this many a side, wherever the image's pixels lie.
const SIDE: usize = 7;
/// A place with less of its view open is indoors. A narrow street has 0.2, and a room with large windows 0.05.
const LEAST_OPEN: f32 = 0.08;

/// Whether most of what is seen is. `probes` must reach across the scene.
pub fn is_indoors<S: Simd>(simd: S, job: &Job<'_>, probes: &Probes) -> bool {
    let (projection, mut tracer) = (&job.projection, Tracer::default());
    let length = 1.01 * (job.reach(projection.forward) - job.zero_distance);
    let sight = |point: usize| {
        let [x, y] = [point % SIDE, point / SIDE].map(|step| (step as f64 + 0.5) / SIDE as f64 - 0.5);
        let aside = projection.pixel_steps[0] * (x * f64::from(projection.size[0]))
            + projection.pixel_steps[1] * (y * f64::from(projection.size[1]));
        let (start, way) = if projection.is_perspective {
            (aside * 0.0, projection.forward + aside)
        } else {
            (aside, projection.forward)
        };
        Beam::thin(
            (start - way * (0.005 * length * f64::from(!projection.is_perspective))).as_vec3(),
            (way * length).as_vec3(),
        )
    };
    let (mut beams, mut sites): (Vec<_>, _) = ((0..SIDE * SIDE).map(sight).collect(), [Site::default(); SIDE * SIDE]);
    let meet = &mut |targets: &mut Targets<'_>, beams: &mut [Beam], listed: &[u32]| {
        outlined!(
            simd,
            for &index in listed {
                let beam = &mut beams[index as usize];
                let crossing = targets.seen_from(splat(simd, beam.start), None);
                let (is_hit, [height, approach]) = crossing.hit(splat(simd, beam.step), 0.0);
                for lane in set_bits(targets.live & is_hit.bits()) {
                    let (share, side) = (height.array()[lane] / approach.array()[lane], crossing.side.array()[lane]);
                    if (side < 0.0 || targets.program().material.double_sided) && beam.end_at(share) {
                        let (way, normal) = (Vec3::from(beam.step) * share, targets.normal(lane) * -side);
                        sites[index as usize] = Site {
                            place: Vec3::from(beam.start) + way,
                            normal,
                            face: normal,
                            size: 0.01 * way.length(),
                        };
                    }
                }
            }
        )
    };
    let wants = |program: &Program| program.clarity < Clarity::Clear && !program.material.unlit;
    tracer.trace(simd, Quest { job, origin: job.base(), beams: &mut beams, wants, meet });
    let sites: Vec<_> = sites.into_iter().filter(|site| site.size > 0.0).collect();
    let findings = Survey::default().run(simd, job, probes, &sites, &mut tracer);
    2 * findings.iter().filter(|[_, open, ..]| *open < LEAST_OPEN).count() > sites.len()
}
