//! Everything in a bin that may be shadowed, each under a box in the light's space.

use gigashot_lanes::{Simd, outlined};

use super::{
    Darkness,
    cloud::Clouds,
    holes::Holes,
    patch::{Block, Lines, Patch},
    space::LightSpace,
    surfaces::{Facing, Surfaces},
};
use crate::{geometry::Bounds, job::Bin};

/// A patch meets each caster by itself, while a point costs the same however many there are, and casters tend to be
/// as many as surfaces. So a patch must show in a stamp for every so many surfaces in the bin; measured on cities.
const SURFACES_A_STAMP: usize = 16;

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
    pub darkness: &'b mut Darkness,
}

#[derive(Default)]
pub struct Receivers {
    pub all: Vec<Receiver>,
    pub patches: Vec<Patch>,
    pub blocks: Vec<Block>,
    pub lines: Lines,
    pub clouds: Clouds,
    surfaces: Surfaces,
    /// For each surface, whether its samples go into clouds.
    is_loose: Vec<u8>,
}

impl Receivers {
    #[inline(never)]
    pub fn gather<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, space: &LightSpace) {
        outlined!(simd, {
            self.surfaces.prepare(bin, space);
            self.all.clear();
            self.patches.clear();
            self.blocks.clear();
            self.is_loose.clear();
            let least_stamps = (bin.fragments.surfaces.len() / SURFACES_A_STAMP) as u32;
            for (index, (surface, &facing)) in bin.fragments.surfaces.iter().zip(&self.surfaces.facings).enumerate() {
                let stamps = &bin.fragments.stamps[index];
                let is_small = stamps.iter().map(|stamps| stamps.count_ones()).sum::<u32>() < least_stamps;
                let is_patch = matches!(facing, Facing::Toward(_)) && !is_small;
                self.is_loose.push(u8::from(!is_patch && facing != Facing::Away));
                if let (true, Facing::Toward(normal)) = (is_patch, facing) {
                    let (patch, alive) =
                        Patch::new(simd, (surface, stamps), self.surfaces.positions[index], normal, &mut self.blocks);
                    let bounds = patch.bounds(alive, &self.blocks, self.surfaces.triangle_bounds(bin, index));
                    self.all.push(Receiver::new(bounds, alive, Kind::Patch(self.patches.len() as u16)));
                    self.patches.push(patch);
                }
            }
        });
        if self.is_loose.contains(&1) {
            self.clouds.gather(simd, bin, &self.surfaces, &self.is_loose, &mut self.all);
        }
    }
}
