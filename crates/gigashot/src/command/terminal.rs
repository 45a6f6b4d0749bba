//! Text for people. Names come from files, and must not be able to steer a terminal.

use std::{
    io::{self, IsTerminal, Write},
    path::Path,
};

use crate::{Error, options::require, view::must_escape};

/// Writes one line to standard error. If that is closed, there is nobody to tell.
pub fn tell(kind: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{kind}: {}", escaped(message));
}

/// Writes lines to standard output.
pub fn print(text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| writeln!(io::stdout(), "{}", escaped(line)))
}

/// Spells out control characters, and those that reorder text.
pub fn escaped(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        if must_escape(character) {
            plain.extend(character.escape_default());
        } else {
            plain.push(character);
        }
    }
    plain
}

/// JSON escapes only the first 32 control characters; any other can stand only inside a string.
pub fn escaped_json(json: String) -> String {
    let spell = |json: String, code: u8| json.replace(char::from(code), &format!("\\u{code:04x}"));
    let has_controls = json.contains(|character| ('\u{7f}'..='\u{9f}').contains(&character));
    if has_controls { (0x7f..=0x9f).fold(json, spell) } else { json }
}

/// Whether a picture goes into a pipe or device. Fails if it would go to the terminal.
pub fn check_pipe(output: &Path) -> Result<bool, Error> {
    let is_terminal = output == "-" && io::stdout().is_terminal();
    require(!is_terminal, "standard output is a terminal; pipe it somewhere, or give -o a file")?;
    Ok(gigashot_image::is_stream(output))
}
