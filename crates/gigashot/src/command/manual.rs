//! `gigashot completions` and `gigashot man`, both made from the definitions of the options.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
};

use clap::CommandFactory;

use super::{Failure, arguments::Arguments};
use crate::{Error, OutputError};

pub const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  Bash          gigashot completions bash > ~/.local/share/bash-completion/completions/gigashot
  Zsh           gigashot completions zsh > ~/.zfunc/_gigashot
  Fish          gigashot completions fish > ~/.config/fish/completions/gigashot.fish
  PowerShell    gigashot completions powershell | Out-String | Invoke-Expression";

pub const MAN_EXAMPLES: &str = "\
Examples:
  Read one page                 gigashot man render | man -l -
  Install them all              gigashot man -o ~/.local/share/man/man1";

#[derive(clap::Args)]
pub struct Completions {
    /// The shell that is to read the script
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub struct Man {
    /// Print this command's page, not the main one
    command: Option<String>,

    /// Write every page into this folder
    #[arg(short, long, value_name = "FOLDER", conflicts_with = "command")]
    output: Option<PathBuf>,
}

pub fn completions(Completions { shell }: &Completions) -> Result<(), Failure> {
    // The generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut Arguments::command(), "gigashot", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

pub fn man(Man { command, output }: &Man) -> Result<(), Failure> {
    let mut root = Arguments::command().disable_help_subcommand(true).mut_subcommands(space_examples);
    root = space_examples(root);
    if let Some(folder) = output {
        let written = fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(root, folder));
        return Ok(written.map_err(|cause| Error::Output(OutputError::Write { path: folder.clone(), cause }))?);
    }
    root.build();
    let unknown = |name| Error::Usage(format!("there is no command `{name}`; `gigashot --help` lists them"));
    let page = command.as_ref().map_or(Ok(&root), |name| root.find_subcommand(name).ok_or_else(|| unknown(name)))?;
    Ok(clap_mangen::Man::new(page.clone()).render(&mut io::stdout())?)
}

/// Sets each example apart, since `man` would run the lines together.
fn space_examples(command: clap::Command) -> clap::Command {
    let Some(text) = command.get_after_help().map(ToString::to_string) else { return command };
    let lines = text.lines().filter(|line| !line.is_empty()).map(str::trim);
    let paragraphs = lines.map(|line| match line.split_once("  ") {
        Some((what, how)) => format!("{what}: {}", how.trim()),
        None => line.into(),
    });
    command.after_help(Vec::from_iter(paragraphs).join("\n\n"))
}
