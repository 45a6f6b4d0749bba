//! The height map: how high, or how far out of a plane, what shows at the middle of each pixel is.

use std::path::{Path, PathBuf};

use gigashot_image::{Format, OnProgress, Output, OutputOptions};
use gigashot_render::{Background, Pass, Samples, Settings};

use super::{Map, files::image_names};
use crate::Error;

impl Map<'_> {
    /// One for each floor, if the options ask for heights.
    pub(super) fn height_paths(&self) -> Vec<PathBuf> {
        let Some(path) = &self.options.heights else { return Vec::new() };
        image_names(path, Format::Tiff, self.storeys.len()).into_iter().map(|name| path.with_file_name(name)).collect()
    }

    pub(super) fn plan_heights(&self, path: &Path) -> Result<Output, Error> {
        let OutputOptions { region, dpi, compression, tile_size, resume, threads, tile, memory, .. } =
            self.options.output;
        let shared =
            OutputOptions { region, dpi, compression, tile_size, resume, threads, tile, memory, ..Default::default() };
        Ok(Output::plan_values(
            path,
            self.size(),
            &OutputOptions { georeference: Some(self.georeference()), ..shared },
        )?)
    }

    /// Returns the notes on resuming it.
    pub(super) fn save_heights(
        &self,
        index: usize,
        path: &Path,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Vec<String>, Error> {
        let (plan, view, storey) = (self.plan_heights(path)?, self.frame.view(), self.storeys[index]);
        let eye = self.frame.vantage.sheet.up.dot(view.world_from_camera.translation);
        let range = [0.0, 1.0].map(|coordinate| eye - self.frame.vantage.nearness(coordinate));
        let settings = Settings {
            keep: self.keep(storey),
            pass: Pass::Depth { range },
            samples: Samples::One,
            background: Background::Colour([0; 4]),
            ..Settings::default()
        };
        let fingerprint = self.subject.fingerprint(&plan, &view, &settings, &self.options.output)?;
        let (notes, (renderer, _)) =
            (plan.notes(&fingerprint), self.subject.renderer(view, settings, &self.options.output)?);
        plan.save(&renderer, &fingerprint, on_progress)?;
        Ok(notes)
    }
}
