//! Gives each fragment its colour, once a pixel and triangle, and adds it to its pixel.
//!
//! Shading is one long chain of dependent arithmetic. So each step runs over several packets before the next begins,
//! which lets the CPU overlap them and keeps each step's values in registers.

mod attributes;
mod brdf;
mod point;
mod relief;
mod texturing;
mod tone;

use gigashot_lanes::{F, I, Simd, outlined, srgb};

use self::{attributes::Attributes, point::Point};
use crate::{
    Background, Style,
    fragments::Packet,
    job::Bin,
    material::{Program, Role},
    resolve::Film,
    shadow::Darkness,
    surface::{Offset, Picker},
    texture::Reader,
    vector::{dot, normalise, splat},
};

/// Packets shaded together: few enough that they stay in the first-level cache.
const RUN: usize = 8;

/// One thread's state for this stage.
#[derive(Default)]
pub struct Shader {
    attributes: Attributes,
}

impl Shader {
    /// `darkness` has an entry for each sun, or none.
    #[inline(never)]
    pub fn shade<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, darkness: &[Darkness], film: &mut Film) {
        self.attributes.prepare(simd, bin);
        outlined!(simd, {
            film.clear(bin.fragments);
            let (mut points, mut reader) = ([Point::zero(simd); RUN], Reader::new(simd));
            let rays = bin.job.projection.rays(bin.corner).map(|ray| (-ray).as_vec3().to_array());
            let backdrop = premultiplied(bin.job.settings.background);
            let share = 1.0 / bin.job.pattern.count as f32;
            for queue in bin.fragments.queues() {
                for packets in queue.packets.chunks(RUN) {
                    let mut run = Run { bin, packets, points: &mut points[..packets.len()], reader: &mut reader };
                    run.locate(simd);
                    match (queue.material, backdrop) {
                        (Some(material), _) => {
                            run.surface(&bin.job.programs[material], &self.attributes, &rays, darkness)
                        }
                        (None, Some([red, green, blue, _])) => run.fill(splat(simd, [red, green, blue])),
                        (None, None) => run.sky(&rays),
                    }
                    if queue.material.is_some() && bin.job.settings.dim_below.is_some() {
                        run.dim(simd, &self.attributes);
                    }
                    let alpha =
                        F::splat(simd, backdrop.filter(|_| queue.material.is_none()).map_or(1.0, |colour| colour[3]));
                    for (packet, point) in run.each() {
                        let [red, green, blue] = point.colour;
                        film.add(packet, [red, green, blue, alpha], point.samples * share);
                    }
                }
            }
        })
    }
}

/// Packets of one material, on their way through the steps.
struct Run<'a, 'b, S: Simd> {
    bin: Bin<'a, 'b>,
    packets: &'b [Packet],
    points: &'b mut [Point<S>],
    reader: &'b mut Reader<S>,
}

impl<'b, S: Simd> Run<'_, 'b, S> {
    #[inline(always)]
    fn each(&mut self) -> impl Iterator<Item = (&'b Packet, &mut Point<S>)> {
        self.packets.iter().zip(self.points.iter_mut())
    }

    #[inline(always)]
    fn locate(&mut self, simd: S) {
        let pattern = &self.bin.job.pattern;
        for (packet, point) in self.each() {
            (point.pixel, point.samples) = packet.centroids(simd, pattern);
        }
    }

    #[inline(always)]
    fn fill(&mut self, colour: [F<S>; 3]) {
        for point in self.points.iter_mut() {
            point.colour = colour;
        }
    }

    /// `rays` point at the eye from the bin's corner, and give the change with each pixel across and down.
    #[inline(always)]
    fn look_back(&mut self, &[corner, across, down]: &[[f32; 3]; 3]) {
        for point in self.points.iter_mut() {
            let [x, y] = point.pixel;
            point.to_eye = if self.bin.job.projection.is_perspective {
                normalise(each!(axis in 3 => x.mul_add(across[axis], y.mul_add(down[axis], corner[axis]))))
            } else {
                splat(x.simd(), corner)
            };
        }
    }

    #[inline(always)]
    fn sky(&mut self, rays: &[[f32; 3]; 3]) {
        self.look_back(rays);
        let job = self.bin.job;
        for point in self.points.iter_mut() {
            point.colour = tone::map(job.sky.radiance(-job.sky.height(point.to_eye)), job.settings.tone_map);
        }
    }

    #[inline(always)]
    fn surface(&mut self, program: &Program, attributes: &Attributes, rays: &[[f32; 3]; 3], darkness: &[Darkness]) {
        let (job, frames, material) = (self.bin.job, &self.bin.fragments.frames, &program.material);
        let simd = self.points[0].samples.simd();
        for (packet, point) in self.each() {
            let frame = Picker::new(simd, &packet.surfaces).quads(frames, |frame| *frame);
            point.offset = Offset::new(frame, point.pixel, job.projection.is_perspective);
        }
        self.read_maps(simd, program, attributes);
        match &job.settings.style {
            Style::Relief(relief) if program.is_ramped => self.colour_by_height(simd, relief, attributes),
            _ => self.find_base_colour(simd, program, attributes),
        }
        if material.unlit {
            return;
        }
        self.find_normals(simd, program, attributes);
        self.look_back(rays);

        let finish = brdf::Finish::new(simd, program);
        for point in self.points.iter_mut() {
            point.light = finish.under_sky(point, &job.sky);
            if program.map(Role::Occlusion).is_some() {
                let occlusion = F::splat(simd, 1.0).lerp(point.map(Role::Occlusion)[0], material.occlusion_strength);
                point.light = each!(channel in 3 => point.light[channel] * occlusion);
            }
        }
        for (index, sun) in job.suns.iter().enumerate() {
            let toward = splat(simd, sun.toward);
            for (packet, point) in self.each() {
                // A normal map must not turn a surface towards a sun that is behind it. Such surfaces get no shadows,
                // so rounding must not let one that is edge-on pass either.
                let faces_sun = dot(point.smooth_normal, toward).gt(1e-5);
                let mut share = faces_sun.keep(F::splat(simd, 1.0).to_bits()).as_float();
                if let Some(dark) = darkness.get(index).and_then(|darkness| darkness.of(simd, packet)) {
                    let lit = faces_sun.keep(I::new(simd, packet.coverage) & (dark ^ -1));
                    if !lit.gt(0).any() {
                        continue;
                    }
                    share = lit.count_ones().to_float() / point.samples.max(1.0);
                } else if !faces_sun.any() {
                    continue;
                }
                let reflected = finish.under_sun(point, toward, share);
                point.light =
                    each!(channel in 3 => reflected[channel].mul_add(sun.irradiance[channel], point.light[channel]));
            }
        }
        for point in self.points.iter_mut() {
            let mut light = point.light;
            if material.emissive != [0.0; 3] {
                let emitted = point.times(material.emissive, program, Role::Emissive);
                light = each!(channel in 3 => emitted[channel].mul_add(job.settings.exposure, light[channel]));
            }
            point.colour = tone::map(light, job.settings.tone_map);
        }
    }
}

/// A background colour in premultiplied linear light.
fn premultiplied(background: Background) -> Option<[f32; 4]> {
    let Background::Colour(colour) = background else { return None };
    let [red, green, blue, alpha] = colour.map(|code| f64::from(code) / 255.0);
    let [red, green, blue] = [red, green, blue].map(|encoded| srgb::decode_exact(encoded) * alpha);
    Some([red, green, blue, alpha].map(|value| value as f32))
}
