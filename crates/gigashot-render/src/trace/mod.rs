//! Finds what lies along many rays at once.
//!
//! All rays go down the trees together, and each node keeps those that touch it, so a leaf is fetched once however
//! many meet it. A ray may have a width, and then stands for a bundle.

mod beam;
mod targets;

use std::ops::Range;

pub use beam::Beam;
use gigashot_lanes::{I, Mask, Simd, outlined};
use glam::{DVec3, Vec3};
pub use targets::{Crossing, Targets};

use crate::{
    Stage,
    geometry::{Batch, Child, Form, Leaf, Node, RoundedForm},
    grid::{cells, set_bits},
    job::Job,
    material::Program,
    stage::Placed,
    vector::dot,
};

/// Meets triangles with the beams that may touch them, given by index.
type Meet<'q, 'a> = dyn FnMut(&mut Targets<'a>, &mut [Beam], &[u32]) + 'q;

/// What a trace is for.
pub struct Quest<'q, 'a> {
    pub job: &'a Job<'a>,
    /// Where the beams' coordinates start, from the eye.
    pub origin: DVec3,
    pub beams: &'q mut [Beam],
    /// Whether a material matters.
    pub wants: fn(&Program) -> bool,
    pub meet: &'q mut Meet<'q, 'a>,
}

/// The instance whose tree is being walked.
#[derive(Clone, Copy)]
struct Obstacle<'a> {
    placed: Placed<'a>,
    program: &'a Program,
    axes: [RoundedForm; 3],
    /// What rounding those may have cost.
    slack: f32,
}

/// One thread's state.
#[derive(Default)]
pub struct Tracer<'a> {
    /// Whose trees are being walked.
    stage: Option<&'a Stage>,
    /// The beams at each open node, innermost last, and a bit for each of the node's children that they touch.
    listed: Vec<u32>,
    touched: Vec<i32>,
    /// The middle of the beams' starts.
    focus: [f32; 3],
    crossing: Vec<Form>,
    batch: Batch,
    targets: Targets<'a>,
}

impl<'a> Tracer<'a> {
    pub fn trace<S: Simd>(&mut self, simd: S, mut quest: Quest<'_, 'a>) {
        self.focus =
            (quest.beams.iter().map(|beam| Vec3::from(beam.start)).sum::<Vec3>() / quest.beams.len() as f32).into();
        for stage in quest.job.set.strokes.obstacles(quest.job.set.stage) {
            self.stage = Some(stage);
            self.listed.clear();
            self.listed.extend(0..quest.beams.len() as u32);
            let axes = axes_of(&stage.root_transform(quest.job.projection.eye + quest.origin));
            self.visit(simd, &mut quest, (&stage.root, &axes), None, 0);
        }
    }

    /// The beams for this node are those listed from `first` on. Without an obstacle, its leaves are instances.
    #[inline(never)]
    fn visit<S: Simd>(
        &mut self,
        simd: S,
        quest: &mut Quest<'_, 'a>,
        (node, axes): (&'a Node, &[RoundedForm; 3]),
        obstacle: Option<&Obstacle<'a>>,
        first: usize,
    ) {
        outlined!(simd, {
            let [centre, half] = node.boxes(simd);
            let spans = each!(axis in 3 => axes[axis].over(centre, half));
            let boxes = each!(end in 2 => each!(axis in 3 => spans[axis][end]));
            let (mut end, mut any) = (first, 0);
            self.touched.resize(self.touched.len().max(self.listed.len() + 16), 0);
            for at in first..self.listed.len() {
                let beam = self.listed[at];
                let touched = node.children & quest.beams[beam as usize].touches(boxes).bits();
                (self.listed[end], self.touched[end]) = (beam, touched as i32);
                (end, any) = (end + usize::from(touched != 0), any | touched);
            }
            // Near first: what stops a beam is mostly close to where all of them start.
            let gaps = each!(axis in 3 => ((boxes[0][axis] - self.focus[axis]).abs() - boxes[1][axis]).max(0.0));
            let [columns, rows] = cells(simd, [0; 2], 1);
            let keys = dot(gaps, gaps).min(1e30).to_bits() & !15 | rows << 2 | columns;
            while any != 0 {
                let index = Mask::from_bits(simd, any).select(keys, I::splat(simd, i32::MAX)).least() as usize & 15;
                any &= !(1 << index);
                self.choose(simd, first..end, index);
                match (node.child(index), obstacle) {
                    (Child::Node(inner), _) => self.visit(simd, quest, (inner, axes), obstacle, end),
                    (Child::Leaf(leaf), Some(obstacle)) => self.meet_leaf(simd, quest, obstacle, leaf, end),
                    (Child::Leaf(leaf), None) => self.enter(simd, quest, leaf.first, end),
                }
            }
        })
    }

    /// Lists, after a node's beams, those that touch one of its children.
    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S, beams: Range<usize>, child: usize) {
        self.listed.truncate(beams.end);
        for start in beams.clone().step_by(16) {
            let in_use = (1 << (beams.end - start).min(16)) - 1;
            for lane in set_bits(in_use & (I::load(simd, &self.touched, start) << (31 - child as u32)).lt(0).bits()) {
                self.listed.push(self.listed[start + lane]);
            }
        }
    }

    #[inline(always)]
    fn enter<S: Simd>(&mut self, simd: S, quest: &mut Quest<'_, 'a>, instance: u32, first: usize) {
        let (set, projection) = (&quest.job.set, &quest.job.projection);
        let mut placed = self.stage.unwrap_or(set.stage).place(instance, projection.eye);
        let program = &set.programs[placed.mesh.material];
        if !(quest.wants)(program) || !placed.has_area() {
            return;
        }
        placed.crossing(&projection.cuts, &mut self.crossing);
        placed.transform.translation -= quest.origin;
        let slack = 3e-7 * placed.transform.translation.abs().element_sum() as f32;
        let obstacle = Obstacle { placed, program, axes: axes_of(&placed.transform), slack };
        self.visit(simd, quest, (&placed.shape.root, &obstacle.axes), Some(&obstacle), first);
    }

    #[inline(never)]
    fn meet_leaf<S: Simd>(
        &mut self,
        simd: S,
        quest: &mut Quest<'_, 'a>,
        obstacle: &Obstacle<'a>,
        leaf: Leaf,
        first: usize,
    ) {
        if self.listed[first..].iter().all(|&beam| quest.beams[beam as usize].is_stopped()) {
            return;
        }
        outlined!(simd, {
            let leaf = (obstacle.placed.mesh, obstacle.placed.shape, leaf);
            let mut discs = self.batch.load_obstacles(simd, leaf, DVec3::ZERO, &self.crossing);
            loop {
                self.targets.load(simd, &self.batch, obstacle);
                (quest.meet)(&mut self.targets, quest.beams, &self.listed[first..]);
                if !self.batch.next_obstacles(simd, &mut discs, &self.crossing) {
                    break;
                }
            }
        })
    }
}

#[inline(always)]
fn axes_of(transform: &glam::DAffine3) -> [RoundedForm; 3] {
    each!(axis in 3 => Form::coordinate(transform, axis).rounded())
}
