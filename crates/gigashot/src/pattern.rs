//! Patterns over names, with `*`, `?` and `[a-z]`.

/// A list of patterns that remembers which have matched.
pub(crate) struct Patterns<'a>(Vec<(&'a str, Option<glob::Pattern>, bool)>);

impl<'a> Patterns<'a> {
    pub fn new(texts: impl IntoIterator<Item = &'a String>) -> Self {
        Self(texts.into_iter().map(|text| (text.as_str(), glob::Pattern::new(text).ok(), false)).collect())
    }

    /// The index of the last pattern that matches a name.
    pub fn last_match(&mut self, name: &str) -> Option<usize> {
        self.0.iter_mut().enumerate().fold(None, |last, (index, (text, glob, found))| {
            // A name such as `Wall[2]` also matches itself.
            let matches = name == *text || glob.as_ref().is_some_and(|glob| glob.matches(name));
            *found |= matches;
            matches.then_some(index).or(last)
        })
    }

    /// Those that have matched nothing.
    pub fn idle(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(|(.., found)| !found).map(|&(text, ..)| text)
    }
}
