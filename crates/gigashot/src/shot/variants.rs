//! Other pictures that follow from a shot.

use std::sync::Arc;

use gigashot_image::Size;

use super::Shot;
use crate::{Error, framing, options::LookOptions, overlay::Artwork, subject::Subject};

impl Shot<'_> {
    /// This many pictures from all the way round, the first from this one's direction.
    pub(crate) fn turntable(&self, frames: u32) -> Result<Vec<Self>, Error> {
        let (size, mut output) = (self.options.image_size(), self.options.output.clone());
        let size_for = |aspect| Ok(size.resolve(aspect, &mut output)?);
        self.subject.scene().check_files()?;
        let framings = framing::turntable(&self.subject, &self.options.camera, frames, size_for)?;
        // The frames share a size, which may not be this one's.
        let size = framings.first().map_or(self.size(), |first| first.view.size);
        let artwork = Arc::new(Artwork::with_caption(&self.options.overlay, size)?);
        Ok(framings.into_iter().map(|framing| Self { framing, artwork: artwork.clone(), ..self.clone() }).collect())
    }

    /// The same view in another number of pixels.
    pub(crate) fn resized(&self, size: Size) -> Result<Self, Error> {
        let mut shot = Self { artwork: Arc::new(Artwork::with_caption(&self.options.overlay, size)?), ..self.clone() };
        shot.framing.view.size = size;
        Ok(shot)
    }

    /// The same view in another light or quality.
    pub(crate) fn restyled(mut self, change: impl FnOnce(&mut LookOptions)) -> Self {
        change(&mut self.options.look);
        self
    }

    /// The same view of a stand-in.
    pub(crate) fn of(self, subject: Arc<Subject>) -> Self {
        Self { subject, ..self }
    }
}
