//! PMTiles version 3. The image lies in the top-left corner of the Web Mercator square.

use std::f64::consts::PI;
use std::io;

use sirocco::deflate::Level;

use super::archive::{Body, Extent, Index};
use crate::TileFormat;
use crate::pyramid::Pyramid;
use crate::pyramid::grid::{Grid, Tile};

pub const HEADER_LENGTH: usize = 127;

/// A run of tiles with the same bytes; or, if `run` is 0, a leaf directory.
#[derive(Clone, Copy)]
struct Entry {
    id: u64,
    run: u64,
    extent: Extent,
}

/// One level's entries: those already packed into leaves, by their first id, and the rest.
#[derive(Default)]
struct Zoom {
    leaves: Vec<(u64, Vec<u8>)>,
    open: Vec<Entry>,
}

impl Zoom {
    fn close_leaf(&mut self) {
        self.leaves.extend(self.open.first().map(|first| (first.id, directory(&self.open))));
        self.open.clear();
    }
}

pub struct PmTiles {
    grid: Grid,
    format: TileFormat,
    zooms: Vec<Zoom>,
    leaf_entries: usize,
    tiles: u64,
    entries: u64,
    contents: u64,
    /// The offset of the newest distinct tile.
    newest: Option<u64>,
}

impl PmTiles {
    pub fn new(&Pyramid { grid, codec, .. }: &Pyramid) -> Self {
        // A thousand leaves fit in the root, whatever their offsets.
        let leaf_entries = (grid.tile_count() / 1000).max(4096) as usize;
        let (format, zooms) = (codec.format.expect("a pyramid"), (0..=grid.top).map(|_| Zoom::default()).collect());
        Self { grid, format, zooms, leaf_entries, tiles: 0, entries: 0, contents: 0, newest: None }
    }

    /// The root directory and the leaves.
    fn directories(&mut self) -> (Vec<u8>, Vec<u8>) {
        if self.zooms.iter().all(|zoom| zoom.leaves.is_empty()) {
            let root = directory(&Vec::from_iter(self.zooms.iter().flat_map(|zoom| zoom.open.iter().copied())));
            if HEADER_LENGTH + root.len() <= Self::DATA_START as usize {
                return (root, Vec::new());
            }
        }
        self.zooms.iter_mut().for_each(Zoom::close_leaf);
        let (mut root, mut leaves) = (Vec::new(), Vec::new());
        for (id, leaf) in self.zooms.drain(..).flat_map(|zoom| zoom.leaves) {
            root.push(Entry { id, run: 0, extent: Extent { offset: leaves.len() as u64, length: leaf.len() as u32 } });
            leaves.extend(leaf);
        }
        (directory(&root), leaves)
    }

    /// The longitude and latitude of a point, given as a share of the image's width and height.
    fn position(&self, across: f64, down: f64) -> Vec<u8> {
        let world = f64::from(self.grid.side << self.grid.top);
        let longitude = across * f64::from(self.grid.size.width) / world * 360.0 - 180.0;
        let latitude = libm::atan(libm::sinh(PI * (1.0 - 2.0 * down * f64::from(self.grid.size.height) / world)));
        [longitude, latitude.to_degrees()].map(|degrees| ((degrees * 1e7).round() as i32).to_le_bytes()).concat()
    }
}

impl Index for PmTiles {
    const DATA_START: u64 = 16384;
    const SPARSE: bool = true;

    fn add(&mut self, top: Tile, level: u32, extent: Extent) {
        let (z, run) = (self.grid.top - level, 1 << (2 * (top.level - level)));
        let id = first_id(z) + self.grid.hilbert(top) * run;
        let extent = Extent { offset: extent.offset - Self::DATA_START, ..extent };
        self.tiles += run;
        self.contents += u64::from(Some(extent.offset) > self.newest);
        self.newest = self.newest.max(Some(extent.offset));
        let zoom = &mut self.zooms[z as usize];
        match zoom.open.last_mut() {
            Some(last) if last.extent == extent && last.id + last.run == id => last.run += run,
            _ => {
                if zoom.open.len() == self.leaf_entries {
                    zoom.close_leaf();
                }
                zoom.open.push(Entry { id, run, extent });
                self.entries += 1;
            }
        }
    }

    fn publish(mut self, body: Body) -> io::Result<()> {
        const UNCLUSTERED: u8 = 0;
        const UNCOMPRESSED: u8 = 1;
        const GZIP: u8 = 2;
        let ((root, leaves), end) = (self.directories(), body.end);
        let Grid { size, side, top } = self.grid;
        let about = serde_json::json!({
            "format": self.format.extension(),
            "gigashot": { "version": 1, "width": size.width, "height": size.height, "tile_size": side },
        });
        let about = gzip(about.to_string().as_bytes());
        let [root_length, about_length, leaves_length] = [&root, &about, &leaves].map(|bytes| bytes.len() as u64);
        let sections = [
            [HEADER_LENGTH as u64, root_length],
            [end, about_length],
            [end + about_length, leaves_length],
            [Self::DATA_START, end - Self::DATA_START],
        ];
        let numbers = sections.concat().into_iter().chain([self.tiles, self.entries, self.contents]);
        let kind = match self.format {
            TileFormat::Png => 2,
            TileFormat::Jpg => 3,
            TileFormat::Webp => 4,
        };
        let header = [
            &b"PMTiles\x03"[..],
            &Vec::from_iter(numbers.flat_map(u64::to_le_bytes)),
            &[UNCLUSTERED, GZIP, UNCOMPRESSED, kind, 0, top as u8],
            &self.position(0.0, 1.0),
            &self.position(1.0, 0.0),
            &[top.min(1) as u8],
            &self.position(0.5, 0.5),
            &root,
        ];
        body.enclose::<Self>(header.concat(), &[about, leaves].concat())
    }
}

pub fn tile_id(grid: Grid, tile: Tile) -> u64 {
    first_id(grid.top - tile.level) + grid.hilbert(tile)
}

fn first_id(zoom: u32) -> u64 {
    ((1 << (2 * zoom)) - 1) / 3
}

fn directory(entries: &[Entry]) -> Vec<u8> {
    let after = || entries.iter().zip([None].into_iter().chain(entries.iter().map(Some)));
    let ids = after().map(|(entry, last)| entry.id - last.map_or(0, |last| last.id));
    let offsets = after().map(|(entry, last)| match last {
        Some(last) if last.extent.offset + u64::from(last.extent.length) == entry.extent.offset => 0,
        _ => entry.extent.offset + 1,
    });
    let (runs, lengths) =
        (entries.iter().map(|entry| entry.run), entries.iter().map(|entry| entry.extent.length.into()));
    let mut varints = Vec::new();
    for mut number in [entries.len() as u64].into_iter().chain(ids).chain(runs).chain(lengths).chain(offsets) {
        while number >= 0x80 {
            varints.push(number as u8 | 0x80);
            number >>= 7;
        }
        varints.push(number as u8);
    }
    gzip(&varints)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    sirocco::compress(sirocco::Format::Gzip, Level::DEFAULT, bytes)
}
