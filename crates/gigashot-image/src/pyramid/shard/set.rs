//! All the shards of one picture, and the place of each tile in them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::file::{self, Header, Picture, damaged};
use super::{ancestor, is_lossless};
use crate::buffer::Buffer;
use crate::pyramid::codec::{TileCodec, decode_lossless};
use crate::pyramid::grid::{Grid, Tile};
use crate::pyramid::journal::Entry;
use crate::schedule::lock;
use crate::{Compression, MAX_SIDE, OutputError, PixelFormat, Quality, Shard, Size, TileSize};

/// Well under the 256 that macOS allows a process.
const MOST_OPEN: usize = 64;

/// Where a tile lies. All zeros if it is in no index.
#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Place {
    offset: u64,
    /// Counts from 1.
    shard: u32,
    /// 0 for a blank subtree.
    length: u32,
    crc: u32,
}

/// A whole set of `.shard` files: none is missing, repeated or of another picture.
pub struct Shards {
    pub(super) picture: Picture,
    pub(super) grid: Grid,
    pub(super) pixels: PixelFormat,
    pub(super) codec: TileCodec,
    pub(super) background: Vec<u8>,
    /// By number.
    pub(super) paths: Vec<PathBuf>,
    /// Each level's tiles, row by row.
    places: Vec<Vec<Place>>,
    /// Files that no thread is reading, by number, the longest unused first.
    idle: Mutex<Vec<(u32, File)>>,
}

fn fault(path: &Path, error: impl std::fmt::Display) -> OutputError {
    OutputError::Shard(format!("{}: {error}", path.display()))
}

/// The path itself, or the shards in that folder.
fn listed(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut paths = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("shard")));
    paths.sort();
    if paths.is_empty() { Err(io::Error::other("there is no .shard file in this folder")) } else { Ok(paths) }
}

