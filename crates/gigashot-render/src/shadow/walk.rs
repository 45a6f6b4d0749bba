//! Walks the whole scene's trees towards the light, keeping at each node only the groups that it may shadow.

use std::ops::Range;

use gigashot_lanes::{F, I, Mask, Simd, outlined};

use super::{
    Bin,
    casters::{Casters, Reach, Reaches},
    receivers::Receivers,
    space::LightSpace,
};
use crate::{
    geometry::{Batch, Child, Form, Leaf, Node, RoundedForm},
    grid::{part_has, parts, set_bits},
    material::Program,
    stage::Placed,
    surface::{Anchored, Cutout},
    vector::splat,
};

/// A group, and a bit for each of a node's children, or of a leaf's triangles, that may shadow it.
#[derive(Clone, Copy)]
struct Candidate {
    group: u16,
    casters: u16,
}

/// A node whose children are being visited.
struct Visit<'a> {
    reaches: Reaches,
    node: &'a Node,
    candidates: Range<usize>,
    left: u32,
}

/// The instance whose tree is being walked.
struct Caster<'a> {
    placed: Placed<'a>,
    program: &'a Program<'a>,
    axes: [Form; 3],
}

#[derive(Default)]
pub struct Walk<'a> {
    visits: Vec<Visit<'a>>,
    /// The lists of all open visits, innermost last.
    candidates: Vec<Candidate>,
    /// The groups that the child in hand may shadow.
    chosen: Vec<Candidate>,
    crossing: Vec<Form>,
    batch: Batch,
    casters: Casters,
}

impl<'a> Walk<'a> {
    /// Clears the bit of every point that something shadows.
    #[inline(never)]
    pub fn darken<S: Simd>(&mut self, simd: S, bin: Bin<'a, '_>, space: &LightSpace, receivers: &mut Receivers) {
        outlined!(simd, {
            let (stage, projection) = (bin.job.stage, &bin.job.projection);
            let world_axes = space.axes(&stage.root_transform(projection.eye)).map(|axis| axis.rounded());
            self.chosen.clear();
            self.chosen.extend((0..receivers.groups.len()).map(|group| Candidate { group: group as u16, casters: 0 }));
            self.enter(simd, &stage.root, &world_axes, receivers);
            while let Some(leaf) = self.next_leaf(simd, 0, &world_axes, receivers) {
                let placed = stage.place(leaf.first, projection.eye);
                let program = &bin.job.programs[placed.mesh.material];
                let caster = Caster { placed, program, axes: space.axes(&placed.transform) };
                let (axes, outer) = (each!(axis in 3 => caster.axes[axis].rounded()), self.visits.len());
                placed.crossing(&projection.cuts, &mut self.crossing);
                self.enter(simd, &placed.shape.root, &axes, receivers);
                while let Some(leaf) = self.next_leaf(simd, outer, &axes, receivers) {
                    self.cast_leaf(simd, bin, &caster, leaf, receivers);
                }
            }
        })
    }

    /// Opens a visit to a node, for the chosen groups.
    #[inline(always)]
    fn enter<S: Simd>(&mut self, simd: S, node: &'a Node, axes: &[RoundedForm; 3], receivers: &Receivers) {
        let mut reaches = Reaches::default();
        for at in parts::<S>().filter(|&at| part_has::<S>(node.children, at)) {
            let [centre, half] = node.boxes(simd, at);
            let spans = each!(axis in 3 => axes[axis].over(centre, half));
            let low = each!(axis in 2 => spans[axis][0] - spans[axis][1]);
            reaches.store(at, Reach { low, high: each!(axis in 3 => spans[axis][0] + spans[axis][1]) });
        }
        let first = self.visits.last().map_or(0, |visit| visit.candidates.end);
        self.candidates.truncate(first);
        let left = pair_up(simd, &reaches, node.children, &mut self.chosen, receivers);
        if left != 0 {
            self.candidates.extend_from_slice(&self.chosen);
            self.visits.push(Visit { reaches, node, candidates: first..self.candidates.len(), left });
        }
    }

    /// The next leaf, of the visits from `outer` on, that may shadow something; chooses the groups for it.
    #[inline(always)]
    fn next_leaf<S: Simd>(
        &mut self,
        simd: S,
        outer: usize,
        axes: &[RoundedForm; 3],
        receivers: &Receivers,
    ) -> Option<Leaf> {
        while let Some(visit) = self.visits[outer..].last_mut() {
            let Some(index) = set_bits(visit.left).next() else {
                self.visits.pop();
                continue;
            };
            visit.left &= visit.left - 1;
            self.chosen.clear();
            let reach = visit.reaches.splat(simd, index);
            for candidate in &self.candidates[visit.candidates.clone()] {
                let group = &receivers.groups[usize::from(candidate.group)];
                if candidate.casters >> index & 1 == 0 || group.alive == 0 {
                    continue;
                }
                // One group that is truly within reach is reason enough to go on.
                let mut within = u32::from(!self.chosen.is_empty());
                for at in parts::<S>().filter(|_| self.chosen.is_empty()) {
                    within |= reach.may_shadow(group.boxes(simd, at)).bits() << at & group.alive;
                }
                if within != 0 {
                    self.chosen.push(*candidate);
                }
            }
            match visit.node.child(index) {
                _ if self.chosen.is_empty() => {}
                Child::Node(node) => self.enter(simd, node, axes, receivers),
                Child::Leaf(leaf) => return Some(leaf),
            }
        }
        None
    }

