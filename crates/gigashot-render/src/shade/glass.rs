//! What shows through glass that is rough or thick.

use gigashot_lanes::{F, Simd, outlined};

use super::{Run, point::Point};
use crate::{
    backdrop::Viewer,
    curves::{exp2, log2},
    material::{Program, Role},
    vector::{Length, Triple, dot, splat},
};

/// Places in a blur of unit radius. They thin out towards the rim, as a GGX lobe does.
const TAPS: [[f32; 2]; 8] = [
    [0.2, 0.0],
    [-0.28, 0.26],
    [0.05, -0.53],
    [0.42, 0.55],
    [-0.86, -0.15],
    [0.92, -0.58],
    [-0.36, 1.33],
    [-0.85, -1.6],
];

impl<'a, S: Simd> Run<'a, '_, S> {
    /// Shares out each point's `through` between the backdrop, the environment or plain background beyond that, and
    /// what lies straight behind.
    #[inline(never)]
    pub(super) fn look_through(&mut self, program: &Program, viewer: &mut Viewer<'a>) {
        let (simd, bin, attributes) = (self.simd, self.bin, self.attributes);
        let (job, projection, layers) = (bin.job, &bin.job.projection, program.material.layers());
        let ior = if layers.ior == 0.0 { 1e6 } else { layers.ior.max(1.0) };
        let density = layers.attenuation_colour.map(|kept| libm::log2f(kept.max(1e-6)) / layers.attenuation_distance);
        outlined!(simd, {
            let (zero, forward) = (F::splat(simd, 0.0), splat(simd, projection.forward.as_vec3().into()));
            for (packet, point) in self.each() {
                let scale = packet.picker(simd).quads(&attributes.constants, |quad| *quad)[3];
                let thickness = point.scalar(layers.thickness.factor, program, Role::Thickness, 1) * scale;
                let through = each!(channel in 3 => point.through[channel] * exp2(thickness * density[channel]));
                (point.through, point.beyond) = (through, [zero; 3]);
                // Glass within a backdrop is taken to be thin and smooth.
                let Some(backdrop) = &job.backdrop else { continue };

                let ahead = each!(axis in 3 => -point.to_eye[axis]);
                let way = if layers.thickness.factor > 0.0 { refracted(point, 1.0 / ior) } else { ahead };
                let onward = dot(way, forward) * thickness;
                let pixel_size = |distance: F<S>| if projection.is_perspective { distance.max(1e-20) } else { zero + 1.0 } * projection.pixel_size as f32;
                let (straight, per_unit) =
                    (onward / dot(ahead, forward), pixel_size(point.distance + onward.max(0.0)).recip());
                let aside = each!(axis in 3 => way[axis].mul_add(thickness, -(ahead[axis] * straight)));
                let pixel = each!(axis in 2 => {
                    let along = splat(simd, projection.pixel_steps[axis].unit().as_vec3().into());
                    dot(aside, along).mul_add(per_unit, point.pixel[axis]) + bin.corner[axis] as f32
                });

                let roughness = point.roughness(program);
                let bend = (ior - 1.0).min(1.0);
                let (angle, lens) =
                    (roughness * roughness * bend, point.blur.sqrt() * thickness * per_unit * (bend / ior));
                let mut radius = lens;
                if angle.gt(0.0).any() {
                    let farthest = F::splat(simd, (job.reach(projection.forward) - job.zero_distance) as f32);
                    let widest = angle * (farthest - point.distance) / pixel_size(farthest);
                    let behind = viewer.read(backdrop, pixel, log2(widest.max(1.0))).1;
                    radius = radius + angle * (behind - point.distance).max(0.0) / pixel_size(behind);
                }
                let (level, tolerance) = (log2(radius.max(1e-3)) - 0.5, (radius + 4.0) * pixel_size(point.distance));
                let taps = if radius.gt(0.05).any() { &TAPS[..] } else { &TAPS[..1] };
                let (mut seen, mut total) = ([zero; 4], zero);
                for (index, tap) in taps.iter().enumerate() {
                    let place = each!(axis in 2 => radius.mul_add(tap[axis], pixel[axis]));
                    let (colour, distance) =
                        viewer.read(backdrop, place, level + (index as f32 + 0.5) / TAPS.len() as f32);
                    // What stands in front of the glass is not seen through it.
                    let weight =
                        ((distance - point.distance) / tolerance + 2.0).clamp(0.0, 1.0) * (1.0 / taps.len() as f32);
                    (seen, total) =
                        (each!(channel in 4 => colour[channel].mul_add(weight, seen[channel])), total + weight);
                }
                let (scale, found) = (total.max(0.25).recip(), (total * 4.0).min(1.0));
                let empty = (-seen[3]).mul_add(scale, found).max(0.0);
                let mut light = each!(channel in 3 => seen[channel] * scale);
                if job.background.is_some() {
                    point.beyond = each!(channel in 3 => through[channel] * empty);
                } else {
                    let sky = job.surroundings.blurred(way, angle.mul_add(0.5, point.blur.sqrt() * 0.15).sqrt());
                    light = each!(channel in 3 => sky[channel].mul_add(empty, light[channel]));
                }
                point.light = each!(channel in 3 => through[channel].mul_add(light[channel], point.light[channel]));
                point.through = each!(channel in 3 => through[channel] * (-found + 1.0));
            }
        })
    }
}

/// The way on into the body, by Snell's law.
#[inline(always)]
fn refracted<S: Simd>(point: &Point<S>, ratio: f32) -> Triple<S> {
    let cosine = dot(point.normal, point.to_eye).clamp(0.0, 1.0);
    let inward = cosine * ratio - cosine.mul_add(cosine, -1.0).mul_add(ratio * ratio, 1.0).sqrt();
    each!(axis in 3 => point.normal[axis].mul_add(inward, point.to_eye[axis] * -ratio))
}
