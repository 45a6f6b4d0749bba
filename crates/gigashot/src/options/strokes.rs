//! Lines, points and outlines.

use std::str::FromStr;

use gigashot_image::{Dpi, Size};
use gigashot_render::{Outline, Strokes};
use serde::Deserialize;

use super::{Colour, require, text::from_text};
use crate::Error;

/// In degrees: between the facets of a ten-sided post, which stays smooth, and those of a chamfer.
const CREASE: f64 = 40.0;

/// How wide lines and points are, and what is outlined.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub struct StrokeOptions {
    /// Draw silhouettes and creases this wide: 2px, 0.3mm, or 0.2% of the longer side
    #[arg(long, value_name = "WIDTH")]
    pub outline: Option<Width>,

    /// A CSS colour for --outline (black unless given)
    #[arg(long, value_name = "COLOUR")]
    pub outline_colour: Option<Colour>,

    /// --outline draws the edges that bend by more than this; 180 for silhouettes alone (40 unless given)
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    pub crease_angle: Option<f64>,

    /// The width of the scene's lines (0.15% unless given)
    #[arg(long, value_name = "WIDTH")]
    pub line_width: Option<Width>,

    /// The width of the scene's points (unless given: in a cloud, enough to leave no holes; else 0.4%)
    #[arg(long, value_name = "WIDTH")]
    pub point_size: Option<Width>,
}

impl StrokeOptions {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let mut widths = [self.outline, self.line_width, self.point_size].into_iter().flatten();
        require(widths.all(Width::is_valid), "--outline, --line-width and --point-size must be above 0")?;
        require(
            self.outline.is_some() || self.outline_colour.is_none() && self.crease_angle.is_none(),
            "--outline-colour and --crease-angle shape the outline; give --outline too",
        )?;
        require(self.outline_colour.is_none_or(|colour| colour.0[3] == u8::MAX), "--outline-colour must be opaque")?;
        require(
            self.crease_angle.is_none_or(|angle| (0.0..=180.0).contains(&angle)),
            "--crease-angle must be from 0 to 180",
        )
    }

    pub(crate) fn resolve(&self, size: Size, dpi: Option<Dpi>) -> Strokes {
        let pixels = |width: Option<Width>| width.map(|width| width.pixels(size, dpi));
        let colour = self.outline_colour.map_or([0.0; 3], Colour::linear);
        let outline =
            pixels(self.outline).map(|width| Outline { width, colour, crease: self.crease_angle.unwrap_or(CREASE) });
        Strokes { line_width: pixels(self.line_width), point_size: pixels(self.point_size), outline }
    }
}

/// A width in the image: `2px`, `0.3mm` or `0.2%`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Width {
    /// Whatever the image's size.
    Pixels(f64),
    /// On paper, at the output's dpi or else at 300.
    Millimetres(f64),
    /// Of the image's longer side.
    Percent(f64),
}

impl Width {
    /// In an image of this size.
    pub fn pixels(self, size: Size, dpi: Option<Dpi>) -> f64 {
        match self {
            Self::Pixels(pixels) => pixels,
            Self::Millimetres(millimetres) => millimetres / 25.4 * dpi.unwrap_or(Dpi::PRINT).get(),
            Self::Percent(percent) => percent / 100.0 * f64::from(size.width.max(size.height)),
        }
    }

    pub(crate) fn is_valid(self) -> bool {
        let (Self::Pixels(number) | Self::Millimetres(number) | Self::Percent(number)) = self;
        (1e-6..1e9).contains(&number)
    }
}

impl FromStr for Width {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let number = |unit: &str| text.strip_suffix(unit)?.trim().parse().ok();
        (number("px").map(Self::Pixels))
            .or(number("mm").map(Self::Millimetres))
            .or(number("%").map(Self::Percent))
            .ok_or("expected a width with its unit: 2px, 0.3mm, or 0.2% of the image's longer side".into())
    }
}

from_text!(Width);
