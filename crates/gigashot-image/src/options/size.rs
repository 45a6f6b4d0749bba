//! Sizes as people give them: in pixels, or on paper.

use std::str::FromStr;

use super::check_sides;
use crate::{Dpi, OutputError, OutputOptions, Size};

/// The size of an image: `1920x1080`, `4096` (the longer side), `2000x1400mm`, `24x36in`, `50cm`, `A0` or
/// `A3-landscape`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImageSize {
    /// Width and height in pixels.
    Pixels(Size),
    /// The longer side in pixels; the other follows the picture.
    LongerSide(u32),
    /// Width and height in inches.
    Inches(f64, f64),
    /// The longer side in inches; the other follows the picture.
    LongerSideInches(f64),
}

impl ImageSize {
    /// Whether the result of [`Self::resolve`] depends on the picture's shape.
    pub fn needs_aspect(self) -> bool {
        matches!(self, Self::LongerSide(_) | Self::LongerSideInches(_))
    }

    /// The size in pixels, for a picture whose width over height is `aspect`. A print size without a dpi sets
    /// `options.dpi` to 300, so that the file says how large it is.
    pub fn resolve(self, aspect: f64, options: &mut OutputOptions) -> Result<Size, OutputError> {
        let mut pixels = |inches: f64| (inches * options.dpi.get_or_insert(Dpi::PRINT).get()).round();
        let fit = |longer: f64| match aspect >= 1.0 {
            true => (longer, (longer / aspect).round().max(longer.min(1.0))),
            false => ((longer * aspect).round().max(longer.min(1.0)), longer),
        };
        let (width, height) = match self {
            Self::Pixels(size) => (size.width.into(), size.height.into()),
            Self::LongerSide(longer) => fit(longer.into()),
            Self::Inches(width, height) => (pixels(width), pixels(height)),
            Self::LongerSideInches(longer) => fit(pixels(longer)),
        };
        check_sides(width, height)?;
        Ok(Size { width: width as u32, height: height as u32 })
    }
}

impl From<Size> for ImageSize {
    fn from(size: Size) -> Self {
        Self::Pixels(size)
    }
}

impl FromStr for ImageSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        paper(&text).or_else(|| measured(&text)).ok_or_else(|| {
            "expected pixels (1920x1080, or 4096 for the longer side) or a print size (2000x1400mm, 24x36in, A0, \
             A3-landscape)"
                .into()
        })
    }
}

fn paper(text: &str) -> Option<ImageSize> {
    let (name, orientation) = text.split_once(['-', ' ']).unwrap_or((text, "portrait"));
    // ISO 216: each sheet is half of the one before, rounded down to a millimetre.
    let iso = |largest: (u32, u32), number: &str| {
        let number = number.parse::<u8>().ok().filter(|number| *number <= 10)?;
        let (short, long) = (0..number).fold(largest, |(short, long), _| (long / 2, short));
        Some((f64::from(short) / 25.4, f64::from(long) / 25.4))
    };
    let (short, long) = match name {
        "letter" => (8.5, 11.0),
        "legal" => (8.5, 14.0),
        "tabloid" => (11.0, 17.0),
        _ if name.starts_with('a') => iso((841, 1189), &name[1..])?,
        _ => iso((1000, 1414), name.strip_prefix('b')?)?,
    };
    match orientation {
        "portrait" => Some(ImageSize::Inches(short, long)),
        "landscape" => Some(ImageSize::Inches(long, short)),
        _ => None,
    }
}

fn measured(text: &str) -> Option<ImageSize> {
    const PER_INCH: [(&str, f64); 5] = [("mm", 25.4), ("cm", 2.54), ("m", 0.0254), ("in", 1.0), ("ft", 1.0 / 12.0)];
    let unit = PER_INCH.iter().find(|(unit, _)| text.ends_with(unit));
    let bare = text.replace(unit.map_or("px", |(unit, _)| unit), "");
    let sides: Vec<&str> = bare.split(['x', '×']).map(str::trim).collect();
    let inches = |side: &str, per_inch: f64| Some(side.parse::<f64>().ok().filter(|side| side.is_finite())? / per_inch);
    Some(match (unit, &sides[..]) {
        (None, [longer]) => ImageSize::LongerSide(longer.parse().ok()?),
        (None, [width, height]) => Size { width: width.parse().ok()?, height: height.parse().ok()? }.into(),
        (Some(&(_, per)), [longer]) => ImageSize::LongerSideInches(inches(longer, per)?),
        (Some(&(_, per)), [width, height]) => ImageSize::Inches(inches(width, per)?, inches(height, per)?),
        _ => return None,
    })
}
