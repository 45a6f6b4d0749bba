//! A loaded scene, ready for any number of pictures.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use gigashot_scene::{Loading, Scene};

use crate::{
    Error, Info, Options, Shot,
    options::{Selection, require},
    subject::Subject,
    threads::on_threads,
};

/// A loaded scene. The first picture builds its trees and decodes its textures; later ones reuse them, as long as
/// they keep the same [`Selection`]. Threads may share it.
pub struct World {
    /// Stands for the scene in messages.
    name: String,
    paths: Vec<PathBuf>,
    pub(crate) loading: Loading,
    scene: Arc<Scene>,
    latest: Mutex<Option<Arc<Subject>>>,
}

impl World {
    /// Loads scene files, or demos such as `demo:city`, into one world, on rayon's current pool.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        Self::load(paths, &Loading::default())
    }

    pub(crate) fn load(paths: impl IntoIterator<Item = impl AsRef<Path>>, loading: &Loading) -> Result<Self, Error> {
        loading.check().map_err(|error| Error::Usage(error.to_string()))?;
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().into()).collect();
        let name = match &paths[..] {
            [] => return Err(Error::Usage("no scene is given".into())),
            [only] => only.display().to_string(),
            [first, rest @ ..] => format!("{} and {} more", first.display(), rest.len()),
        };
        let world = Self::new(Scene::open_all(&paths, loading)?);
        Ok(Self { name, paths, loading: loading.clone(), ..world })
    }

    /// Takes a scene that was built in code.
    pub fn new(scene: impl Into<Arc<Scene>>) -> Self {
        Self {
            name: "the scene".into(),
            paths: Vec::new(),
            loading: Loading::default(),
            scene: scene.into(),
            latest: Mutex::default(),
        }
    }

    /// The meshes, materials, nodes, cameras and lights.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// A summary of what the scene holds.
    pub fn info(&self) -> Info {
        Info::new(&self.scene)
    }

    /// Sets up one picture: its size, camera and light. Nothing is drawn yet.
    pub fn shot(&self, options: &Options) -> Result<Shot<'_>, Error> {
        options.check()?;
        self.check_loading(&options.loading)?;
        on_threads(&options.output, || Shot::new(self, self.subject(&options.selection)?, options))?
    }

    /// Fails if a picture asks for another way of loading than the world's, which it is too late for.
    pub(crate) fn check_loading(&self, loading: &Loading) -> Result<(), Error> {
        require(
            *loading == self.loading || *loading == Loading::default(),
            "options that say how a scene is loaded apply when it is opened; give these to `World::open_with`",
        )
    }

    pub(crate) fn subject(&self, selection: &Selection) -> Result<Arc<Subject>, Error> {
        self.scene.check_files()?;
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        match latest.as_ref().filter(|subject| subject.selection() == selection) {
            Some(subject) => Ok(subject.clone()),
            None => Ok(latest.insert(Arc::new(Subject::new(&self.name, &self.scene, selection)?)).clone()),
        }
    }

    /// Fails if writing `output` would replace a file that the scene was read from.
    pub(crate) fn protect_inputs(&self, output: &Path, look: &crate::options::LookOptions) -> Result<(), Error> {
        let environment = look.environment_file().and_then(|file| file.canonicalize().ok());
        if output.canonicalize().is_ok_and(|target| self.scene.files().contains(&target) || environment == Some(target))
        {
            return Err(Error::Usage(format!("{} is part of the scene; choose another output", output.display())));
        }
        Ok(())
    }

    /// The paths that it was opened from.
    pub(crate) fn paths(&self) -> &[PathBuf] {
        &self.paths
    }
}

/// What a scene's pictures are named after: `city` for `models/city.glb` and for `demo:city`.
pub(crate) fn stem(scene: &Path) -> &std::ffi::OsStr {
    let demo = scene.to_str().and_then(|text| text.strip_prefix("demo:"));
    demo.map_or(scene, Path::new).file_stem().unwrap_or_default()
}
