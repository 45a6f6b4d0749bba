//! Values across a triangle.
//!
//! Each triangle is solved once a bin, in `f64`, at an anchor that lies on it. From there any attribute is
//! `value + across * s + down * t` in `f32`, where (s, t) is the perspective-corrected offset from the anchor in
//! pixels. Nothing is accumulated and nothing is far from its anchor, so precision does not fall with image size.

mod anchored;
mod cutout;
mod lanes;

pub use anchored::{Anchored, NormalMatrix, Plane};
pub use cutout::Cutout;
pub use lanes::{Offset, Pairs, Picker};
