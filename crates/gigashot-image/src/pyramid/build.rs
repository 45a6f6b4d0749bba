//! Carrying out the steps: encoding tiles on any thread, and storing them in order.

use std::collections::HashMap;
use std::collections::hash_map;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use super::Pyramid;
use super::grid::Tile;
use super::journal::{self, Entry, Journal, Kept};
use super::store::Store;
use super::walk::{self, Parent, Step, Work};
use crate::buffer::Buffer;
use crate::codec::Scratch;
use crate::pixels::Pixels;
use crate::schedule::{Job, Part, lock};
use crate::{OutputError, PixelsMut, Region, Size, Source, light};

/// What the bytes of a finished step hold.
enum Made {
    /// An encoded tile; then, if it heads a group, its halved pixels.
    Tile { tile: Tile, length: usize, crc: u32 },
    /// Nothing.
    Blank(Tile),
    /// A group's record in the journal.
    Kept,
}

pub fn run(
    pyramid: &Pyramid,
    roots: &[Tile],
    job: &mut Job<'_, '_>,
    journal: &Journal,
    kept: &Kept,
    store: &mut dyn Store,
) -> Result<(), OutputError> {
    let maker = Maker { pyramid, source: job.source, journal, background: Mutex::default(), idle: Mutex::default() };
    let mut writer = Writer { maker: &maker, store, group: Vec::new(), blanks: HashMap::new() };
    job.run(
        walk::steps(pyramid, roots, job.source, kept),
        |part| maker.make(part),
        |made, bytes| writer.write(made, bytes),
    )
}

struct Maker<'a> {
    pyramid: &'a Pyramid,
    source: &'a dyn Source,
    journal: &'a Journal,
    /// One pixel, once a blank tile has been met.
    background: Mutex<Vec<u8>>,
    /// Parents' pixels, for use again.
    idle: Mutex<Vec<Buffer>>,
}

impl Maker<'_> {
    fn make(&self, Part { tag: step, pixels, scratch, out, .. }: Part<'_, Step>) -> Result<Made, OutputError> {
        let (tile, format) = (step.tile, self.pyramid.pixels);
        let size = self.pyramid.grid.size_of(tile);
        let (made, half) = match &step.work {
            Work::Paint => (self.encode(step, pixels, scratch, out)?, &scratch.resized[..]),
            Work::Merge(own) => {
                let bytes = lock(&own.pixels).take().expect("a parent has children");
                let made = self.encode(step, Pixels { format, size, bytes: &bytes }, scratch, out)?;
                lock(&self.idle).push(bytes);
                (made, &scratch.resized[..])
            }
            Work::Load => {
                let shards = self.source.encoded().expect("only a merge loads tiles");
                let crc = shards.read(tile, out)?;
                if step.parent.is_none() && shards.is_final(tile) {
                    return Ok(Made::Tile { tile, length: out.len(), crc });
                }
                let bytes = shards.decode(tile, out)?;
                out.clear();
                (self.encode(step, Pixels { format, size, bytes: &bytes }, scratch, out)?, &scratch.resized[..])
            }
            Work::Blank => (Made::Blank(tile), self.blank(tile, light::half_of(size), &mut scratch.resized)?.bytes),
            Work::Keep(record) => {
                self.journal.read(*record, out)?;
                (Made::Kept, journal::parse(out).1)
            }
        };
        if let Some(parent) = &step.parent {
            self.fill(parent, tile, Pixels { format, size: light::half_of(size), bytes: half });
        }
        Ok(made)
    }

    /// Leaves the halved pixels in `scratch.resized`.
    fn encode(
        &self,
        step: &Step,
        pixels: Pixels<'_>,
        scratch: &mut Scratch,
        out: &mut Buffer,
    ) -> Result<Made, OutputError> {
        self.pyramid.codec_of(step.tile).encode(pixels, scratch, out)?;
        let made = Made::Tile { tile: step.tile, length: out.len(), crc: crc32fast::hash(out) };
        let heads_group = step.tile.level == self.pyramid.group_level() && step.tile.level < self.pyramid.grid.top;
        if step.parent.is_some() || heads_group {
            let half = light::halve(scratch.isa, pixels, &mut scratch.resized);
            if heads_group {
                out.push(half.bytes);
            }
        }
        Ok(made)
    }

    /// Copies a child's halved pixels into its quarter of the parent.
    fn fill(&self, parent: &Parent, child: Tile, half: Pixels<'_>) {
        let (size, reach) = (self.pyramid.grid.size_of(parent.tile), self.pyramid.grid.side as usize / 2);
        let stride = size.width as usize * half.format.bytes();
        let mut pixels = lock(&parent.pixels);
        let pixels = pixels.get_or_insert_with(|| {
            let mut buffer = lock(&self.idle).pop().unwrap_or_default();
            buffer.reset(stride * size.height as usize);
            buffer
        });
        let corner = child.y as usize % 2 * reach * stride + child.x as usize % 2 * reach * half.format.bytes();
        for (out, row) in pixels[corner..].chunks_mut(stride).zip(half.bytes.chunks_exact(half.stride())) {
            out[..row.len()].copy_from_slice(row);
        }
        parent.children_missing.fetch_sub(1, Ordering::Release);
    }

    /// `size` pixels of the colour of the blank tile `sample`.
    fn blank<'a>(&self, sample: Tile, size: Size, out: &'a mut Buffer) -> Result<Pixels<'a>, OutputError> {
        let (format, mut background) = (self.pyramid.pixels, lock(&self.background));
        if background.is_empty() {
            let mut pixel = vec![0; format.bytes()];
            let corner = Region { width: 1, height: 1, ..self.pyramid.source_region(sample) };
            let painted = self.source.painter().paint(corner, &mut PixelsMut::new(format, [&mut pixel[..]]));
            painted.map_err(OutputError::Source)?;
            *background = pixel;
        }
        let row = background.repeat(size.width as usize);
        drop(background);
        out.clear();
        (0..size.height).for_each(|_| out.push(&row));
        Ok(Pixels { format, size, bytes: out })
    }
}

