//! The `gigashot` command: a thin shell over the library, for the binary and for Python's wheel.

mod arguments;
mod batch;
mod info;
mod interrupt;
mod map;
mod progress;
mod render;
mod terminal;

use std::{ffi::OsString, io};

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
}

/// Runs the command line, which starts with the program's name, and returns the exit status.
///
/// The process should then end: signal handlers stay, scenes are not freed, and `--help` or wrong usage exits at once.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let outcome = match Arguments::parse_from(arguments).command {
        Command::Render(arguments) => render::run(&arguments),
        Command::Map(arguments) => map::run(&arguments),
        Command::Batch(arguments) => batch::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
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
