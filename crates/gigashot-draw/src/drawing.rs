//! An ordered list of coloured shapes.

use crate::bounds::Bounds;
use crate::shape::{Edge, Segment};
use crate::tree::Tree;
use crate::{Anchor, Colour, Point, Shape, Text};

/// Shapes in the pixels of the whole image, each over those added before it. They may reach far outside.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    pub(crate) layers: Vec<Layer>,
}

/// A border round text that sets it off from the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Halo {
    /// How many pixels it reaches beyond the letters.
    pub width: f64,
    /// Its colour, which also lies under the letters.
    pub colour: Colour,
}

/// A shape, indexed, with its colour as premultiplied linear light.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub edges: Tree<Edge>,
    pub segments: Tree<Segment>,
    pub light: [f32; 4],
}

impl Layer {
    pub fn bounds(&self) -> Bounds {
        self.edges.bounds().union(self.segments.bounds())
    }
}

impl Drawing {
    /// Nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether it would leave every image as it is.
    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    /// Lays a shape on top.
    pub fn add(&mut self, shape: Shape, colour: Colour) {
        let light = colour.light();
        if light[3] > 0.0 && shape.edges.len() + shape.segments.len() > 0 {
            let edges = Tree::new(&shape.edges, |&[from, to]| Bounds::between(from, to));
            self.layers.push(Layer { edges, segments: Tree::new(&shape.segments, Segment::bounds), light });
        }
    }

    /// Lays text on top, with its `anchor` at `at`.
    pub fn add_text(&mut self, text: &Text, at: Point, anchor: Anchor, colour: Colour, halo: Option<Halo>) {
        let letters = text.shape(at, anchor);
        if let Some(halo) = halo {
            self.add(letters.clone().grown(halo.width), halo.colour);
        }
        self.add(letters, colour);
    }

    /// Lays all of another drawing on top.
    pub fn append(&mut self, other: Self) {
        self.layers.extend(other.layers);
    }
}
