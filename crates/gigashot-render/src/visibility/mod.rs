//! Finds the nearest triangle at each sample of a bin.

mod buffer;
mod layers;
mod ovals;
mod raster;
mod setup;
mod sheet;
mod walk;

use gigashot_lanes::{Simd, outlined, prefetch};

pub use buffer::{BACKGROUND, Buffer, DepthPlane, Row, SPLIT, Slot, coverage};
pub use ovals::{Oval, Ovals};
pub use sheet::Sheet;
pub use walk::Walk;

use crate::{
    aspect::Aspects,
    geometry::{Batch, Leaf},
    grid::{BIN, BLOCK, Pattern, set_bits},
    job::Set,
    material::{Clarity, Program},
    projection::{Projection, Window},
    stage::Placed,
    strokes::{Pens, Stroke},
    surface::{Anchored, Cutout},
};

/// An instance that was drawn into the bin.
pub struct Drawn<'a> {
    pub placed: Placed<'a>,
    /// From its mesh to the bin's pixels.
    pub window: Window,
    /// What it has instead of triangles.
    pub stroke: Option<Stroke<'a>>,
}

impl Drawn<'_> {
    #[inline(always)]
    pub fn anchor(&self, triangle: u32, anchor: [f32; 2]) -> Anchored {
        Anchored::new(self.placed.mesh, triangle, [&self.window.x, &self.window.y, &self.window.w], anchor)
    }
}

/// What becomes of surfaces that are not opaque.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    /// They go into layers.
    Layers,
    /// They count as opaque, blended ones where their alpha is a half or more.
    Nearest,
    /// The same, but glass is left out.
    Solid,
}

/// One thread's state for this stage, and its result for the last bin.
pub struct Visibility<'a> {
    pub buffer: Box<Buffer>,
    pub drawn: Vec<Drawn<'a>>,
    pub sheet: Box<Sheet>,
    pub layers: layers::Layers,
    /// Whether the buffer holds one of those, and no longer what is opaque.
    pub shows_layer: bool,
    /// Whether all but the first block of a bin is left empty.
    pub is_one_block: bool,
    set: &'a Set<'a>,
    sight: Sight,
    pens: Option<Box<Pens<'a>>>,
    /// Instances for the layers, which wait until all that may hide them is drawn.
    waiting: Vec<Placed<'a>>,
    walk: Walk<'a>,
    batch: Batch,
    setup: setup::Setup,
}

impl<'a> Visibility<'a> {
    pub fn new(
        set: &'a Set<'a>,
        projection: &'a Projection,
        pattern: Pattern,
        sight: Sight,
        pens: Option<Box<Pens<'a>>>,
    ) -> Self {
        let (buffer, walk) = (Box::new(Buffer::new(pattern)), Walk::new(set.stage, projection));
        let (drawn, sheet, layers, waiting, batch, setup) = Default::default();
        let (shows_layer, is_one_block) = (false, false);
        Self { buffer, drawn, sheet, layers, shows_layer, is_one_block, set, sight, pens, waiting, walk, batch, setup }
    }

    fn start(&mut self, corner: [u32; 2], aspects: Option<&'a Aspects>) {
        self.walk.aspects = aspects;
        self.buffer.clear();
        self.layers.clear();
        self.shows_layer = false;
        self.drawn.clear();
        self.waiting.clear();
        self.walk.start(corner, [self.side(); 2]);
        if self.is_one_block {
            // So that what is behind the first block counts as hidden.
            self.buffer.farthest[16..].fill(f32::MAX.to_bits() as i32);
        }
    }

    fn side(&self) -> u32 {
        if self.is_one_block { BLOCK } else { BIN }
    }

