//! Walks the whole scene's trees towards the light, keeping at each node only the receivers that it may shadow.

use std::ops::Range;

use gigashot_lanes::{Simd, outlined};

use super::{
    Darkness,
    casters::{Casters, Reach, Reaches},
    holes::{Caster, Holes},
    receivers::{Canvas, Kind, Receivers},
    space::LightSpace,
};
use crate::{
    aspect::{Aspect, Aspects},
    geometry::{Batch, Child, Form, Leaf, Node, RoundedForm},
    grid::{Sixteen, set_bits},
    job::Bin,
    material::Clarity,
    surface::Cutout,
    vector::splat,
};

/// A receiver, and a bit for each of a node's children, or of a leaf's triangles, that may shadow it.
#[derive(Clone, Copy)]
struct Candidate {
    receiver: u32,
    casters: u32,
}

/// A node whose children are being visited.
struct Visit<'a> {
    reaches: Reaches,
    node: &'a Node,
    candidates: Range<usize>,
    left: u32,
}

#[derive(Default)]
pub struct Walk<'a> {
    visits: Vec<Visit<'a>>,
    /// The lists of all open visits, innermost last.
    candidates: Vec<Candidate>,
    /// The receivers that the child in hand may shadow.
    chosen: Vec<Candidate>,
    /// Those of them that the batch in hand may shadow.
    paired: Vec<Candidate>,
    crossing: Vec<Form>,
    batch: Batch,
    casters: Casters,
    cutouts: Sixteen<Option<Cutout<'a>>>,
}

