//! `gigashot merge`.

use std::path::PathBuf;

use super::{Failure, progress, results::Results, terminal};
use crate::options::OutputOptions;

pub const EXAMPLES: &str = "\
Examples:
  On each of 8 machines         gigashot render scan.glb -o parts/3.shard --size 100000 --shard 3/8
  Then on one                   gigashot merge parts/ -o scan.tif
  A pyramid, merged by copying  gigashot render scan.glb -o 3.shard --size 500000 --shard 3/8 --tile-format jpg
                                gigashot merge *.shard -o scan.dzi

The bit depth, the dpi and the kind of tile are the shards' own unless given.";

#[derive(clap::Args)]
#[command(mut_arg("resume", |flag| flag.hide(true)), mut_arg("shard", |flag| flag.hide(true)))]
pub struct Arguments {
    /// Every .shard file of the picture, in any order, or folders of them
    #[arg(required = true, value_name = "SHARD")]
    pub shards: Vec<PathBuf>,

    /// A picture, a texture or a pyramid, as for `render`
    #[arg(short, long, value_name = "OUT", help_heading = "Output")]
    output: PathBuf,

    /// Print what was written as JSON
    #[arg(long, help_heading = "Output")]
    json: bool,

    #[command(flatten, next_help_heading = "Output")]
    options: OutputOptions,
}

pub fn run(Arguments { shards, output, json, options }: &Arguments) -> Result<(), Failure> {
    let (mut results, is_pipe) = (Results::start(*json, output)?, terminal::check_pipe(output)?);
    let merged = progress::watched(is_pipe, |on_progress| crate::merge(shards, output, options, on_progress))?;
    merged.warnings.iter().for_each(|warning| terminal::tell("warning", warning));
    results.add(&merged.outputs, merged.size, &merged.warnings)["copied"] = merged.copied.into();
    results.print()
}
