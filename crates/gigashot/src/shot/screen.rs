//! A shot's pixels as files in memory, for a browser.

use gigashot_draw::Overlay;
use gigashot_image::{Format, OnProgress, OutputOptions, Region, encode};
use gigashot_render::Renderer;

use super::Shot;
use crate::Error;

/// Draws any number of regions of a shot, having set it up once.
pub(crate) struct Screen<'a> {
    shot: &'a Shot<'a>,
    renderer: Renderer<'a>,
    pub warnings: Vec<String>,
}

impl Shot<'_> {
    pub(crate) fn screen(&self) -> Result<Screen<'_>, Error> {
        let (renderer, warnings) = self.renderer(self.settings(false)?)?;
        Ok(Screen { shot: self, renderer, warnings })
    }
}

impl Screen<'_> {
    /// A PNG or JPEG of a region, or of the whole.
    pub fn encode(
        &self,
        format: Format,
        region: Option<Region>,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Vec<u8>, Error> {
        // The other options are the final file's.
        let options = OutputOptions { region, threads: self.shot.options.output.threads, ..OutputOptions::default() };
        Ok(encode(&Overlay::new(&self.renderer, &self.shot.artwork.drawing)?, format, &options, on_progress)?)
    }
}