    /// Draws the bin at `corner`, near to far.
    #[inline(never)]
    pub fn draw<S: Simd>(&mut self, simd: S, corner: [u32; 2]) {
        let (set, side) = (self.set, self.side());
        self.start(corner, Some(&set.outlook.eye));
        outlined!(simd, {
            while let Some((placed, window)) = self.walk.next_instance(simd) {
                match (self.sight, set.programs[placed.mesh.material].clarity) {
                    (Sight::Solid, Clarity::Clear | Clarity::Refracting) => {}
                    (Sight::Layers, clarity) if clarity != Clarity::Opaque => self.waiting.push(placed),
                    _ => self.draw_instance(simd, Drawn { placed, window, stroke: None }),
                }
            }
        });
        if let Some(pens) = &mut self.pens {
            pens.draw(simd, (corner, side), &mut self.buffer, &mut self.drawn);
        }
        let ground = set.ground.as_ref().map(|ground| ground.place(self.walk.projection.eye));
        let waiting = std::mem::take(&mut self.waiting);
        for &placed in ground.iter().chain(&waiting) {
            let window = self.walk.enter(&placed);
            self.draw_instance(simd, Drawn { placed, window, stroke: None });
        }
        self.waiting = waiting;
        if self.is_one_block {
            self.buffer.owners[16..].fill(BACKGROUND);
        }
    }

    /// Makes one of the layers the buffer; the nearest is 0.
    pub fn show_layer(&mut self, layer: usize) {
        self.layers.show(layer, &mut self.buffer);
        self.shows_layer = true;
    }

    /// Takes the nearest refracting glass out of the layers, with all in front of it.
    pub fn look_through_glass(&mut self) {
        let material = |slot: i32| self.drawn[self.buffer.slots[slot as usize].drawn as usize].placed.mesh.material;
        self.layers.remove_up_to(|slot| self.set.programs[material(slot)].clarity == Clarity::Refracting);
    }

    #[inline(never)]
    fn draw_instance<S: Simd>(&mut self, simd: S, drawn: Drawn<'a>) {
        let (slots, program) = (self.buffer.slots.len(), &self.set.programs[drawn.placed.mesh.material]);
        self.drawn.push(drawn);
        outlined!(
            simd,
            while let Some(leaf) = self.walk.next_leaf(simd) {
                if self.draw_leaf(simd, program, leaf) {
                    self.walk.hide_behind(self.buffer.farthest(simd));
                }
            }
        );
        if self.buffer.slots.len() == slots {
            self.drawn.pop();
        }
    }

    /// Whether any sample changed.
    #[inline(always)]
    fn draw_leaf<S: Simd>(&mut self, simd: S, program: &Program, leaf: Leaf) -> bool {
        let (index, slots) = (self.drawn.len() - 1, self.buffer.slots.len());
        let drawn = &self.drawn[index];
        let Placed { instance, mesh, .. } = drawn.placed;
        let sides = if program.material.double_sided { setup::Sides::Both } else { setup::Sides::front(&drawn.placed) };
        self.walk.shape().prefetch(mesh, self.walk.coming());
        self.batch.load(simd, mesh, self.walk.shape(), leaf, self.walk.crossing());
        loop {
            let is_perspective = self.walk.projection.is_perspective;
            let (batch, window, pattern) = (&self.batch, &drawn.window, &self.buffer.pattern);
            if batch.has_quads {
                let fourths = &self.walk.shape().fourths[leaf.first as usize..];
                each!(line in 3 => prefetch(fourths, 5 * line));
                let live = self.setup.prepare::<S, true>(simd, batch, window, is_perspective, sides, pattern);
                for lane in set_bits(live) {
                    let (outline, slot) =
                        self.setup.slot(lane, (instance, batch.triangles[lane]), index, fourths[lane]);
                    self.buffer.draw_solid::<S, true>(simd, outline, slot);
                }
                if self.setup.bent != 0 {
                    self.batch.split(self.setup.bent);
                }
            } else {
                for lane in
                    set_bits(self.setup.prepare::<S, false>(simd, batch, window, is_perspective, sides, pattern))
                {
                    let (outline, slot) = self.setup.slot(lane, (instance, batch.triangles[lane]), index, None);
                    let cutout = |anchor| Cutout::new(&drawn.anchor(slot.source.1, anchor), mesh, program);
                    if self.sight == Sight::Layers && program.clarity != Clarity::Opaque {
                        let mask = (program.is_cut_out && !program.is_blended()).then_some(&cutout as &dyn Fn(_) -> _);
                        self.layers.draw(simd, (&mut self.buffer, &self.drawn), (outline, slot), mask);
                    } else if program.is_cut_out {
                        self.buffer.draw_cut_out(simd, outline, slot, &cutout);
                    } else {
                        self.buffer.draw_solid::<S, false>(simd, outline, slot);
                    }
                }
            }
            if !self.batch.refill() {
                return self.buffer.slots.len() > slots;
            }
        }
    }
}
