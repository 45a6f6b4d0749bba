//! The commands and their help. The options themselves are the library's.

use std::path::PathBuf;

use super::{manual, merge};
use crate::{MapOptions, Options, options::Loading};

const EXAMPLES: &str = "\
Examples:
  gigashot render demo:city -o city.png --size 16384x9216
  gigashot render model.glb -o model.png
  gigashot map level.glb -o level.png
  gigashot batch models/ -o 'thumbs/{stem}.png' --size 256x256
  gigashot view model.glb
  gigashot info model.glb";

const RENDER_EXAMPLES: &str = "\
Examples:
  A framed, lit picture         gigashot render model.glb -o model.png
  A cut-out                     gigashot render model.glb -o icon.png --size 512x512 --background transparent
  A poster                      gigashot render demo:city -o poster.tif --size A0-landscape --time-of-day 17:30
  A zoomable plan               gigashot render demo:city -o site/ --size 65536 --view top --ortho
  A camera by hand              gigashot render level.glb -o hall.jpg --eye -4,1.7,12 --target 0,1,0 --fov 60
  A piece of a huge image       gigashot render demo:city -o piece.png --size 1000000 --region 500000,280000,1920,1080

Exit status: 0 done, 1 failed, 2 wrong usage.
GIGASHOT_SIMD=baseline|avx2|avx512|neon forces an instruction set; the output stays the same.";

const MAP_EXAMPLES: &str = "\
Examples:
  A minimap and its JSON        gigashot map level.glb -o level.png
  A radar for each floor        gigashot map demo:dungeon -o radar.png --floors auto --style plan --exclude grounds
  Small enough to ship          gigashot map level.glb -o level.webp --max-bytes 60KiB
  A web map                     gigashot map demo:city -o world/ --size 16384
  An orthophoto for GIS         gigashot map site.obj -o site.tif --style unlit --resolution 0.01 --crs EPSG:32633
  A section for print           gigashot map demo:dungeon -o section.png --view front --cut 6 --scale 1:200
  All maps in gigashot.toml     gigashot map
  Are the committed ones stale? gigashot map --check";

const INFO_EXAMPLES: &str = "\
Examples:
  A summary                     gigashot info level.glb
  Every node, for a script      gigashot info level.glb --json";

/// Turns a 3D scene into a seamless image of any size, on any machine, in bounded memory
#[derive(clap::Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Draw a picture of any size
    #[command(about = "Draw a picture of any size", after_help = RENDER_EXAMPLES, args_override_self = true)]
    Render(Box<Render>),
    /// Bake a true-scale map, orthophoto or section, with its world-to-pixel transform
    #[command(about = "Bake a true-scale map, orthophoto or section, with its world-to-pixel transform")]
    #[command(after_help = MAP_EXAMPLES, args_override_self = true)]
    Map(Box<Map>),
    /// Draw pictures of many files in one process
    #[command(about = "Draw pictures of many files in one process")]
    #[command(after_help = super::batch::EXAMPLES, args_override_self = true)]
    Batch(Box<super::batch::Arguments>),
    /// Open a local page to frame a shot, render it and zoom into it
    #[command(about = "Open a local page to frame a shot, render it and zoom into it")]
    #[command(after_help = super::view::EXAMPLES, args_override_self = true)]
    View(Box<super::view::Arguments>),
    /// List a scene's cameras, lights, animations, variants, nodes, bounds and counts, and anything unsupported
    #[command(after_help = INFO_EXAMPLES)]
    Info(Info),
    /// Join the shards that --shard made on many machines
    #[command(about = "Join the shards that --shard made on many machines")]
    #[command(after_help = merge::EXAMPLES, args_override_self = true)]
    Merge(Box<merge::Arguments>),
    /// Print a script that completes commands and options in a shell
    #[command(after_help = manual::COMPLETIONS_EXAMPLES)]
    Completions(manual::Completions),
    /// Print or install the manual pages
    #[command(after_help = manual::MAN_EXAMPLES)]
    Man(manual::Man),
}

impl Command {
    /// The files that it is to read.
    pub fn inputs_mut(&mut self) -> Option<&mut Vec<PathBuf>> {
        match self {
            Self::Render(render) => Some(&mut render.scenes.paths),
            Self::Map(map) => Some(&mut map.scenes),
            Self::Batch(batch) => Some(&mut batch.inputs),
            Self::View(view) => Some(&mut view.inputs),
            Self::Info(info) => Some(&mut info.scenes.paths),
            Self::Merge(merge) => Some(&mut merge.shards),
            Self::Completions(_) | Self::Man(_) => None,
        }
    }
}

#[derive(clap::Args)]
pub struct Scenes {
    /// A glTF, OBJ, PLY, STL, FBX, LAS or LAZ file, or a built-in scene such as demo:city. Several share one world
    #[arg(required = true, value_name = "SCENE")]
    pub paths: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct Render {
    #[command(flatten)]
    pub scenes: Scenes,

    /// A picture (.png .jpg .tif .bmp .webp .exr .dds .ktx2), a texture (.dds .ktx2), a pyramid (.dzi .pmtiles FOLDER/),
    /// or - for a PNG on standard output
    #[arg(short, long, value_name = "OUT", help_heading = "Output")]
    pub output: PathBuf,

    /// Print the pixels, tiles and memory that the job will take, and stop
    #[arg(long, help_heading = "Output")]
    pub dry_run: bool,

    /// Print what was written as JSON
    #[arg(long, conflicts_with = "dry_run", help_heading = "Output")]
    pub json: bool,

    #[command(flatten)]
    pub options: Options,
}

#[derive(clap::Args)]
pub struct Map {
    /// A glTF, OBJ, PLY, STL, FBX, LAS or LAZ file, or a built-in scene such as demo:dungeon. Without one, the levels in gigashot.toml
    #[arg(value_name = "SCENE")]
    pub scenes: Vec<PathBuf>,

    /// A picture (.png .webp .jpg .tif .bmp .exr), a texture (.dds .ktx2), or a pyramid (FOLDER/ .dzi .pmtiles)
    #[arg(short, long, value_name = "OUT", help_heading = "Output")]
    pub output: Option<PathBuf>,

    /// The project file (gigashot.toml unless given)
    #[arg(long, value_name = "FILE", help_heading = "Project")]
    pub config: Option<PathBuf>,

    /// Write nothing; exit with 1 if a map's files are missing or would change
    #[arg(long, conflicts_with = "dry_run", help_heading = "Project")]
    pub check: bool,

    /// Print the pixels, tiles and memory that each image will take, and stop
    #[arg(long, help_heading = "Output")]
    pub dry_run: bool,

    /// Print what was written as JSON
    #[arg(long, conflicts_with = "dry_run", help_heading = "Output")]
    pub json: bool,

    #[command(flatten)]
    pub options: MapOptions,
}

#[derive(clap::Args)]
pub struct Info {
    #[command(flatten)]
    pub scenes: Scenes,

    /// Print JSON, with every node
    #[arg(long)]
    pub json: bool,

    #[command(flatten, next_help_heading = "Scene")]
    pub loading: Loading,
}
