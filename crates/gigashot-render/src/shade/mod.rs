//! Gives each fragment its colour, once a pixel and triangle, and adds it to its pixel.

mod attributes;
mod brdf;
mod environment;
mod texturing;
mod tone;

use gigashot_lanes::{F, Simd, outlined, srgb};

pub use environment::Sky;

use crate::{
    Background,
    fragments::Packet,
    grid::{Sixteen, parts},
    material::Program,
    resolve::Film,
    shadow::Bin,
    surface::{Offset, Picker},
    vector::{Triple, dot, normalise, splat},
};

/// One thread's state for this stage.
#[derive(Default)]
pub struct Shader {
    attributes: attributes::Attributes,
    /// For each sun that casts shadows, and each packet, how many of each fragment's samples it reaches.
    pub lit: Vec<Vec<Sixteen<f32>>>,
}

/// A vector of fragments.
#[derive(Clone, Copy)]
struct Lanes<S: Simd> {
    packet: usize,
    at: usize,
    pixel: [F<S>; 2],
    samples: F<S>,
}

impl Shader {
    #[inline(never)]
    pub fn shade<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, film: &mut Film) {
        outlined!(simd, {
            self.attributes.prepare(simd, bin);
            film.clear(bin.fragments);
            let rays = bin.job.projection.rays(bin.corner).map(|ray| ray.as_vec3().to_array());
            let share = 1.0 / bin.job.pattern.count as f32;
            let backdrop = premultiplied(bin.job.settings.background);
            for (index, packet) in bin.fragments.packets.iter().enumerate() {
                for at in parts::<S>() {
                    let (pixel, samples) = packet.centroids(simd, at, &bin.job.pattern);
                    let lanes = Lanes { packet: index, at, pixel, samples };
                    let ([red, green, blue], alpha) = match (packet.material, backdrop) {
                        (Some(material), _) => {
                            (self.surface(bin, &bin.job.programs[material as usize], packet, &rays, lanes), 1.0)
                        }
                        (None, Some([red, green, blue, alpha])) => (splat(simd, [red, green, blue]), alpha),
                        (None, None) => {
                            let sky = bin.job.sky.radiance(bin.job.sky.height(to_eye(bin, &rays, pixel)) * -1.0);
                            (tone::map(sky, bin.job.settings.tone_map), 1.0)
                        }
                    };
                    film.add(packet, at, [red, green, blue, F::splat(simd, alpha)], samples * share);
                }
            }
        })
    }

    #[inline(always)]
    fn surface<S: Simd>(
        &self,
        bin: Bin<'_, '_>,
        program: &Program<'_>,
        packet: &Packet,
        rays: &[[f32; 3]; 3],
        lanes: Lanes<S>,
    ) -> Triple<S> {
        let (job, simd) = (bin.job, lanes.samples.simd());
        let picker = Picker::new(simd, &packet.surfaces, lanes.at);
        let offset = Offset::new(
            picker.quads(&bin.fragments.frames, |frame| *frame),
            lanes.pixel,
            job.projection.is_perspective,
        );
        let point = texturing::Point::new(program, &self.attributes, picker, offset);
        if program.material.unlit {
            return point.base;
        }
        let to_eye = to_eye(bin, rays, lanes.pixel);
        let surface = brdf::Surface::new(&point, to_eye, program.material.metallic > 0.0);
        let mut light = surface.under_sky(&job.sky, point.occlusion);
        for (index, sun) in job.suns.iter().enumerate() {
            let toward = splat(simd, sun.toward);
            // A normal map must not turn a surface towards a sun that is behind it.
            let mut share = dot(point.smooth_normal, toward).gt(0.0).select(F::splat(simd, 1.0), F::splat(simd, 0.0));
            if let Some(lit) = self.lit.get(index) {
                let lit = F::load(simd, &lit[lanes.packet], lanes.at);
                share =
                    if packet.is_whole { lit * (1.0 / job.pattern.count as f32) } else { lit / lanes.samples.max(1.0) };
            }
            let is_lit = share.gt(0.0);
            if is_lit.any() {
                let reflected = surface.under_sun(toward);
                light = each!(channel in 3 => {
                    is_lit.select(reflected[channel].mul_add(share * sun.irradiance[channel], light[channel]), light[channel])
                });
            }
        }
        if let Some(emitted) = point.emitted {
            light = each!(channel in 3 => emitted[channel].mul_add(job.settings.exposure, light[channel]));
        }
        tone::map(light, job.settings.tone_map)
    }
}

/// A sun as lanes use it, exposure included.
pub struct Sunlight {
    pub toward: [f32; 3],
    pub irradiance: [f32; 3],
}

#[inline(always)]
fn to_eye<S: Simd>(bin: Bin<'_, '_>, [corner, across, down]: &[[f32; 3]; 3], [x, y]: [F<S>; 2]) -> Triple<S> {
    if bin.job.projection.is_perspective {
        normalise(each!(axis in 3 => x.mul_add(-across[axis], y.mul_add(-down[axis], -corner[axis]))))
    } else {
        splat(x.simd(), corner.map(|component| -component))
    }
}

/// A background colour in premultiplied linear light.
fn premultiplied(background: Background) -> Option<[f32; 4]> {
    let Background::Colour(colour) = background else { return None };
    let [red, green, blue, alpha] = colour.map(|code| f64::from(code) / 255.0);
    let [red, green, blue] = [red, green, blue].map(|encoded| srgb::decode_exact(encoded) * alpha);
    Some([red, green, blue, alpha].map(|value| value as f32))
}
