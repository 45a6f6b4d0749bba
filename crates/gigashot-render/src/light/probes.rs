//! Points of the scene, on a lattice in the image, at which slowly changing light is found by tracing rays.
//!
//! Rays go through the real scene, so what is hidden or out of the picture shelters as well, and there are no halos.
//! The lattice is fixed by the image alone and made piece by piece when first needed, so there are no seams.

use std::{ops::Deref, sync::Arc};

use gigashot_lanes::{Simd, dispatch, outlined};
use glam::Vec3;

use super::{
    compass::{self, FANS, Fan},
    indoors::is_indoors,
    survey::{Findings, Survey},
};
use crate::{
    Occlusion, Samples,
    fragments::Fragments,
    grid::{BIN, Pattern},
    job::Job,
    pages::{Pages, Shared, after},
    projection::Projection,
    strokes::Pens,
    trace::Tracer,
    vector::store,
    visibility::{Sight, Visibility},
};

/// Probes beyond the image's edge, for the blur.
pub const MARGIN: u32 = 2;
/// Probes along the side of a patch, which is traced as one.
pub const PATCH: u32 = 16;
const PATCHES: u32 = BIN / PATCH;
/// A thread that would wait for a patch looks this far for another to trace.
const AHEAD: usize = 64;

/// Indoors, shelter reaches only this many sides of the image: more would put out the only light that a room may have.
const INDOOR_REACH: f64 = 0.15;

/// Where a probe stands. One on the background has no size.
#[derive(Clone, Copy, Default)]
pub struct Site {
    /// From the job's base.
    pub place: Vec3,
    pub normal: Vec3,
    pub face: Vec3,
    /// The distance between probes here.
    pub size: f32,
}

/// The probes of one bin of the lattice.
struct Page {
    /// Row by row.
    sites: Vec<Site>,
    findings: [Shared<Vec<Findings>>; (PATCHES * PATCHES) as usize],
}

/// A patch, by its page and its column and row there.
#[derive(Clone)]
pub struct Patch(Arc<Page>, [u32; 2]);

impl Patch {
    /// One row of its probes.
    pub fn sites(&self, y: u32) -> &[Site] {
        let Self(page, [column, row]) = self;
        &page.sites[((row * PATCH + y) * BIN + column * PATCH) as usize..][..PATCH as usize]
    }
}

impl Deref for Patch {
    type Target = Shared<Vec<Findings>>;

    fn deref(&self) -> &Self::Target {
        let Self(page, [column, row]) = self;
        &page.findings[(row * PATCHES + column) as usize]
    }
}

pub struct Probes {
    /// In pixels. Probe `MARGIN` lies on the image's corner.
    pub pitch: u32,
    projection: Projection,
    /// Empty without occlusion.
    pub(super) fans: Vec<[Fan; FANS]>,
    /// How far rays reach: this much, plus so many times the distance between probes.
    pub(super) reach: [f32; 2],
    pages: Pages<[u32; 2], Page>,
}

/// One thread's state for making probes.
#[derive(Default)]
pub struct Prober<'a> {
    placer: Placer<'a>,
    survey: Survey,
}

/// Finds where probes stand.
#[derive(Default)]
struct Placer<'a> {
    stages: Option<(Visibility<'a>, Fragments<'a>)>,
}

impl Probes {
    /// Larger images get more probes, though fewer for each pixel. Stamps never straddle them.
    pub fn pitch_for([width, height]: [u32; 2]) -> u32 {
        4 * (width.max(height).isqrt().saturating_sub(2) / 20).max(1)
    }

    pub fn new(job: &Job<'_>, pitch: u32, is_sheltered: bool) -> Self {
        let projection = job.projection.coarser(pitch.into(), f64::from(MARGIN) + 0.5);
        // Far enough for the shortest rays to cross the scene, from anywhere on a ground that shadows could fall on.
        let reach = if let Occlusion::Within(distance) = job.settings.occlusion {
            distance
        } else {
            8.0 * job.set.stage.extent[1].length()
        };
        // Bands of the image need two rows of pages, and one more may be made ahead.
        let pages = Pages::new(3 * (projection.size[0] / BIN) as usize + 8);
        let fans = if is_sheltered { compass::fans(job) } else { Vec::new() };
        let mut probes = Self { pitch, projection, fans, reach: [reach as f32, 0.0], pages };
        if is_sheltered
            && job.settings.occlusion == Occlusion::Fitted
            && dispatch!(job.set.isa, simd => is_indoors(simd, job, &probes))
        {
            let [width, height] = job.projection.size.map(f64::from);
            probes.reach = [0.0, (INDOOR_REACH * (width * height).sqrt() / f64::from(pitch)) as f32];
        }
        probes
    }
}

