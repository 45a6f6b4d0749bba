//! Reads an overlay. It may be an upload, so it reaches only the files in its own folder tree.

use std::{
    fs,
    path::{Component, Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use gigashot_draw::{Bitmap, Drawing, Furniture, SvgHost, furnish};
use gigashot_image::{Fingerprint, Size};

use crate::{Error, options::OverlayOptions};

/// Of the SVG, and of each image that it names.
const LARGEST_FILE: u64 = 128 << 20;

/// An overlay, laid out for one size.
#[derive(Default)]
pub(crate) struct Artwork {
    pub drawing: Drawing,
    pub warnings: Vec<String>,
    /// Each file that was read, with links resolved, and its hash.
    files: Vec<(PathBuf, blake3::Hash)>,
    caption: Option<String>,
}

impl Artwork {
    /// The SVG alone: a map sets the caption among its other furniture.
    pub fn new(options: &OverlayOptions, size: Size) -> Result<Self, Error> {
        let mut artwork = Self { caption: options.caption.clone(), ..Self::default() };
        let Some(path) = &options.overlay else { return Ok(artwork) };
        let fault = |fault: String| Error::File { path: path.clone(), fault };
        let parent = std::path::absolute(path).and_then(|path| path.parent().unwrap_or(&path).canonicalize());
        let folder = Folder { path: parent.map_err(|error| fault(error.to_string()))?, read: Mutex::default() };
        let file = folder.read_anywhere(path).map_err(fault)?;
        let warnings = artwork.drawing.add_svg(&file, size, &folder).map_err(|error| fault(error.to_string()))?;
        artwork.warnings = warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect();
        Ok(Self { files: folder.read.into_inner().unwrap_or_else(PoisonError::into_inner), ..artwork })
    }

    /// The SVG, and the caption over it.
    pub fn with_caption(options: &OverlayOptions, size: Size) -> Result<Self, Error> {
        let mut artwork = Self::new(options, size)?;
        let furniture = Furniture { caption: options.caption.clone(), ..Furniture::default() };
        let left_out = furnish(&mut artwork.drawing, size, [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], &furniture);
        let missing = String::from_iter(left_out.map_err(|error| error.to_string())?.missing_glyphs);
        artwork.warnings.extend(
            (!missing.is_empty()).then(|| format!("the font has no {missing}, which the caption shows as boxes")),
        );
        Ok(artwork)
    }

    pub fn add_to(&self, fingerprint: &mut Fingerprint) {
        self.files.iter().for_each(|(_, hash)| _ = fingerprint.add("the overlay", hash.as_bytes()));
        self.caption.iter().for_each(|caption| _ = fingerprint.add("the caption", caption));
    }

    /// Fails if writing `output` would replace a file that the overlay was read from.
    pub fn protect_inputs(&self, output: &Path) -> Result<(), Error> {
        if output.canonicalize().is_ok_and(|target| self.files.iter().any(|(path, _)| *path == target)) {
            return Err(Error::Usage(format!("{} is part of the overlay; choose another output", output.display())));
        }
        Ok(())
    }
}

/// The overlay and the images that it links to, or as many as can be found.
pub(crate) fn files(options: &OverlayOptions) -> Vec<PathBuf> {
    let files = Artwork::new(options, Size { width: 1, height: 1 }).unwrap_or_default().files;
    options.overlay.iter().cloned().chain(files.into_iter().map(|(path, _)| path)).collect()
}

/// Fails if the file is missing, or is not one that will be read.
pub(crate) fn check_file(path: &Path) -> Result<(), Error> {
    unfit(path).map_or(Ok(()), |fault| Err(Error::File { path: path.into(), fault }))
}

/// Asked before opening, because opening a pipe blocks.
fn unfit(path: &Path) -> Option<String> {
    match fs::metadata(path) {
        Err(error) => Some(format!("cannot read it: {error}")),
        Ok(found) if !found.is_file() => Some("it is not an ordinary file".into()),
        Ok(found) => {
            (found.len() > LARGEST_FILE).then(|| format!("it is over the limit of {} MiB", LARGEST_FILE >> 20))
        }
    }
}

struct Folder {
    /// With links resolved.
    path: PathBuf,
    read: Mutex<Vec<(PathBuf, blake3::Hash)>>,
}

impl Folder {
    fn read_anywhere(&self, path: &Path) -> Result<Vec<u8>, String> {
        unfit(path).map_or(Ok(()), Err)?;
        let read = path.canonicalize().and_then(|path| Ok((fs::read(&path)?, path)));
        let (file, path) = read.map_err(|error| format!("cannot read it: {error}"))?;
        self.read.lock().unwrap_or_else(PoisonError::into_inner).push((path, blake3::hash(&file)));
        Ok(file)
    }
}

impl SvgHost for Folder {
    fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy().replace('\\', "/");
        let name = name.strip_prefix("file://").unwrap_or(&name);
        if name.contains("://") {
            return Err("an overlay reads nothing from the network; embed it, or put it beside the overlay".into());
        }
        let confined = |path: PathBuf| {
            let is_inside = path.starts_with(&self.path) && !path.components().any(|part| part == Component::ParentDir);
            is_inside.then_some(path).ok_or("it lies outside the overlay's folder; embed it, or move it there")
        };
        // The first check keeps an overlay from probing other folders or network shares; the second sees through links.
        let path =
            confined(self.path.join(name))?.canonicalize().map_err(|error| format!("cannot read it: {error}"))?;
        self.read_anywhere(&confined(path)?)
    }

    fn decode(&self, file: &[u8]) -> Result<Bitmap, String> {
        let decoded = gigashot_scene::Image::from_encoded("in the overlay", file.to_vec()).and_then(|image| {
            let size = image.size();
            let mut rgba = vec![0; 4 * size[0] as usize * size[1] as usize];
            image.decode_into(&mut rgba).map(|()| Bitmap { size, rgba })
        });
        decoded.map_err(|error| error.to_string())
    }
}
