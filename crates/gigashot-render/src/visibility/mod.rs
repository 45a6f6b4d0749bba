//! Finds the nearest triangle at each sample of a bin.

mod buffer;
mod raster;
mod setup;
mod walk;

use gigashot_lanes::{Simd, outlined};

pub use buffer::{BACKGROUND, Buffer, SPLIT};
pub use walk::Walk;

use crate::{
    geometry::{Batch, Leaf},
    grid::{BIN, Pattern, set_bits},
    material::Program,
    projection::{Projection, Window},
    stage::{Placed, Stage},
    surface::{Anchored, Cutout},
};

/// An instance that was drawn into the bin.
pub struct Drawn<'a> {
    pub placed: Placed<'a>,
    /// From its mesh to the bin's pixels.
    pub window: Window,
}

impl Drawn<'_> {
    #[inline(always)]
    pub fn anchor(&self, triangle: u32, anchor: [f32; 2]) -> Anchored {
        Anchored::new(self.placed.mesh, triangle, [&self.window.x, &self.window.y, &self.window.w], anchor)
    }
}

/// One thread's state for this stage, and its result for the last bin.
pub struct Visibility<'a> {
    pub buffer: Box<Buffer>,
    pub drawn: Vec<Drawn<'a>>,
    walk: Walk<'a>,
    batch: Batch,
    setup: setup::Setup,
}

impl<'a> Visibility<'a> {
    pub fn new(stage: &'a Stage, projection: &'a Projection, pattern: Pattern) -> Self {
        let (buffer, walk) = (Box::new(Buffer::new(pattern)), Walk::new(stage, projection));
        Self { buffer, drawn: Vec::new(), walk, batch: Batch::default(), setup: setup::Setup::default() }
    }

    /// Draws the bin at `corner`, near to far.
    #[inline(never)]
    pub fn draw<S: Simd>(&mut self, simd: S, programs: &[Program], corner: [u32; 2]) {
        outlined!(simd, {
            self.buffer.clear();
            self.drawn.clear();
            self.walk.start(corner, [BIN; 2]);
            while let Some((placed, window)) = self.walk.next_instance(simd) {
                let slots = self.buffer.slots.len();
                self.drawn.push(Drawn { placed, window });
                while let Some(leaf) = self.walk.next_leaf(simd) {
                    if self.draw_leaf(simd, &programs[placed.mesh.material], leaf) {
                        self.walk.hide_behind(self.buffer.farthest(simd));
                    }
                }
                if self.buffer.slots.len() == slots {
                    self.drawn.pop();
                }
            }
        })
    }

    /// Whether any sample changed.
    #[inline(always)]
    fn draw_leaf<S: Simd>(&mut self, simd: S, program: &Program, leaf: Leaf) -> bool {
        let (index, slots) = (self.drawn.len() - 1, self.buffer.slots.len());
        let drawn = &self.drawn[index];
        let Placed { instance, mesh, shape, transform } = drawn.placed;
        let sides = match (program.material.double_sided, transform.matrix3.determinant() < 0.0) {
            (true, _) => setup::Sides::Both,
            (false, true) => setup::Sides::Clockwise,
            (false, false) => setup::Sides::Anticlockwise,
        };
        self.batch.load(simd, mesh, shape, leaf, self.walk.crossing());
        loop {
            let is_perspective = self.walk.projection.is_perspective;
            let live =
                self.setup.prepare(simd, &self.batch, &drawn.window, is_perspective, sides, &self.buffer.pattern);
            for lane in set_bits(live) {
                let (outline, depth) = self.setup.triangle(lane);
                let triangle = self.batch.triangles[lane];
                let slot = buffer::Slot { source: (instance, triangle), drawn: index as u32, depth };
                if program.is_cut_out {
                    let samples = self.buffer.pattern.count;
                    let cutout = |anchor| Cutout::new(&drawn.anchor(triangle, anchor), mesh, program, samples);
                    self.buffer.draw_cut_out(simd, &outline, slot, &cutout);
                } else {
                    self.buffer.draw_solid(simd, &outline, slot);
                }
            }
            if !self.batch.refill() {
                return self.buffer.slots.len() > slots;
            }
        }
    }
}
