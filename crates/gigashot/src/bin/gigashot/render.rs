//! `gigashot render`.

use std::{
    io::{self, IsTerminal, Write},
    mem::ManuallyDrop,
    ops::ControlFlow,
};

use gigashot::{Error, World};

use crate::{Failure, arguments::Render, interrupt::Interrupt, progress::Bar, terminal};

pub fn run(arguments: &Render) -> Result<(), Failure> {
    let Render { scenes, output, dry_run, options } = arguments;
    if output.as_os_str() == "-" && io::stdout().is_terminal() && !dry_run {
        return Err(Error::Usage("standard output is a terminal; pipe it somewhere, or give -o a file".into()).into());
    }
    // The system frees a large scene at exit far sooner than its destructor would.
    let world = ManuallyDrop::new(World::open_for(&scenes.paths, output, options)?);
    let shot = world.shot(options)?;
    if *dry_run {
        let plan = shot.plan(output)?.to_string();
        shot.warnings().iter().for_each(|warning| terminal::tell("warning", warning));
        return Ok(plan.lines().try_for_each(|line| writeln!(io::stdout(), "{}", terminal::escaped(line)))?);
    }
    let job = shot.job(output)?;
    job.warnings().iter().for_each(|warning| terminal::tell("warning", warning));
    job.notes().iter().for_each(|note| terminal::tell("note", note));

    // Nothing has been written so far, so until here a signal could simply end the process.
    // With a pipe it still can, and must: a write may block for ever.
    let is_pipe = output.as_os_str() == "-" || output.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    let interrupt = if is_pipe { Interrupt::default() } else { Interrupt::catch() };
    let bar = Bar::new();
    let outcome = job.run(&mut |progress| {
        bar.show(progress);
        if interrupt.has_come() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    drop(bar);
    if matches!(outcome, Err(Error::Cancelled)) && job.output().is_resumable() {
        terminal::tell("note", "to carry on from here, run the same command with --resume");
    }
    if outcome.is_err() {
        interrupt.pass_on();
    }
    Ok(outcome?)
}
