//! An ordered list of coloured shapes.

use crate::ink::Ink;
use crate::layers::{Item, Layer};
use crate::{Anchor, Colour, Point, Shape, Text};

/// Shapes in the pixels of the whole image, each over those added before it. They may reach far outside.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    pub(crate) items: Vec<Item>,
}

/// A border round text that sets it off from the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Halo {
    /// How many pixels it reaches beyond the letters.
    pub width: f64,
    /// Its colour, which also lies under the letters.
    pub colour: Colour,
}

impl Drawing {
    /// Nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether it would leave every image as it is.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Lays a shape on top.
    pub fn add(&mut self, shape: Shape, colour: Colour) {
        let light = colour.light();
        if light[3] > 0.0 && shape.edges.len() + shape.segments.len() > 0 {
            self.items.push(Item::Layer(Layer::new(&shape, Layer::NON_ZERO, Ink::Flat(light))));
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
        self.items.extend(other.items);
    }
}
