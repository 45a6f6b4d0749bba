//! Drawings, checked against geometry.

mod blending;
mod canvas;
mod furniture;
mod shapes;
mod text;
