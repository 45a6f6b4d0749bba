//! Comparing neighbouring tiles where they overlap.

use std::collections::HashMap;

use gigashot_image::{PixelFormat, Region};

use crate::Tile;

/// The place where two tiles disagree most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seam {
    /// A stretch of their border, in image pixels.
    pub region: Region,
    /// The difference, of 255, that half of its pixels reach. A stray pixel on a triangle's edge does not count.
    pub difference: u8,
}

/// What the seam check found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Seams {
    /// The worst seam, unless all tiles agree.
    pub worst: Option<Seam>,
    /// Whether every tile shows the same picture, although it is not a plain one.
    pub matrix_ignored: bool,
}

/// Differences up to this come from rounding and dithering.
const TOLERANCE: u8 = 2;

/// Pixels along a border that are judged together.
const STRETCH: usize = 32;

/// Rows of a tile that stand for all of it.
const PROBES: u32 = 16;

impl Seams {
    /// What the user should be told, if anything.
    pub fn warning(&self) -> Option<String> {
        if self.matrix_ignored {
            return Some("every tile shows the same picture; multiply the projection by the tile's matrix".into());
        }
        let Seam { region, difference } = self.worst.filter(|seam| seam.difference > TOLERANCE)?;
        Some(format!(
            "tiles differ by {difference} of 255 at {},{}; widen the margin, freeze time, or switch off effects that \
             read the whole screen",
            region.x, region.y
        ))
    }
}

type Pixel = [u8; 4];

#[derive(Default)]
pub struct SeamCheck {
    /// The two pixels either side of each border that only one of its tiles has reached.
    borders: HashMap<(Region, bool), Vec<Pixel>>,
    worst: Option<Seam>,
    /// The first tile's probes and their length, for as long as every other tile has the same.
    repeated: Option<(Vec<Pixel>, usize)>,
    has_begun: bool,
}

impl SeamCheck {
    pub const FORMAT: PixelFormat = PixelFormat::Rgba8;

    /// `read` gives image pixels as this tile drew them. `counts` is the grid's columns and rows.
    pub fn add(&mut self, tile: &Tile, counts: [u32; 2], mut read: impl FnMut(Region, &mut [u8])) {
        let mut read = |region: Region| {
            let mut pixels = vec![[0; 4]; region.size().area() as usize];
            read(region, pixels.as_flattened_mut());
            pixels
        };
        let Tile { region, view, cell: [column, row], .. } = *tile;
        let upright = |x: u32| (Region { x: x - 1, width: 2, ..region }, true);
        let level = |y: u32| (Region { y: y - 1, height: 2, ..region }, false);
        let borders = [
            (column > 0).then(|| upright(region.x)),
            (column + 1 < counts[0]).then(|| upright(region.x + region.width)),
            (row > 0).then(|| level(region.y)),
            (row + 1 < counts[1]).then(|| level(region.y + region.height)),
        ];
        for border in borders.into_iter().flatten() {
            let ours = read(border.0);
            match self.borders.remove(&border) {
                Some(theirs) => self.compare(border, &ours, &theirs),
                None => drop(self.borders.insert(border, ours)),
            }
        }
        if self.has_begun && self.repeated.is_none() {
            return;
        }
        let rows = (0..PROBES).map(|probe| view.y + (2 * probe + 1) * view.height / (2 * PROBES));
        let probes = Vec::from_iter(rows.flat_map(|y| read(Region { y, height: 1, ..view })));
        if std::mem::replace(&mut self.has_begun, true) {
            self.repeated.take_if(|(first, _)| differences(first, &probes).any(|step| step > TOLERANCE));
        } else {
            self.repeated = Some((probes, view.width as usize));
        }
    }

    fn compare(&mut self, (border, is_upright): (Region, bool), ours: &[Pixel], theirs: &[Pixel]) {
        let (steps, length) = (Vec::from_iter(differences(ours, theirs)), ours.len() / 2);
        let span = STRETCH.min(length);
        for start in (0..length).step_by(span).map(|start| start.min(length - span)) {
            let mut stretch = Vec::from_iter((start..start + span).map(|at| match is_upright {
                true => steps[2 * at].max(steps[2 * at + 1]),
                false => steps[at].max(steps[length + at]),
            }));
            let difference = *stretch.select_nth_unstable(span / 2).1;
            if difference > self.worst.map_or(0, |seam| seam.difference) {
                let region = match is_upright {
                    true => Region { y: border.y + start as u32, height: span as u32, ..border },
                    false => Region { x: border.x + start as u32, width: span as u32, ..border },
                };
                self.worst = Some(Seam { region, difference });
            }
        }
    }

    pub fn result(&self, [columns, rows]: [u32; 2]) -> Seams {
        // Tiles side by side are rightly alike if the picture does not change in that direction.
        let matrix_ignored = self.repeated.as_ref().is_some_and(|(probes, width)| {
            let varies = |pair: (&[Pixel], &[Pixel])| differences(pair.0, pair.1).any(|step| step > 2 * TOLERANCE);
            let across = probes.chunks(*width).any(|row| varies((row, &vec![row[0]; *width])));
            let down = probes.chunks(*width).any(|row| varies((row, probes)));
            (across && columns > 1) || (down && rows > 1)
        });
        Seams { worst: self.worst, matrix_ignored }
    }
}

fn differences(first: &[Pixel], second: &[Pixel]) -> impl Iterator<Item = u8> {
    // The colour of a pixel counts only as far as it shows.
    let shown = |pixel: &Pixel, at: usize| match at {
        3 => pixel[3],
        _ => (u16::from(pixel[at]) * u16::from(pixel[3]) / 255) as u8,
    };
    first.iter().zip(second).map(move |(a, b)| (0..4).fold(0, |most, at| shown(a, at).abs_diff(shown(b, at)).max(most)))
}
