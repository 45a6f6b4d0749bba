//! `gigashot render`.

use std::{
    io::{self, IsTerminal},
    mem::ManuallyDrop,
};

use super::{Failure, arguments::Render, progress, terminal};
use crate::{Error, World};

pub fn run(arguments: &Render) -> Result<(), Failure> {
    let Render { scenes, output, dry_run, options } = arguments;
    if output.as_os_str() == "-" && io::stdout().is_terminal() && !dry_run {
        return Err(Error::Usage("standard output is a terminal; pipe it somewhere, or give -o a file".into()).into());
    }
    // The system frees a large scene at exit far sooner than its destructor would.
    let world = ManuallyDrop::new(World::open_for(&scenes.paths, output, options)?);
    let shot = world.shot(options)?;
    if *dry_run {
        let plan = shot.plan(output)?;
        shot.warnings().iter().for_each(|warning| terminal::tell("warning", warning));
        return Ok(terminal::print(&plan.to_string())?);
    }
    let job = shot.job(output)?;
    job.warnings().iter().for_each(|warning| terminal::tell("warning", warning));
    job.notes().iter().for_each(|note| terminal::tell("note", note));

    let is_pipe = output.as_os_str() == "-" || output.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    Ok(progress::watched(is_pipe, |on_progress| {
        job.run(on_progress).inspect_err(|error| {
            if matches!(error, Error::Cancelled) && job.output().is_resumable() {
                terminal::tell("note", "to carry on from here, run the same command with --resume");
            }
        })
    })?)
}
