//! Spells a command so that pasting it runs nothing else, whatever its file and node names hold.

/// For this system's usual shell: PowerShell on Windows, and bash or zsh elsewhere.
pub(super) fn command(words: impl Iterator<Item = String>) -> String {
    let quote = if cfg!(windows) { for_powershell } else { for_posix };
    words.map(|word| quote(&word)).collect::<Vec<_>>().join(" ")
}

/// A terminal acts on control characters even within quotes, and the others would disguise the command.
pub(crate) fn must_escape(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_plain(word: &str, signs: &str) -> bool {
    word.starts_with(|first| first != '=')
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || signs.contains(letter))
}

fn for_posix(word: &str) -> String {
    if is_plain(word, "-_./:,+=") {
        return word.into();
    }
    let spell = |letter: char| match letter {
        // Outside the quotes, a backslash is safe in fish too.
        '\'' | '\\' => format!("'\\{letter}'"),
        _ if must_escape(letter) => letter.to_string().bytes().map(|byte| format!("'$'\\x{byte:02x}''")).collect(),
        _ => letter.into(),
    };
    format!("'{}'", word.chars().map(spell).collect::<String>())
}

fn for_powershell(word: &str) -> String {
    // Bare words that look like numbers or parameters may be respelt.
    if is_plain(word, "-") && word.trim_start_matches('-').starts_with(char::is_alphabetic) {
        return word.into();
    }
    let spell = |letter: char| match letter {
        // It takes curly quotes for straight ones.
        '\'' | '\u{2018}'..='\u{201b}' => [letter; 2].iter().collect(),
        _ if must_escape(letter) => format!("'+[char]{}+'", u32::from(letter)),
        _ => String::from(letter),
    };
    let quoted = format!("'{}'", word.chars().map(spell).collect::<String>());
    if word.contains(must_escape) { format!("({quoted})") } else { quoted }
}

#[cfg(test)]
mod tests {
    #[test]
    fn powershell_gets_literal_strings() {
        let quoted = ["--eye", "1,2,3", "$(calc) it\u{2019}s 'x'", "a\nb"].map(super::for_powershell);
        assert_eq!(quoted, ["--eye", "'1,2,3'", "'$(calc) it\u{2019}\u{2019}s ''x'''", "('a'+[char]10+'b')"]);
    }
}
