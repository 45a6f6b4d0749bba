//! The `.partial` folder of an unfinished output: its `data`, and a `journal` of what is done.
//!
//! The journal is a line of JSON with the fingerprint, and then one record for each finished group of tiles: where
//! each tile lies, its checksum, and the halved pixels that the level above needs, which lossy tiles could not give
//! back. Nothing is synced to disk, since nothing is trusted: a group is kept only if all its checksums hold.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

use super::grid::Tile;
use crate::Fingerprint;
use crate::buffer::Buffer;
use crate::schedule::lock;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    gigashot_journal: u32,
    fingerprint: Fingerprint,
}

/// A stored tile, or a blank subtree.
#[derive(Clone, Copy)]
pub struct Entry {
    pub tile: Tile,
    pub offset: u64,
    pub length: u32,
    pub crc: u32,
}

impl Entry {
    pub fn blank(tile: Tile) -> Self {
        Self { tile, offset: 0, length: 0, crc: 0 }
    }

    pub fn is_blank(self) -> bool {
        self.length == 0
    }

    /// Fails unless a kept tile starts at `end`. A redone tile has the same bytes as before, so it fills its old gap.
    pub fn check_follows(self, end: u64) -> io::Result<()> {
        let fault = || io::Error::other("the picture differs from the unfinished one; run again without --resume");
        if self.offset == end { Ok(()) } else { Err(fault()) }
    }
}

/// Where a record's body lies in the journal.
#[derive(Clone, Copy)]
pub struct Record {
    offset: u64,
    length: u32,
}

/// The groups that need no redoing, by their top tiles.
pub type Kept = HashMap<Tile, Record>;

pub struct Journal {
    /// Locked against other processes for as long as it is open.
    file: Mutex<File>,
    /// Whether there is any work to keep, should this run fail.
    has_work: AtomicBool,
    /// Last, so that it is dropped after the file: on NFS and some Windows disks, an open file outlives its removal.
    folder: Folder,
}

/// Goes if it is empty.
struct Folder(PathBuf);

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}

pub fn why_not_resume(folder: &Path, fingerprint: &Fingerprint) -> Option<String> {
    match File::open(folder.join("journal")) {
        Ok(file) => mismatch(&mut BufReader::new(file), fingerprint),
        Err(_) => Some(format!("there is no unfinished work in {}", folder.display())),
    }
}

fn mismatch(journal: &mut impl BufRead, fingerprint: &Fingerprint) -> Option<String> {
    let header = journal.lines().next().and_then(|line| serde_json::from_str::<Header>(&line.ok()?).ok());
    let Some(header) = header.filter(|header| header.gigashot_journal == VERSION) else {
        return Some("the journal of the unfinished work is damaged".into());
    };
    let changes = Vec::from_iter(fingerprint.changes(&header.fingerprint));
    (!changes.is_empty()).then(|| format!("{} changed", changes.join(" and ")))
}

