//! Which extensions are understood.

use super::schema::Document;
use crate::error::{Result, require};

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// Beginnings of the names of extensions that change nothing in a still picture.
const INVISIBLE: &[&str] = &[
    super::embed::EXTENSION,
    "KHR_audio",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_physics",
    "KHR_xmp",
    "MSFT_lod",
    "OMI_physics",
];

/// The optional extensions that the picture will lack. A required one is an error.
pub fn unsupported(document: &Document) -> Result<Vec<String>> {
    let missing = |names: &[String]| -> Vec<String> {
        let known = |name: &str| SUPPORTED.contains(&name) || INVISIBLE.iter().any(|start| name.starts_with(start));
        names.iter().filter(|name| !known(name)).map(|name| name.escape_debug().to_string()).collect()
    };
    let required = missing(&document.extensions_required).join(" and ");
    require!(required.is_empty(), "the file requires {required}, which is not supported; export it without that");
    Ok(missing(&document.extensions_used))
}
