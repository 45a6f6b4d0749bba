//! Formats that hold one picture, row by row.

mod bands;
pub mod png;

pub use bands::Bands;
