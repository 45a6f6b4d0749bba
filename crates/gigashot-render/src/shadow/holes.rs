//! The holes in cut-out casters.

use gigashot_lanes::{F, Mask, Simd};
use glam::DVec3;

use super::casters::Reaches;
use crate::{
    geometry::{Batch, Form},
    grid::Sixteen,
    material::Program,
    stage::Placed,
    surface::{Anchored, Cutout},
};

/// The instance whose tree is being walked.
pub struct Caster<'a> {
    pub placed: Placed<'a>,
    pub program: &'a Program,
    /// From its mesh to the light's space.
    pub axes: [Form; 3],
}

/// The alpha tests of a batch of triangles, each worked out when first needed.
pub struct Holes<'a, 'b> {
    pub caster: &'b Caster<'a>,
    pub batch: &'b Batch,
    pub reaches: &'b Reaches,
    pub cutouts: &'b mut Sixteen<Option<Cutout<'a>>>,
    /// A bit for each cutout that is this batch's.
    pub made: u32,
}

impl Holes<'_, '_> {
    #[inline(always)]
    pub fn may_exist(&self) -> bool {
        self.caster.program.is_cut_out
    }

    /// Whether a lane's triangle is there at each place across the light.
    #[inline(always)]
    pub fn is_solid<S: Simd>(&mut self, lane: usize, place: [F<S>; 2]) -> Mask<S> {
        if self.made >> lane & 1 == 0 {
            self.make(lane);
        }
        self.cutouts[lane].as_ref().expect("it was made").is_solid(place)
    }

    #[inline(never)]
    fn make(&mut self, lane: usize) {
        let Caster { placed, program, axes } = self.caster;
        let forms = [&axes[0], &axes[1], &Form::new(DVec3::ZERO, 1.0)];
        let anchored = Anchored::new(placed.mesh, self.batch.triangles[lane], forms, self.reaches.nearest_origin(lane));
        self.cutouts[lane] = Some(Cutout::new(&anchored, placed.mesh, program));
        self.made |= 1 << lane;
    }
}
