//! The bytes of a `.shard` file, as docs/clusters.md lays them out: a head, the tiles, a line of JSON, the index.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};

use crate::Fingerprint;
use crate::pyramid::grid::Tile;
use crate::pyramid::journal::Entry;

const MAGIC: &[u8; 8] = b"GIGASHRD";
const VERSION: u32 = 1;
pub const HEAD_LENGTH: u64 = 24;

/// What all the shards of one picture have in common.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub fingerprint: Fingerprint,
    pub shards: u32,
    pub width: u32,
    pub height: u32,
    pub alpha: bool,
    pub bits: u32,
    pub dpi: Option<f64>,
    pub tile_size: u32,
    pub lot_level: u32,
    /// `None` for lossless tiles.
    pub tile_format: Option<String>,
    pub quality: u8,
    pub small: bool,
    /// The caller's own.
    pub data: serde_json::Value,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub shard: u32,
    /// The bytes of one blank pixel, if the index has a blank.
    pub background: Vec<u8>,
    pub picture: Picture,
}

/// What comes before and after tiles that end at `end`.
pub fn frame(header: &Header, entries: &[Entry], end: u64) -> io::Result<(Vec<u8>, Vec<u8>)> {
    let mut trailer = serde_json::to_vec(header)?;
    trailer.push(b'\n');
    let words = entries.iter().flat_map(|&Entry { tile, length, crc, .. }| [tile.level, tile.x, tile.y, length, crc]);
    trailer.extend(words.flat_map(u32::to_le_bytes));
    let head = [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&trailer).to_le_bytes(), &end.to_le_bytes()];
    Ok((head.concat(), trailer))
}

pub fn damaged(what: &str) -> io::Error {
    io::Error::other(format!("it is damaged ({what}); copy or render it again"))
}

/// Reads and checks all but the tiles.
pub fn read(file: &mut File) -> io::Result<(Header, Vec<Entry>)> {
    let (length, mut head) = (file.metadata()?.len(), Vec::new());
    file.take(HEAD_LENGTH).read_to_end(&mut head)?;
    if !head.starts_with(MAGIC) {
        return Err(io::Error::other("it is not a shard, or is damaged; shards are made by --shard I/N -o NAME.shard"));
    }
    let &[_, _, version, crc, low, high] = head.as_chunks::<4>().0 else { return Err(damaged("cut short")) };
    let [version, crc, low, high] = [version, crc, low, high].map(u32::from_le_bytes);
    if version != VERSION {
        return Err(io::Error::other(format!(
            "it is damaged, or a shard of version {version}; if so, update gigashot"
        )));
    }
    let end = u64::from(high) << 32 | u64::from(low);
    if end >= length {
        return Err(damaged("cut short"));
    }
    // Checked before it is held, since a damaged `end` may lie gigabytes from the end of the file.
    file.seek(SeekFrom::Start(end))?;
    let mut sum = Checksum::default();
    io::copy(file, &mut sum)?;
    if sum.0.finalize() != crc {
        return Err(damaged("its index fails its checksum"));
    }
    let mut trailer = Vec::new();
    file.seek(SeekFrom::Start(end))?;
    file.read_to_end(&mut trailer)?;
    let (json, index) = trailer.split_at(memchr::memchr(b'\n', &trailer).map_or(0, |at| at + 1));
    let header = serde_json::from_slice(json).map_err(|error| damaged(&error.to_string()))?;
    let mut offset = HEAD_LENGTH;
    let entries = Vec::from_iter(index.as_chunks::<4>().0.as_chunks::<5>().0.iter().map(|words| {
        let [level, x, y, length, crc] = words.map(u32::from_le_bytes);
        offset += u64::from(length);
        Entry { tile: Tile { level, x, y }, offset: offset - u64::from(length), length, crc }
    }));
    if offset == end { Ok((header, entries)) } else { Err(damaged("its index does not match its tiles")) }
}

#[derive(Default)]
struct Checksum(crc32fast::Hasher);

impl io::Write for Checksum {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
