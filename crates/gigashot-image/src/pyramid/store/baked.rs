//! Reads the tiles of a finished pyramid, whichever way it is stored.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::folder::{PAGE, folder_for};
use super::manifest::{self, Manifest};
use crate::Format;
use crate::pyramid::Page;
use crate::pyramid::grid::Tile;

/// No directory or tile of ours comes near this.
const MOST_BYTES: u64 = 256 << 20;

/// A pyramid that gigashot wrote, as the XYZ tiles that its viewer asks for.
pub struct BakedPyramid {
    format: Format,
    /// The folder of tiles with links resolved, or the archive.
    path: PathBuf,
    manifest: Manifest,
}

impl BakedPyramid {
    /// Opens a folder of tiles, a `.dzi` or a `.pmtiles`.
    pub fn open(path: &Path) -> io::Result<Self> {
        let format = if path.is_dir() { Format::Xyz } else { Format::of(path).map_err(|_| foreign())? };
        path.metadata()?;
        let (path, manifest) = match format {
            Format::PmTiles => (path.into(), Archive::open(path)?.manifest()?),
            Format::Xyz | Format::DeepZoom => {
                let folder = folder_for(path, format)?.canonicalize()?;
                let manifest = Manifest::parse(&read_within(&folder, manifest::NAME)?.ok_or_else(foreign)?);
                (folder, manifest.ok_or_else(foreign)?)
            }
            _ => return Err(foreign()),
        };
        let is_image = ["jpg", "png", "webp"].contains(&manifest.format.as_str());
        is_image.then_some(Self { format, path, manifest }).ok_or_else(foreign)
    }

    /// The page that shows it, with tiles at `z/x/y.EXTENSION`: a folder's own, which may add floors and markers.
    pub fn page(&self) -> io::Result<Vec<u8>> {
        let own = if self.format == Format::Xyz { read_within(&self.path, PAGE)? } else { None };
        own.map_or_else(|| Ok(Page::default().html(&serde_json::to_string(&self.manifest)?).into()), Ok)
    }

    /// The extension of its tiles.
    pub fn extension(&self) -> &str {
        &self.manifest.format
    }

    /// The bytes of a tile, or `None` if there is no such tile or it is left out for being transparent.
    pub fn tile(&self, [z, x, y]: [u32; 3]) -> io::Result<Option<Vec<u8>>> {
        let (grid, extension) = (self.manifest.grid(), self.extension());
        if !self.manifest.has([z, x, y], extension) {
            return Ok(None);
        }
        match self.format {
            Format::PmTiles => {
                Archive::open(&self.path)?.tile(super::pmtiles::tile_id(grid, Tile { level: grid.top - z, x, y }))
            }
            Format::DeepZoom => read_within(&self.path, &format!("{z}/{x}_{y}.{extension}")),
            _ => read_within(&self.path, &format!("{z}/{x}/{y}.{extension}")),
        }
    }
}

fn foreign() -> io::Error {
    io::Error::other("it is not a whole pyramid that gigashot wrote: a folder of tiles, a .dzi or a .pmtiles")
}

/// A link that leads out of the folder counts as no file.
fn read_within(folder: &Path, name: &str) -> io::Result<Option<Vec<u8>>> {
    match folder.join(name).canonicalize() {
        Ok(file) if file.starts_with(folder) && file.is_file() => fs::read(file).map(Some),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => Ok(None),
    }
}

/// A PMTiles file.
struct Archive {
    file: File,
    header: [u8; super::pmtiles::HEADER_LENGTH],
}

impl Archive {
    fn open(path: &Path) -> io::Result<Self> {
        let mut archive = Self { file: File::open(path)?, header: [0; _] };
        let is_whole = archive.file.read_exact(&mut archive.header).is_ok();
        (is_whole && archive.header.starts_with(b"PMTiles\x03")).then_some(archive).ok_or_else(foreign)
    }

    /// The offset and length of the root directory, the metadata, the leaves or the tiles.
    fn section(&self, index: usize) -> [u64; 2] {
        [0, 1].map(|half| u64::from_le_bytes(self.header[8..].as_chunks().0[2 * index + half]))
    }

    fn read(&mut self, [offset, length]: [u64; 2]) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.seek(SeekFrom::Start(offset))?;
        (&self.file).take(length.min(MOST_BYTES)).read_to_end(&mut bytes)?;
        (bytes.len() as u64 == length).then_some(bytes).ok_or_else(foreign)
    }

    fn unzip(&mut self, extent: [u64; 2]) -> io::Result<Vec<u8>> {
        sirocco::decompress(sirocco::Format::Gzip, &self.read(extent)?, MOST_BYTES as usize).map_err(|_| foreign())
    }

    fn manifest(mut self) -> io::Result<Manifest> {
        const MAX_ZOOM_AT: usize = 101;
        let about: serde_json::Value = serde_json::from_slice(&self.unzip(self.section(1))?).map_err(|_| foreign())?;
        let (ours, format) = (&about["gigashot"], &about["format"]);
        let manifest = serde_json::json!({
            "version": ours["version"], "width": ours["width"], "height": ours["height"], "tile_size": ours["tile_size"],
            "max_zoom": self.header[MAX_ZOOM_AT], "format": format, "transparent": format != "jpg", "empty": [],
        });
        Manifest::parse(manifest.to_string().as_bytes()).ok_or_else(foreign)
    }

    fn tile(mut self, id: u64) -> io::Result<Option<Vec<u8>>> {
        let mut directory = self.section(0);
        // The root, and at most one leaf.
        for _ in 0..2 {
            let Some([first, run, offset, length]) =
                last_entry_up_to(&self.unzip(directory)?, id).ok_or_else(foreign)?
            else {
                break;
            };
            if run > 0 {
                let extent = [self.section(3)[0].saturating_add(offset), length];
                return (id - first < run).then(|| self.read(extent)).transpose();
            }
            directory = [self.section(2)[0].saturating_add(offset), length];
        }
        Ok(None)
    }
}

/// The first id, run, offset and length of the entry that would hold `id`. Outermost `None` if the directory is damaged.
fn last_entry_up_to(directory: &[u8], id: u64) -> Option<Option<[u64; 4]>> {
    let varints = directory.split_inclusive(|byte| byte & 0x80 == 0);
    let numbers: Vec<u64> =
        varints.map(|bytes| bytes.iter().rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7F))).collect();
    let (&count, columns) = numbers.split_first()?;
    let count = usize::try_from(count).ok().filter(|&count| count.checked_mul(4) == Some(columns.len()))?;
    let mut found: Option<[u64; 4]> = None;
    for index in 0..count {
        let [step, run, length, offset] = [0, 1, 2, 3].map(|column| columns[column * count + index]);
        let [last_id, _, last_offset, last_length] = found.unwrap_or_default();
        let first = last_id.checked_add(step)?;
        if first > id {
            break;
        }
        found = Some([first, run, offset.checked_sub(1).or(last_offset.checked_add(last_length))?, length]);
    }
    Some(found)
}
