//! Gathering a glTF file and its side files into one GLB.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::value::RawValue;

use super::json::{self, Object};
use crate::{
    Array, Error,
    error::{Result, require},
    files::SideFiles,
    gltf::{container::Container, schema::Whole, uri},
};

pub struct Package {
    pub root: Object,
    views: Vec<Object>,
    /// The first is the binary chunk's, once they have been joined.
    buffers: Vec<Object>,
    /// What the file came with.
    container: Container,
    files: SideFiles,
    /// The pieces of the new binary chunk, and their length.
    binary: Vec<Array<u8>>,
    length: usize,
}

impl Package {
    pub fn open(container: Container, files: SideFiles) -> Result<Self> {
        let root: Object = container.json()?;
        let (views, buffers) = (root.get("bufferViews")?, root.get("buffers")?);
        Ok(Self { root, views, buffers, container, files, binary: Vec::new(), length: 0 })
    }

    /// Removes the views of this name that end the list, and their bytes if those end the binary chunk.
    /// Removing any other would renumber what unknown extensions may refer to.
    pub fn drop_last_views(&mut self, name: &str) -> Result<()> {
        while let Some(view) = self.views.pop_if(|view| view.get::<String>("name").is_ok_and(|found| found == name)) {
            let [buffer, start, length] = ["buffer", "byteOffset", "byteLength"].map(|key| view.get::<Whole>(key));
            let (buffer, start, length) = (buffer?.0, start?.0, length?.0);
            if let Some(binary) = &mut self.container.binary
                && buffer == 0
                && (start + length).next_multiple_of(4) == binary.len()
            {
                *binary = binary.slice(0, start).expect("the view lies in the chunk");
                self.buffers.iter_mut().take(1).for_each(|buffer| buffer.set("byteLength", &start));
            }
        }
        Ok(())
    }

    /// Joins the buffers that have bytes into the first. Those without, which meshopt unpacks into, follow it.
    /// Returns what was said of the joined ones that the first cannot say.
    pub fn join_buffers(&mut self) -> Result<Vec<Object>> {
        // Each buffer's new index, and where it starts in that.
        let (mut moves, mut joined, mut hollow) = (Vec::new(), Vec::new(), Vec::new());
        for (index, mut buffer) in std::mem::take(&mut self.buffers).into_iter().enumerate() {
            let bytes = match buffer.get::<Option<String>>("uri")? {
                Some(uri) => Some(uri::read(&uri, &mut self.files)?),
                None => self.container.binary.clone().filter(|_| index == 0),
            };
            let Some(bytes) = bytes else {
                hollow.push(buffer);
                moves.push((hollow.len(), 0));
                continue;
            };
            let (has, needs) = (bytes.len(), buffer.get::<Whole>("byteLength")?.0);
            require!(
                has >= needs,
                "buffer {index} is cut off (it has {has} bytes of {needs}); copy or export it again"
            );
            moves.push((0, self.append(bytes)));
            buffer.0.retain(|key, _| key != "uri" && key != "byteLength");
            joined.push(buffer);
        }
        for view in &mut self.views {
            relocate(view, &moves)?;
            // Meshopt keeps the packed bytes' place here, in the same form.
            let (mut extensions, mut has_moved): (Object, _) = (view.get("extensions")?, false);
            for extension in extensions.0.values_mut() {
                if let Ok(mut span) = Object::of(extension)
                    && span.has("buffer")
                    && relocate(&mut span, &moves)?
                {
                    (*extension, has_moved) = (json::text(&span), true);
                }
            }
            if has_moved {
                view.set("extensions", &extensions);
            }
        }
        // Meshopt's mark on a fallback buffer is not true of the whole.
        let is_fallback =
            |buffer: &Object| buffer.0.get("extensions").is_some_and(|all| all.get().contains("_meshopt_"));
        let first = joined.iter().position(|buffer| !is_fallback(buffer)).map(|at| joined.remove(at));
        self.buffers = [first.unwrap_or_default()].into_iter().chain(hollow).collect();
        joined.retain(|buffer| !buffer.0.is_empty());
        Ok(joined)
    }

    /// Moves each image that is a file or a data URI into the binary chunk. A URL means the same from anywhere.
    pub fn take_in_images(&mut self) -> Result<()> {
        let (mut images, mut views): (Vec<Object>, _) = (self.root.get("images")?, HashMap::new());
        for image in &mut images {
            let uri = image.get::<Option<String>>("uri")?;
            let Some(uri) = uri.filter(|uri| uri::is_inline(uri) || !uri.contains("://")) else { continue };
            let bytes = uri::read(&uri, &mut self.files)?;
            let name = if uri::is_inline(&uri) { "an inline image" } else { &uri };
            match media_type(&bytes) {
                Some(kind) => image.set("mimeType", kind),
                None => {
                    require!(
                        image.has("mimeType") && !bytes.is_empty(),
                        "{name:?} is not a kind of image that glTF holds; save it as PNG"
                    );
                }
            }
            if !image.has("name") && !uri::is_inline(&uri) {
                image.set("name", &uri);
            }
            image.remove("uri");
            image.set("bufferView", views.entry(uri).or_insert_with(|| self.add_view(bytes, None)));
        }
        self.root.set_list("images", &images);
        Ok(())
    }

