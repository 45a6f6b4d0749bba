//! LAZ: chunks of records that are unpacked apart. The decoder trusts each count that it reads, so they are checked
//! first.

use std::{
    io::{Cursor, Seek, SeekFrom},
    panic::{AssertUnwindSafe, catch_unwind},
};

use laz::{
    DecompressionSelection as Selection, LazItemRecordBuilder, LazItemType, LazVlr,
    laszip::ChunkTable,
    record::{LayeredPointRecordDecompressor, RecordDecompressor, SequentialPointRecordDecompressor},
};

use super::{
    Run,
    header::{Header, Layout},
};
use crate::{
    Error,
    error::{Result, intact, require},
};

/// Each chunk starts its models afresh, and each extra byte has models of its own. So a file may have this many
/// chunks, and one more for each so many of its bytes,
const CHUNKS: usize = 1024;
/// and a record this many extra bytes.
const EXTRA_BYTES: u16 = 1024;

/// The layers that are unpacked, where a format has layers.
const WANTED: u32 = Selection::Z | Selection::FLAGS | Selection::INTENSITY | Selection::RGB;

pub(super) struct Compression {
    record: LazVlr,
    layout: Layout,
    /// The first files were one stream, with no table.
    has_chunks: bool,
}

impl Compression {
    pub fn new(bytes: &[u8], layout: Layout) -> Result<Self> {
        let record = LazVlr::from_buffer(bytes).map_err(Error::damaged)?;
        require!(layout.extra <= EXTRA_BYTES, "each point has over {EXTRA_BYTES} extra bytes; save it without them");
        let expected =
            LazItemRecordBuilder::default_for_point_format_id(layout.format, layout.extra).map_err(Error::damaged)?;
        let [given, expected] =
            [record.items(), &expected].map(|items| items.iter().map(|item| (item.item_type(), item.size())));
        intact!(given.eq(expected), "its compression does not fit point format {}", layout.format);
        Ok(Self { has_chunks: bytes[0] != 1, record, layout })
    }

    /// Their counts sum to the header's.
    pub fn runs(&self, file: &[u8], header: &Header) -> Result<Vec<Run>> {
        let count = header.count;
        if count == 0 || !self.has_chunks {
            return Ok(Vec::from_iter(
                (count > 0).then_some(Run { bytes: header.start..file.len(), count: count as usize }),
            ));
        }
        let (mut runs, mut start, mut left) = (Vec::new(), header.start + ChunkTable::OFFSET_SIZE, count);
        for chunk in self.table(file, header.start)?.as_ref() {
            let is_fixed = !self.record.uses_variable_size_chunks();
            let points = left.min(if is_fixed { self.record.chunk_size().into() } else { chunk.point_count });
            let end = start.saturating_add(chunk.byte_count as usize);
            intact!(end <= file.len(), "a chunk of points runs past the end of the file");
            runs.extend((points > 0).then_some(Run { bytes: start..end, count: points as usize }));
            (start, left) = (end, left - points);
        }
        intact!(left == 0, "the header promises {count} points, but there are only {}", count - left);
        Ok(runs)
    }

    fn table(&self, file: &[u8], start: usize) -> Result<ChunkTable> {
        let offset_at =
            |at: usize| Some(i64::from_le_bytes(*file.get(at..)?.first_chunk()?)).filter(|&to| to > start as i64);
        // A writer that cannot seek puts the offset last.
        let offset = offset_at(start).or_else(|| offset_at(file.len() - 8)).unwrap_or(i64::MAX) as usize;
        let chunks = file.get(offset..).and_then(|table| table.get(4..)?.first_chunk().copied());
        let chunks = u32::from_le_bytes(chunks.ok_or_else(|| Error::damaged("its table of chunks is missing"))?);
        intact!(chunks as usize <= CHUNKS + file.len() / CHUNKS, "it cannot hold {chunks} chunks of points");
        let mut reader = Cursor::new(file);
        reader.seek(SeekFrom::Start(offset as u64)).map_err(Error::damaged)?;
        guarded(|| ChunkTable::read(&mut reader, self.record.uses_variable_size_chunks()))
            .ok_or_else(|| Error::damaged("its table of chunks is cut off"))
    }

    /// Hands `keep` each of a chunk's `count` records.
    pub fn unpack(&self, chunk: &[u8], count: usize, keep: &mut impl FnMut(&[u8])) -> Result<()> {
        let mut decoder: Box<dyn RecordDecompressor<Cursor<&[u8]>>> = if self.layout.format < 6 {
            Box::new(SequentialPointRecordDecompressor::new(Cursor::new(chunk)))
        } else {
            self.check_layers(chunk, count)?;
            Box::new(LayeredPointRecordDecompressor::new(Cursor::new(chunk)))
        };
        decoder.set_fields_from(self.record.items()).map_err(Error::damaged)?;
        decoder.set_selection(Selection(WANTED));
        let mut record = vec![0; self.layout.length];
        let unpack = || (0..count).try_for_each(|_| decoder.decompress_next(&mut record).map(|()| keep(&record)));
        guarded(unpack).ok_or_else(|| Error::damaged("a chunk of points is broken"))
    }

    /// After its first record, such a chunk has its count and then the length of each layer.
    fn check_layers(&self, chunk: &[u8], count: usize) -> Result<()> {
        let layers = self.record.items().iter().map(|item| match item.item_type() {
            LazItemType::Point14 => 9,
            LazItemType::RGBNIR14 => 2,
            LazItemType::Byte14(bytes) => bytes.into(),
            _ => 1,
        });
        let mut words = chunk.get(self.layout.length..).unwrap_or_default().as_chunks().0.iter();
        let mut next = || words.next().map_or(u32::MAX, |&word| u32::from_le_bytes(word)) as usize;
        let (held, length) = (next(), (0..layers.sum::<usize>()).map(|_| next()).sum::<usize>());
        intact!(count <= held && length <= chunk.len(), "a chunk of points is shorter than it says");
        Ok(())
    }
}

/// The decoder takes some streams that no encoder writes for a broken promise, and panics.
fn guarded<T>(decode: impl FnOnce() -> std::io::Result<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(decode)).ok()?.ok()
}
