//! Options from other languages, which give them as the command line's flags.

use std::ffi::OsString;

/// Parses flags such as `--quality=80` into any set of options. The error is one line.
pub fn parse_flags<T: clap::Args>(flags: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> Result<T, String> {
    let command = T::augment_args(clap::Command::new("gigashot").no_binary_name(true).disable_help_flag(true));
    command.try_get_matches_from(flags).and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
        let text = error.render().to_string();
        let fault = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        Vec::from_iter(fault.lines().map(str::trim)).join(" ")
    })
}
