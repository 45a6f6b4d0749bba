//! Tiles laid end to end in one file, with a header before them and an index after.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::Store;
use crate::destination::{follow_links, replace};
use crate::pyramid::grid::Tile;
use crate::pyramid::journal::Entry;

/// Some bytes of the file.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Extent {
    pub offset: u64,
    pub length: u32,
}

/// What makes a format of an archive.
pub trait Index: Send {
    /// Room for the header.
    const DATA_START: u64;
    /// Whether a missing tile means a transparent one.
    const SPARSE: bool;

    /// Every tile of `level` under `top` is these bytes.
    fn add(&mut self, top: Tile, level: u32, extent: Extent);

    /// Makes the output of the tiles in `body`.
    fn publish(self, body: Body) -> io::Result<()>;
}

/// All the tiles, in a file with room for a header.
pub struct Body {
    pub file: File,
    /// Where they end.
    pub end: u64,
    data: PathBuf,
    pub output: PathBuf,
}

impl Body {
    /// Puts these before and after the tiles, and moves the file into place.
    pub fn enclose<I: Index>(self, mut header: Vec<u8>, trailer: &[u8]) -> io::Result<()> {
        let Self { mut file, end, data, output } = self;
        header.resize(I::DATA_START as usize, 0);
        file.set_len(end)?;
        file.seek(SeekFrom::End(0))?;
        file.write_all(trailer)?;
        file.rewind()?;
        file.write_all(&header)?;
        drop(file);
        replace(&data, &output)
    }
}

pub struct Archive<I> {
    index: I,
    file: File,
    end: u64,
    /// Where each distinct blank tile lies.
    blanks: HashMap<Vec<u8>, Extent>,
    data: PathBuf,
    output: PathBuf,
}

impl<I: Index> Archive<I> {
    pub fn open(index: I, data: &Path, output: &Path) -> io::Result<Self> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(data)?;
        Ok(Self {
            index,
            file,
            end: I::DATA_START,
            blanks: HashMap::new(),
            data: data.into(),
            output: follow_links(output)?,
        })
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<Extent> {
        let offset = self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(bytes)?;
        self.end += bytes.len() as u64;
        Ok(Extent { offset, length: bytes.len() as u32 })
    }
}

impl<I: Index> Store for Archive<I> {
    fn put(&mut self, tile: Tile, bytes: &[u8]) -> io::Result<u64> {
        let extent = self.append(bytes)?;
        self.index.add(tile, tile.level, extent);
        Ok(extent.offset)
    }

    fn put_blank(&mut self, top: Tile, level: u32, bytes: &[u8]) -> io::Result<()> {
        if !self.blanks.contains_key(bytes) {
            let extent = self.append(bytes)?;
            self.blanks.insert(bytes.into(), extent);
        }
        self.index.add(top, level, self.blanks[bytes]);
        Ok(())
    }

    fn omit(&mut self, _: Tile) -> bool {
        I::SPARSE
    }

    fn read(&mut self, entry: Entry, bytes: &mut [u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(entry.offset))?;
        self.file.read_exact(bytes)
    }

    fn keep(&mut self, entry @ Entry { tile, offset, length, .. }: Entry) -> io::Result<()> {
        entry.check_follows(self.end)?;
        self.end += u64::from(length);
        self.index.add(tile, tile.level, Extent { offset, length });
        Ok(())
    }

    fn publish(self: Box<Self>) -> io::Result<()> {
        let Self { index, file, end, data, output, .. } = *self;
        index.publish(Body { file, end, data, output })
    }
}
