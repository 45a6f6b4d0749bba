//! A 16-wide tree of boxes.

use gigashot_lanes::{F, Simd};

use crate::grid::Sixteen;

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
    pub(super) inner: Vec<Node>,
    /// A bit for each box in use.
    pub children: u32,
}

/// A run of items.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub first: u32,
    pub count: u32,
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

    /// The centres and half sides of a vector of boxes.
    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S, at: usize) -> [[F<S>; 3]; 2] {
        [
            each!(axis in 3 => F::load(simd, &self.centre[axis], at)),
            each!(axis in 3 => F::load(simd, &self.half[axis], at)),
        ]
    }
}
