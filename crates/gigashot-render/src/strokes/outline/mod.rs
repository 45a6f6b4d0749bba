//! Silhouettes and creases.
//!
//! A depth test alone would bury half of a wide line in the surfaces beside it, or let hidden edges through thin
//! walls. So whether an edge shows is settled along its middle, on *pages*: depth renders at a scale that follows the
//! width. What shows is then drawn as capsules, well in front of its own surroundings.

mod adjacency;
mod crossings;
mod edges;
mod grid;
mod page;
mod spine;

use std::sync::Arc;

use gigashot_lanes::{Simd, outlined};
use gigashot_scene::{Material, Mesh};
use glam::DAffine3;

pub use self::adjacency::Adjacency;
use self::{
    grid::{Grid, Pieces},
    page::Page,
};
use super::{
    Stroke,
    capsules::{Caps, Capsules},
    pen::Pen,
};
use crate::{
    Outline, Samples, Stage,
    geometry::Shape,
    grid::{BIN, Pattern},
    job::Set,
    material::Program,
    pages::Pages,
    projection::Projection,
    stage::Placed,
    visibility::{Buffer, Drawn, Sight, Visibility, Walk},
};

/// Outlines come this many of their radii towards the eye, which clears a floor that is seen from 7 degrees up.
const PULL: f64 = 8.0;
/// An outline's radius spans this many of a page's pixels, unless those would be smaller than the image's.
const RADIUS_ON_PAGE: f64 = 8.0;

/// What is the same for every bin.
pub struct Outlines {
    pub pen: Pen,
    /// In degrees.
    crease: f64,
    adjacency: Arc<[Option<Adjacency>]>,
    grid: Grid,
    projection: Projection,
    pages: Pages<[u32; 2], Pieces>,
    /// What every outline is said to be part of.
    ink: (Mesh, Shape),
}

impl Outlines {
    /// Adds their program to `programs`.
    pub fn new(stage: &Stage, projection: &Projection, outline: &Outline, programs: &mut Vec<Program>) -> Self {
        let pen = Pen::new(outline.width, PULL, projection);
        let grid = Grid { scale: (f64::from(pen.radius) / RADIUS_ON_PAGE).max(1.0) };
        let ink = (Mesh::points([[0.0; 3]], programs.len()), Shape::default());
        programs.push(Program::plain(Material {
            flat_colour: Some(outline.colour),
            unlit: true,
            ..Material::default()
        }));
        let (adjacency, projection) = (Adjacency::of_stage(stage), grid.projection(projection));
        // A band of the image needs three rows of pages.
        let pages = Pages::new(4 * (projection.size[0] / BIN) as usize + 64);
        Self { pen, crease: outline.crease, adjacency, grid, projection, pages, ink }
    }
}

/// One thread's state.
pub struct Tracer<'a> {
    set: &'a Set<'a>,
    projection: &'a Projection,
    outlines: &'a Outlines,
    /// Of the page in hand.
    depths: Visibility<'a>,
    walk: Walk<'a>,
}

impl<'a> Tracer<'a> {
    pub fn new(set: &'a Set<'a>, projection: &'a Projection, outlines: &'a Outlines) -> Self {
        let depths = Visibility::new(set, &outlines.projection, Pattern::new(Samples::One), Sight::Solid, None);
        Self { set, projection, outlines, depths, walk: Walk::new(set.stage, &outlines.projection) }
    }

    /// Adds the outlines to the bin at `corner`.
    #[inline(never)]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        corner: [u32; 2],
        capsules: &mut Capsules,
        buffer: &mut Buffer,
        drawn: &mut Vec<Drawn<'a>>,
    ) {
        let Outlines { pen, grid, pages, ink: (mesh, shape), .. } = self.outlines;
        let (first_slot, reach, scale) = (buffer.slots.len(), pen.radius, grid.scale as f32);
        capsules.start(*pen, (None, drawn.len() as u32));
        for page in grid.pages_near(corner, reach.into()) {
            let origin = grid.place(page, corner);
            for piece in pages.get(page, grid.pages_near(corner, reach.into()), |page| self.trace(simd, page)).iter() {
                let ends @ [from, to] = each!(end in 2 => {
                    let [x, y, depth] = piece[end];
                    [x * scale + origin[0], y * scale + origin[1], depth]
                });
                let [across, down] = each!(axis in 2 => {
                    (from[axis].max(to[axis]) >= -reach) & (from[axis].min(to[axis]) <= BIN as f32 + reach)
                });
                if across & down {
                    capsules.add(simd, ends, Caps::Round, 0, buffer);
                }
            }
        }
        capsules.finish(simd, buffer);
        if buffer.slots.len() > first_slot {
            let placed = Placed { instance: 0, mesh, shape, transform: DAffine3::IDENTITY };
            drawn.push(Drawn { placed, window: self.projection.window(corner), stroke: Some(Stroke::Outline) });
        }
    }

    /// The pieces of outline that show on a page.
    #[inline(never)]
    fn trace<S: Simd>(&mut self, simd: S, page: [u32; 2]) -> Pieces {
        let (set, outlines, corner, mut pieces) = (self.set, self.outlines, Grid::corner(page), Pieces::new());
        self.depths.draw(simd, corner);
        outlined!(simd, {
            let page = Page::new(&self.depths.buffer, &outlines.projection, corner, outlines.crease);
            crossings::trace(&page, &self.depths, &set.programs, &mut pieces);
            let farthest = self.depths.buffer.farthest(simd);
            self.walk.start(corner, [BIN; 2]);
            self.walk.hide_behind(farthest - page.room(farthest, 8.0 * spine::SLACK));
            while let Some((placed, window)) = self.walk.next_instance(simd) {
                let source = &set.stage.scene().instances()[placed.instance as usize];
                let Some(adjacency) = &outlines.adjacency[source.mesh] else { continue };
                let program = &set.programs[placed.mesh.material];
                let finder = edges::Finder::new((placed, adjacency), program, &outlines.projection, outlines.crease);
                let sides = window.sides([BIN; 2], -f64::from(grid::APRON));
                while let Some(leaf) = self.walk.next_leaf(simd) {
                    for edge in finder.edges(simd, leaf) {
                        let Some(ends) = finder.project(edge, &window, sides.iter().chain(self.walk.crossing())) else {
                            continue;
                        };
                        let first = pieces.len();
                        spine::trace(&page, ends, &mut pieces);
                        if pieces.len() > first && program.is_cut_out && !finder.is_solid(simd, edge) {
                            pieces.truncate(first);
                        }
                    }
                }
            }
        });
        pieces.shrink_to_fit();
        pieces
    }
}
