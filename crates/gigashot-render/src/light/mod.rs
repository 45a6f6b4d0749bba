//! Which light reaches each fragment of a bin.

mod ambient;
mod arrivals;
mod compass;
mod indoors;
mod lamps;
mod probes;
mod shading_rays;
mod survey;

pub use ambient::Ambient;
pub use arrivals::Arrivals;
use gigashot_lanes::{F, I, Simd};
pub use lamps::Lamps;
pub use probes::Probes;

use crate::{
    fragments::Packet,
    job::{Bin, Job},
    shade::Attributes,
    shadow::{Darkness, Shadows},
    trace::Tracer,
    vector::{Triple, dot},
};

/// One thread's state for this stage, and its result for the last bin.
pub struct Lighting<'a> {
    shadows: Shadows<'a>,
    tracer: Tracer<'a>,
    /// For each sun, if their shadows are hard.
    pub darkness: Vec<Darkness>,
    pub ambient: Ambient<'a>,
    pub arrivals: Arrivals,
}

impl<'a> Lighting<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        let (shadows, tracer, ambient, arrivals) = Default::default();
        Self { shadows, tracer, darkness: vec![Darkness::default(); job.hard_suns().len()], ambient, arrivals }
    }

    pub fn start_bin(&mut self) {
        self.ambient.forget();
    }

    pub fn gather<S: Simd>(&mut self, simd: S, bin: Bin<'a, '_>, attributes: &Attributes) {
        for (sun, darkness) in bin.job.suns.iter().zip(&mut self.darkness) {
            self.shadows.cast(simd, bin, sun.direction, darkness);
        }
        if self.gather_ambient(simd, bin, attributes) {
            self.arrivals.gather(simd, bin, attributes, (&self.darkness, &self.ambient), &mut self.tracer);
        }
    }

    /// Whether any surface takes light.
    pub fn gather_ambient<S: Simd>(&mut self, simd: S, bin: Bin<'a, '_>, attributes: &Attributes) -> bool {
        let is_lit = bin.fragments.surfaces.iter().any(|surface| surface.normals.is_some());
        if is_lit {
            self.ambient.prepare(simd, bin, attributes.origin, &mut self.tracer);
        }
        is_lit
    }
}

/// The share of each fragment's samples that see a sun, unless none does.
#[inline(always)]
pub fn sunlit<S: Simd>(
    darkness: Option<&Darkness>,
    packet: &Packet,
    [normal, toward]: [Triple<S>; 2],
    samples: F<S>,
) -> Option<F<S>> {
    let simd = samples.simd();
    // A normal map must not turn a surface towards a sun that is behind it. Such surfaces get no shadows, so rounding
    // must not let one that is edge-on pass either.
    let faces_sun = dot(normal, toward).gt(1e-5);
    if let Some(darkness) = darkness
        && let Some(dark) = darkness.of(simd, packet)
    {
        let lit = faces_sun.keep(I::new(simd, packet.coverage) & (dark ^ -1));
        return if lit.gt(0).any() { Some(lit.count_ones().to_float() / samples.max(1.0)) } else { None };
    }
    if faces_sun.any() { Some(faces_sun.keep(F::splat(simd, 1.0).to_bits()).as_float()) } else { None }
}