impl Shards {
    /// Reads the indexes of shards, or of folders of them, in any order. Tiles are checked when they are merged.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, OutputError> {
        let mut found: Option<(Self, PathBuf)> = None;
        for given in paths {
            for path in listed(given.as_ref()).map_err(|error| fault(given.as_ref(), error))? {
                let mut add = || {
                    let (header, entries) = file::read(&mut File::open(&path)?)?;
                    let (shards, first) = match &mut found {
                        Some(found) => found,
                        none => {
                            let empty = Self::empty(&header.picture).ok_or_else(|| damaged("an impossible picture"));
                            none.insert((empty?, path.clone()))
                        }
                    };
                    shards.check_belongs(&header.picture, first)?;
                    shards.add(&path, header, &entries)
                };
                add().map_err(|error| fault(&path, error))?;
            }
        }
        let (shards, _) = found.ok_or_else(|| OutputError::Usage("no shard is given".into()))?;
        shards.check_all_are_here()?;
        Ok(shards)
    }

    fn empty(picture: &Picture) -> Option<Self> {
        let size = Size { width: picture.width, height: picture.height };
        [size.width, size.height].iter().all(|side| (1..=MAX_SIDE).contains(side)).then_some(())?;
        let side = TileSize::new(picture.tile_size)?.get();
        let grid = Some(Grid::new(size, side, side)).filter(|grid| picture.lot_level <= grid.top)?;
        let pixels = match (picture.bits, picture.alpha) {
            (8, false) => PixelFormat::Rgb8,
            (8, true) => PixelFormat::Rgba8,
            (16, false) => PixelFormat::Rgb16,
            (16, true) => PixelFormat::Rgba16,
            _ => return None,
        };
        let codec = TileCodec {
            format: picture.tile_format.as_deref().map(str::parse).transpose().ok()?,
            square: Some(side),
            quality: Quality::new(picture.quality)?,
            effort: if picture.small { Compression::Small } else { Compression::Fast },
        };
        let places = (0..=grid.top).map(|level| bytemuck::try_zeroed_vec(grid.tiles(level).area() as usize).ok());
        Some(Self {
            picture: picture.clone(),
            grid,
            pixels,
            codec,
            background: Vec::new(),
            paths: vec![PathBuf::new(); Shard::new(1, picture.shards)?.count() as usize],
            places: places.collect::<Option<_>>()?,
            idle: Mutex::default(),
        })
    }

    fn check_belongs(&self, picture: &Picture, first: &Path) -> io::Result<()> {
        let changes = Vec::from_iter(picture.fingerprint.changes(&self.picture.fingerprint));
        let difference = match (picture.shards, self.picture.shards) {
            _ if *picture == self.picture => return Ok(()),
            _ if !changes.is_empty() => format!("they differ in {}", changes.join(" and ")),
            (own, other) if own != other => format!("it is one of {own}, and that is one of {other}"),
            _ => "they differ in their output options".into(),
        };
        Err(io::Error::other(format!(
            "it is not a shard of the same picture as {}: {difference}; render every shard with the same command",
            first.display()
        )))
    }

    fn add(&mut self, path: &Path, Header { shard, background, .. }: Header, entries: &[Entry]) -> io::Result<()> {
        let count = self.picture.shards;
        let known = self.paths.get_mut((shard as usize).wrapping_sub(1)).ok_or_else(|| damaged("its number"))?;
        if !known.as_os_str().is_empty() {
            let known = known.display();
            return Err(io::Error::other(format!("shard {shard}/{count} is repeated: {known} is that too; give one")));
        }
        *known = path.into();
        for &Entry { tile, offset, length, crc } in entries {
            if !self.grid.contains(tile) || (length == 0 && background.len() != self.pixels.bytes()) {
                return Err(damaged("an impossible tile"));
            }
            let at = self.index_of(tile);
            self.places[tile.level as usize][at] = Place { offset, shard, length, crc };
        }
        if !background.is_empty() {
            self.background = background;
        }
        Ok(())
    }

    fn check_all_are_here(&self) -> Result<(), OutputError> {
        const MOST_NAMED: usize = 20;
        let missing = (1..).zip(&self.paths).filter(|(_, path)| path.as_os_str().is_empty());
        let missing = Vec::from_iter(missing.map(|(number, _): (u32, _)| number.to_string()));
        let (count, named) = (self.paths.len(), missing[..missing.len().min(MOST_NAMED)].join(","));
        Err(OutputError::Shard(match missing.len() {
            0 => return Ok(()),
            1 => format!("shard {named}/{count} is missing; render it, and give it with the others"),
            many => {
                let more = if many > MOST_NAMED { " and more" } else { "" };
                format!("{many} of {count} shards are missing: {named}{more}; render them, and give them too")
            }
        }))
    }

    /// The size of the picture.
    pub fn size(&self) -> Size {
        self.grid.size
    }

    /// What was given as [`Page::data`](crate::Page::data) when the shards were made.
    pub fn data(&self) -> &serde_json::Value {
        &self.picture.data
    }

    fn index_of(&self, Tile { level, x, y }: Tile) -> usize {
        y as usize * self.grid.tiles(level).width as usize + x as usize
    }

    fn place(&self, tile: Tile) -> Place {
        self.places[tile.level as usize][self.index_of(tile)]
    }

    pub(super) fn is_blank(&self, tile: Tile) -> bool {
        let mut line = (tile.level..=self.grid.top).map(|level| self.place(ancestor(tile, level)));
        line.any(|place| place.shard > 0 && place.length == 0)
    }

    /// Whether the shards hold the tiles of this level.
    pub(crate) fn has_level(&self, level: u32) -> bool {
        level <= self.picture.lot_level
    }

    /// Whether a tile's bytes are those of the output that the shards were made for.
    pub(crate) fn is_final(&self, tile: Tile) -> bool {
        self.codec.format.is_none() || !is_lossless(tile, self.picture.lot_level, self.grid)
    }

    /// Puts a tile's bytes into `out`, and returns their checksum, which has held.
    pub(crate) fn read(&self, tile: Tile, out: &mut Buffer) -> Result<u32, OutputError> {
        let Place { offset, shard, length, crc } = self.place(tile);
        let Some(path) = self.paths.get((shard as usize).wrapping_sub(1)) else {
            return Err(OutputError::Shard("the shards leave a hole in the picture; render them again".into()));
        };
        let mut read = || {
            let mut idle = lock(&self.idle);
            let open = idle.iter().position(|(number, _)| *number == shard).map(|at| idle.remove(at).1);
            drop(idle);
            let mut file = open.map_or_else(|| File::open(path), Ok)?;
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(out.reset(length as usize))?;
            let mut idle = lock(&self.idle);
            if idle.len() == MOST_OPEN {
                idle.remove(0);
            }
            idle.push((shard, file));
            drop(idle);
            if crc32fast::hash(out) == crc { Ok(crc) } else { Err(damaged("a tile fails its checksum")) }
        };
        read().map_err(|error| fault(path, error))
    }

    /// The pixels of a lossless tile, given its bytes.
    pub(crate) fn decode(&self, tile: Tile, bytes: &[u8]) -> Result<Vec<u8>, OutputError> {
        decode_lossless(bytes, self.pixels, self.grid.side, self.grid.size_of(tile))
            .ok_or_else(|| fault(&self.paths[self.place(tile).shard as usize - 1], damaged("a tile is not valid")))
    }

    /// Every tile that has bytes.
    pub(super) fn stored(&self) -> impl Iterator<Item = Tile> {
        (0..).zip(&self.places).flat_map(move |(level, places)| {
            let across = self.grid.tiles(level).width;
            let stored = (0..).zip(places).filter(|(_, place)| place.length > 0);
            stored.map(move |(at, _): (u32, _)| Tile { level, x: at % across, y: at / across })
        })
    }
}
