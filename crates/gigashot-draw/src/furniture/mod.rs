//! What a map carries besides the picture: markers, a grid, a scale bar, a north arrow and a caption.
//!
//! Everything pairs near-white with near-black, so that one of the two stands out on any map.

mod caption;
mod compass;
mod grid;
mod markers;
mod numbers;
mod scale_bar;
mod sheet;

use std::collections::BTreeSet;

use gigashot_image::Size;
use glam::DAffine2;

pub use grid::Grid;
pub use markers::{Marker, Symbol};
pub use numbers::round_above;

use crate::Drawing;

/// What to put on a map. By default, nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Furniture {
    /// Where there is no room for every label, earlier markers keep theirs.
    pub markers: Vec<Marker>,
    /// Lines at round ground coordinates.
    pub grid: Option<Grid>,
    /// A scale bar at the bottom left, with this name for a ground unit. It may be empty.
    pub scale_bar: Option<String>,
    /// A north arrow at the top right, pointing this many degrees clockwise from the top of the image.
    pub north: Option<f64>,
    /// Plain text at the bottom. Long lines are broken.
    pub caption: Option<String>,
}

/// What [`furnish`] could not show.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Omissions {
    /// Characters that the font lacks, drawn as empty boxes.
    pub missing_glyphs: BTreeSet<char>,
    /// The indices of markers that lie off the map.
    pub markers_outside: Vec<usize>,
    /// The indices of markers whose labels found no room.
    pub labels_hidden: Vec<usize>,
}

/// Why a map cannot be furnished.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FurnitureError {
    /// The transform is not finite, or flattens the ground to a line.
    #[error("the map's transform does not give each pixel one place on the ground")]
    Transform,
    /// The grid's lines would run together.
    #[error("a grid spacing of {spacing} does not suit this map; give {least} or more")]
    GridSpacing {
        /// What was asked for.
        spacing: f64,
        /// A round spacing that is wide enough.
        least: f64,
    },
}

/// Lays furniture over `drawing`, for a map of `size` on which the ground point (u, v) lands at column
/// `a·u + b·v + c` and row `d·u + e·v + f`, given `ground_to_pixel` as `[[a, b, c], [d, e, f]]`.
///
/// Sizes follow the longer side, so a map looks alike at any size from 410 px up. Below that they shrink less, to stay
/// legible.
pub fn furnish(
    drawing: &mut Drawing,
    size: Size,
    ground_to_pixel: [[f64; 3]; 2],
    furniture: &Furniture,
) -> Result<Omissions, FurnitureError> {
    let [[a, b, c], [d, e, f]] = ground_to_pixel;
    let to_pixel = DAffine2::from_cols_array(&[a, d, b, e, c, f]);
    if !(to_pixel.is_finite() && to_pixel.matrix2.determinant().is_normal() && to_pixel.inverse().is_finite()) {
        return Err(FurnitureError::Transform);
    }
    let mut sheet = sheet::Sheet::new(drawing, size, to_pixel);
    let lines = furniture.grid.as_ref().map(|grid| grid::draw_lines(&mut sheet, grid)).transpose()?;
    let free_from = furniture.scale_bar.as_ref().map_or(0.0, |unit| scale_bar::draw(&mut sheet, unit));
    if let Some(text) = furniture.caption.as_deref().map(str::trim).filter(|text| !text.is_empty()) {
        caption::draw(&mut sheet, text, free_from);
    }
    if let Some(degrees) = furniture.north {
        compass::draw(&mut sheet, degrees);
    }
    markers::draw(&mut sheet, &furniture.markers);
    if let Some(lines) = lines {
        grid::draw_coordinates(&mut sheet, &lines);
    }
    Ok(sheet.omissions)
}
