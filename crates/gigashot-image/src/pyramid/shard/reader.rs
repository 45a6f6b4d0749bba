//! A set of shards as a source of pixels.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use gigashot_lanes::srgb;

use super::Shards;
use crate::buffer::Buffer;
use crate::pyramid::grid::Tile;
use crate::schedule::lock;
use crate::{OutputError, Painter, PixelFormat, PixelsMut, Region, Size, Source, SourceError};

/// A tile's pixels; empty until some thread has decoded them.
type Decoded = Arc<Mutex<Arc<Vec<u8>>>>;

pub struct Reader<'a> {
    shards: &'a Shards,
    /// Whether the output takes the tiles as they are.
    copies: bool,
    /// The pixels that will be asked for, each once.
    wanted: Region,
    most_held: usize,
    /// Tiles that have been read in part, and how many of their pixels are still to be.
    held: Mutex<HashMap<Tile, (Decoded, u64)>>,
}

impl<'a> Reader<'a> {
    /// Holds up to `memory` bytes of decoded tiles. Past that it decodes them again.
    pub fn new(shards: &'a Shards, copies: bool, wanted: Region, memory: u64) -> Self {
        let each = u64::from(shards.grid.side).pow(2) * shards.pixels.bytes() as u64;
        Self { shards, copies, wanted, most_held: (memory / each).max(1) as usize, held: Mutex::default() }
    }

    /// A tile's pixels, of which the caller is about to read `count`.
    fn pixels(&self, tile: Tile, count: u64, bytes: &mut Buffer) -> Result<Arc<Vec<u8>>, OutputError> {
        let (mut held, under) = (lock(&self.held), self.shards.grid.under(tile));
        let (decoded, unread) = held.remove(&tile).unwrap_or((Decoded::default(), 0));
        let unread = if unread > 0 { unread } else { overlap(under, self.wanted).size().area() };
        if unread > count {
            if held.len() >= self.most_held {
                // A tile that found no room for its first rows waits in vain for them, so the highest ones give way.
                held.retain(|other, _| other.y + 1 >= tile.y);
            }
            if held.len() < self.most_held {
                held.insert(tile, (decoded.clone(), unread - count));
            }
        }
        drop(held);
        let mut pixels = lock(&decoded);
        if pixels.is_empty() {
            self.shards.read(tile, bytes)?;
            *pixels = Arc::new(self.shards.decode(tile, bytes)?);
        }
        Ok(pixels.clone())
    }
}

impl Source for Reader<'_> {
    fn size(&self) -> Size {
        self.shards.size()
    }

    fn has_alpha(&self) -> bool {
        self.shards.pixels.has_alpha()
    }

    fn painter(&self) -> Box<dyn Painter + '_> {
        Box::new(TilePainter { reader: self, bytes: Buffer::default() })
    }

    fn is_blank(&self, Region { x, y, width, height }: Region) -> bool {
        let side = self.shards.grid.side;
        let ([left, top], [right, bottom]) = ([x / side, y / side], [(x + width - 1) / side, (y + height - 1) / side]);
        // The lowest tile that covers it all.
        let level = u32::BITS - ((left ^ right) | (top ^ bottom)).leading_zeros();
        self.shards.is_blank(Tile { level, x: left >> level, y: top >> level })
    }

    fn encoded(&self) -> Option<&Shards> {
        self.copies.then_some(self.shards)
    }
}

struct TilePainter<'a> {
    reader: &'a Reader<'a>,
    bytes: Buffer,
}

impl Painter for TilePainter<'_> {
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError> {
        let shards = self.reader.shards;
        let (grid, from, to) = (shards.grid, shards.pixels, target.format());
        let span = |start: u32, length: u32| start / grid.side..=(start + length - 1) / grid.side;
        for (x, y) in span(region.y, region.height).flat_map(|y| span(region.x, region.width).map(move |x| (x, y))) {
            let tile = Tile { level: 0, x, y };
            let under = grid.under(tile);
            let part = overlap(under, region);
            let (pixels, stride) = match shards.is_blank(tile) {
                true => (Arc::new(shards.background.repeat(under.width as usize)), 0),
                false => (self.reader.pixels(tile, part.size().area(), &mut self.bytes)?, under.width as usize),
            };
            for y in part.y..part.y + part.height {
                let first = (y - under.y) as usize * stride + (part.x - under.x) as usize;
                let row = &mut target.row((y - region.y) as usize)[(part.x - region.x) as usize * to.bytes()..];
                convert(&pixels[first * from.bytes()..][..part.width as usize * from.bytes()], from, row, to);
            }
        }
        Ok(())
    }
}

/// Of two regions that do overlap.
fn overlap(a: Region, b: Region) -> Region {
    let (x, y) = (a.x.max(b.x), a.y.max(b.y));
    Region { x, y, width: (a.x + a.width).min(b.x + b.width) - x, height: (a.y + a.height).min(b.y + b.height) - y }
}

/// From sRGB of 8 or 16 bits into the start of `out`: the same, fewer bits, or linear light.
fn convert(row: &[u8], from: PixelFormat, out: &mut [u8], to: PixelFormat) {
    static LINEAR: LazyLock<Vec<f32>> =
        LazyLock::new(|| (0..=65535).map(|code| srgb::decode_exact(f64::from(code) / 65535.0) as f32).collect());
    if from == to {
        return out[..row.len()].copy_from_slice(row);
    }
    for (pixel, out) in row.chunks_exact(from.bytes()).zip(out.chunks_exact_mut(to.bytes())) {
        let codes = [0, 1, 2, 3].map(|channel| match from.depth() {
            _ if channel == from.channels() => u16::MAX,
            1 => 257 * u16::from(pixel[channel]),
            _ => u16::from_ne_bytes(pixel.as_chunks().0[channel]),
        });
        if to.depth() == 1 {
            out.iter_mut().zip(codes).for_each(|(out, code)| *out = ((u32::from(code) + 128) / 257) as u8);
        } else {
            let alpha = f32::from(codes[3]) / 65535.0;
            let light = |channel: usize| LINEAR[usize::from(codes[channel])] * alpha;
            out.copy_from_slice(bytemuck::bytes_of(&[light(0), light(1), light(2), alpha]));
        }
    }
}
