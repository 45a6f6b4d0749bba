//! Cutting the image into tiles, in the order in which the output will ask for their pixels.

use std::ops::Range;

use gigashot_image::{Output, OutputError, PixelFormat, Region, Size};

use crate::{CaptureOptions, ClipY, Tile};

/// A tile's column and row.
pub type Cell = [u32; 2];

#[derive(Clone, Copy, Debug)]
struct Axis {
    /// The pixels that are wanted.
    start: u32,
    length: u32,
    /// Pixels of the whole image.
    whole: u32,
    /// Pixels that a tile keeps.
    step: u32,
    margin: u32,
}

impl Axis {
    fn count(self) -> u32 {
        self.length.div_ceil(self.step)
    }

    fn drawn(self) -> u32 {
        (self.step + 2 * self.margin).min(self.whole)
    }

    fn kept(self, index: u32) -> (u32, u32) {
        (self.start + index * self.step, self.step.min(self.length - index * self.step))
    }

    /// The view is moved inside the image, so that effects meet the image's edge just as in a single pass.
    fn view_start(self, index: u32) -> u32 {
        self.kept(index).0.saturating_sub(self.margin).min(self.whole - self.drawn())
    }

    fn touching(self, start: u32, length: u32) -> Range<u32> {
        (start - self.start) / self.step..(start + length - self.start).div_ceil(self.step)
    }
}

/// Enough for a terapixel in tiles of 256.
const MOST_TILES: u64 = 1 << 24;

pub struct Grid {
    axes: [Axis; 2],
    /// The cell of each tile, and the tile of each cell, row by row.
    order: Vec<Cell>,
    indices: Vec<u32>,
    supersample: u32,
    clip_y: ClipY,
    /// How many pixels may be out or waiting before the renderer has to wait for the encoder.
    pub window: u64,
}

impl Grid {
    /// `memory` is for tiles that wait, in `format`, for the encoder. Without an output, they go row by row.
    pub fn new(
        image: Size,
        format: PixelFormat,
        output: Option<&Output>,
        memory: u64,
        options: &CaptureOptions,
    ) -> Result<Self, OutputError> {
        let CaptureOptions { tile, supersample, clip_y, .. } = *options;
        let region = options.output.region_of(image)?;
        if !(1..=16).contains(&supersample) {
            return Err(OutputError::Usage(format!("supersample is {supersample}, but must be from 1 to 16")));
        }
        let margin = options.margin.max(options.check_seams.into()).min(image.width.max(image.height));
        let room = |target: u32, whole: u32| match target / supersample {
            fits if fits >= whole => whole,
            fits => fits.saturating_sub(2 * margin),
        };
        let rooms = [room(tile.width, image.width), room(tile.height, image.height)];
        if rooms.contains(&0) {
            return Err(OutputError::Usage(format!(
                "a {tile} tile has no room inside a margin of {margin} at {supersample} times supersampling; \
                 make the tile larger or the margin smaller"
            )));
        }
        let pixels = memory / format.bytes() as u64;
        let is_quadtree = output.is_some_and(|output| output.format().is_tiled());
        let lengths = [region.width, region.height];
        let steps = if is_quadtree {
            // A tile that straddled two branches would be held until the second had its turn.
            let side = (0..2).filter(|&axis| rooms[axis] < lengths[axis]).map(|axis| 1 << rooms[axis].ilog2()).min();
            lengths.map(|length| side.unwrap_or(length).min(length))
        } else {
            // Bands span the image, so a whole row of tiles is held. The rest lets the next row begin.
            let rows = (pixels / 5 * 4 / u64::from(region.width)).min(rooms[1].into()) as u32;
            [even_step(region.width, rooms[0]), even_step(region.height, rows.max(64).max(4 * margin).min(rooms[1]))]
        };
        let across = Axis { start: region.x, length: region.width, whole: image.width, step: steps[0], margin };
        let down = Axis { start: region.y, length: region.height, whole: image.height, step: steps[1], margin };
        let (columns, rows) = (across.count(), down.count());
        if u64::from(columns) * u64::from(rows) > MOST_TILES {
            return Err(OutputError::Limit(format!(
                "{columns}x{rows} tiles are too many; give larger tiles or more memory"
            )));
        }
        let mut order = Vec::from_iter((0..rows).flat_map(|row| (0..columns).map(move |column| [column, row])));
        if let Some(output) = output {
            order.sort_by_cached_key(|&[column, row]| output.turn_of([across.kept(column).0, down.kept(row).0]));
        }
        let mut indices = vec![0; order.len()];
        (0..).zip(&order).for_each(|(index, [column, row])| indices[(row * columns + column) as usize] = index);
        let useful_tiles = if is_quadtree { 8 } else { u64::from(columns + (columns / 4).max(4)) };
        let each = u64::from(across.step) * u64::from(down.step);
        let window = pixels.clamp(2 * each, useful_tiles * each);
        Ok(Self { axes: [across, down], order, indices, supersample, clip_y, window })
    }

    pub fn counts(&self) -> [u32; 2] {
        self.axes.map(Axis::count)
    }

    pub fn tile_size(&self) -> Size {
        let [width, height] = self.axes.map(|axis| axis.drawn() * self.supersample);
        Size { width, height }
    }

    pub fn image(&self) -> Size {
        Size { width: self.axes[0].whole, height: self.axes[1].whole }
    }

    pub fn region(&self, [column, row]: Cell) -> Region {
        let ((x, width), (y, height)) = (self.axes[0].kept(column), self.axes[1].kept(row));
        Region { x, y, width, height }
    }

    /// The first draw of a tile, if there are so many.
    pub fn tile(&self, index: u64) -> Option<Tile> {
        let cell = *self.order.get(index as usize)?;
        let Self { axes: [across, down], supersample, clip_y, .. } = *self;
        let (width, height) = (across.drawn(), down.drawn());
        Some(Tile {
            index,
            size: self.tile_size(),
            image: self.image(),
            view: Region { x: across.view_start(cell[0]), y: down.view_start(cell[1]), width, height },
            region: self.region(cell),
            supersample,
            frame: 0,
            is_final: true,
            clip_y,
            cell,
        })
    }

    pub fn touching(&self, region: Region) -> impl Iterator<Item = Cell> {
        let columns = self.axes[0].touching(region.x, region.width);
        let rows = self.axes[1].touching(region.y, region.height);
        rows.flat_map(move |row| columns.clone().map(move |column| [column, row]))
    }

    pub fn index(&self, [column, row]: Cell) -> u64 {
        self.indices[(row * self.axes[0].count() + column) as usize].into()
    }
}

/// Shares `length` evenly among as few steps as fit in `room`. An even step keeps the 2x2 blocks in which a GPU takes
/// derivatives.
fn even_step(length: u32, room: u32) -> u32 {
    length.div_ceil(length.div_ceil(room)).next_multiple_of(2).min(room).min(length)
}
