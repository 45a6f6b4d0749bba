//! A texture's levels, in memory or in the scratch file.

use std::sync::Arc;

use fearless_simd::SimdBase;
use gigashot_lanes::{I, Places, Simd, prefetch};

use super::{
    layout::{BORDER, Layout, TILE_SIDE},
    scratch::{Coding, Scratch, TileWriter, Tiles},
    words::Words,
};

pub struct Store {
    pub layout: Layout,
    place: Place<Tiles>,
}

/// Where a cell lies for each lane.
#[derive(Clone, Copy)]
pub struct Cells {
    /// Of the top-left texels.
    pub indices: [i32; 16],
    /// In memory, the left texel of each row; and the step from one to the other, if all lanes have one level.
    rows: [Places<i32>; 2],
    pitch: Option<u32>,
}

impl Cells {
    /// In levels of these `widths`, which end before the texel `end`.
    #[inline(always)]
    pub fn new<S: Simd>(layout: &Layout, indices: I<S>, (widths, are_same): (I<S>, bool), end: usize) -> Self {
        let pitches = layout.pitch(widths);
        let pitch = are_same.then_some(pitches.array()[0] as u32);
        let last = end.saturating_sub(pitch.unwrap_or(0) as usize + 2);
        Self {
            indices: indices.array(),
            rows: [Places::new(indices, last), Places::new(indices + pitches, end.saturating_sub(2))],
            pitch,
        }
    }
}

/// The 4x4 full-size texels that hold a cell for each lane.
#[derive(Clone, Copy)]
pub struct Window<S: Simd> {
    /// The top-left texel of the middle cell.
    index: i32,
    /// Each lane's cell, from 0 to 2.
    places: [I<S>; 2],
}

impl<S: Simd> Window<S> {
    pub fn zero(simd: S) -> Self {
        Self { index: 0, places: [I::splat(simd, 0); 2] }
    }

    #[inline(always)]
    pub fn around(layout: &Layout, cells: [I<S>; 2]) -> Option<Self> {
        // In a stamp, the extremes are in the corners.
        let middle = each!(axis in 2 => {
            let lanes = cells[axis].0.as_slice();
            (lanes[0].min(lanes[3]).min(lanes[12].min(lanes[15])) + 1).min(layout.sizes[0][axis] as i32)
        });
        let places = each!(axis in 2 => cells[axis] + (1 - middle[axis]));
        let fits = (places[0] | places[1] | (-places[0].max(places[1]) + 2)).gt(-1).all();
        if fits { Some(Self { index: layout.index_in(0, middle), places }) } else { None }
    }
}

enum Place<T> {
    Memory(Words),
    Scratch(T),
}

impl Store {
    /// Its bytes in memory.
    pub fn memory(&self) -> u64 {
        match &self.place {
            Place::Memory(words) => 4 * words.len() as u64,
            Place::Scratch(_) => 0,
        }
    }

    /// For a run of reads, which then need not find out where the texels are.
    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        let place = match &self.place {
            Place::Memory(words) => Source::Memory(words),
            Place::Scratch(tiles) => Source::Scratch(tiles),
        };
        View { layout: &self.layout, pitch: self.layout.sizes[0][0] + 2 * BORDER, place }
    }
}

