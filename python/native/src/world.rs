//! A loaded scene, and the pictures of it.

use std::path::PathBuf;
use std::sync::Arc;

use gigashot::options::{Loading, OutputOptions};
use gigashot::scene::Scene;
use gigashot::{MapOptions, Options, Output};
use gigashot_image::Fingerprint;
use pyo3::prelude::*;

use crate::arrays::{Array, pixel_format};
use crate::errors::exception;
use crate::job::{Callback, Job};
use crate::maps::to_json;
use crate::meshes::Arrays;
use crate::options::{Flags, parse};

type Warnings = Vec<String>;

/// The pixels to be written, and the side and format of their tiles if they have any.
type Layout = (u64, Option<(u32, Option<&'static str>)>);

#[pyclass(frozen, module = "gigashot._native")]
pub struct World(Arc<gigashot::World>);

#[pymethods]
impl World {
    #[new]
    fn new(
        py: Python<'_>,
        paths: Vec<PathBuf>,
        meshes: Vec<Arrays<'_>>,
        loading: Flags,
        work: Flags,
    ) -> PyResult<Self> {
        let (loading, work, mut identity) = (parse::<Loading>(loading)?, parse(work)?, Fingerprint::default());
        let parts = meshes.into_iter().map(|mesh| mesh.copy(&mut identity)).collect::<PyResult<Vec<_>>>()?;
        let world = Job::in_memory(&work, None).run(py, move |_| {
            if parts.is_empty() {
                return gigashot::World::open_with(paths, &loading, &OutputOptions::default());
            }
            let mut scene = Scene::open_all(paths, &loading)?;
            parts.into_iter().try_for_each(|part| part.add_to(&mut scene))?;
            scene.identify(format!("{identity:?}").as_bytes());
            Ok(gigashot::World::new(scene))
        })?;
        Ok(Self(Arc::new(world)))
    }

    /// As JSON.
    fn info(&self, py: Python<'_>) -> PyResult<String> {
        let world = self.0.clone();
        let info = Job::in_memory(&OutputOptions::default(), None)
            .run(py, move |_| Ok(world.scene().check_files().map(|()| world.info())?))?;
        serde_json::to_string(&info).map_err(|error| exception(error.to_string()))
    }

    /// The region that a picture covers, and whether it has alpha.
    fn frame(&self, py: Python<'_>, flags: Flags) -> PyResult<([u32; 4], bool)> {
        let (world, options) = (self.0.clone(), parse::<Options>(flags)?);
        Job::in_memory(&options.output, None).run(py, move |_| {
            let shot = world.shot(&options)?;
            let region = options.output.region_of(shot.size())?;
            Ok(([region.x, region.y, region.width, region.height], shot.has_alpha()))
        })
    }

    /// Checks a picture or map against its output, and writes nothing.
    fn plan(&self, py: Python<'_>, is_map: bool, output: PathBuf, flags: Flags) -> PyResult<Layout> {
        let (world, job) = (self.0.clone(), Job::in_memory(&OutputOptions::default(), None));
        let plan: Output = if is_map {
            let options = parse(flags)?;
            job.run(py, move |_| Ok(world.map_for(&output, &options)?.plan(&output)?.remove(0)))
        } else {
            let options = parse(flags)?;
            job.run(py, move |_| world.shot(&options)?.plan(output))
        }?;
        let tiles = plan.tiles().map(|(side, format)| (side, format.map(|format| format.extension())));
        Ok((plan.size().area(), tiles))
    }

    fn save(&self, py: Python<'_>, output: PathBuf, flags: Flags, progress: Callback<'_>) -> PyResult<Warnings> {
        let (world, options) = (self.0.clone(), parse::<Options>(flags)?);
        Job::writing(&options.output, progress).run(py, move |on_progress| {
            let shot = world.shot(&options)?;
            let job = shot.job(output)?;
            let warnings = [job.warnings(), &job.notes()].concat();
            job.run(on_progress).map(|()| warnings)
        })
    }

    /// `depth` is the bytes of a channel.
    fn image(&self, py: Python<'_>, depth: usize, flags: Flags, progress: Callback<'_>) -> PyResult<(Array, Warnings)> {
        let (world, options) = (self.0.clone(), parse::<Options>(flags)?);
        Job::in_memory(&options.output, progress).run(py, move |on_progress| {
            let shot = world.shot(&options)?;
            let picture = shot.image(pixel_format(depth, shot.has_alpha()), on_progress)?;
            Ok((picture.image.into(), picture.warnings))
        })
    }

    /// Returns the files that were written.
    fn save_map(
        &self,
        py: Python<'_>,
        output: PathBuf,
        flags: Flags,
        progress: Callback<'_>,
    ) -> PyResult<(Vec<PathBuf>, Warnings)> {
        let (world, options) = (self.0.clone(), parse::<MapOptions>(flags)?);
        Job::writing(&options.output, progress).run(py, move |on_progress| {
            let map = world.map_for(&output, &options)?;
            Ok((map.files(&output)?, map.save(&output, on_progress)?))
        })
    }

    /// Returns the map's JSON, and each floor's image.
    fn bake(
        &self,
        py: Python<'_>,
        depth: usize,
        flags: Flags,
        progress: Callback<'_>,
    ) -> PyResult<(String, Vec<Array>, Warnings)> {
        let (world, options) = (self.0.clone(), parse::<MapOptions>(flags)?);
        Job::in_memory(&options.output, progress).run(py, move |on_progress| {
            let map = world.map(&options)?;
            let baked = map.bake(pixel_format(depth, map.has_alpha()), on_progress)?;
            Ok((to_json(&baked.info), baked.images.into_iter().map(Array::from).collect(), baked.warnings))
        })
    }
}
