//! The values that options take. Each is read from the same text on the command line and in a settings file.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

use crate::{ImageSize, Region, Shard, TextureFormat};

/// Pixels an inch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dpi(f64);

impl Dpi {
    /// What print sizes assume.
    pub const PRINT: Self = Self(300.0);

    /// From 1 to 65,535, which every format can hold.
    pub fn new(dpi: f64) -> Option<Self> {
        (1.0..=65535.0).contains(&dpi).then_some(Self(dpi))
    }

    /// The number.
    pub fn get(self) -> f64 {
        self.0
    }

    pub(crate) fn per_metre(self) -> u32 {
        (self.0 / 0.0254).round() as u32
    }
}

impl FromStr for Dpi {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse().ok().and_then(Self::new).ok_or("expected a number from 1 to 65535".into())
    }
}

/// An amount of memory or disk: `512MiB`, `2GB`, `100k` or a number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ByteSize(pub u64);

impl FromStr for ByteSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_ascii_lowercase();
        let (number, unit) = text.split_at(text.find(|letter: char| letter.is_alphabetic()).unwrap_or(text.len()));
        let scale =
            ["k", "m", "g", "t"].iter().zip(1..).find_map(|(prefix, power)| match unit.strip_prefix(prefix)? {
                "" | "i" | "ib" => Some(1024_u64.pow(power)),
                "b" => Some(1000_u64.pow(power)),
                _ => None,
            });
        match (number.trim().parse::<f64>(), scale.or(matches!(unit, "" | "b").then_some(1))) {
            (Ok(number), Some(scale)) if number >= 0.0 => Ok(Self((number * scale as f64) as u64)),
            _ => Err("expected an amount such as 512MiB or 2GiB".into()),
        }
    }
}

impl fmt::Display for ByteSize {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.max(1).ilog2() / 10).min(4) {
            0 => write!(out, "{} B", self.0),
            power => {
                let unit = ["KiB", "MiB", "GiB", "TiB"][power as usize - 1];
                write!(out, "{:.1} {unit}", self.0 as f64 / (1_u64 << (10 * power)) as f64)
            }
        }
    }
}

/// How faithful a lossy format is, from 1 to 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quality(u8);

impl Quality {
    /// From 1 to 100.
    pub fn new(quality: u8) -> Option<Self> {
        (1..=100).contains(&quality).then_some(Self(quality))
    }

    /// The number.
    pub fn get(self) -> u8 {
        self.0
    }
}

impl Default for Quality {
    fn default() -> Self {
        Self(90)
    }
}

impl FromStr for Quality {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse().ok().and_then(Self::new).ok_or("expected a whole number from 1 to 100".into())
    }
}

/// The side of a stored tile in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileSize(u32);

impl TileSize {
    /// A power of two from 64 to 4096.
    pub fn new(side: u32) -> Option<Self> {
        (side.is_power_of_two() && (64..=4096).contains(&side)).then_some(Self(side))
    }

    /// The number.
    pub fn get(self) -> u32 {
        self.0
    }
}

impl FromStr for TileSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse().ok().and_then(Self::new).ok_or("expected a power of two from 64 to 4096".into())
    }
}

/// The format of a pyramid's tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum TileFormat {
    /// Lossy, without transparency
    #[value(alias = "jpeg")]
    Jpg,
    /// Lossless
    Png,
    /// Lossy, with transparency; smaller than JPEG and slower to make
    Webp,
}

impl TileFormat {
    /// The end of a tile's name, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Jpg => "jpg",
            Self::Png => "png",
            Self::Webp => "webp",
        }
    }
}

/// Bits a channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum BitDepth {
    /// For screens and most print
    #[default]
    #[value(name = "8")]
    Eight,
    /// For further editing
    #[value(name = "16")]
    Sixteen,
}

/// How hard an encoder tries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Compression {
    /// Takes little of the time
    #[default]
    Fast,
    /// Several times slower to encode, for a smaller file
    Small,
}

macro_rules! parse_by_name {
    ($($name:ty),*) => {$(
        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                use clap::ValueEnum;
                ValueEnum::from_str(text.trim(), true).map_err(|_| {
                    let values = Self::value_variants().iter().filter_map(ValueEnum::to_possible_value);
                    let names: Vec<String> = values.map(|value| value.get_name().into()).collect();
                    format!("expected one of {}", names.join(", "))
                })
            }
        }
    )*};
}

parse_by_name!(BitDepth, Compression, TextureFormat, TileFormat);

/// Deserialises any value from its command-line text, or from a bare number.
pub fn deserialize_text<'de, T: FromStr<Err: fmt::Display>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected text, a number or a list of numbers")]
    enum Written {
        Text(String),
        Number(f64),
        List(Vec<f64>),
    }
    let text = match Written::deserialize(from)? {
        Written::Text(text) => text,
        Written::Number(number) => number.to_string(),
        Written::List(numbers) => Vec::from_iter(numbers.iter().map(f64::to_string)).join(","),
    };
    text.parse().map_err(|error| de::Error::custom(format!("invalid value `{text}`: {error}")))
}

macro_rules! deserialize_as_text {
    ($($name:ty),*) => {$(
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                deserialize_text(from)
            }
        }
    )*};
}

deserialize_as_text!(
    BitDepth,
    ByteSize,
    Compression,
    Dpi,
    ImageSize,
    Quality,
    Region,
    Shard,
    TextureFormat,
    TileFormat,
    TileSize
);
