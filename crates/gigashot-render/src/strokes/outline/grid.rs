//! Where pages lie.

use crate::{grid::BIN, projection::Projection, strokes::capsules::Spot};

/// A page is drawn as a bin, of which this many pixels on each side belong to its neighbours.
pub const APRON: u32 = 2;
const PITCH: u32 = BIN - 2 * APRON;
/// Pages start this many of their pixels before the image.
const BORDER: f64 = 16.0;

/// Straight pieces of outline, in their page's pixels.
pub type Pieces = Vec<[Spot; 2]>;

/// A coarser image, cut into pages.
pub struct Grid {
    /// The image's pixels in one of a page's.
    pub scale: f64,
}

impl Grid {
    pub fn projection(&self, image: &Projection) -> Projection {
        image.coarser(self.scale, BORDER)
    }

    pub fn corner(page: [u32; 2]) -> [u32; 2] {
        page.map(|index| index * PITCH)
    }

    /// The pages within `reach` pixels of a bin.
    pub fn pages_near(&self, corner: [u32; 2], reach: f64) -> impl Iterator<Item = [u32; 2]> {
        // Crossings are found in the apron too.
        let reach = reach + f64::from(APRON) * self.scale;
        let [columns, rows] = each!(axis in 2 => [-reach, f64::from(BIN) + reach].map(|offset| {
            let pixel = (f64::from(corner[axis]) + offset) / self.scale + BORDER;
            ((pixel - f64::from(APRON)) / f64::from(PITCH)) as u32
        }));
        (rows[0]..=rows[1]).flat_map(move |row| (columns[0]..=columns[1]).map(move |column| [column, row]))
    }

    /// Where a page's corner lies in the bin at `corner`.
    pub fn place(&self, page: [u32; 2], corner: [u32; 2]) -> [f32; 2] {
        each!(axis in 2 => ((f64::from(Self::corner(page)[axis]) - BORDER) * self.scale - f64::from(corner[axis])) as f32)
    }
}
