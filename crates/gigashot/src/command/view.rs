//! `gigashot view`.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    sync::Arc,
};

use super::{Failure, interrupt::Interrupt, terminal};
use crate::{
    options::require,
    view::{Baked, Flags, Server, Site, Studio},
};

pub const EXAMPLES: &str = "\
Examples:
  Frame a shot                  gigashot view model.glb
  Zoom in without baking        gigashot view demo:city --size 1000000
  Frame a poster, and render it gigashot view level.glb -o poster.tif --size A0-landscape
  Show a baked pyramid          gigashot view city.pmtiles

The page is served to this machine only, until Ctrl-C. The options are render's, and are where the page starts from.";

#[derive(clap::Args)]
pub struct Arguments {
    /// Scenes, as for render; or one pyramid that gigashot wrote (FOLDER/ .dzi .pmtiles)
    #[arg(required = true, value_name = "SCENE|PYRAMID")]
    pub inputs: Vec<PathBuf>,

    /// What the page's Render button writes (a new file in the current folder unless given)
    #[arg(short, long, value_name = "OUT", help_heading = "Page")]
    output: Option<PathBuf>,

    /// The port on 127.0.0.1 (any free one unless given)
    #[arg(long, value_name = "N", help_heading = "Page")]
    port: Option<u16>,

    /// Only print the address; at a terminal, a browser is opened too unless this is given
    #[arg(long, help_heading = "Page")]
    no_open: bool,

    #[command(flatten)]
    flags: Flags,
}

pub fn run(Arguments { inputs, output, port, no_open, flags }: &Arguments) -> Result<(), Failure> {
    let server = Server::bind(port.unwrap_or(0)).map_err(Failure::Serve)?;
    let site: Arc<dyn Site> = match &inputs[..] {
        [pyramid] if Baked::is_named_by(pyramid) => {
            require(
                output.is_none() && flags.is_empty(),
                "a pyramid is shown as it is; only --port and --no-open apply",
            )?;
            Arc::new(Baked::open(pyramid)?)
        }
        scenes => Arc::new(Studio::open(scenes, output.clone(), flags.clone())?),
    };
    let interrupt = Interrupt::catch();
    terminal::print(&server.url())?;
    if io::stdout().is_terminal() {
        let is_open = !no_open && open::that_detached(server.url()).is_ok();
        terminal::tell(
            "note",
            if is_open { "Ctrl-C stops the page" } else { "open that in a browser; Ctrl-C stops it" },
        );
    }
    let outcome = server.serve(site, || interrupt.has_come());
    interrupt.pass_on();
    outcome.map_err(Failure::Serve)
}
