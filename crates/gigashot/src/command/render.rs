//! `gigashot render`.

use std::mem::ManuallyDrop;

use super::{Failure, arguments::Render, progress, results::Results, terminal};
use crate::{Error, World};

pub fn run(arguments: &Render) -> Result<(), Failure> {
    let Render { scenes, output, dry_run, json, options } = arguments;
    let (mut results, is_pipe) = (Results::start(*json, output)?, !dry_run && terminal::check_pipe(output)?);
    // The system frees a large scene at exit far sooner than its destructor would.
    let world = ManuallyDrop::new(World::open_for(&scenes.paths, output, options)?);
    let shot = world.shot(options)?;
    if *dry_run {
        let plan = shot.plan(output)?;
        shot.warnings().iter().for_each(|warning| terminal::tell("warning", warning));
        return Ok(terminal::print(&plan.to_string())?);
    }
    let job = ManuallyDrop::new(shot.job(output)?);
    job.warnings().iter().for_each(|warning| terminal::tell("warning", warning));
    job.notes().iter().for_each(|note| terminal::tell("note", note));

    progress::watched(is_pipe, |on_progress| {
        job.run(on_progress).inspect_err(|error| {
            if matches!(error, Error::Cancelled) && job.output().is_resumable() {
                terminal::tell("note", "to carry on from here, run the same command with --resume");
            }
        })
    })?;
    results.add(std::slice::from_ref(output), job.output().size(), job.warnings());
    results.print()
}