struct Writer<'a> {
    maker: &'a Maker<'a>,
    store: &'a mut dyn Store,
    /// The group that is under way.
    group: Vec<Entry>,
    /// The encoded blank tile of each size.
    blanks: HashMap<Size, Buffer>,
}

impl Writer<'_> {
    fn write(&mut self, made: Made, bytes: &[u8]) -> Result<(), OutputError> {
        let group_level = self.maker.pyramid.group_level();
        match made {
            Made::Tile { tile, length, crc } => {
                let (encoded, half) = bytes.split_at(length);
                let offset = self.store.put(tile, encoded)?;
                self.group.push(Entry { tile, offset, length: length as u32, crc });
                if !half.is_empty() {
                    self.maker.journal.add(&self.group, half)?;
                }
                if tile.level >= group_level {
                    self.group.clear();
                }
            }
            Made::Blank(tile) => {
                self.group.extend((tile.level < group_level).then(|| Entry::blank(tile)));
                self.blank(tile)?;
            }
            Made::Kept => {
                for entry in journal::parse(bytes).0 {
                    if entry.is_blank() { self.blank(entry.tile)? } else { self.store.keep(entry)? }
                }
            }
        }
        Ok(())
    }

    /// Stores a blank subtree.
    fn blank(&mut self, tile: Tile) -> Result<(), OutputError> {
        let Pyramid { grid, codec, pixels, share, .. } = *self.maker.pyramid;
        if (codec.keeps_alpha(pixels) || share.is_some()) && self.store.omit(tile) {
            return Ok(());
        }
        let size = grid.size_of(tile);
        let encoded = match self.blanks.entry(size) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(place) => {
                let (mut raw, mut encoded) = Default::default();
                codec.encode(self.maker.blank(tile, size, &mut raw)?, &mut Scratch::for_this_cpu()?, &mut encoded)?;
                place.insert(encoded)
            }
        };
        // Away from the edges, all the tiles below are the same as this one.
        let inside = grid.under(tile).size().area() == (u64::from(grid.side) << tile.level).pow(2);
        for level in if inside { 0 } else { tile.level }..=tile.level {
            self.store.put_blank(tile, level, encoded)?;
        }
        if inside { Ok(()) } else { grid.children(tile).into_iter().try_for_each(|child| self.blank(child)) }
    }
}
