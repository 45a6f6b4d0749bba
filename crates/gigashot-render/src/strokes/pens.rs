//! Adds the strokes to a bin.

use gigashot_lanes::{Simd, outlined};

use super::{Stroke, capsules::Capsules, discs, lines, outline::Tracer, pen::Pen};
use crate::{
    job::Set,
    projection::Projection,
    visibility::{Buffer, Drawn, Ovals, Walk},
};

/// One thread's state for this stage.
pub struct Pens<'a> {
    line: Pen,
    point: Pen,
    has_discs: bool,
    /// Whether what has no size in the world is drawn too.
    has_widths: bool,
    walk: Option<Walk<'a>>,
    outlines: Option<Tracer<'a>>,
    capsules: Capsules,
    ovals: Ovals,
}

impl<'a> Pens<'a> {
    /// For a view that is looked at. `None` if there is nothing to draw.
    pub fn new(set: &'a Set<'a>, projection: &'a Projection, has_outlines: bool) -> Option<Box<Self>> {
        let (plan, (capsules, ovals)) = (&*set.strokes, Default::default());
        let ([line, point], walk) = (plan.pens(projection), plan.walk(set.stage, projection));
        let outlines = plan.outlines.as_ref().filter(|_| has_outlines).map(|plan| Tracer::new(set, projection, plan));
        (walk.is_some() || outlines.is_some()).then(|| {
            Box::new(Self { line, point, has_discs: plan.has_discs, has_widths: true, walk, outlines, capsules, ovals })
        })
    }

    /// For a view that finds where light falls, which takes only the discs of clouds.
    pub fn for_light(set: &'a Set<'a>, projection: &'a Projection) -> Option<Box<Self>> {
        Self::new(set, projection, false).map(|pens| Box::new(Self { has_widths: false, ..*pens }))
    }

    /// The bin's opaque triangles are drawn already.
    #[inline(never)]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        (corner, side): ([u32; 2], u32),
        buffer: &mut Buffer,
        drawn: &mut Vec<Drawn<'a>>,
    ) {
        outlined!(simd, self.draw_marks(simd, (corner, side), buffer, drawn));
        if let Some(outlines) = &mut self.outlines {
            outlines.draw(simd, corner, &mut self.capsules, buffer, drawn);
        }
    }

    #[inline(always)]
    fn draw_marks<S: Simd>(
        &mut self,
        simd: S,
        (corner, side): ([u32; 2], u32),
        buffer: &mut Buffer,
        drawn: &mut Vec<Drawn<'a>>,
    ) {
        let (Some(walk), line, point) = (&mut self.walk, self.line, self.point) else { return };
        let unpulled = |depth: f32| line.unpulled(depth).min(point.unpulled(depth));
        walk.start(corner, [side; 2]);
        walk.hide_behind(unpulled(buffer.farthest(simd)));
        while let Some((placed, window)) = walk.next_instance(simd) {
            let (first_slot, owner) = (buffer.slots.len(), (Some(placed.instance), drawn.len() as u32));
            let cloud = placed.shape.cloud.as_deref();
            let is_discs = self.has_discs && cloud.is_some_and(|cloud| cloud.is_surface);
            if !is_discs && !self.has_widths {
                continue;
            }
            (self.ovals.instance, self.ovals.drawn) = owner;
            self.capsules.start(line, owner);
            while let Some(leaf) = walk.next_leaf(simd) {
                let slots = buffer.slots.len();
                if let Some(cloud) = cloud {
                    for part in leaf.parts() {
                        let pen = (!is_discs).then_some(point);
                        let live = discs::prepare(simd, cloud, part, (&window, walk.crossing()), pen, &mut self.ovals);
                        buffer.draw_ovals(simd, &self.ovals, live);
                    }
                } else {
                    lines::draw(simd, (&placed, leaf), (&window, walk.crossing()), &mut self.capsules, buffer);
                }
                if buffer.slots.len() > slots {
                    walk.hide_behind(unpulled(buffer.farthest(simd)));
                }
            }
            self.capsules.finish(simd, buffer);
            if buffer.slots.len() > first_slot {
                let stroke = cloud.map_or(Stroke::Line, if is_discs { Stroke::Disc } else { Stroke::Dot });
                drawn.push(Drawn { placed, window, stroke: Some(stroke) });
            }
        }
    }
}
