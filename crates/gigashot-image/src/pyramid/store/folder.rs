//! A file for each tile: XYZ (`z/x/y.jpg`) and Deep Zoom (`z/x_y.jpg`).
//!
//! The tiles are made in the `.partial` folder and moved into place when all are done. Of what is there already, only
//! the files that its manifest names are removed; any other file stays, and stops the job if it is in the way.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::manifest::{self, Manifest};
use super::{Store, in_the_way, tiles_under};
use crate::Format;
use crate::destination::{Destination, check_file, check_folder, follow_links};
use crate::pyramid::grid::Tile;
use crate::pyramid::journal::Entry;
use crate::pyramid::{Page, Pyramid};

pub const PAGE: &str = "index.html";

/// Where an output's tiles end up.
pub fn folder_for(output: &Path, format: Format) -> io::Result<PathBuf> {
    if format == Format::Xyz {
        return follow_links(output);
    }
    let mut name = output.with_extension("").into_os_string();
    name.push("_files");
    follow_links(name.as_ref())
}

/// Fails if a folder of tiles could not be written.
pub fn check_folder_place(output: &Path, format: Format) -> io::Result<()> {
    if format == Format::DeepZoom {
        check_file(output)?;
    }
    check_folder(&folder_for(output, format)?)
}

pub struct Folder {
    manifest: Manifest,
    page: Page,
    /// The `.dzi` file, for Deep Zoom.
    descriptor: Option<PathBuf>,
    staged: PathBuf,
    target: PathBuf,
    /// A file with each distinct blank tile, for the others to be hard links to.
    blanks: HashMap<Vec<u8>, PathBuf>,
}

impl Folder {
    pub fn open(
        &Pyramid { format, grid, codec, pixels, .. }: &Pyramid,
        data: &Path,
        output: &Path,
        page: Page,
    ) -> io::Result<Self> {
        let manifest = Manifest {
            version: manifest::VERSION,
            width: grid.size.width,
            height: grid.size.height,
            tile_size: grid.side,
            max_zoom: grid.top,
            format: codec.format.expect("a pyramid").extension().into(),
            transparent: codec.keeps_alpha(pixels),
            empty: Default::default(),
            page_crc: None,
        };
        let (descriptor, target) = ((format == Format::DeepZoom).then(|| output.into()), folder_for(output, format)?);
        let folder = Self { manifest, page, descriptor, staged: data.into(), target, blanks: HashMap::new() };
        folder.check_target()?;
        Ok(folder)
    }

    fn name(&self, [z, x, y]: [u32; 3], extension: &str) -> PathBuf {
        format!("{z}/{x}{}{y}.{extension}", if self.descriptor.is_some() { '_' } else { '/' }).into()
    }

    fn staged_path(&self, Tile { level, x, y }: Tile) -> PathBuf {
        self.staged.join(self.name([self.manifest.max_zoom - level, x, y], &self.manifest.format))
    }

