//! The store that makes a `.shard` file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::Duty;
use super::file::{self, HEAD_LENGTH, Header, Picture};
use crate::destination::replace;
use crate::pyramid::grid::Tile;
use crate::pyramid::journal::Entry;
use crate::pyramid::store::Store;
use crate::pyramid::{Page, Pyramid};
use crate::{Compression, Dpi, Fingerprint, OutputOptions, PixelsMut, Region, Source};

pub struct Writer<'a> {
    pyramid: &'a Pyramid,
    source: &'a dyn Source,
    header: Header,
    entries: Vec<Entry>,
    file: File,
    end: u64,
    data: PathBuf,
    output: PathBuf,
}

impl<'a> Writer<'a> {
    /// Builds in `data` what is to become `output`. The pyramid must have a share.
    pub fn open(
        (pyramid, duty): (&'a Pyramid, &Duty),
        (source, fingerprint): (&'a dyn Source, &Fingerprint),
        (data, output): (&Path, &Path),
        (options, page): (&OutputOptions, &Page),
    ) -> io::Result<Self> {
        let (Pyramid { region, pixels, grid, codec, .. }, share) = (*pyramid, pyramid.share.expect("a shard"));
        let mut fingerprint = fingerprint.clone();
        fingerprint.add("the region", region.to_string());
        let picture = Picture {
            fingerprint,
            shards: share.shard.count(),
            width: region.width,
            height: region.height,
            alpha: pixels.has_alpha(),
            bits: 8 * pixels.depth() as u32,
            dpi: options.dpi.map(Dpi::get),
            tile_size: grid.side,
            lot_level: share.level,
            tile_format: codec.format.map(|format| format.extension().into()),
            quality: codec.quality.get(),
            small: codec.effort == Compression::Small,
            data: page.data.clone(),
        };
        Ok(Self {
            pyramid,
            source,
            header: Header { shard: share.shard.number(), background: Vec::new(), picture },
            entries: duty.blanks.iter().copied().map(Entry::blank).collect(),
            file: File::options().read(true).write(true).create(true).truncate(false).open(data)?,
            end: HEAD_LENGTH,
            data: data.into(),
            output: output.into(),
        })
    }

    fn write_at(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.write_all(bytes)
    }
}

impl Store for Writer<'_> {
    fn put(&mut self, tile: Tile, bytes: &[u8]) -> io::Result<u64> {
        let offset = self.end;
        self.write_at(offset, bytes)?;
        self.keep(Entry { tile, offset, length: bytes.len() as u32, crc: crc32fast::hash(bytes) })?;
        Ok(offset)
    }

    fn put_blank(&mut self, _: Tile, _: u32, _: &[u8]) -> io::Result<()> {
        unreachable!("a shard omits every blank")
    }

    fn omit(&mut self, top: Tile) -> bool {
        self.entries.push(Entry::blank(top));
        true
    }

    fn read(&mut self, entry: Entry, bytes: &mut [u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(entry.offset))?;
        self.file.read_exact(bytes)
    }

    fn keep(&mut self, entry: Entry) -> io::Result<()> {
        entry.check_follows(self.end)?;
        self.end += u64::from(entry.length);
        self.entries.push(entry);
        Ok(())
    }

    fn publish(mut self: Box<Self>) -> io::Result<()> {
        if let Some(blank) = self.entries.iter().find(|entry| entry.is_blank()) {
            let corner = Region { width: 1, height: 1, ..self.pyramid.source_region(blank.tile) };
            self.header.background = vec![0; self.pyramid.pixels.bytes()];
            let mut pixel = PixelsMut::new(self.pyramid.pixels, [&mut self.header.background[..]]);
            self.source.painter().paint(corner, &mut pixel).map_err(io::Error::other)?;
        }
        let (head, trailer) = file::frame(&self.header, &self.entries, self.end)?;
        self.file.set_len(self.end)?;
        self.write_at(self.end, &trailer)?;
        self.write_at(0, &head)?;
        let Self { file, data, output, .. } = *self;
        drop(file);
        replace(&data, &output)
    }
}
