//! Walks the trees through a rectangle of the image, near to far.

use gigashot_lanes::{F, Simd};
use glam::DAffine3;

use crate::{
    aspect::{Aspect, Aspects},
    geometry::{Child, Form, Leaf, RoundedForm, Shape},
    grid::set_bits,
    projection::{Projection, Window},
    stage::{Placed, Stage},
};

/// Pixels around a rectangle that leave room for snapping.
const ROOM: f64 = 1.0 / 64.0;

/// Yields the instances that may show in a rectangle, and the leaves of each.
pub struct Walk<'a> {
    stage: &'a Stage,
    pub(super) projection: &'a Projection,
    /// It yields the leaves of these, for the instances that have one.
    pub(super) aspects: Option<&'a Aspects>,
    /// That of the last instance.
    shape: Option<&'a Shape>,
    window: Window,
    size: [u32; 2],
    room: f64,
    instances: Descent<'a>,
    leaves: Descent<'a>,
    crossing: Vec<Form>,
    /// Nothing beyond this distance can show.
    horizon: f32,
}

impl<'a> Walk<'a> {
    pub fn new(stage: &'a Stage, projection: &'a Projection) -> Self {
        let (window, [instances, leaves]) = (projection.window([0; 2]), Default::default());
        Self {
            stage,
            projection,
            aspects: None,
            shape: None,
            window,
            size: [0; 2],
            room: ROOM,
            instances,
            leaves,
            crossing: Vec::new(),
            horizon: f32::INFINITY,
        }
    }

    /// Also yields what lies within this many pixels of each rectangle.
    pub fn reaching(self, pixels: f64) -> Self {
        Self { room: ROOM + pixels, ..self }
    }

    pub fn start(&mut self, corner: [u32; 2], size: [u32; 2]) {
        (self.window, self.size, self.horizon) = (self.projection.window(corner), size, f32::INFINITY);
        let transform = self.stage.root_transform(self.projection.eye);
        self.crossing.clear();
        self.crossing.extend(self.projection.limits.iter().map(|plane| plane.after(&transform)));
        let (root, sides) = (Child::Node(&self.stage.root), self.window.after(&transform).sides(size, self.room));
        self.instances.start(root, &sides, &self.crossing, self.distance(&transform));
    }

    #[inline(always)]
    fn distance(&self, to_world: &DAffine3) -> Form {
        Form::new(self.projection.forward, 0.0).after(to_world)
    }

    /// The next instance, and the window in its mesh's space.
    #[inline(always)]
    pub fn next_instance<S: Simd>(&mut self, simd: S) -> Option<(Placed<'a>, Window)> {
        let placed = self.stage.place(self.instances.next(simd, self.horizon)?.first, self.projection.eye);
        Some((placed, self.enter(&placed)))
    }

    /// The number of the next instance, whose leaves are not wanted.
    #[inline(always)]
    pub fn skip_instance<S: Simd>(&mut self, simd: S) -> Option<usize> {
        Some(self.instances.next(simd, self.horizon)?.first as usize)
    }

    /// Starts on an instance's leaves, and gives the window in its mesh's space.
    #[inline(always)]
    pub fn enter(&mut self, placed: &Placed<'a>) -> Window {
        let window = self.window.after(&placed.transform);
        placed.crossing(&self.projection.limits, &mut self.crossing);
        let aspect = self.aspects.and_then(|aspects| aspects.of(placed)).filter(|_| self.crossing.is_empty());
        let (mut sides, mut distance) = (window.sides(self.size, self.room), self.distance(&placed.transform));
        if let Some(Aspect { to_mesh, .. }) = aspect {
            (sides, distance) = (each!(side in 4 => sides[side].after(to_mesh)), distance.after(to_mesh));
        }
        let shape = self.shape.insert(aspect.map_or(placed.shape, |aspect| &aspect.shape));
        self.leaves.start(Child::Node(&shape.root), &sides, &self.crossing, distance);
        window
    }

    /// The next leaf of the last instance.
    #[inline(always)]
    pub fn next_leaf<S: Simd>(&mut self, simd: S) -> Option<Leaf> {
        self.leaves.next(simd, self.horizon)
    }

    /// The two leaves that come next, as far as they are known.
    #[inline(always)]
    pub fn coming(&self) -> [Option<Leaf>; 2] {
        each!(ahead in 2 => match self.leaves.waiting.iter().nth_back(ahead) {
            Some(&(Child::Leaf(leaf), _)) => Some(leaf),
            _ => None,
        })
    }

    /// The shape that those leaves are of.
    #[inline(always)]
    pub fn shape(&self) -> &'a Shape {
        self.shape.expect("an instance was entered")
    }

    /// The planes that cut into the last instance, in its mesh's space.
    pub fn crossing(&self) -> &[Form] {
        &self.crossing
    }

    /// Skips, from here on, whatever lies wholly behind this depth.
    #[inline(always)]
    pub fn hide_behind(&mut self, depth: f32) {
        if depth > 0.0 {
            // Room for the rounding of depths and distances, and for ties.
            let distance = self.projection.distance(depth * (1.0 - 2e-6));
            self.horizon = (distance + 1e-6 * distance.abs()) as f32;
        }
    }
}

/// The way down one tree.
#[derive(Default)]
struct Descent<'a> {
    /// The planes to stay within, and last the form that gives distance.
    forms: Vec<RoundedForm>,
    /// Each with the least distance of its box; siblings have the nearest on top.
    waiting: Vec<(Child<'a>, f32)>,
}

impl<'a> Descent<'a> {
    #[inline(always)]
    fn start(&mut self, root: Child<'a>, sides: &[Form; 4], cuts: &[Form], distance: Form) {
        self.forms.clear();
        self.forms.extend(each!(side in 4 => sides[side].rounded()));
        self.forms.extend(cuts.iter().map(Form::rounded));
        self.forms.push(distance.rounded());
        self.waiting.clear();
        self.waiting.push((root, f32::NEG_INFINITY));
    }

    #[inline(always)]
    fn next<S: Simd>(&mut self, simd: S, horizon: f32) -> Option<Leaf> {
        let (distance, planes) = self.forms.split_last()?;
        loop {
            let node = match self.waiting.pop()? {
                (_, nearest) if nearest > horizon => continue,
                (Child::Leaf(leaf), _) => return Some(leaf),
                (Child::Node(node), _) => node,
            };
            let [centre, half] = node.boxes(simd);
            let [middle, reach] = distance.over(centre, half);
            let nearest = (middle - reach).array();
            let mut room = F::splat(simd, horizon) - (middle - reach);
            for plane in planes {
                let [middle, reach] = plane.over(centre, half);
                room = (middle + reach).min(room);
            }
            let first = self.waiting.len();
            for index in set_bits(node.children & !room.lt(0.0).bits()) {
                let entry = (node.child(index), nearest[index]);
                let mut place = self.waiting.len();
                self.waiting.push(entry);
                while place > first && self.waiting[place - 1].1 < entry.1 {
                    self.waiting[place] = self.waiting[place - 1];
                    place -= 1;
                }
                self.waiting[place] = entry;
            }
        }
    }
}