    /// Calls `visit` with each file in the target that is named like a tile, and with each numbered folder after its
    /// contents (and `None`).
    fn walk(
        &self,
        inner: &Path,
        visit: &mut impl FnMut(&Path, Option<([u32; 3], &str)>) -> io::Result<()>,
    ) -> io::Result<()> {
        let is_last = inner.iter().count() == if self.descriptor.is_some() { 1 } else { 2 };
        for entry in self.target.join(inner).read_dir()? {
            let entry = entry?;
            let (path, inner) = (entry.path(), inner.join(entry.file_name()));
            let text = inner.to_string_lossy();
            let (stem, extension) = text.split_once('.').unwrap_or((&text, ""));
            let numbers: Result<Vec<u32>, _> = stem.split(['/', '\\', '_']).map(str::parse).collect();
            match numbers.as_deref() {
                Ok(&[z, x, y]) if self.name([z, x, y], extension) == inner => {
                    visit(&path, Some(([z, x, y], extension)))?
                }
                Ok(_) if !is_last && entry.file_name().to_string_lossy().parse::<u32>().is_ok() => {
                    if !entry.file_type()?.is_dir() {
                        return Err(in_the_way(&path));
                    }
                    self.walk(&inner, visit)?;
                    visit(&path, None)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Fails if somebody else's file would be overwritten. Returns the manifest of an older pyramid of ours.
    fn check_target(&self) -> io::Result<Option<Manifest>> {
        if !self.target.exists() {
            return Ok(None);
        }
        let [manifest, page] = [manifest::NAME, PAGE].map(|name| self.target.join(name));
        let older = match manifest.exists() {
            true => Some(Manifest::parse(&fs::read(&manifest)?).ok_or_else(|| in_the_way(&manifest))?),
            false => None,
        };
        let page_crc = older.as_ref().and_then(|older| older.page_crc);
        if self.descriptor.is_none() && page.exists() && page_crc != Some(crc32fast::hash(&fs::read(&page)?)) {
            return Err(in_the_way(&page));
        }
        self.walk(Path::new(""), &mut |path, tile| {
            let is_in = |manifest: &Manifest| tile.is_some_and(|(place, extension)| manifest.has(place, extension));
            if is_in(&self.manifest) && !older.as_ref().is_some_and(is_in) { Err(in_the_way(path)) } else { Ok(()) }
        })?;
        Ok(older)
    }

    fn remove_older(&self, older: &Manifest) -> io::Result<()> {
        self.walk(Path::new(""), &mut |path, tile| match tile {
            Some((place, extension)) if older.has(place, extension) => fs::remove_file(path),
            Some(_) => Ok(()),
            // Goes only if that left it empty.
            None => fs::remove_dir(path).or(Ok(())),
        })?;
        let page = self.target.join(PAGE);
        if self.descriptor.is_none() && page.exists() { fs::remove_file(page) } else { Ok(()) }
    }
}

impl Store for Folder {
    fn put(&mut self, tile: Tile, bytes: &[u8]) -> io::Result<u64> {
        create(&self.staged_path(tile), |path| File::create_new(path)?.write_all(bytes)).map(|()| 0)
    }

    fn put_blank(&mut self, top: Tile, level: u32, bytes: &[u8]) -> io::Result<()> {
        let mut original = self.blanks.get(bytes).cloned();
        for tile in tiles_under(top, level) {
            let path = self.staged_path(tile);
            // File systems limit the links to one file, and some have none.
            if original.as_ref().is_none_or(|original| create(&path, |path| fs::hard_link(original, path)).is_err()) {
                self.put(tile, bytes)?;
                original = Some(path);
            }
        }
        self.blanks.extend(original.map(|original| (bytes.into(), original)));
        Ok(())
    }

    fn omit(&mut self, top: Tile) -> bool {
        self.descriptor.is_none() && self.manifest.empty.insert([self.manifest.max_zoom - top.level, top.x, top.y])
    }

    fn read(&mut self, entry: Entry, bytes: &mut [u8]) -> io::Result<()> {
        let mut file = File::open(self.staged_path(entry.tile))?;
        if file.metadata()?.len() == bytes.len() as u64 {
            file.read_exact(bytes)
        } else {
            Err(ErrorKind::InvalidData.into())
        }
    }

    fn keep(&mut self, _: Entry) -> io::Result<()> {
        Ok(())
    }

    fn publish(mut self: Box<Self>) -> io::Result<()> {
        let older = self.check_target()?;
        if self.descriptor.is_none() {
            let page = self.page.html(&serde_json::to_string(&self.manifest)?);
            self.manifest.page_crc = Some(crc32fast::hash(page.as_bytes()));
            fs::write(self.staged.join(PAGE), page)?;
        }
        fs::write(self.staged.join(manifest::NAME), serde_json::to_string(&self.manifest)? + "\n")?;
        let descriptor =
            self.descriptor.as_deref().map(|path| deep_zoom_descriptor(path, &self.manifest)).transpose()?;

        // At every moment the manifest in the target names all of our files there.
        older.map_or(Ok(()), |older| self.remove_older(&older))?;
        if self.target.exists() {
            fs::rename(self.staged.join(manifest::NAME), self.target.join(manifest::NAME))?;
        }
        move_into(&self.staged, &self.target)?;
        descriptor.map_or(Ok(()), Destination::finish)
    }
}

fn deep_zoom_descriptor(
    path: &Path,
    Manifest { width, height, tile_size, format, .. }: &Manifest,
) -> io::Result<Destination> {
    let mut file = Destination::create(path)?;
    write!(
        file,
        r#"<?xml version="1.0" encoding="UTF-8"?>
<Image xmlns="http://schemas.microsoft.com/deepzoom/2008" Format="{format}" Overlap="0" TileSize="{tile_size}">
  <Size Width="{width}" Height="{height}"/>
</Image>
"#
    )?;
    file.flush().map(|()| file)
}

/// Makes a new file, with its folders. A leftover is unlinked, not overwritten, as other tiles may be links to it.
fn create(path: &Path, make: impl Fn(&Path) -> io::Result<()>) -> io::Result<()> {
    match make(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => fs::create_dir_all(crate::destination::folder_of(path))?,
        Err(error) if error.kind() == ErrorKind::AlreadyExists => fs::remove_file(path)?,
        result => return result,
    }
    make(path)
}

fn move_into(from: &Path, to: &Path) -> io::Result<()> {
    if !to.is_dir() {
        return fs::rename(from, to);
    }
    let names = from.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.iter().try_for_each(|name| move_into(&from.join(name), &to.join(name)))
}
