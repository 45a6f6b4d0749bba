//! Parses the long lists of a glTF's JSON on all threads. One finds where their items end, which is far quicker.

use std::{
    ops::Range,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::schema::Document;

/// Items in one task.
const TASK: usize = 128;

/// `None` if anything is amiss or odd. Parsing in one piece then tells what and where.
pub fn parse(json: &[u8]) -> Option<Document> {
    let (mut rest, mut taken, has_failed) = (Vec::new(), 0, &AtomicBool::new(false));
    let lists = Lists::of(json)?;
    macro_rules! with_lists {
        ($($key:literal => $field:ident),*) => {{
            $(let mut $field = Vec::new();)*
            rayon::scope(|scope| {
                $(let mut $field = Some(&mut $field);)*
                for List { key, items } in lists {
                    let span = items[0].start..items[items.len() - 1].end;
                    $(if key == $key && let Some(parsed) = $field.take() {
                        scope.spawn(move |_| *parsed = parse_items(json, items, has_failed));
                        rest.extend_from_slice(&json[std::mem::replace(&mut taken, span.end)..span.start]);
                        continue;
                    })*
                }
            });
            rest.extend_from_slice(&json[taken..]);
            let mut document: Document = serde_json::from_slice(&rest).ok()?;
            $(document.$field.is_empty().then(|| document.$field = $field)?;)*
            (!has_failed.load(Relaxed)).then_some(document)
        }};
    }
    with_lists!(
        b"nodes" => nodes,
        b"meshes" => meshes,
        b"materials" => materials,
        b"accessors" => accessors,
        b"bufferViews" => buffer_views
    )
}

/// A failure is noted aside, so that each item can be written straight to its place.
fn parse_items<T: Default + DeserializeOwned + Send>(
    json: &[u8],
    items: Vec<Range<usize>>,
    has_failed: &AtomicBool,
) -> Vec<T> {
    let parse = |item| serde_json::from_slice(&json[item]).inspect_err(|_| has_failed.store(true, Relaxed));
    items.into_par_iter().with_min_len(TASK).with_max_len(TASK).map(|item| parse(item).unwrap_or_default()).collect()
}

/// The objects with which a member of the root object begins its array; at least one.
struct List<'a> {
    key: &'a [u8],
    items: Vec<Range<usize>>,
}

/// Follows only strings and braces. All else is checked by the parser, in an item or in what is left around them.
struct Lists<'a> {
    json: &'a [u8],
    at: usize,
}

impl<'a> Lists<'a> {
    fn of(json: &'a [u8]) -> Option<Self> {
        let mut lists = Self { json, at: 0 };
        lists.skip_over(b"{").then_some(lists)
    }

    /// Moves past the next quote or brace.
    #[inline]
    fn mark(&mut self) -> Option<u8> {
        self.at += 1 + self.json[self.at..].iter().position(|byte| matches!(byte, b'"' | b'{' | b'}'))?;
        Some(self.json[self.at - 1])
    }

    /// From within a string to past its end.
    #[inline]
    fn leave_string(&mut self) -> Option<()> {
        loop {
            self.at += 1 + self.json.get(self.at..)?.iter().position(|byte| matches!(byte, b'"' | b'\\'))?;
            if self.json[self.at - 1] == b'"' {
                return Some(());
            }
            self.at += 1;
        }
    }

    /// From within an object to past its end.
    fn leave_object(&mut self) -> Option<()> {
        let mut depth = 1_usize;
        while depth > 0 {
            match self.mark()? {
                b'"' => self.leave_string()?,
                b'{' => depth += 1,
                _ => depth -= 1,
            }
        }
        Some(())
    }

    /// Moves past these bytes if they come next, whatever space lies before each.
    fn skip_over(&mut self, bytes: &[u8]) -> bool {
        let rest =
            bytes.iter().try_fold(&self.json[self.at..], |rest, &byte| rest.trim_ascii_start().strip_prefix(&[byte]));
        rest.map(|rest| self.at = self.json.len() - rest.len()).is_some()
    }
}

impl<'a> Iterator for Lists<'a> {
    type Item = List<'a>;

    fn next(&mut self) -> Option<List<'a>> {
        loop {
            if self.mark()? != b'"' {
                self.leave_object()?;
                continue;
            }
            let (start, mut items) = (self.at, Vec::new());
            self.leave_string()?;
            let key = &self.json[start..self.at - 1];
            while self.skip_over(if items.is_empty() { b":[{" } else { b",{" }) {
                let start = self.at - 1;
                self.leave_object()?;
                items.push(start..self.at);
            }
            if !items.is_empty() {
                return Some(List { key, items });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(document: Document) -> [Vec<String>; 2] {
        [
            document.nodes.into_iter().map(|node| node.name).collect(),
            document.meshes.into_iter().map(|mesh| mesh.name).collect(),
        ]
    }

    #[test]
    fn lists_of_any_length_keep_their_order() {
        for length in [0, 1, 255, 256, 257, 5000] {
            let list = Vec::from_iter((0..length).map(|number| format!("{number}\"}},{{\\")));
            let nodes =
                Vec::from_iter(list.iter().map(|name| serde_json::json!({"name": name, "extras": {"a": [{}]}})));
            let json = serde_json::json!({"extras": {"nodes": [{}]}, "nodes": nodes, "x": ["meshes", [{}]]});
            for text in [format!("{json}"), format!("\r\n{json:#}")] {
                assert_eq!(names(parse(text.as_bytes()).unwrap()), [list.clone(), Vec::new()]);
            }
        }
    }

    #[test]
    fn whatever_is_accepted_is_what_one_piece_gives() {
        let clean = br#"{"meshes": [{"name": "a"}, {"name": "b\\"}], "x": {"y": "}"}, "nodes":[{"name":"c"},{}]}"#;
        let (rng, mut accepted) = (&mut fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let mut json = clean.to_vec();
            for _ in 0..rng.usize(1..3) {
                let at = rng.usize(..json.len());
                json.splice(at..at + rng.usize(..2), rng.choice(*b"{}[],:\"\\ 1").filter(|_| rng.u8(..4) > 0));
            }
            if let Some(document) = parse(&json) {
                assert_eq!(names(document), names(serde_json::from_slice(&json).unwrap()));
                accepted += 1;
            }
        }
        assert!(accepted > 1000, "{accepted}");
    }
}
