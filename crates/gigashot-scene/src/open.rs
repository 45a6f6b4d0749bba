//! Scenes from files and from the names of demos.

use std::path::Path;

use crate::{
    Array, Scene, demo,
    error::Result,
    files::{self, SideFiles, unreadable},
    format::Format,
    gltf,
};

impl Scene {
    /// Reads a [scene file](crate::EXTENSIONS), or generates a demo such as `demo:city`. Works on rayon's current pool.
    ///
    /// Large files are mapped, not copied: do not overwrite one in place while the scene is alive.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut scene = match path.to_str().and_then(|text| text.strip_prefix("demo:")) {
            Some(name) => demo::generate(name),
            None => read(path),
        }
        .map_err(|error| error.within(path.display()))?;
        scene.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", path.display()));
        scene.edited = false;
        Ok(scene)
    }

    /// Opens several scenes as one world.
    pub fn open_all(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let mut scenes = paths.into_iter().map(Self::open);
        let mut world = scenes.next().transpose()?.unwrap_or_default();
        for scene in scenes {
            world.merge(scene?)?;
        }
        Ok(world)
    }

    /// Reads a `.gltf` or `.glb` file that is in memory already. It cannot have side files.
    pub fn from_gltf(bytes: impl Into<Array<u8>>) -> Result<Self> {
        Ok(Self { edited: false, ..gltf::import(bytes.into(), SideFiles::default())? })
    }

    /// A BLAKE3 hash of the scene's files, side files included, or `None` if code has added to the scene.
    /// It reads them all, and takes no account of [`Scene::retain_instances`].
    pub fn content_hash(&self) -> Option<[u8; 32]> {
        (!self.edited).then(|| {
            let mut hasher = blake3::Hasher::new();
            for source in &self.sources {
                hasher.update(&(source.len() as u64).to_le_bytes()).update_rayon(source);
            }
            hasher.finalize().into()
        })
    }
}

fn read(path: &Path) -> Result<Scene> {
    let (file, files) = (files::read(path).map_err(unreadable)?, SideFiles::beside(path).map_err(unreadable)?);
    let mut scene = match Format::of(path, &file)? {
        Format::Gltf => gltf::import(file, files)?,
    };
    scene.files.insert(0, path.canonicalize().map_err(unreadable)?);
    Ok(scene)
}
