//! For the wide benchmark: `render` and `map` through the library, with the command's arguments.

use std::path::PathBuf;

use clap::{Args, Parser};
use gigashot::{Error, MapOptions, Options, World, no_progress};

#[derive(Parser)]
#[expect(clippy::large_enum_variant, reason = "there is one")]
enum Call {
    Render(Job<Options>),
    Map(Job<MapOptions>),
}

#[derive(Args)]
struct Job<T: Args> {
    scene: PathBuf,
    #[arg(short = 'o')]
    file: PathBuf,
    #[command(flatten)]
    options: T,
}

fn main() -> Result<(), Error> {
    let warnings = match Call::parse() {
        Call::Render(Job { scene, file, options }) => gigashot::render([scene], file, &options)?,
        Call::Map(Job { scene, file, options }) => World::open([scene])?.map(&options)?.save(file, &mut no_progress)?,
    };
    warnings.iter().for_each(|warning| eprintln!("{warning}"));
    Ok(())
}
