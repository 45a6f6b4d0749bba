//! The Wavefront OBJ importer. `lines` parses pieces of the file in parallel, and `reader` joins them in order.

mod lines;
mod mtl;
mod reader;

use std::{
    collections::{HashMap, hash_map::Entry},
    ops::ControlFlow,
};

use self::{mtl::Library, reader::Reader};
use crate::{
    Array, Scene, Transform,
    error::Result,
    files::SideFiles,
    import::{Import, in_order, text},
};

/// How exporters spell units in their opening comments, with the length in metres.
const UNITS: [(&str, f64); 7] = [
    ("millimeters", 0.001),
    ("centimeters", 0.01),
    ("meters", 1.0),
    ("kilometers", 1000.0),
    ("inches", 0.0254),
    ("feet", 0.3048),
    ("yards", 0.9144),
];

pub(crate) fn import(file: Array<u8>, files: SideFiles) -> Result<Scene> {
    let (mut import, text, mut reader) = (Import::new(files), text::of(&file), Reader::default());
    let flow = in_order(&text, text::pieces(&text), lines::parse, |_, lines| match lines {
        Ok(lines) => {
            reader.append(lines);
            ControlFlow::Continue(())
        }
        Err(fault) => ControlFlow::Break(fault.within(&text)),
    });
    flow.break_value().map_or(Ok(()), Err)?;
    let (soup, outline) = reader.finish();
    if outline.has_curves {
        import.unsupported("free-form curves and surfaces");
    }
    let mut library = Library::read(&mut import, &outline.libraries, !soup.uvs[0].values.is_empty());
    let (mut nodes, mut parts) = (HashMap::new(), Vec::new());
    let is_only = outline.parts.iter().all(|part| part.material.is_none());
    for part in &outline.parts {
        let mut node = None;
        for (group, name) in [(&[][..], part.object), (part.group, part.group)] {
            // Groups outside any object stand at the root.
            if name.is_empty() && (node.is_some() || !part.group.is_empty()) {
                continue;
            }
            if let Entry::Vacant(entry) = nodes.entry((part.object, group)) {
                let name = if name.is_empty() { import.files.scene_name() } else { text::name(name) };
                entry.insert(import.scene.add_node(name, node, Transform::IDENTITY)?);
            }
            node = nodes.get(&(part.object, group)).copied();
        }
        let material = library.material(&mut import, part.material, is_only)?;
        parts.push((node.expect("a part has an object or a group"), material));
    }
    (import.scene.up, import.scene.unit) = (soup.surveyed_up(), unit(&text[..text.len().min(1024)]));
    import.place(soup, &parts)?;
    import.finish(file)
}

/// The unit that Maya or SketchUp names at the start of the file.
fn unit(start: &[u8]) -> Option<f64> {
    let is_named = |name: &str| {
        [format!("file uses {name} as units"), format!("file units = {name}")]
            .iter()
            .any(|words| text::mentions(start, words))
    };
    UNITS.into_iter().find(|(name, _)| is_named(name)).map(|(_, metres)| metres)
}