    /// Makes a data URI of each side file that an extension names, such as a sound or a light's profile.
    pub fn inline_files(&mut self, extensions: &mut Object) -> Result<()> {
        const DEEPEST: usize = 8;
        extensions.0.values_mut().try_for_each(|extension| self.inline_within(extension, DEEPEST))
    }

    fn inline_within(&mut self, value: &mut Box<RawValue>, depth: usize) -> Result<()> {
        if depth == 0 || !value.get().contains("\"uri\"") {
            return Ok(());
        }
        if let Ok(mut list) = json::parse::<Vec<Box<RawValue>>>(value) {
            list.iter_mut().try_for_each(|item| self.inline_within(item, depth - 1))?;
            *value = json::text(&list);
        } else if let Ok(mut object) = Object::of(value) {
            let mut parts = object.0.iter_mut().filter(|(key, _)| *key != "extras");
            parts.try_for_each(|(_, part)| self.inline_within(part, depth - 1))?;
            // What cannot be read as a side file need not be meant as one.
            let name = object.get::<String>("uri").ok().filter(|uri| !uri::is_inline(uri));
            if let Some(bytes) = name.and_then(|name| uri::read(&name, &mut self.files).ok()) {
                let kind = object.get::<Option<String>>("mimeType")?.unwrap_or("application/octet-stream".into());
                object.set("uri", &format!("data:{kind};base64,{}", BASE64_STANDARD.encode(&*bytes)));
            }
            *value = json::text(&object);
        }
        Ok(())
    }

    /// Returns the new view's index.
    pub fn add_view(&mut self, bytes: Array<u8>, name: Option<&str>) -> usize {
        let mut view = Object::default();
        view.set("buffer", &0);
        view.set("byteLength", &bytes.len());
        view.set("byteOffset", &self.append(bytes));
        name.inspect(|name| view.set("name", name));
        self.views.push(view);
        self.views.len() - 1
    }

    /// Returns where the bytes start, which suits any accessor.
    fn append(&mut self, bytes: Array<u8>) -> usize {
        let (start, padded) = (self.length, bytes.len().next_multiple_of(4));
        let padding = vec![0; padded - bytes.len()];
        self.binary.extend([bytes, padding.into()]);
        self.length += padded;
        start
    }

    /// The pieces of the file, in order.
    pub fn into_glb(mut self) -> Result<Vec<Array<u8>>> {
        // A buffer may not be empty.
        if self.length == 0 {
            self.append(vec![0].into());
        }
        self.buffers[0].set("byteLength", &self.length);
        self.root.set_list("buffers", &self.buffers);
        self.root.set_list("bufferViews", &self.views);
        let mut json = json::text(&self.root).get().as_bytes().to_vec();
        json.resize(json.len().next_multiple_of(4), b' ');

        let head = |length: usize, kind: &[u8; 4]| Array::from([(length as u32).to_le_bytes(), *kind].concat());
        let mut pieces = vec![head(json.len(), b"JSON"), json.into(), head(self.length, b"BIN\0")];
        pieces.extend(self.binary.into_iter().chain(self.container.other_chunks));
        let length = 12 + pieces.iter().map(|piece| piece.len() as u64).sum::<u64>();
        let length = u32::try_from(length).map_err(|_| {
            Error(format!(
                "with its map and side files it has {length} bytes, but a GLB ends at 4 GiB; keep the map beside it"
            ))
        })?;
        pieces.insert(0, [*b"glTF", 2_u32.to_le_bytes(), length.to_le_bytes()].concat().into());
        Ok(pieces)
    }
}

/// Points a span at where its buffer has gone, and says whether that changed it.
fn relocate(span: &mut Object, moves: &[(usize, usize)]) -> Result<bool> {
    let before: Whole = span.get("buffer")?;
    let &(buffer, start) = before.of("buffer", moves)?;
    let has_moved = (buffer, start) != (before.0, 0);
    if has_moved {
        span.set("buffer", &buffer);
        span.set("byteOffset", &(start + span.get::<Whole>("byteOffset")?.0));
    }
    Ok(has_moved)
}

/// The kinds of image that glTF and its extensions hold, by their first bytes.
fn media_type(bytes: &[u8]) -> Option<&'static str> {
    const SIGNS: [(usize, &[u8], &str); 6] = [
        (0, b"\x89PNG", "image/png"),
        (0, b"\xff\xd8", "image/jpeg"),
        (8, b"WEBP", "image/webp"),
        (0, b"\xabKTX 20", "image/ktx2"),
        (4, b"ftypavif", "image/avif"),
        (0, b"DDS ", "image/vnd-ms.dds"),
    ];
    SIGNS.iter().find(|(at, sign, _)| bytes.get(*at..).is_some_and(|rest| rest.starts_with(sign))).map(|sign| sign.2)
}