    #[inline(never)]
    fn cast_leaf<S: Simd>(
        &mut self,
        simd: S,
        bin: Bin<'_, '_>,
        caster: &Caster<'_>,
        leaf: Leaf,
        receivers: &mut Receivers,
    ) {
        outlined!(simd, {
            self.batch.load(simd, caster.placed.mesh, caster.placed.shape, leaf, &self.crossing);
            loop {
                let first = self.candidates.len();
                if !self.crossing.is_empty() {
                    // Clipped pieces need the same choice again.
                    self.candidates.extend_from_slice(&self.chosen);
                }
                self.cast_batch(simd, bin, caster, receivers);
                self.chosen.clear();
                self.chosen.extend(self.candidates.drain(first..));
                if !self.batch.refill() {
                    break;
                }
            }
        })
    }

    #[inline(always)]
    fn cast_batch<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, caster: &Caster<'_>, receivers: &mut Receivers) {
        self.casters.place(simd, &self.batch, &caster.axes);
        let wanted = pair_up(simd, &self.casters.reaches, self.batch.live, &mut self.chosen, receivers);
        let solid = self.casters.make_prisms(simd, wanted);
        let mut cutouts = caster.program.is_cut_out.then(|| [const { None }; 16]);
        for candidate in &self.chosen {
            let (group, near) = (usize::from(candidate.group), u32::from(candidate.casters) & solid);
            let (extent, mut touching) = (receivers.groups[group].extent, 0);
            for at in parts::<S>().filter(|&at| part_has::<S>(near, at)) {
                touching |=
                    self.casters.prisms(simd, at).meets(each!(end in 2 => splat(simd, extent[end])))[0].bits() << at;
            }
            for lane in set_bits(near & touching) {
                let cutout = cutouts.as_mut().map(|cutouts| &mut cutouts[lane]);
                self.cast_triangle(simd, bin, caster, (lane, cutout), group, receivers);
                if receivers.groups[group].alive == 0 {
                    break;
                }
            }
        }
    }

    #[inline(always)]
    fn cast_triangle<'c, S: Simd>(
        &self,
        simd: S,
        bin: Bin<'_, '_>,
        caster: &Caster<'c>,
        (lane, mut cutout): (usize, Option<&mut Option<Cutout<'c>>>),
        group: usize,
        receivers: &mut Receivers,
    ) {
        let (prism, reach) = (self.casters.prism(simd, lane), self.casters.reaches.splat(simd, lane));
        let (mut touched, mut covered, mut alive) = (0, 0, receivers.groups[group].alive);
        for at in parts::<S>().filter(|&at| part_has::<S>(alive, at)) {
            let boxes = receivers.groups[group].boxes(simd, at);
            let [some, all] = prism.meets(boxes);
            touched |= (some & reach.may_shadow(boxes)).bits() << at;
            covered |= all.bits() << at;
        }
        if cutout.is_none() {
            alive &= !covered;
        }
        let source = (caster.placed.instance, self.batch.triangles[lane]);
        for place in set_bits(touched & alive) {
            let bundle = receivers.groups[group].bundles[place] as usize;
            if receivers.bundles[bundle].surface == Some(source) {
                continue;
            }
            if let Some(cutout @ None) = cutout.as_deref_mut() {
                let low = each!(axis in 2 => reach.low[axis].as_slice()[0]);
                let anchor = each!(axis in 2 => low[axis].max(0.0).min(reach.high[axis].as_slice()[0]));
                *cutout = Some(caster.cutout(source.1, anchor, bin.job.pattern.count));
            }
            let ((rows, lit), mut any_lit) = (receivers.open(simd, bin, bundle), 0);
            for (row, lit) in rows.iter().zip(lit) {
                let mut dark = 0;
                for at in parts::<S>() {
                    let point = each!(axis in 3 => F::load(simd, &row.points[axis], at));
                    let mut inside: Mask<S> = prism.holds(point);
                    if let Some(Some(cutout)) = cutout.as_deref()
                        && inside.bits() << at & u32::from(*lit) != 0
                    {
                        inside = inside & cutout.is_solid([point[0], point[1]], I::load(simd, &row.origins, at) & 15);
                    }
                    dark |= inside.bits() << at;
                }
                *lit &= !dark as u16;
                any_lit |= *lit;
            }
            alive &= !(u32::from(any_lit == 0) << place);
        }
        receivers.groups[group].alive = alive;
    }
}

impl<'a> Caster<'a> {
    #[inline(never)]
    fn cutout(&self, triangle: u32, anchor: [f32; 2], samples: usize) -> Cutout<'a> {
        let forms = [&self.axes[0], &self.axes[1], &Form::new(glam::DVec3::ZERO, 1.0)];
        Cutout::new(&Anchored::new(self.placed.mesh, triangle, forms, anchor), self.placed.mesh, self.program, samples)
    }
}

/// Notes in each candidate which of the `live` boxes may shadow it, and drops those that none may. Gives the boxes
/// that may shadow any.
#[inline(always)]
fn pair_up<S: Simd>(
    simd: S,
    reaches: &Reaches,
    live: u32,
    candidates: &mut Vec<Candidate>,
    receivers: &Receivers,
) -> u32 {
    let (mut all, mut kept) = (0, 0);
    for index in 0..candidates.len() {
        let (group, mut casters) = (candidates[index].group, 0);
        let extent = &receivers.groups[usize::from(group)].extent;
        let extent = each!(end in 2 => splat(simd, extent[end]));
        for at in parts::<S>() {
            casters |= reaches.load(simd, at).may_shadow(extent).bits() << at & live;
        }
        candidates[kept] = Candidate { group, casters: casters as u16 };
        kept += usize::from(casters != 0);
        all |= casters;
    }
    candidates.truncate(kept);
    all
}
