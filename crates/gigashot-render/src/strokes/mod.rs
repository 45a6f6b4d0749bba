//! Lines, points and outlines.
//!
//! They are drawn into the visibility buffer after the opaque triangles, as capsules and ellipses. Each that shows then
//! stands in as a triangle, so all later stages treat it as any surface. They have trees of their own, which keeps
//! them out of every walk that looks for triangles.

mod capsules;
mod cloud;
mod discs;
mod lines;
mod marks;
mod outline;
mod pen;
mod pens;
mod plan;
mod settings;
mod stand_in;

pub use self::{
    cloud::Cloud,
    discs::{CLEARANCE, Casters},
    marks::{Marks, dressed},
    outline::Adjacency,
    pens::Pens,
    plan::Plan,
    settings::{Outline, Strokes},
    stand_in::Stroke,
};
