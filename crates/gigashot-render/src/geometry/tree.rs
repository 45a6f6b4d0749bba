//! A 16-wide tree of boxes.

use gigashot_lanes::Simd;

use crate::{
    grid::{Sixteen, set_bits},
    vector::{Triple, load},
};

/// Up to 16 boxes, each around a leaf or a further node.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Node {
    pub(super) centre: [Sixteen<f32>; 3],
    pub(super) half: [Sixteen<f32>; 3],
    /// A leaf's first item, or an index into `inner`.
    pub(super) first: Sixteen<u32>,
    /// A leaf's number of items, or zero.
    pub(super) count: Sixteen<u8>,
    #[expect(clippy::vec_box, reason = "nodes are large, and moved while the tree is built")]
    pub(super) inner: Vec<Box<Node>>,
    /// A bit for each box in use.
    pub children: u32,
}

/// A run of items.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub first: u32,
    pub count: u32,
}

impl Leaf {
    /// A cloud's leaf in runs of 16.
    #[inline(always)]
    pub fn parts(self) -> impl Iterator<Item = Self> {
        (0..self.count).step_by(16).map(move |at| Self { first: self.first + at, count: (self.count - at).min(16) })
    }
}

#[derive(Clone, Copy)]
pub enum Child<'a> {
    Node(&'a Node),
    Leaf(Leaf),
}

impl Node {
    #[inline(always)]
    pub fn child(&self, index: usize) -> Child<'_> {
        match self.count[index] {
            0 => Child::Node(&self.inner[self.first[index] as usize]),
            count => Child::Leaf(Leaf { first: self.first[index], count: count.into() }),
        }
    }

    pub fn for_each_leaf(&self, visit: &mut impl FnMut(Leaf)) {
        for index in set_bits(self.children) {
            match self.child(index) {
                Child::Node(node) => node.for_each_leaf(visit),
                Child::Leaf(leaf) => visit(leaf),
            }
        }
    }

    /// The centres and half sides of the boxes.
    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S) -> [Triple<S>; 2] {
        [load(simd, &self.centre), load(simd, &self.half)]
    }
}
