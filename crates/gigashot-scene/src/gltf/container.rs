//! The two forms of a glTF file: JSON text, and GLB with its binary chunk.

use serde::de::DeserializeOwned;

use super::{lists, schema::Document};
use crate::{
    Array, Error,
    error::{Result, require},
};

const GLB_HEADER: usize = 12;

/// A file's parts.
pub struct Container {
    json: Array<u8>,
    pub binary: Option<Array<u8>>,
    /// A GLB's other chunks, each with its header.
    pub other_chunks: Vec<Array<u8>>,
}

impl Container {
    pub fn of(file: &Array<u8>) -> Result<Self> {
        require!(!file.is_empty(), "the file is empty; export or copy it again");
        require!(!file.starts_with(b"version https://git-lfs"), "this is a Git LFS pointer; run `git lfs pull`");
        if file.starts_with(b"glTF") {
            split_glb(file)
        } else {
            Ok(Self { json: file.clone(), binary: None, other_chunks: Vec::new() })
        }
    }

    /// Without the mark that editors put before it, and the zeros with which some exporters pad it.
    fn text(&self) -> &[u8] {
        let json = self.json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.json);
        &json[..json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        require!(
            self.text().trim_ascii_start().starts_with(b"{"),
            "this is neither a GLB nor glTF in UTF-8; export the scene as glTF 2.0 (.glb or .gltf)"
        );
        // Some exporters write names in a legacy code page.
        serde_json::from_str(&String::from_utf8_lossy(self.text())).map_err(|error| match error.is_eof() {
            true => cut_off("its JSON stops early"),
            false => Error(format!("not valid glTF 2.0 ({error}); export the scene again as glTF 2.0")),
        })
    }
}

/// The file's JSON, and its parts.
pub fn parse(file: &Array<u8>) -> Result<(Document, Container)> {
    let container = Container::of(file)?;
    let document = lists::parse(container.text()).map_or_else(|| container.json(), Ok)?;
    let Some(asset) = &document.asset else {
        return Err(Error("this JSON has no \"asset\", so it is not glTF; export the scene as glTF 2.0".into()));
    };
    let version = &asset.version;
    require!(version.split('.').next() == Some("2"), "this is glTF {version:?}; export the scene as glTF 2.0");
    Ok((document, container))
}

fn split_glb(file: &Array<u8>) -> Result<Container> {
    let word = |at: usize| match file.get(at..).and_then(<[u8]>::first_chunk) {
        Some(&bytes) => Ok(u32::from_le_bytes(bytes) as usize),
        None => Err(cut_off("it stops inside a header")),
    };
    let (version, length) = (word(4)?, word(8)?);
    require!(version == 2, "this is GLB version {version}; export the scene as glTF 2.0");
    if length > file.len() {
        return Err(cut_off(&format!("it has {} of its {length} bytes", file.len())));
    }
    let (mut json, mut binary, mut other_chunks, mut at) = (None, None, Vec::new(), GLB_HEADER);
    while at + 8 <= length {
        let chunk = file.slice(at + 8, word(at)?).ok_or_else(|| Error::damaged("a chunk runs past the file's end"))?;
        let next = at + 8 + chunk.len();
        match &file[at + 4..at + 8] {
            b"JSON" => _ = json.get_or_insert(chunk),
            b"BIN\0" => _ = binary.get_or_insert(chunk),
            _ => other_chunks.extend(file.slice(at, next - at)),
        }
        at = next;
    }
    Ok(Container { json: json.ok_or_else(|| Error::damaged("the GLB has no JSON chunk"))?, binary, other_chunks })
}

fn cut_off(sign: &str) -> Error {
    Error(format!("the file is cut off ({sign}); copy or download it again"))
}
