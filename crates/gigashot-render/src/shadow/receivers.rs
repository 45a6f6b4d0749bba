//! Everything in a bin that may be shadowed, each under a box in the light's space.

use gigashot_lanes::{Simd, outlined};

use super::{
    Darkness,
    casters::Reach,
    cloud::Clouds,
    holes::Holes,
    lines::Lines,
    patch::{Block, Patch},
    planes::Planes,
    space::LightSpace,
    surfaces::{Facing, Surfaces},
};
use crate::{geometry::Bounds, job::Bin};

/// A patch meets each caster by itself, while a point costs the same however many there are, and casters tend to be
/// as many as surfaces. So a patch must show in their number over the first of these in stamps, and in its cube
/// over the second; measured on cities and smooth models.
const CROWDING: [usize; 2] = [24, 10_000_000];

#[derive(Clone, Copy)]
pub enum Kind {
    Patch(u16),
    Cloud(u16),
}

pub struct Receiver {
    /// The centre and half sides of its box.
    pub extent: [[f32; 3]; 2],
    pub bounds: Bounds,
    /// A bit for each of a patch's blocks, or a cloud's bundles, with a sample still lit.
    pub alive: u32,
    pub kind: Kind,
}

impl Receiver {
    #[inline(always)]
    pub fn new(bounds: Bounds, alive: u32, kind: Kind) -> Self {
        Self { extent: [bounds.centre(), bounds.safe_half()], bounds, alive, kind }
    }

    #[inline(always)]
    pub fn set_bounds(&mut self, bounds: Bounds) {
        *self = Self::new(bounds, self.alive, self.kind);
    }
}

/// What receivers need in order to take a batch's shadows.
pub struct Canvas<'a, 'b> {
    pub bin: Bin<'a, 'b>,
    pub holes: Holes<'a, 'b>,
    pub planes: &'b mut Planes,
    pub darkness: &'b mut Darkness,
}

#[derive(Default)]
pub struct Receivers {
    pub all: Vec<Receiver>,
    pub patches: Vec<Patch>,
    pub blocks: Vec<Block>,
    pub lines: Lines,
    pub clouds: Clouds,
    pub planes: Planes,
    surfaces: Surfaces,
    /// For each leader of a patch, the box around the triangles in its plane.
    bounds: Vec<Bounds>,
    /// For each surface, whether its samples go into clouds.
    is_loose: Vec<u8>,
}

impl Receivers {
    /// A bit for each of a receiver's blocks or bundles that is lit, and that something in a box could shadow.
    #[inline(always)]
    pub fn within_reach<S: Simd>(&self, receiver: u32, reach: &Reach<S>) -> u32 {
        let Receiver { alive, kind, .. } = self.all[receiver as usize];
        alive
            & match kind {
                Kind::Patch(patch) => self.patches[usize::from(patch)].within_reach(reach),
                Kind::Cloud(cloud) => self.clouds.within_reach(cloud, reach),
            }
    }

    #[inline(never)]
    pub fn gather<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, space: &LightSpace) {
        outlined!(simd, {
            self.surfaces.prepare(bin, space);
            self.all.clear();
            self.patches.clear();
            self.blocks.clear();
            self.clouds.clear();
            self.is_loose.clear();
            self.planes.find(simd, bin, &self.surfaces);
            let (surfaces, planes) = (&bin.fragments.surfaces, &self.planes);
            let least_stamps =
                (surfaces.len() / CROWDING[0]).max(surfaces.len().saturating_pow(3) / CROWDING[1]) as u32;
            self.bounds.clear();
            self.bounds.resize(surfaces.len(), Bounds::EMPTY);
            for (index, (&leader, &facing)) in planes.leaders.iter().zip(&self.surfaces.facings).enumerate() {
                let is_small =
                    planes.stamps[leader].iter().map(|stamps| stamps.count_ones()).sum::<u32>() < least_stamps;
                let is_patch = matches!(facing, Facing::Toward(_)) && !is_small;
                self.is_loose.push(u8::from(!is_patch && facing != Facing::Away));
                if is_patch {
                    self.bounds[leader] = self.bounds[leader].join(self.surfaces.triangle_bounds(bin, index));
                }
            }
            for (index, &facing) in self.surfaces.facings.iter().enumerate() {
                if let (Facing::Toward(normal), 0, true) =
                    (facing, self.is_loose[index], planes.leaders[index] == index)
                {
                    let shows = (&surfaces[index], planes.is_shared[index], &planes.stamps[index]);
                    let (mut patch, alive) =
                        Patch::new(simd, shows, self.surfaces.positions[index], normal, &mut self.blocks);
                    let bounds = patch.fit_boxes(simd, alive, self.bounds[index]);
                    self.all.push(Receiver::new(bounds, alive, Kind::Patch(self.patches.len() as u16)));
                    self.patches.push(patch);
                }
            }
        });
        if self.is_loose.contains(&1) || bin.fragments.has_sunlit_sheets {
            self.clouds.gather(simd, bin, (space, &self.surfaces), &self.is_loose, &mut self.all);
        }
    }
}