impl Journal {
    /// Takes over the folder. Earlier work in it is dropped unless it is to be resumed and the fingerprint matches.
    pub fn open(folder: PathBuf, fingerprint: &Fingerprint, resume: bool) -> io::Result<Self> {
        let path = folder.join("journal");
        if folder.exists() && !path.exists() && !folder.read_dir().is_ok_and(|mut inside| inside.next().is_none()) {
            return Err(super::store::in_the_way(&folder));
        }
        fs::create_dir_all(&folder)?;
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        // Where the file system has no locks, we do without.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other("another gigashot is writing it; wait for that one, or choose another name"));
        }
        let resumes = resume && mismatch(&mut BufReader::new(&file), fingerprint).is_none();
        if !resumes {
            file.set_len(0)?;
            remove_data(&folder)?;
            let header = Header { gigashot_journal: VERSION, fingerprint: fingerprint.clone() };
            file.rewind()?;
            file.write_all(format!("{}\n", serde_json::to_string(&header)?).as_bytes())?;
        }
        Ok(Self { folder: Folder(folder), file: Mutex::new(file), has_work: resumes.into() })
    }

    pub fn data_path(&self) -> PathBuf {
        self.folder.0.join("data")
    }

    /// Finds the groups whose records and tiles are intact. `read` fills a slice with a stored tile.
    pub fn verify(&mut self, mut read: impl FnMut(Entry, &mut [u8]) -> io::Result<()>) -> io::Result<Kept> {
        let file = lock(&self.file);
        let (mut reader, file_length) = (BufReader::new(&*file), file.metadata()?.len());
        reader.rewind()?;
        let mut end = reader.skip_until(b'\n')? as u64;
        let (mut kept, mut body, mut tile, mut frame) =
            (Kept::new(), Buffer::default(), Buffer::default(), [[0; 4]; 2]);
        while reader.read_exact(frame.as_flattened_mut()).is_ok() {
            let [length, crc] = frame.map(u32::from_le_bytes);
            let record = Record { offset: end + 8, length };
            if length == 0 || record.offset + u64::from(length) > file_length {
                break;
            }
            reader.read_exact(body.reset(length as usize))?;
            end = record.offset + u64::from(length);
            let mut is_intact = |entry: Entry| {
                entry.is_blank()
                    || (read(entry, tile.reset(entry.length as usize)).is_ok() && crc32fast::hash(&tile) == entry.crc)
            };
            if crc32fast::hash(&body) == crc && parse(&body).0.all(&mut is_intact) {
                kept.extend(parse(&body).0.last().map(|top| (top.tile, record)));
            }
        }
        // New records go after the last whole one.
        file.set_len(end)?;
        Ok(kept)
    }

    /// Notes a finished group. Its top tile is the last entry.
    pub fn add(&self, entries: &[Entry], half: &[u8]) -> io::Result<()> {
        let words = entries.iter().flat_map(|&Entry { tile, offset, length, crc }| {
            [tile.level, tile.x, tile.y, offset as u32, (offset >> 32) as u32, length, crc]
        });
        let list = Vec::from_iter([entries.len() as u32].into_iter().chain(words).flat_map(u32::to_le_bytes));
        let mut crc = crc32fast::Hasher::new();
        crc.update(&list);
        crc.update(half);
        let frame = [(list.len() + half.len()) as u32, crc.finalize()].map(u32::to_le_bytes);
        let mut file = lock(&self.file);
        file.seek(SeekFrom::End(0))?;
        file.write_all(&[frame.as_flattened(), &list].concat())?;
        file.write_all(half)?;
        self.has_work.store(true, Ordering::Relaxed);
        Ok(())
    }

    pub fn read(&self, record: Record, body: &mut Buffer) -> io::Result<()> {
        let mut file = lock(&self.file);
        file.seek(SeekFrom::Start(record.offset))?;
        file.read_exact(body.reset(record.length as usize))
    }

    /// Removes the folder, once the output is in place.
    pub fn discard(self) {
        self.has_work.store(false, Ordering::Relaxed);
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if !*self.has_work.get_mut() {
            // What cannot be removed does no harm, and any error that brought us here matters more.
            let _ = remove_data(&self.folder.0).and_then(|()| fs::remove_file(self.folder.0.join("journal")));
        }
    }
}

fn remove_data(folder: &Path) -> io::Result<()> {
    let data = folder.join("data");
    match fs::symlink_metadata(&data) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(data),
        Ok(_) => fs::remove_file(data),
        Err(_) => Ok(()),
    }
}

/// A record's entries and halved pixels.
pub fn parse(body: &[u8]) -> (impl Iterator<Item = Entry>, &[u8]) {
    let (count, rest) = body.split_first_chunk().expect("a record starts with its count");
    let (list, half) = rest.split_at(28 * u32::from_le_bytes(*count) as usize);
    let entries = list.as_chunks::<4>().0.as_chunks::<7>().0.iter().map(|words| {
        let [level, x, y, low, high, length, crc] = words.map(u32::from_le_bytes);
        Entry { tile: Tile { level, x, y }, offset: u64::from(high) << 32 | u64::from(low), length, crc }
    });
    (entries, half)
}
