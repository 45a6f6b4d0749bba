//! Keyword arguments, which arrive as the command line's flags and are parsed by its definitions.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgAction, Args, Command};
use gigashot::options::{Loading, OutputOptions};
use gigashot::{Error, MapOptions, Options, Output};
use gigashot_capture::CaptureOptions;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::errors::exception;

pub type Flags = Vec<OsString>;

fn definitions<T: Args>() -> Command {
    T::augment_args(Command::new("gigashot"))
}

pub fn parse<T: Args>(flags: Flags) -> PyResult<T> {
    gigashot_image::parse_flags(flags).map_err(exception)
}

/// Spells the flags in a message as keywords: `tone_map` for `--tone-map`.
pub fn with_keywords(message: &str) -> String {
    let commands = [definitions::<Options>(), definitions::<MapOptions>(), definitions::<CaptureOptions>()];
    let is_flag = |name: &str| commands.iter().flat_map(Command::get_arguments).any(|arg| arg.get_long() == Some(name));
    let mut parts = message.split("--");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let end = part.find(|next: char| !next.is_ascii_alphanumeric() && next != '-').unwrap_or(part.len());
        let (name, rest) = part.split_at(end);
        let starts_word = text.chars().next_back().is_none_or(|last| " '`(".contains(last));
        if starts_word && is_flag(name) { text + &name.replace('-', "_") + rest } else { text + "--" + part }
    })
}

/// JSON: for each set of options, each one's name, form and help.
#[pyfunction]
pub fn describe() -> String {
    let one = |arg: &Arg| {
        let is_flag = matches!(arg.get_action(), ArgAction::SetTrue);
        json!({
            "name": arg.get_long().unwrap_or_default().replace('-', "_"),
            "is_flag": is_flag,
            "repeats": matches!(arg.get_action(), ArgAction::Append),
            "choices": Value::from_iter(arg.get_possible_values().iter().filter(|_| !is_flag).map(|value| value.get_name())),
            "form": arg.get_value_names().and_then(<[_]>::first).map(ToString::to_string),
            "help": with_keywords(&arg.get_help().map(ToString::to_string).unwrap_or_default()),
        })
    };
    let all = |command: Command| Value::from_iter(command.get_arguments().map(one));
    let sets = json!({
        "render": all(definitions::<Options>()),
        "map": all(definitions::<MapOptions>()),
        "output": all(definitions::<OutputOptions>()),
        "capture": all(definitions::<CaptureOptions>()),
        "load": all(definitions::<Loading>()),
    });
    sets.to_string()
}

/// Finds what can be found before a scene is loaded.
#[pyfunction]
pub fn check(is_map: bool, flags: Flags, output: Option<PathBuf>) -> PyResult<()> {
    let (checked, options): (Result<(), Error>, _) = match is_map {
        true => parse(flags).map(|options: MapOptions| (options.check(), options.output))?,
        false => parse(flags).map(|options: Options| (options.check(), options.output))?,
    };
    checked.map_err(exception)?;
    output.map_or(Ok(()), |path| Output::check(path, &options).map(drop)).map_err(exception)
}
