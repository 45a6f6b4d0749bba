//! A texture's levels, in memory or in the scratch file.

use std::sync::Arc;

use fearless_simd::SimdBase;
use gigashot_lanes::{I, Simd};

use super::{
    layout::{BORDER, Layout, TILE_SIDE},
    scratch::{Coding, Scratch, TileWriter, Tiles},
};

pub struct Store {
    pub layout: Layout,
    place: Place<Tiles>,
}

enum Place<T> {
    Memory(Vec<i32>),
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

    /// Brings the texels at a stamp's corners and middle into the cache, and mostly the rest with them.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, rows: &[I<S>; 2]) {
        if let Place::Memory(words) = &self.place {
            for (row, lane) in [(0, 0), (0, 3), (0, 5), (1, 10), (1, 12), (1, 15)] {
                std::hint::black_box(words.get(rows[row].0.as_slice()[lane] as usize).copied().unwrap_or(0));
            }
        }
    }

    /// The texel at each index.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, at: I<S>) -> I<S> {
        match &self.place {
            Place::Memory(words) => at.gather(words),
            Place::Scratch(tiles) => I::new(at.simd(), tiles.read(at.array(), [0])[0]),
        }
    }

    /// The left and right texel of each cell's upper and lower row, given each row's left index.
    #[inline(always)]
    pub fn cells<S: Simd>(&self, rows: [I<S>; 2]) -> [[I<S>; 2]; 2] {
        match &self.place {
            Place::Memory(words) => each!(row in 2 => rows[row].gather_pairs(words)),
            Place::Scratch(tiles) => {
                let texels = tiles.read(rows[0].array(), [0, 1, TILE_SIDE, TILE_SIDE + 1]);
                each!(row in 2 => each!(column in 2 => I::new(rows[0].simd(), texels[2 * row + column])))
            }
        }
    }

    /// The 4x4 full-size texels around the cell whose top-left texel has this index.
    #[inline(always)]
    pub fn window(&self, index: i32) -> [[i32; 4]; 4] {
        match &self.place {
            Place::Memory(words) => {
                let pitch = self.layout.sizes[0][0] + 2 * BORDER;
                let words = &words[index as usize - pitch - 1..];
                each!(row in 4 => *words[row * pitch..].first_chunk().expect("levels have a border"))
            }
            Place::Scratch(tiles) => {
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
            None => Place::Memory(vec![0; layout.end(finest)]),
        };
        Self { layout, repeats, place, row: Vec::new() }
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
