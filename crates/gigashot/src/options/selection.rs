//! Which parts of a scene are drawn, and which take another colour.

use std::str::FromStr;

use serde::Deserialize;

use super::Colour;

/// Patterns over node names, with `*`, `?` and `[a-z]`. What is left out casts no shadow and is not framed.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub struct Selection {
    /// Draw only the nodes whose names match, and their children; repeatable
    #[arg(long, value_name = "GLOB")]
    pub include: Vec<String>,

    /// Leave out the nodes whose names match, and their children; repeatable
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,

    /// Give the nodes or materials whose names match a flat CSS colour, in any style; repeatable, the last one wins
    #[arg(long, value_name = "GLOB=COLOUR", alias = "color")]
    pub colour: Vec<Recolouring>,
}

/// `GLOB=COLOUR`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recolouring {
    /// Over the names of nodes and materials.
    pub pattern: String,
    /// Opaque.
    pub colour: Colour,
}

impl FromStr for Recolouring {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (pattern, colour) = text.rsplit_once('=').ok_or("expected GLOB=COLOUR, such as 'water*=#2a7fff'")?;
        let colour: Colour = colour.parse()?;
        (colour.0[3] == u8::MAX)
            .then(|| Self { pattern: pattern.into(), colour })
            .ok_or("the colour must be opaque".into())
    }
}
