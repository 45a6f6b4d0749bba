//! What is drawn once over the whole picture.

use std::path::PathBuf;

use serde::Deserialize;

use super::require;
use crate::Error;

const LONGEST_CAPTION: usize = 10_000;

/// Artwork and words over the picture, which scale with it.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub struct OverlayOptions {
    /// An SVG file to draw once over the whole image, sharp at any size
    #[arg(long, value_name = "FILE.svg")]
    pub overlay: Option<PathBuf>,

    /// Plain text to write at the bottom
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub caption: Option<String>,
}

impl OverlayOptions {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let is_short = self.caption.as_ref().is_none_or(|caption| caption.chars().count() <= LONGEST_CAPTION);
        require(is_short, &format!("--caption takes at most {LONGEST_CAPTION} characters"))?;
        self.overlay.as_deref().map_or(Ok(()), crate::overlay::check_file)
    }
}
