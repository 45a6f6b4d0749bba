//! How one picture draws its strokes.

use super::{Marks, Strokes, outline::Outlines, pen::Pen};
use crate::{Stage, material::Program, projection::Projection, visibility::Walk};

/// The default width of lines and of points, as a share of the image's longer side and at least in pixels.
const LINE: [f64; 2] = [0.0015, 1.0];
const POINT: [f64; 2] = [0.004, 1.5];

/// Lines and points come this many of their radii towards the eye, which clears the surfaces that they lie on.
const PULL: f64 = 3.0;

pub struct Plan {
    /// Of lines and of points, in the picture's pixels, which have this size.
    widths: [f64; 2],
    pixel_size: f64,
    /// Whether the points of clouds are discs as large as their spacing, and not dots like other points.
    pub(super) has_discs: bool,
    pub(super) outlines: Option<Outlines>,
}

impl Plan {
    /// Adds the outlines' program to `programs`.
    pub fn new(stage: &Stage, projection: &Projection, strokes: &Strokes, programs: &mut Vec<Program>) -> Self {
        let longer_side = f64::from(projection.size[0].max(projection.size[1]));
        let width = |given: Option<f64>, [share, least]: [f64; 2]| given.unwrap_or((share * longer_side).max(least));
        Self {
            widths: [width(strokes.line_width, LINE), width(strokes.point_size, POINT)],
            pixel_size: projection.pixel_size,
            has_discs: strokes.point_size.is_none(),
            outlines: strokes.outline.map(|outline| Outlines::new(stage, projection, &outline, programs)),
        }
    }

    /// For lines and for points, in the picture or a coarser one.
    pub(super) fn pens(&self, projection: &Projection) -> [Pen; 2] {
        self.widths.map(|width| Pen::new(width * (self.pixel_size / projection.pixel_size), PULL, projection))
    }

    /// How many pixels an outline reaches beyond its triangles.
    pub fn outline_reach(&self) -> f64 {
        self.outlines.as_ref().map_or(0.0, |outlines| outlines.pen.reach())
    }

    /// A walk over the lines and points, if the scene has any.
    pub fn walk<'a>(&self, stage: &'a Stage, projection: &'a Projection) -> Option<Walk<'a>> {
        let (marks, pens) = (stage.marks.as_ref()?, self.pens(projection));
        let used =
            pens.iter().zip([marks.has_lines, marks.has_dots || !self.has_discs]).filter(|(_, is_used)| *is_used);
        Some(Walk::new(&marks.stage, projection).reaching(used.map(|(pen, _)| pen.reach()).fold(0.0, f64::max)))
    }

    /// The trees of all that stops light: the triangles', and then that of the marks if some are discs.
    #[inline]
    pub fn obstacles<'a>(&self, stage: &'a Stage) -> impl Iterator<Item = &'a Stage> + use<'a> {
        let discs = stage.marks.as_deref().filter(|marks| marks.has_discs && self.has_discs);
        [stage].into_iter().chain(discs.map(|marks: &Marks| &marks.stage))
    }
}
