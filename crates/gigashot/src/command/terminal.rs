//! Text for people. Names come from files, and must not be able to steer a terminal.

use std::io::{self, Write};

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
        if character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            plain.extend(character.escape_default());
        } else {
            plain.push(character);
        }
    }
    plain
}
