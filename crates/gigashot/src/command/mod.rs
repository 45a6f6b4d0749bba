//! The `gigashot` command: a thin shell over the library, for the binary and for Python's wheel.

mod arguments;
mod batch;
mod info;
mod interrupt;
mod manual;
mod map;
mod merge;
mod progress;
mod render;
mod results;
mod terminal;
mod view;
mod wildcards;

use std::{
    ffi::OsString,
    io::{self, Write},
    thread,
};

use arguments::{Arguments, Command};
use clap::Parser;

use crate::{Error, OutputError};

/// Why the command failed.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Library(#[from] Error),
    #[error("cannot write to standard output: {0}")]
    Print(#[from] io::Error),
    #[error("{0} of the maps must be baked again; run the same command without --check")]
    Stale(usize),
    #[error("{0} of {1} files failed")]
    Batch(usize, usize),
    #[error("cannot serve the page: {0}; try another --port")]
    Serve(io::Error),
}

/// Runs the command line, which starts with the program's name, and returns the exit status.
///
/// The process should then end: signal handlers stay, scenes are not freed, and `--help` or wrong usage exits at once.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let mut command = Arguments::parse_from(arguments).command;
    command.inputs_mut().into_iter().for_each(wildcards::expand);
    // The calling thread paints too, and on Windows a process's first thread has only 1 MiB of stack.
    let status =
        thread::scope(|scope| match thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, || run(&command)) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => run(&command),
        });
    // Only a Rust program's own exit would do this.
    let _ = io::stdout().flush();
    status
}

fn run(command: &Command) -> u8 {
    let outcome = match command {
        Command::Render(arguments) => render::run(arguments),
        Command::Map(arguments) => map::run(arguments),
        Command::Batch(arguments) => batch::run(arguments),
        Command::View(arguments) => view::run(arguments),
        Command::Info(arguments) => info::run(arguments),
        Command::Merge(arguments) => merge::run(arguments),
        Command::Completions(arguments) => manual::completions(arguments),
        Command::Man(arguments) => manual::man(arguments),
    };
    let is_closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match outcome {
        Ok(()) => 0,
        // The reader has had enough, as `head` does. Half a listing is of use; half a picture is not.
        Err(Failure::Print(cause)) if is_closed(&cause) => 0,
        Err(Failure::Library(Error::Output(OutputError::Write { cause, .. }))) if is_closed(&cause) => 1,
        Err(failure) => {
            terminal::tell("error", &failure.to_string());
            if matches!(failure, Failure::Library(Error::Usage(_))) { 2 } else { 1 }
        }
    }
}
