//! A baked map stored in its level's GLB, under the extension `GIGASHOT_map`.
//!
//! The level's JSON is opened only as deep as it must change, so all else passes through as the text that it was.

mod json;
mod package;

use std::{io::Write, path::Path};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use self::{json::Object, package::Package};
use super::{
    container::{self, Container},
    schema::{BufferView, Whole},
};
use crate::{
    Array, Error, Loading,
    error::{Result, intact, require},
    files::{self, SideFiles},
};

/// The extension's name, which also names the buffer views that belong to it.
pub(super) const EXTENSION: &str = "GIGASHOT_map";
const VERSION: u64 = 1;

/// A map's description and its image files, as a level carries them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EmbeddedMap {
    /// A JSON object with a `version` of its own. It is stored as it stands, less any white space around it.
    pub json: String,
    /// Each file's name, as the JSON gives it, and its bytes.
    pub images: Vec<(String, Vec<u8>)>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    version: u64,
    map: Box<RawValue>,
    images: Vec<StoredImage>,
    /// The names, extras and extensions of buffers that were joined to the GLB's one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    joined_buffers: Vec<Object>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct StoredImage {
    name: String,
    buffer_view: usize,
    /// A tool that does not know the extension may keep it and yet renumber the views.
    blake3: String,
}

impl EmbeddedMap {
    /// Writes a copy of a `.glb` or `.gltf` level as one GLB, with its side files, and this map as its only one.
    ///
    /// The level is still being read while `out` is written: to replace it, write another file and rename that. Of
    /// `loading`, only the allowed folders count.
    pub fn embed(&self, level: impl AsRef<Path>, loading: &Loading, mut out: impl Write) -> Result<()> {
        let map: Option<Box<RawValue>> = serde_json::from_str(&self.json).ok();
        let map = map.filter(|map| Object::of(map).is_ok_and(|map| map.has("version")));
        let map = map.ok_or_else(|| Error("the map to embed must be a JSON object with a \"version\"".into()))?;
        let level = level.as_ref();
        let pieces = self.copy_of(level, loading, map).map_err(|error| error.within(level.display()))?;
        let written = pieces.iter().try_for_each(|piece| out.write_all(piece)).and_then(|()| out.flush());
        written.map_err(|error| Error(format!("cannot write the copy of {}: {error}", level.display())))
    }

    /// The pieces of the new file.
    fn copy_of(&self, level: &Path, loading: &Loading, map: Box<RawValue>) -> Result<Vec<Array<u8>>> {
        let file = files::read(level).map_err(files::unreadable)?;
        // Refuses whatever is not glTF 2.0.
        container::parse(&file)?;
        let mut package = Package::open(Container::of(&file)?, SideFiles::beside(level, &loading.allow)?)?;
        let mut extensions: Object = package.root.get("extensions")?;
        // Replacing a map is the way to mend a damaged one.
        let older = extensions.remove(EXTENSION).and_then(|older| stored(&older).ok());
        let mut joined_buffers = older.map_or_else(Vec::new, |older| older.joined_buffers);
        package.drop_last_views(EXTENSION)?;
        joined_buffers.extend(package.join_buffers()?);
        package.take_in_images()?;
        package.inline_files(&mut extensions)?;

        let images = self.images.iter().map(|(name, bytes)| {
            require!(!bytes.is_empty(), "the map's image {name:?} is empty");
            let buffer_view = package.add_view(bytes.as_slice().into(), Some(EXTENSION));
            Ok(StoredImage { name: name.clone(), buffer_view, blake3: hash(bytes) })
        });
        let images = images.collect::<Result<_>>()?;
        extensions.set(EXTENSION, &Stored { version: VERSION, map, images, joined_buffers });
        package.root.set("extensions", &extensions);
        let mut used: Vec<String> = package.root.get("extensionsUsed")?;
        used.retain(|name| name != EXTENSION);
        used.push(EXTENSION.into());
        package.root.set("extensionsUsed", &used);
        package.into_glb()
    }

    /// The map in a GLB file, or `None` if it has none. Geometry and textures are not read.
    pub fn read(level: impl AsRef<Path>) -> Result<Option<Self>> {
        let level = level.as_ref();
        files::read(level)
            .map_err(files::unreadable)
            .and_then(Self::from_glb)
            .map_err(|error| error.within(level.display()))
    }

    /// The map in a GLB that is in memory already, or `None` if it has none.
    pub fn from_glb(bytes: impl Into<Array<u8>>) -> Result<Option<Self>> {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Root {
            extensions: Object,
            buffer_views: Vec<Box<RawValue>>,
        }
        let container = Container::of(&bytes.into())?;
        let mut root: Root = container.json()?;
        let Some(extension) = root.extensions.remove(EXTENSION) else { return Ok(None) };
        let Stored { map, images, .. } = stored(&extension)?;
        let mut room = container.binary.as_ref().map_or(0, |binary| binary.len());
        let images = images.into_iter().map(|StoredImage { name, buffer_view, blake3 }| {
            let span: BufferView = json::parse(Whole(buffer_view).of("buffer view", &root.buffer_views)?)?;
            let binary = container.binary.as_ref().filter(|_| span.buffer.0 == 0);
            let bytes = binary.and_then(|binary| binary.slice(span.byte_offset.0, span.byte_length.0));
            let bytes = bytes.filter(|bytes| hash(bytes) == blake3).ok_or_else(|| {
                Error(format!(
                    "the map's image {name:?} has been damaged or moved since it was embedded; embed the map again"
                ))
            })?;
            intact!(bytes.len() <= room, "the map's images overlap");
            room -= bytes.len();
            Ok((name, bytes.to_vec()))
        });
        Ok(Some(Self { json: map.get().into(), images: images.collect::<Result<_>>()? }))
    }
}

fn stored(extension: &RawValue) -> Result<Stored> {
    let version: u64 = Object::of(extension)?.get("version")?;
    require!(version <= VERSION, "the embedded map has version {version}, which needs a newer gigashot");
    json::parse(extension)
}

/// The first 8 bytes of the hash, in hexadecimal.
fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..16].into()
}
