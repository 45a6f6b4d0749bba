//! The `gigashot` command: a thin shell over the library.

mod arguments;
mod info;
mod interrupt;
mod map;
mod progress;
mod render;
mod terminal;

use std::{io, process::ExitCode};

use arguments::{Arguments, Command};
use clap::Parser;
use gigashot::{Error, OutputError};

/// Why the command failed.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Library(#[from] Error),
    #[error("cannot write to standard output: {0}")]
    Print(#[from] io::Error),
    #[error("{0} of the maps must be baked again; run the same command without --check")]
    Stale(usize),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Render(arguments) => render::run(&arguments),
        Command::Map(arguments) => map::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
    };
    let is_closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has had enough, as `head` does. Half a listing is of use; half a picture is not.
        Err(Failure::Print(cause)) if is_closed(&cause) => ExitCode::SUCCESS,
        Err(Failure::Library(Error::Output(OutputError::Write { cause, .. }))) if is_closed(&cause) => {
            ExitCode::FAILURE
        }
        Err(failure) => {
            terminal::tell("error", &failure.to_string());
            ExitCode::from(if matches!(failure, Failure::Library(Error::Usage(_))) { 2 } else { 1 })
        }
    }
}