impl<'a> Walk<'a> {
    /// Darkens every sample of the receivers that something shadows.
    #[inline(never)]
    pub fn darken<S: Simd>(
        &mut self,
        simd: S,
        bin: Bin<'a, '_>,
        (space, aspects): (&LightSpace, Option<&'a Aspects>),
        receivers: &mut Receivers,
        darkness: &mut Darkness,
    ) {
        outlined!(simd, {
            let projection = &bin.job.projection;
            for stage in bin.job.set.strokes.obstacles(bin.job.set.stage) {
                let world_axes = space.axes(&stage.root_transform(projection.eye)).map(|axis| axis.rounded());
                self.chosen.clear();
                self.chosen.extend((0..receivers.all.len() as u32).map(|receiver| Candidate { receiver, casters: 0 }));
                self.enter(simd, &stage.root, &world_axes, receivers);
                while let Some(leaf) = self.next_leaf(simd, 0, &world_axes, receivers) {
                    let placed = stage.place(leaf.first, projection.eye);
                    let program = &bin.job.set.programs[placed.mesh.material];
                    // Veils tint the light on what is opaque. If they did on each other, the work would be quadratic.
                    if program.clarity != Clarity::Opaque && !(bin.visibility.shows_layer && program.may_be_solid()) {
                        continue;
                    }
                    if !placed.has_area() {
                        continue;
                    }
                    placed.crossing(&projection.cuts, &mut self.crossing);
                    let (mut caster, outer) =
                        (Caster { placed, program, axes: space.axes(&placed.transform) }, self.visits.len());
                    let mut axes = caster.axes;
                    if let Some(Aspect { shape, to_mesh, .. }) =
                        aspects.and_then(|aspects| aspects.of(&placed)).filter(|_| self.crossing.is_empty())
                    {
                        (caster.placed.shape, axes) = (shape, each!(axis in 3 => axes[axis].after(to_mesh)));
                    }
                    let axes = each!(axis in 3 => axes[axis].rounded());
                    self.enter(simd, &caster.placed.shape.root, &axes, receivers);
                    while let Some(leaf) = self.next_leaf(simd, outer, &axes, receivers) {
                        caster.placed.shape.prefetch_corners(caster.placed.mesh, self.coming());
                        self.cast_leaf(simd, bin, &caster, leaf, receivers, darkness);
                    }
                }
            }
            receivers.clouds.finish(darkness);
        })
    }

    /// Opens a visit to a node, for the chosen receivers.
    #[inline(never)]
    fn enter<S: Simd>(&mut self, simd: S, node: &'a Node, axes: &[RoundedForm; 3], receivers: &Receivers) {
        outlined!(simd, {
            let [centre, half] = node.boxes(simd);
            let spans = each!(axis in 3 => axes[axis].over(centre, half));
            let low = each!(axis in 2 => spans[axis][0] - spans[axis][1]);
            let reach = Reach { low, high: each!(axis in 3 => spans[axis][0] + spans[axis][1]) };
            let first = self.visits.last().map_or(0, |visit| visit.candidates.end);
            self.candidates.truncate(first);
            let left = pair_up(&reach, node.children, &self.chosen, receivers, &mut self.candidates);
            if left != 0 {
                self.visits.push(Visit {
                    reaches: Reaches::new(reach),
                    node,
                    candidates: first..self.candidates.len(),
                    left,
                });
            }
        })
    }

    /// The next leaf, of the visits from `outer` on, that may shadow something; chooses the receivers for it.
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
            let (listed, mut length) = (&self.candidates[visit.candidates.clone()], 0);
            self.chosen.resize(listed.len(), Candidate { receiver: 0, casters: 0 });
            for &candidate in listed {
                self.chosen[length] = candidate;
                length += candidate.casters as usize >> index
                    & usize::from(receivers.all[candidate.receiver as usize].alive != 0);
            }
            self.chosen.truncate(length);
            // A receiver's box is loose, so look for one part that is truly within reach.
            let (reach, mut is_wanted) = (visit.reaches.splat(simd, index), false);
            for candidate in &self.chosen {
                is_wanted = receivers.within_reach(candidate.receiver, &reach) != 0;
                if is_wanted {
                    break;
                }
            }
            match visit.node.child(index) {
                _ if !is_wanted => {}
                Child::Node(node) => self.enter(simd, node, axes, receivers),
                Child::Leaf(leaf) => return Some(leaf),
            }
        }
        None
    }

    /// The leaf that is likely to follow the last.
    #[inline(always)]
    fn coming(&self) -> Option<Leaf> {
        let visit = self.visits.last()?;
        match visit.node.child(set_bits(visit.left).next()?) {
            Child::Leaf(leaf) => Some(leaf),
            Child::Node(_) => None,
        }
    }

    #[inline(never)]
    fn cast_leaf<S: Simd>(
        &mut self,
        simd: S,
        bin: Bin<'a, '_>,
        caster: &Caster<'a>,
        leaf: Leaf,
        receivers: &mut Receivers,
        darkness: &mut Darkness,
    ) {
        outlined!(simd, {
            let leaf = (caster.placed.mesh, caster.placed.shape, leaf);
            let mut discs = self.batch.load_obstacles(simd, leaf, caster.axes[2].slope, &self.crossing);
            loop {
                self.casters.place(simd, &self.batch, &caster.axes);
                self.paired.clear();
                pair_up(&self.casters.reaches.load(simd), self.batch.live, &self.chosen, receivers, &mut self.paired);
                let mut wanted = 0;
                for candidate in &mut self.paired {
                    if let Kind::Patch(patch) = receivers.all[candidate.receiver as usize].kind {
                        candidate.casters &= receivers.patches[usize::from(patch)].lies_under(simd, &self.casters);
                    }
                    wanted |= candidate.casters;
                }
                if wanted != 0 {
                    self.cast_batch(simd, bin, (caster, wanted), receivers, darkness);
                }
                if !self.batch.next_obstacles(simd, &mut discs, &self.crossing) {
                    break;
                }
            }
        })
    }

    #[inline(always)]
    fn cast_batch<S: Simd>(
        &mut self,
        simd: S,
        bin: Bin<'a, '_>,
        (caster, wanted): (&Caster<'a>, u32),
        receivers: &mut Receivers,
        darkness: &mut Darkness,
    ) {
        let (solid, reach) = (self.casters.make_prisms(simd), self.casters.reaches.around(simd, wanted));
        let holes =
            Holes { caster, batch: &self.batch, reaches: &self.casters.reaches, cutouts: &mut self.cutouts, made: 0 };
        let canvas = &mut Canvas { bin, holes, planes: &mut receivers.planes, darkness };
        for candidate in self.paired.iter().filter(|candidate| candidate.casters & solid != 0) {
            let (receiver, casters) =
                (&mut receivers.all[candidate.receiver as usize], (&self.casters, candidate.casters & solid));
            match receiver.kind {
                Kind::Patch(patch) => {
                    let patch = &mut receivers.patches[usize::from(patch)];
                    let blocks = receiver.alive & patch.within_reach(&reach);
                    if blocks != 0 {
                        let scratch = (&mut receivers.blocks[..], &mut receivers.lines);
                        patch.darken(simd, scratch, (casters.0, casters.1, blocks), canvas, receiver);
                    }
                }
                Kind::Cloud(cloud) => receivers.clouds.darken(simd, cloud, casters, canvas, receiver),
            }
        }
    }
}

/// Adds to `pairs` each of the `chosen` receivers that some of the `live` boxes may shadow. Gives all such boxes.
#[inline(always)]
fn pair_up<S: Simd>(
    reach: &Reach<S>,
    live: u32,
    chosen: &[Candidate],
    receivers: &Receivers,
    pairs: &mut Vec<Candidate>,
) -> u32 {
    let (mut all, mut length) = (0, pairs.len());
    pairs.extend_from_slice(chosen);
    for &Candidate { receiver, .. } in chosen {
        let extent = &receivers.all[receiver as usize].extent;
        let casters = live & reach.may_shadow(each!(end in 2 => splat(reach.low[0].simd(), extent[end]))).bits();
        // Which are kept is close to random, so there is no branch on it.
        pairs[length] = Candidate { receiver, casters };
        length += usize::from(casters != 0);
        all |= casters;
    }
    pairs.truncate(length);
    all
}
