//! What each picture was made from, kept between runs so that `--update` can skip it.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use gigashot_image::OutputError;
use serde::{Deserialize, Serialize};

use super::{BatchOptions, Item, inputs::plain, save_whole};

const NAME: &str = ".gigashot-batch.json";
const VERSION: u32 = 1;

#[derive(Default, Deserialize, Serialize)]
struct Stored {
    version: u32,
    /// By the name of the scene's first picture, from the record's folder.
    pictures: BTreeMap<String, Made>,
}

/// How one scene's pictures were made.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Made {
    /// A hash of the options, and of the length and time of each file read.
    sources: String,
    /// And of each file written.
    outputs: String,
    /// The files read, from the scene's folder where they lie in it.
    files: Vec<String>,
    pub warnings: Vec<String>,
}

impl Made {
    pub fn with_warnings(self, warnings: &[String]) -> Self {
        Self { warnings: warnings.into(), ..self }
    }
}

pub(super) struct Record {
    folder: PathBuf,
    options: String,
    stored: Stored,
}

impl Record {
    /// One that cannot be read counts as empty: everything is then drawn again.
    pub fn open(folder: &Path, options: &BatchOptions) -> Self {
        let stored = fs::read(folder.join(NAME)).ok().and_then(|json| serde_json::from_slice::<Stored>(&json).ok());
        let stored = stored.filter(|stored| stored.version == VERSION).unwrap_or_default();
        let mut options = options.clone();
        let output = &mut options.picture.output;
        (output.threads, output.tile, output.memory, output.resume) = (None, None, None, false);
        let overlay = crate::overlay::files(&options.picture.overlay);
        let files = options.picture.look.environment_file().into_iter().chain(overlay.iter().map(PathBuf::as_path));
        let files: String = files.map(stamp).collect();
        let options = format!("{} {options:?} {files}", env!("CARGO_PKG_VERSION"));
        Self { folder: folder.into(), options, stored: Stored { version: VERSION, ..stored } }
    }

    /// How the pictures were made, if they are still as a batch wrote them.
    pub fn made(&self, item: &Item) -> Option<&Made> {
        self.stored.pictures.get(&self.key(item)?).filter(|made| made.outputs == outputs_hash(item))
    }

    /// The same, if drawing them again would change nothing.
    pub fn current(&self, item: &Item) -> Option<&Made> {
        self.made(item).filter(|made| made.sources == self.sources_hash(item, &made.files))
    }

    /// Notes the state of a scene's files. Taken before drawing, so that a change meanwhile shows next time.
    pub fn begin(&self, item: &Item, files: &[PathBuf]) -> Made {
        let folder = scene_folder(item);
        let name = |file: &PathBuf| file.strip_prefix(&folder).unwrap_or(file).to_string_lossy().into_owned();
        let files: Vec<_> = files.iter().map(name).collect();
        Made { sources: self.sources_hash(item, &files), outputs: String::new(), files, warnings: Vec::new() }
    }

    /// Adds the scenes whose pictures are now written, and saves it all.
    pub fn save<'a>(&self, written: impl Iterator<Item = (&'a Item, Made)>) -> Result<(), OutputError> {
        let mut pictures = self.stored.pictures.clone();
        pictures.extend(
            written.filter_map(|(item, made)| Some((self.key(item)?, Made { outputs: outputs_hash(item), ..made }))),
        );
        let json = serde_json::to_vec(&Stored { version: VERSION, pictures }).map_err(io::Error::from)?;
        save_whole(&self.folder.join(NAME), &json)
    }

    fn key(&self, item: &Item) -> Option<String> {
        Some(item.outputs.first()?.strip_prefix(&self.folder).ok()?.to_string_lossy().into())
    }

    fn sources_hash(&self, item: &Item, files: &[String]) -> String {
        let (scene, folder) = (plain(&item.input.path), scene_folder(item));
        let files = files.iter().map(|file| stamp(&folder.join(file)));
        hash([format!("{} {scene:?}", self.options), stamp(&scene)].into_iter().chain(files))
    }
}

fn scene_folder(item: &Item) -> PathBuf {
    plain(&item.input.path).parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default()
}

fn outputs_hash(item: &Item) -> String {
    hash(item.outputs.iter().map(|output| stamp(output)))
}

fn stamp(file: &Path) -> String {
    format!("{:?}", file.metadata().ok().map(|found| (found.len(), found.modified().ok())))
}

fn hash(texts: impl Iterator<Item = String>) -> String {
    blake3::hash(texts.collect::<String>().as_bytes()).to_hex()[..32].into()
}
