//! `KHR_draco_mesh_compression`: each packed primitive is given plain accessors.

use std::collections::BTreeSet;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, status::ErrorKind};
use rayon::prelude::*;

use super::{
    accessor::{FLOAT, UNSIGNED_INT},
    schema::{Accessor, BufferView, Document, Draco, Kind, Primitive, Whole},
    views::Budget,
};
use crate::{Array, Error, error::Result};

/// How many times what its accessors declare a stream may hold. Draco splits vertices, and not all exporters say so.
const SLACK: u64 = 4;

/// An attribute, or without a name the indices.
struct Unpacked {
    name: Option<String>,
    kind: Kind,
    count: usize,
    words: Vec<u32>,
}

/// Decodes the meshes of the nodes that are shown, and adds their data to the document and to `views`.
pub fn unpack(
    document: &mut Document,
    views: &mut Vec<Result<Array<u8>>>,
    shown: &[usize],
    budget: &Budget,
) -> Result<()> {
    let is_packed = |primitive: &Primitive| primitive.extensions.draco.is_some();
    if !document.meshes.par_iter().with_min_len(1024).any(|mesh| mesh.primitives.iter().any(is_packed)) {
        return Ok(());
    }
    let used: BTreeSet<usize> = shown.iter().filter_map(|&node| Some(document.nodes[node].mesh?.0)).collect();
    let mut packed = Vec::new();
    for (mesh, source) in document.meshes.iter().enumerate().filter(|(mesh, _)| used.contains(mesh)) {
        for (part, primitive) in source.primitives.iter().enumerate() {
            let Some(draco) = &primitive.extensions.draco else { continue };
            packed.push((mesh, part, primitive, draco, limits(document, primitive, draco, budget)?));
        }
    }
    let decoded = packed.into_par_iter().with_max_len(1).map(|(mesh, part, primitive, draco, limits)| {
        let bytes = draco.buffer_view.of("buffer view", views).and_then(Clone::clone);
        let arrays = bytes.and_then(|bytes| decode(document, primitive, draco, &bytes, limits, budget));
        (mesh, part, arrays.map_err(|error| error.within(format_args!("mesh {mesh}"))))
    });
    for (mesh, part, arrays) in decoded.collect::<Vec<_>>() {
        for Unpacked { name, kind, count, words } in arrays? {
            let (primitive, index) = (&mut document.meshes[mesh].primitives[part], Whole(document.accessors.len()));
            let component_type = Whole(if name.is_some() { FLOAT } else { UNSIGNED_INT });
            match name {
                Some(name) => _ = primitive.attributes.insert(name, index),
                // Strips come back as plain triangles.
                None => (primitive.indices, primitive.mode) = (Some(index), None),
            }
            document.accessors.push(Accessor {
                buffer_view: Some(Whole(views.len())),
                byte_offset: Whole(0),
                component_type,
                normalized: false,
                count: Whole(count),
                r#type: kind,
                sparse: None,
            });
            document.buffer_views.push(BufferView::default());
            views.push(Ok(Array::from(words).cast().expect("any words are bytes")));
        }
    }
    Ok(())
}

/// The accessor that describes an attribute of the stream, if the primitive uses it.
fn declared<'a>(document: &'a Document, primitive: &Primitive, name: &str) -> Result<Option<&'a Accessor>> {
    primitive.attributes.get(name).map(|index| index.of("accessor", &document.accessors)).transpose()
}

/// Pays for what the accessors declare, and holds the decoder to that.
fn limits(document: &Document, primitive: &Primitive, draco: &Draco, budget: &Budget) -> Result<DecodeLimits> {
    let corners = primitive.indices.map(|index| index.of("accessor", &document.accessors)).transpose()?;
    let attributes = draco.attributes.keys().map(|name| declared(document, primitive, name));
    let (mut words, mut most) = (0, 0);
    for accessor in attributes.chain([Ok(corners)]).filter_map(Result::transpose) {
        let (count, width) = accessor.map(|accessor| (accessor.count.0, accessor.width()))?;
        budget.spend(count, width * size_of::<u32>())?;
        (words, most) = (words + (count * width) as u64, most.max(count as u64));
    }
    let limits = DecodeLimits::default().with_max_faces(most).with_max_points(most * SLACK);
    Ok(limits.with_max_decoded_bytes(words * 4 * SLACK))
}

fn decode(
    document: &Document,
    primitive: &Primitive,
    draco: &Draco,
    bytes: &[u8],
    limits: DecodeLimits,
    budget: &Budget,
) -> Result<Vec<Unpacked>> {
    let mut mesh = draco_core::Mesh::new();
    let outcome = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
    outcome.map_err(|error| match error.kind() {
        ErrorKind::LimitExceeded => Error::damaged("its Draco data holds far more than its accessors say"),
        _ => Error::damaged(format_args!("its Draco data cannot be decoded ({})", error.message())),
    })?;
    let (count, mut arrays) = (mesh.num_points(), Vec::new());
    // A stream without faces is a cloud of points.
    if mesh.num_faces() > 0 || primitive.mode != Some(Whole(0)) {
        let words: Vec<u32> = mesh.faces().as_flattened().iter().map(|point| point.0).collect();
        arrays.push(Unpacked { name: None, kind: Kind::Scalar, count: words.len(), words });
    }
    for (name, id) in &draco.attributes {
        let Some(accessor) = declared(document, primitive, name)? else { continue };
        let attribute = u32::try_from(id.0).ok().and_then(|id| mesh.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| Error::damaged(format_args!("its Draco data lacks {name:?}")))?;
        budget.spend(count.saturating_sub(accessor.count.0), accessor.width() * size_of::<f32>())?;
        let mut values = attribute.read_f32s(count, accessor.width());
        let is_fraction = accessor.normalized || name.starts_with("COLOR") || name.starts_with("WEIGHTS");
        if let Some(unit) = unit(attribute.data_type()).filter(|_| is_fraction) {
            values.iter_mut().for_each(|value| *value = (*value / unit).max(-1.0));
        }
        let (name, kind) = (Some(name.clone()), accessor.r#type);
        arrays.push(Unpacked { name, kind, count, words: bytemuck::cast_vec(values) });
    }
    Ok(arrays)
}

/// The integer that stands for 1.
fn unit(kind: DataType) -> Option<f32> {
    match kind {
        DataType::Int8 => Some(i8::MAX.into()),
        DataType::Uint8 => Some(u8::MAX.into()),
        DataType::Int16 => Some(i16::MAX.into()),
        DataType::Uint16 => Some(u16::MAX.into()),
        _ => None,
    }
}
