//! Scenes from files and from the names of demos.

use std::path::Path;

use crate::{
    Array, Error, Image, Loading, Scene, demo,
    error::{Result, require},
    fbx,
    files::{self, SideFiles, unreadable},
    format::Format,
    gltf, las, limits,
    mapped::Mapped,
    obj, ply, stl,
};

impl Scene {
    /// Reads a [scene file](crate::EXTENSIONS), or generates a demo such as `demo:city`. Works on rayon's current pool.
    ///
    /// Large files are mapped, not copied: see [`Scene::check_files`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_all([path], &Loading::default())
    }

    /// Opens any number of scenes as one world, in the way that `loading` says.
    pub fn open_all(paths: impl IntoIterator<Item = impl AsRef<Path>>, loading: &Loading) -> Result<Self> {
        loading.check()?;
        let (mut world, mut names) = (None::<Self>, Vec::new());
        for path in paths {
            let scene = open_one(path.as_ref(), loading)?;
            names.push(path.as_ref().display().to_string());
            match &mut world {
                Some(world) => world.merge(scene)?,
                None => world = Some(scene),
            }
        }
        world.unwrap_or_default().loaded(loading).map_err(|error| error.within(names.join(", ")))
    }

    /// Reads a `.gltf` or `.glb` file that is in memory already. It cannot have side files.
    pub fn from_gltf(bytes: impl Into<Array<u8>>) -> Result<Self> {
        Self::from_gltf_with(bytes, &Loading::default())
    }

    /// Like [`Scene::from_gltf`], in the way that `loading` says.
    pub fn from_gltf_with(bytes: impl Into<Array<u8>>, loading: &Loading) -> Result<Self> {
        loading.check()?;
        import(Format::Gltf, bytes.into(), SideFiles::default(), loading)?.loaded(loading)
    }

    /// Reads a file of any format that is in memory already, such as an upload. It cannot have side files. `name` is
    /// for messages, and for its extension.
    pub fn from_memory(name: &str, bytes: impl Into<Array<u8>>, loading: &Loading) -> Result<Self> {
        loading.check()?;
        let bytes = bytes.into();
        let scene =
            Format::of(name.as_ref(), &bytes).and_then(|format| import(format, bytes, SideFiles::default(), loading));
        scene.and_then(|scene| scene.loaded(loading)).map_err(|error| error.within(name))
    }

    /// The last step of loading.
    fn loaded(mut self, loading: &Loading) -> Result<Self> {
        loading.check_against(&self.choices)?;
        self.check_pixels()?;
        self.borrowed = self.sources.iter().filter(|source| source.is_shared()).cloned().collect();
        self.sources.push(loading.fingerprint().into());
        Ok(Self { edited: false, ..self })
    }

    /// Fails if a file that its meshes or images are mapped from has been overwritten in place. Reading them would then
    /// give the new bytes, or end the process.
    pub fn check_files(&self) -> Result<()> {
        overwritten(&self.borrowed).map_or(Ok(()), |file| {
            Err(Error(format!("{} was overwritten after it was opened; open the scene again", file.path.display())))
        })
    }

    /// Lets a scene that code has added to be resumed and made in shards. `identity` must differ whenever what was
    /// added does: a hash of it, or the seed and version of its generator.
    pub fn identify(&mut self, identity: &[u8]) {
        self.sources.push(identity.into());
        self.edited = false;
    }

    fn check_pixels(&self) -> Result<()> {
        let (pixels, bytes): (u64, usize) =
            (self.images.iter().map(Image::pixels).sum(), self.sources.iter().map(|file| file.len()).sum());
        let limit = limits::SCENE_PIXELS + limits::PIXELS_PER_BYTE * bytes as u64;
        require!(
            pixels <= limit,
            "the images unpack to {pixels} pixels, over the limit of {limit} for files of this size; scale them down"
        );
        Ok(())
    }

    /// A BLAKE3 hash of the scene's files, side files included, and of how they were loaded; `None` if code has added
    /// to the scene, or a large file has been overwritten. It reads them all, and takes no account of
    /// [`Scene::retain_instances`].
    pub fn content_hash(&self) -> Option<[u8; 32]> {
        (!self.edited && overwritten(&self.sources).is_none()).then(|| {
            let mut hasher = blake3::Hasher::new();
            for source in &self.sources {
                hasher.update(&(source.len() as u64).to_le_bytes());
                for piece in source.chunks(64 << 20) {
                    hasher.update_rayon(piece);
                    source.release();
                }
            }
            hasher.finalize().into()
        })
    }
}

fn overwritten(sources: &[Array<u8>]) -> Option<&Mapped> {
    sources.iter().filter_map(Array::file).find(|file| file.is_overwritten())
}

fn open_one(path: &Path, loading: &Loading) -> Result<Scene> {
    let mut scene = match path.to_str().and_then(|text| text.strip_prefix("demo:")) {
        Some(name) => demo::generate(name),
        None => read(path, loading),
    }
    .map_err(|error| error.within(path.display()))?;
    scene.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", path.display()));
    Ok(scene)
}

fn read(path: &Path, loading: &Loading) -> Result<Scene> {
    let (file, files) = (files::read(path).map_err(unreadable)?, SideFiles::beside(path, &loading.allow)?);
    let mut scene = import(Format::of(path, &file)?, file, files, loading)?;
    scene.files.insert(0, path.canonicalize().map_err(unreadable)?);
    Ok(scene)
}

fn import(format: Format, file: Array<u8>, files: SideFiles, loading: &Loading) -> Result<Scene> {
    match format {
        Format::Gltf => gltf::import(file, files, loading),
        Format::Obj => obj::import(file, files),
        Format::Ply => ply::import(file, files),
        Format::Stl => stl::import(file, files),
        Format::Las => las::import(file, files),
        Format::Fbx => fbx::import(file, files),
    }
}
