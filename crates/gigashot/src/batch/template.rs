//! The pattern that names a batch's pictures, such as `thumbs/{dir}/{stem}.png`.

use std::{
    ffi::OsString,
    path::{Path, PathBuf, is_separator},
};

use super::{BatchOptions, inputs::Input};
use crate::{Error, options::require};

#[derive(PartialEq)]
enum Piece {
    Text(String),
    Stem,
    Extension,
    Folder,
    View,
    Frame,
}

pub(super) struct Template {
    pieces: Vec<Piece>,
    frame_digits: usize,
}

impl Template {
    pub fn new(pattern: &Path, options: &BatchOptions) -> Result<Self, Error> {
        let pieces = parse(pattern.to_str().ok_or("OUT must be valid Unicode".to_owned())?)?;
        for (piece, name, flag, is_given) in [
            (Piece::View, "{view}", "--views", !options.views.is_empty()),
            (Piece::Frame, "{frame}", "--turntable", options.turntable.is_some()),
        ] {
            require(
                pieces.contains(&piece) || !is_given,
                &format!("{flag} needs {name} in OUT, to name each picture"),
            )?;
            require(is_given || !pieces.contains(&piece), &format!("{name} in OUT needs {flag}"))?;
        }
        let last_frame = options.turntable.unwrap_or(1) - 1;
        Ok(Self { pieces, frame_digits: last_frame.to_string().len().max(3) })
    }

    /// The deepest folder that does not depend on the input.
    pub fn root(&self) -> &Path {
        let Some(Piece::Text(text)) = self.pieces.first() else { return Path::new("") };
        Path::new(text.trim_end_matches(|letter| !is_separator(letter)))
    }

    pub fn fill(&self, input: &Input, view: &str, frame: u32) -> PathBuf {
        let (mut path, mut follows_placeholder) = (OsString::new(), false);
        for piece in &self.pieces {
            match piece {
                // After an empty `{dir}`, a separator would put `{dir}/a.png` in the root of the disk.
                Piece::Text(text) if follows_placeholder && path.as_encoded_bytes().last().is_none_or(ends_folder) => {
                    path.push(text.trim_start_matches(is_separator));
                }
                Piece::Text(text) => path.push(text),
                Piece::Stem => path.push(input.stem()),
                Piece::Extension => path.push(input.path.extension().unwrap_or_default()),
                Piece::Folder => path.push(&input.folder),
                Piece::View => path.push(view),
                Piece::Frame => path.push(format!("{frame:0digits$}", digits = self.frame_digits)),
            }
            follows_placeholder = !matches!(piece, Piece::Text(_));
        }
        path.into()
    }
}

fn ends_folder(&byte: &u8) -> bool {
    is_separator(byte.into())
}

fn parse(mut rest: &str) -> Result<Vec<Piece>, String> {
    let (mut pieces, mut text) = (Vec::new(), String::new());
    while let Some((before, after)) = rest.split_once('{') {
        text.push_str(before);
        if let Some(after) = after.strip_prefix('{') {
            text.push('{');
            rest = after;
            continue;
        }
        let (name, after) = after.split_once('}').ok_or("OUT has a { without its }; write {{ for a plain one")?;
        pieces.extend((!text.is_empty()).then(|| Piece::Text(std::mem::take(&mut text))));
        pieces.push(match name {
            "stem" => Piece::Stem,
            "ext" => Piece::Extension,
            "dir" => Piece::Folder,
            "view" => Piece::View,
            "frame" => Piece::Frame,
            _ => {
                return Err(format!(
                    "OUT cannot have {{{name}}}; use {{stem}}, {{ext}}, {{dir}}, {{view}} or {{frame}}"
                ));
            }
        });
        rest = after;
    }
    pieces.push(Piece::Text(text + rest));
    Ok(pieces)
}
