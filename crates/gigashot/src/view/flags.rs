//! The options of `render` as text, which is how a page holds them and a command spells them.

use clap::{ArgMatches, Args, Command, FromArgMatches, parser::ValueSource};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Error, Options};

/// Those that a page may set. None of them names a file. The others come from the command line alone.
const EDITABLE: [&str; 17] = [
    "size",
    "camera",
    "view",
    "orbit",
    "eye",
    "target",
    "fov",
    "ortho",
    "style",
    "sun",
    "time-of-day",
    "shadows",
    "occlusion",
    "exposure",
    "background",
    "cut",
    "exclude",
];

/// Names without their dashes, each with its value if it takes one.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Flags(Vec<(String, Option<String>)>);

impl Flags {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that a page may set, and the others.
    pub(super) fn split(self) -> [Self; 2] {
        let (editable, fixed) = self.0.into_iter().partition(|(name, _)| EDITABLE.contains(&name.as_str()));
        [Self(editable), Self(fixed)]
    }

    /// Those from a page, followed by these.
    pub(super) fn after(&self, from_page: Self) -> Result<Self, Error> {
        let [editable, others] = from_page.split();
        match others.0.first() {
            Some((name, _)) => Err(Error::Usage(format!("the page cannot set --{name}; give it to `gigashot view`"))),
            None => Ok(Self([editable.0, self.0.clone()].concat())),
        }
    }

    /// The arguments of a command. No value can pass for a flag.
    pub(super) fn words(&self) -> impl Iterator<Item = String> {
        self.0.iter().flat_map(|(name, value)| match value {
            Some(value) if value.starts_with('-') || value.is_empty() => vec![format!("--{name}={value}")],
            _ => [format!("--{name}")].into_iter().chain(value.clone()).collect(),
        })
    }

    pub(super) fn options(&self) -> Result<Options, Error> {
        let parsed =
            parser().try_get_matches_from(self.words()).and_then(|matches| Options::from_arg_matches(&matches));
        parsed.map_err(|error| {
            Error::Usage(error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").into())
        })
    }

    /// The choices and the default of each flag that a page may set.
    pub(super) fn described() -> Value {
        let (parser, mut described) = (parser(), Map::new());
        for argument in parser.get_arguments() {
            let Some(name) = argument.get_long().filter(|name| EDITABLE.contains(name)) else { continue };
            let choices: Vec<_> =
                argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
            let usual = argument.get_default_values().first().and_then(|value| value.to_str());
            described.insert(name.into(), json!({ "choices": choices, "usual": usual }));
        }
        described.into()
    }
}

fn parser() -> Command {
    Options::augment_args(Command::new("render")).no_binary_name(true).args_override_self(true)
}

impl Args for Flags {
    fn augment_args(command: Command) -> Command {
        Options::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Options::augment_args_for_update(command)
    }
}

impl FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (parser, mut flags) = (parser(), Vec::new());
        for argument in parser.get_arguments() {
            let (id, Some(name)) = (argument.get_id().as_str(), argument.get_long()) else { continue };
            let given = matches.get_raw(id).filter(|_| matches.value_source(id) == Some(ValueSource::CommandLine));
            for value in given.into_iter().flatten() {
                let value = value.to_str().ok_or_else(|| clap::Error::new(clap::error::ErrorKind::InvalidUtf8))?;
                flags.push((name.into(), argument.get_action().takes_values().then(|| value.into())));
            }
        }
        Ok(Self(flags))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
