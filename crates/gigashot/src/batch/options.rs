//! What a batch takes besides the options of a picture.

use std::str::FromStr;

use clap::ValueEnum;
use serde::Deserialize;

use crate::{
    Error, Options,
    options::{Angles, Side, require, text::from_text},
};

const MOST_FRAMES: u32 = 3600;

/// Everything that can be said about a batch.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub struct BatchOptions {
    /// One picture from each of these: sides as for --view, or AZ:EL as for --orbit. OUT needs {view}
    #[arg(long, value_name = "VIEW,...", value_delimiter = ',', allow_hyphen_values = true, help_heading = "Batch")]
    pub views: Vec<Viewpoint>,

    /// This many pictures from all the way round, at one size and distance. OUT needs {frame}
    #[arg(long, value_name = "FRAMES", help_heading = "Batch")]
    pub turntable: Option<u32>,

    /// Skip the pictures that an earlier run with --update made from the same files and options
    #[arg(long, help_heading = "Batch")]
    pub update: bool,

    /// Those of each picture. Its `threads` and `memory` are shared by all the files in hand.
    #[command(flatten)]
    #[serde(flatten)]
    pub picture: Options,
}

impl BatchOptions {
    /// Finds values that are out of range and options that contradict each other.
    pub fn check(&self) -> Result<(), Error> {
        let camera = &self.picture.camera;
        let is_placed =
            camera.camera.is_some() || camera.view.is_some() || camera.orbit.is_some() || camera.eye.is_some();
        require(
            self.views.is_empty() || !is_placed,
            "--views places the camera; leave out --camera, --view, --orbit and --eye",
        )?;
        let frames = format!("--turntable must be from 1 to {MOST_FRAMES} frames");
        require(self.turntable.is_none_or(|frames| (1..=MOST_FRAMES).contains(&frames)), &frames)?;
        require(
            self.turntable.is_none() || camera.camera.is_none(),
            "--turntable moves the camera; start it with --view, --orbit or --eye instead of --camera",
        )?;
        self.each_view().try_for_each(|(_, options)| options.check())
    }

    /// The name and options of each view, or of the only picture.
    pub(super) fn each_view(&self) -> impl Iterator<Item = (&str, Options)> {
        let listed = self.views.iter().map(|view| {
            let mut options = self.picture.clone();
            options.camera.orbit = Some(view.orbit);
            (view.name.as_str(), options)
        });
        listed.chain(self.views.is_empty().then(|| ("", self.picture.clone())))
    }
}

/// A direction to look from: a [`Side`], or `AZ:EL`.
#[derive(Clone, Debug, PartialEq)]
pub struct Viewpoint {
    /// What `{view}` stands for.
    name: String,
    orbit: Angles,
}

impl FromStr for Viewpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let orbit = Side::from_str(text, false).map(Side::orbit).or_else(|_| text.replace(':', ",").parse());
        let orbit = orbit.map_err(|_| "expected top, bottom, front, back, left, right, iso, or AZ:EL such as 30:15")?;
        // Windows allows no colon in a file's name.
        Ok(Self { name: text.replace(':', "_"), orbit })
    }
}

from_text!(Viewpoint);
