//! Keeps the precision of `f64` coordinates: vertices become `f32` offsets from an anchor, which places their instance.

use glam::DVec3;
use rayon::prelude::*;

use crate::{
    error::{Result, intact},
    mesh::CHUNK,
};

/// Offsets of half this are good to 1/65,536 of a unit, which does for any shape.
const LEAST_CELL: f64 = 1024.0;

/// A cell may be this many times a shape's size: the shape is then good to a thousandth of itself.
const CELL_PER_SIZE: f64 = 32768.0;

/// No coordinate may be greater, so that every offset and its square are finite.
const FARTHEST: f64 = 1e18;

/// The anchors for shapes in a box. Most boxes need only one; in a vast one, small shapes are anchored cell by cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Anchors {
    /// A round number near the middle of the box.
    pub centre: DVec3,
    /// The box's longest side.
    extent: f64,
}

impl Anchors {
    /// For shapes between these corners.
    pub fn new(low: DVec3, high: DVec3) -> Result<Self> {
        intact!(low.abs().cmplt(DVec3::splat(FARTHEST)).all(), "a coordinate is not a number, or is below -1e18");
        intact!(high.abs().cmplt(DVec3::splat(FARTHEST)).all(), "a coordinate is not a number, or is above 1e18");
        let extent = (high - low).max_element();
        let (middle, step) = ((low + high) / 2.0, power_of_two_above(extent.max(1e-30)) / 16.0);
        // A small model about the origin keeps its own numbers.
        let is_home = low.abs().max(high.abs()).max_element() <= extent.min(LEAST_CELL / 2.0);
        Ok(Self { centre: if is_home { DVec3::ZERO } else { (middle / step).round() * step + 0.0 }, extent })
    }

    /// For shapes among these points, of which those that are not finite are passed over.
    pub fn around(points: &[[f64; 3]]) -> Result<Self> {
        let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        let union = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let boxes = points.par_chunks(CHUNK).map(|chunk| {
            let finite = chunk.iter().map(|&point| DVec3::from(point)).filter(|point| point.is_finite());
            finite.map(|point| [point; 2]).fold(empty, union)
        });
        let [low, high] = Some(boxes.reduce(|| empty, union)).filter(|&found| found != empty).unwrap_or_default();
        Self::new(low, high)
    }

    /// Whether the centre does for every shape.
    pub fn is_single(&self) -> bool {
        self.extent <= LEAST_CELL
    }

    /// The anchor for a shape of this size at this place. A point has no size.
    pub fn of(&self, place: DVec3, size: f64) -> DVec3 {
        let (mut cell, widest) = (LEAST_CELL, size * CELL_PER_SIZE);
        if self.extent <= widest.max(cell) {
            return self.centre;
        }
        // Few sizes of cell make few meshes.
        while cell * 8.0 <= widest {
            cell *= 8.0;
        }
        (place / cell).round() * cell + 0.0
    }
}

/// Where `place` lies, seen from `anchor`.
pub(crate) fn offset(place: [f64; 3], anchor: DVec3) -> [f32; 3] {
    (DVec3::from(place) - anchor).as_vec3().into()
}

/// The step between `f32` numbers as great as `reach`.
pub(crate) fn spacing(reach: f32) -> f64 {
    power_of_two_above(f64::from(reach).max(1e-30)) / f64::from(1 << f32::MANTISSA_DIGITS)
}

fn power_of_two_above(number: f64) -> f64 {
    libm::ldexp(1.0, libm::frexp(number).1)
}
