//! The scene and the material variant that are asked for, made the file's defaults.

use super::schema::{Document, Whole};
use crate::{Choices, Loading, loading::choose};

pub fn apply(document: &mut Document, loading: &Loading) -> Choices {
    let (mut scenes, scene) = choose(document.scenes.iter().map(|scene| &scene.name), loading.gltf_scene.as_deref());
    document.scene = scene.map_or(document.scene, Whole);
    scenes.get_mut(document.scene.0).into_iter().for_each(|shown| shown.chosen = true);

    let names = document.extensions.variants.variants.iter().map(|variant| &variant.name);
    let (variants, variant) = choose(names, loading.variant.as_deref());
    if let Some(variant) = variant {
        for primitive in document.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
            let mappings = &primitive.extensions.variants.mappings;
            let mapping = mappings.iter().find(|mapping| mapping.variants.contains(&Whole(variant)));
            primitive.material = mapping.map(|mapping| mapping.material).or(primitive.material);
        }
    }
    Choices { scenes, variants, ..Choices::default() }
}
