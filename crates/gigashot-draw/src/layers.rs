//! What a drawing is made of: layers of ink, and groups of them.

use crate::Shape;
use crate::bounds::Bounds;
use crate::ink::Ink;
use crate::shape::{Edge, Segment};
use crate::tree::Tree;

#[derive(Clone, Debug)]
pub enum Item {
    Layer(Layer),
    Group(Group),
}

/// A shape, indexed, with its ink.
#[derive(Clone, Debug)]
pub struct Layer {
    pub edges: Tree<Edge>,
    pub segments: Tree<Segment>,
    /// A point is inside if its winding has any of these bits.
    pub rule: i32,
    pub ink: Ink,
}

/// Items that are painted together, and then faded and masked as one. As in a browser, the inks in a group are sRGB
/// codes and mix as such; those outside any group are linear light.
#[derive(Clone, Debug)]
pub struct Group {
    pub items: Vec<Item>,
    pub index: Index,
    pub opacity: f32,
    pub masks: Vec<Mask>,
    /// Whether it is added to what is there and not laid over it, so that tiles which abut leave no seam.
    pub is_added: bool,
}

/// Lets through the sum of its own red, green, blue and alpha, each times a weight.
#[derive(Clone, Debug)]
pub struct Mask {
    pub group: Group,
    pub weights: [f32; 4],
}

/// The places in a list of items, by where they lie.
pub type Index = Tree<usize>;

pub fn index_of(items: &[Item]) -> Index {
    Tree::new(&Vec::from_iter(0..items.len()), |&at| items[at].bounds())
}

impl Item {
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Layer(layer) => layer.bounds(),
            Self::Group(group) => group.index.bounds(),
        }
    }
}

impl Layer {
    pub const NON_ZERO: i32 = -1;
    /// For shapes without strokes.
    pub const EVEN_ODD: i32 = 1;

    pub fn new(shape: &Shape, rule: i32, ink: Ink) -> Self {
        let edges = Tree::new(&shape.edges, |&[from, to]| Bounds::between(from, to));
        Self { edges, segments: Tree::new(&shape.segments, Segment::bounds), rule, ink }
    }

    pub fn bounds(&self) -> Bounds {
        self.edges.bounds().union(self.segments.bounds())
    }
}

impl Group {
    pub fn new(items: Vec<Item>) -> Self {
        Self { index: index_of(&items), items, opacity: 1.0, masks: Vec::new(), is_added: false }
    }
}
