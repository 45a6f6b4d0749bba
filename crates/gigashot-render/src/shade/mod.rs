//! Gives each fragment its colour, once a pixel and triangle, and adds it to its pixel.
//!
//! Shading is one long chain of dependent arithmetic. So each step runs over several packets before the next begins,
//! which lets the CPU overlap them and keeps each step's values in registers.

mod attributes;
mod brdf;
mod coats;
mod finish;
mod glass;
mod iridescence;
mod lights;
mod passes;
mod point;
mod relief;
mod sheen;
mod texturing;
pub mod tone;
mod trials;

use std::any::Any;

use gigashot_lanes::{F, Simd, outlined};

pub use self::{attributes::Attributes, finish::Sink, trials::Trial};
use self::{finish::Outcome, point::Point};
use crate::{
    Pass, Style,
    backdrop::Viewer,
    fragments::Packet,
    job::{Bin, Purpose},
    light::Lighting,
    material::{Clarity, Program, Role},
    surface::Offset,
    texture::Reader,
    vector::{normalise, splat},
};

/// Packets shaded together: enough to spread each step's start, and few enough to stay near the first-level cache.
const RUN: usize = 16;

/// One thread's state for this stage.
#[derive(Default)]
pub struct Shader<'a> {
    viewer: Viewer<'a>,
    /// A run's points and its reader, whose types depend on the instruction set.
    lanes: Option<Box<dyn Any>>,
}

impl<'a> Shader<'a> {
    /// `queues` are the packets of each material, or of the background.
    #[inline(never)]
    pub fn shade<S: Simd>(
        &mut self,
        simd: S,
        (bin, attributes, lighting): (Bin<'a, '_>, &Attributes, &Lighting<'a>),
        queues: &mut dyn Iterator<Item = (Option<usize>, &[Packet])>,
        mut sink: Sink<'_>,
    ) {
        let lanes = self.lanes.get_or_insert_with(|| new_lanes(simd));
        let (points, reader): &mut ([Point<S>; RUN], Reader<S>) =
            lanes.downcast_mut().expect("a job has one instruction set");
        outlined!(simd, {
            let (is_trial, mut first) = (matches!(sink, Sink::Trials(_)), 0);
            let rays = bin.job.projection.rays(bin.corner).map(|ray| (-ray).as_vec3().to_array());
            for (material, packets) in queues {
                let program = material.map(|material| &bin.job.set.programs[material]);
                for packets in packets.chunks(RUN) {
                    let points = &mut points[..packets.len()];
                    let mut run = Run {
                        simd,
                        bin,
                        attributes,
                        lighting,
                        rays: &rays,
                        first,
                        is_baked: false,
                        is_trial,
                        packets,
                        points,
                        reader,
                    };
                    run.place(&sink);
                    let outcome = match program {
                        Some(program) => run.surface(program, &mut self.viewer),
                        None => run.background(),
                    };
                    run.finish(program, outcome, &mut sink);
                    first += program.map_or(0, |_| packets.len());
                }
            }
        })
    }
}

/// Apart, or its room on the stack would be probed at every bin.
#[inline(never)]
fn new_lanes<S: Simd>(simd: S) -> Box<dyn Any> {
    Box::new(([Point::zero(simd); RUN], Reader::new(simd)))
}

/// Packets of one material, on their way through the steps.
struct Run<'a, 'b, S: Simd> {
    simd: S,
    bin: Bin<'a, 'b>,
    attributes: &'b Attributes,
    lighting: &'b Lighting<'a>,
    /// The way to the eye from the bin's corner, and its change with each pixel across and down.
    rays: &'b [[f32; 3]; 3],
    /// How many packets of materials came before.
    first: usize,
    /// Whether the points' `baked` counts.
    is_baked: bool,
    /// Whether their `sunless` does, and nothing shadows their `light`.
    is_trial: bool,
    packets: &'b [Packet],
    points: &'b mut [Point<S>],
    reader: &'b mut Reader<S>,
}

impl<'a, 'b, S: Simd> Run<'a, 'b, S> {
    #[inline(always)]
    fn each(&mut self) -> impl Iterator<Item = (&'b Packet, &mut Point<S>)> {
        self.packets.iter().zip(self.points.iter_mut())
    }

    #[inline(always)]
    fn place(&mut self, sink: &Sink<'_>) {
        let (simd, pattern) = (self.simd, &self.bin.job.pattern);
        if let Sink::Trials(trials) = sink {
            for (point, trial) in self.points.iter_mut().zip(&trials[self.first..]) {
                (point.pixel, point.samples) =
                    (each!(axis in 2 => F::new(simd, trial.pixels[axis])), F::splat(simd, 1.0));
            }
            return;
        }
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

    #[inline(always)]
    fn look_back(&mut self) {
        let [corner, across, down] = *self.rays;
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
    fn background(&mut self) -> Outcome {
        if let Some([red, green, blue, alpha]) = self.bin.job.background {
            for point in self.points.iter_mut() {
                (point.colour, point.alpha) = (splat(self.simd, [red, green, blue]), F::splat(self.simd, alpha));
            }
            return Outcome::Background;
        }
        self.look_back();
        for point in self.points.iter_mut() {
            point.light = self.bin.job.surroundings.background(each!(axis in 3 => -point.to_eye[axis]));
        }
        Outcome::Light
    }

    #[inline(always)]
    fn surface(&mut self, program: &Program, viewer: &mut Viewer<'a>) -> Outcome {
        let (simd, job, frames, attributes) = (self.simd, self.bin.job, &self.bin.fragments.frames, self.attributes);
        for (packet, point) in self.each() {
            let picker = packet.picker(simd);
            point.offset =
                Offset::new(picker.quads(frames, |frame| *frame), point.pixel, job.projection.is_perspective);
            if job.needs_places {
                let [x, y, z, distance] = picker.values(&attributes.places, &point.offset);
                (point.place, point.distance) = ([x, y, z], distance);
            }
        }
        let is_swatch = self.bin.fragments.surfaces[self.packets[0].surfaces[0] as usize].swatch.is_some();
        if !is_swatch {
            self.read_maps(simd, program, attributes);
        }
        match &job.settings.style {
            Style::Relief(relief) if program.is_ramped => self.colour_by_height(simd, relief, attributes),
            _ if is_swatch => self.colour_by_swatch(simd, program, attributes),
            _ => self.find_base_colour(simd, program, attributes),
        }
        if !program.material.unlit {
            self.find_normals(simd, program, attributes);
            self.look_back();
        }
        if job.settings.pass != Pass::Colour {
            return self.record();
        }
        if program.material.unlit {
            if job.purpose == Purpose::Meter {
                self.fill(splat(simd, [0.0; 3]));
            }
            return Outcome::Colour;
        }
        self.find_shelter(program);
        if program.is_ground || job.purpose == Purpose::Meter {
            return self.measure_light(program);
        }
        if program.is_layered {
            self.light_coats(program);
        } else {
            self.light(&brdf::Plain::new(simd, program));
        }
        if program.clarity == Clarity::Refracting {
            self.look_through(program, viewer);
        }
        if program.material.emissive != [0.0; 3] {
            for point in self.points.iter_mut() {
                let emitted = point.times(program.material.emissive, program, Role::Emissive);
                for light in [&mut point.light, &mut point.sunless].into_iter().take(1 + usize::from(self.is_trial)) {
                    *light = each!(channel in 3 => emitted[channel].mul_add(job.set.glow, light[channel]));
                }
            }
        }
        Outcome::Light
    }
}
