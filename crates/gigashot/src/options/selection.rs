//! Which parts of a scene are drawn.

use serde::Deserialize;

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
}
