//! Finding and fetching triangles: box trees, and batches of 16 triangles in lanes.

mod batch;
mod bounds;
mod build;
mod form;
mod partition;
mod seams;
mod shape;
mod tree;

pub use batch::Batch;
pub use bounds::Bounds;
pub use build::{Care, Item};
pub use form::{Form, RoundedForm};
pub use seams::may_make_sheets;
pub use shape::Shape;
pub use tree::{Child, Leaf, Node};