/// A store, at hand.
#[derive(Clone, Copy)]
pub struct View<'a> {
    layout: &'a Layout,
    /// Of the full-size level, in memory.
    pitch: usize,
    place: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Memory(&'a [i32]),
    Scratch(&'a Tiles),
}

impl View<'_> {
    /// Brings the texels at a stamp's corners and middle into the cache, and mostly the rest with them.
    #[inline(always)]
    pub fn prefetch(&self, cells: &Cells) {
        if let Source::Memory(words) = self.place {
            for (row, lane) in [(0, 0), (0, 3), (0, 5), (1, 10), (1, 12), (1, 15)] {
                prefetch(words, cells.rows[row].index(lane));
            }
        }
    }

    /// The same for a window.
    #[inline(always)]
    pub fn prefetch_window<S: Simd>(&self, window: &Window<S>) {
        if let Source::Memory(words) = self.place {
            each!(row in 4 => prefetch(words, (window.index as usize + row * self.pitch + 1).wrapping_sub(self.pitch)));
        }
    }

    /// The texel at each index.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, at: I<S>) -> I<S> {
        match self.place {
            Source::Memory(words) => at.gather(words),
            Source::Scratch(tiles) => I::new(at.simd(), tiles.read(at.array(), [0])[0]),
        }
    }

    /// The left and right texel of each cell's upper and lower row.
    #[inline(always)]
    pub fn cells<S: Simd>(&self, simd: S, cells: &Cells) -> [[I<S>; 2]; 2] {
        match (self.place, cells.pitch) {
            (Source::Memory(words), Some(pitch)) => cells.rows[0].pairs(simd, words, [0, pitch]),
            (Source::Memory(words), None) => each!(row in 2 => cells.rows[row].pairs(simd, words, [0])[0]),
            (Source::Scratch(tiles), _) => {
                let texels = tiles.read(cells.indices, [0, 1, TILE_SIDE, TILE_SIDE + 1]);
                each!(row in 2 => each!(column in 2 => I::new(simd, texels[2 * row + column])))
            }
        }
    }

    /// The same as [`Self::cells`], with four loads.
    #[inline(always)]
    pub fn cells_in<S: Simd>(&self, &Window { index, places: [x, y] }: &Window<S>) -> [[I<S>; 2]; 2] {
        let (rows, [is_first, is_last]) = (self.window(0, index), [y.eq(0), y.eq(2)]);
        let columns = each!(column in 2 => each!(row in 4 => (x + column as i32).choose_from(rows[row])));
        each!(row in 2 => each!(column in 2 => {
            let texels = &columns[column][row..];
            is_first.select(texels[0], is_last.select(texels[2], texels[1]))
        }))
    }

    /// The 4x4 texels around the cell of a level whose top-left texel has this index.
    #[inline(always)]
    pub fn window(&self, level: usize, index: i32) -> [[i32; 4]; 4] {
        match self.place {
            Source::Memory(words) => {
                let pitch = if level == 0 { self.pitch } else { self.layout.sizes[level][0] + 2 * BORDER };
                let words = &words[index as usize - pitch - 1..];
                each!(row in 4 => *words[row * pitch..].first_chunk().expect("levels have a border"))
            }
            Source::Scratch(tiles) => {
                let offsets: [usize; 16] = std::array::from_fn(|at| at / 4 * TILE_SIDE + at % 4);
                bytemuck::cast(tiles.read([index - TILE_SIDE as i32 - 1], offsets))
            }
        }
    }
}

/// Fills a store, each level from the top.
pub struct Writer {
    layout: Layout,
    repeats: [bool; 2],
    place: Place<TileWriter>,
    row: Vec<i32>,
}

impl Writer {
    /// For the levels from `finest` on.
    pub fn new(
        sizes: Vec<[usize; 2]>,
        finest: usize,
        repeats: [bool; 2],
        scratch: Option<(Arc<Scratch>, Coding)>,
    ) -> Self {
        let layout = Layout::new(sizes, scratch.is_some());
        let place = match scratch {
            Some((scratch, coding)) => Place::Scratch(TileWriter::new(scratch, coding, layout.clone(), finest)),
            None => Place::Memory(Words::zeroed(layout.end(finest))),
        };
        Self { layout, repeats, place, row: Vec::new() }
    }

    /// Where a row of the full-size level will go, if that is in memory.
    pub fn full_size_row(&self, y: usize) -> &[i32] {
        let (Place::Memory(words), pitch) = (&self.place, self.layout.sizes[0][0] + 2 * BORDER) else { return &[] };
        let start = self.layout.starts[0] as usize + (y + BORDER) * pitch;
        words.get(start..start + pitch).unwrap_or_default()
    }

    /// Takes a row, and copies it to the parts of the border that show it.
    pub fn put(&mut self, level: usize, y: usize, texels: &[i32]) {
        let [width, height] = self.layout.sizes[level];
        let rows = border(height, self.repeats[1]).into_iter().filter(|&(_, source)| source == y);
        for y in rows.map(|(row, _)| row).chain([y + BORDER]) {
            let pitch = width + 2 * BORDER;
            let row = match &mut self.place {
                Place::Memory(words) => &mut words[self.layout.starts[level] as usize + y * pitch..][..pitch],
                Place::Scratch(_) => {
                    self.row.resize(pitch, 0);
                    &mut self.row
                }
            };
            row[BORDER..][..width].copy_from_slice(&texels[..width]);
            for (column, source) in border(width, self.repeats[0]) {
                row[column] = texels[source];
            }
            if let Place::Scratch(tiles) = &mut self.place {
                tiles.put(level, y, &self.row);
            }
        }
    }

    pub fn finish(self) -> Store {
        let place = match self.place {
            Place::Memory(words) => Place::Memory(words),
            Place::Scratch(tiles) => Place::Scratch(tiles.finish()),
        };
        Store { layout: self.layout, place }
    }
}

/// Each place in the border along a side, and the texel that it shows.
fn border(side: usize, repeats: bool) -> [(usize, usize); 2 * BORDER] {
    [0, 1, side + BORDER, side + BORDER + 1].map(|place| {
        let source = place as isize - BORDER as isize;
        (place, if repeats { source.rem_euclid(side as isize) } else { source.clamp(0, side as isize - 1) } as usize)
    })
}
