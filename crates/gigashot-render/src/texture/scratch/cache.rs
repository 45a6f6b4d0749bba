//! The tiles that a thread has unpacked. The system's file cache stands behind it, so threads share nothing.

use std::cell::RefCell;

use gigashot_lanes::{LANES, dispatch};

use super::{
    Coding, Tiles,
    packing::{LEAD, Tile, unpack},
};
use crate::texture::layout::TILE_BITS;

/// Tiles a thread: 9 MiB.
const CAPACITY: usize = 512;
const HINT_BITS: u32 = 12;

struct Cache {
    /// Each slot's texture and tile.
    keys: Vec<u64>,
    tiles: Vec<Tile>,
    /// For each hash of a key, the slot where it was last found.
    hints: Vec<u16>,
    /// Slots are reused in turn.
    loads: usize,
    packed: Vec<i32>,
    pixels: Box<Tile>,
}

thread_local! {
    static CACHE: RefCell<Cache> = RefCell::new(Cache {
        keys: vec![u64::MAX; CAPACITY],
        tiles: bytemuck::zeroed_vec(CAPACITY),
        hints: vec![0; 1 << HINT_BITS],
        loads: 0,
        packed: Vec::new(),
        pixels: bytemuck::zeroed_box(),
    });
}

impl Tiles {
    /// For each offset, the texel that far past each index.
    #[inline(never)]
    pub fn read<const N: usize, const M: usize>(&self, indices: [i32; N], offsets: [usize; M]) -> [[i32; N]; M] {
        let mut texels = [[0; N]; M];
        CACHE.with_borrow_mut(|cache| {
            for (lane, index) in indices.into_iter().map(|index| index as u32).enumerate() {
                let tile = &cache.find(self, index >> TILE_BITS)[LEAD + index as usize % (1 << TILE_BITS)..];
                for (texels, offset) in texels.iter_mut().zip(offsets) {
                    texels[lane] = tile[offset];
                }
            }
        });
        texels
    }
}

impl Cache {
    #[inline(always)]
    fn find(&mut self, tiles: &Tiles, number: u32) -> &Tile {
        let key = u64::from(tiles.id) << 32 | u64::from(number);
        let hash = (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - HINT_BITS)) as usize;
        if self.keys[usize::from(self.hints[hash])] != key {
            let held = self.keys.iter().position(|&held| held == key);
            self.hints[hash] = held.unwrap_or_else(|| self.load(tiles, number as usize, key)) as u16;
        }
        &self.tiles[usize::from(self.hints[hash])]
    }

    #[inline(never)]
    fn load(&mut self, tiles: &Tiles, number: usize, key: u64) -> usize {
        let (slot, (offset, length)) = (self.loads % CAPACITY, tiles.places[number]);
        (self.keys[slot], self.loads) = (key, self.loads + 1);
        let words = length as usize / 4;
        self.packed.resize(self.packed.len().max(words + LANES), 0);
        if !tiles.scratch.read(offset, bytemuck::cast_slice_mut(&mut self.packed[..words])) {
            return slot;
        }
        let is_full_size = number >= tiles.first_of_full_size;
        let (tile, content) = (&mut self.tiles[slot], tiles.coding.content.filter(|_| is_full_size));
        dispatch!(tiles.coding.isa, simd => {
            let target = if content.is_some() { &mut *self.pixels } else { &mut *tile };
            unpack(simd, &self.packed, Coding::bits(usize::from(!is_full_size)), target);
            if let Some(content) = content {
                content.convert(simd, bytemuck::cast_slice(&self.pixels[LEAD..]), &mut tile[LEAD..], &[]);
            }
        });
        slot
    }
}