impl<'a> Prober<'a> {
    /// Gives `read` the patch at a column and row of the lattice, and what its probes find, row by row.
    pub fn patch<S: Simd>(
        &mut self,
        simd: S,
        (job, probes): (&'a Job<'a>, &'a Probes),
        place: [u32; 2],
        tracer: &mut Tracer<'a>,
        read: impl FnOnce(&Patch, &[Findings]),
    ) {
        let (patch, grid) =
            (self.placer.patch(simd, job, probes, place), probes.projection.size.map(|side| side.div_ceil(PATCH)));
        let ahead = after(place, grid).take(AHEAD).map(|other| self.placer.patch(simd, job, probes, other));
        let findings = patch.get(patch.clone(), ahead.map(|other| (other.clone(), other)), |patch| {
            let sites = Vec::from_iter((0..PATCH).map(|y| patch.sites(y))).concat();
            self.survey.run(simd, job, probes, &sites, tracer)
        });
        read(&patch, findings);
    }
}

impl<'a> Placer<'a> {
    fn patch<S: Simd>(&mut self, simd: S, job: &'a Job<'a>, probes: &'a Probes, place: [u32; 2]) -> Patch {
        let key = place.map(|patch| patch / PATCHES);
        let ahead = after(key, probes.projection.size.map(|side| side.div_ceil(BIN)));
        let page = |key| Page { sites: self.sites(simd, job, probes, key), findings: Default::default() };
        Patch(probes.pages.get(key, ahead, page), place.map(|patch| patch % PATCHES))
    }

    #[inline(never)]
    fn sites<S: Simd>(&mut self, simd: S, job: &'a Job<'a>, probes: &'a Probes, key: [u32; 2]) -> Vec<Site> {
        let (projection, corner) = (&probes.projection, key.map(|page| page * BIN));
        let (visibility, fragments) = self.stages.get_or_insert_with(|| {
            let pens = Pens::for_light(&job.set, projection);
            let visibility = Visibility::new(&job.set, projection, Pattern::new(Samples::One), Sight::Solid, pens);
            (visibility, Fragments::new(&job.set, projection, false))
        });
        visibility.draw(simd, corner);
        fragments.start(visibility);
        fragments.pack(simd, visibility);
        let mut sites = vec![Site::default(); (BIN * BIN) as usize];
        for packet in fragments.queues()[1..].iter().flat_map(|queue| &queue.packets) {
            let [xs, ys, _] = outlined!(simd, {
                let [x, y] = packet.corners(simd);
                store([x, y, y])
            });
            for lane in (0..16).filter(|&lane| packet.coverage[lane] != 0) {
                let (surface, [x, y]) = (&fragments.surfaces[packet.surfaces[lane] as usize], [xs[lane], ys[lane]]);
                let is_needed = (0..2).all(|axis| corner[axis] + [x, y][axis] as u32 <= projection.size[axis] + MARGIN);
                let Some(normals) = surface.normals.filter(|_| is_needed) else { continue };
                let (point, weights, w) = surface.anchored.at([x + 0.5, y + 0.5]);
                let face = surface.anchored.face_normal(&fragments.normal_matrices[surface.drawn]);
                sites[y as usize * BIN as usize + x as usize] = Site {
                    place: (visibility.drawn[surface.drawn].placed.transform.transform_point3(point) - job.base())
                        .as_vec3(),
                    normal: (normals[0] * weights.x + normals[1] * weights.y + normals[2] * weights.z)
                        .normalize_or(face),
                    face,
                    size: (w * projection.pixel_size) as f32,
                };
            }
        }
        sites
    }
}
