//! Finds the assets that are still loading.
//!
//! The asset server has no list of them, so this looks through reflection at every handle that a component or another
//! asset holds.

use std::sync::Arc;

use bevy::asset::{ReflectAsset, StrongHandle};
use bevy::prelude::*;
use bevy::reflect::ReflectRef;

/// Whether the asset, or one that it depends on, is on its way.
pub(crate) fn is_loading(server: &AssetServer, handle: &UntypedHandle) -> bool {
    server
        .get_load_states(handle)
        .is_some_and(|(own, _, dependencies)| own.is_loading() || own.is_loaded() && dependencies.is_loading())
}

/// The assets in use that are on their way.
pub(crate) fn loading(world: &World) -> Vec<UntypedHandle> {
    let server = world.resource::<AssetServer>();
    let registry = world.resource::<AppTypeRegistry>().read();
    let mut found = Vec::new();
    let mut keep = |handle: UntypedHandle| {
        if is_loading(server, &handle) {
            found.push(handle);
        }
    };
    for archetype in world.archetypes().iter() {
        let types = archetype.iter_components().filter_map(|id| world.components().get_info(id)?.type_id());
        for component in types.filter_map(|id| registry.get_type_data::<ReflectComponent>(id)) {
            for value in archetype.entities().iter().filter_map(|entity| component.reflect(world.entity(entity.id()))) {
                visit_handles(value.as_partial_reflect(), &mut keep);
            }
        }
    }
    for (_, assets) in registry.iter_with_data::<ReflectAsset>() {
        // A type may be registered although its plugin is not in the app.
        let store = world.components().get_valid_id(assets.assets_resource_type_id());
        if store.is_some_and(|id| world.contains_resource_by_id(id)) {
            for value in assets.ids(world).filter_map(|id| assets.get(world, id)) {
                visit_handles(value.as_partial_reflect(), &mut keep);
            }
        }
    }
    found
}

fn visit_handles(value: &dyn PartialReflect, visit: &mut dyn FnMut(UntypedHandle)) {
    if let Some(handle) = value.try_downcast_ref::<Arc<StrongHandle>>() {
        return visit(UntypedHandle::Strong(handle.clone()));
    }
    let descend = |part: &dyn PartialReflect| visit_handles(part, visit);
    match value.reflect_ref() {
        ReflectRef::Struct(fields) => (0..fields.field_len()).filter_map(|at| fields.field_at(at)).for_each(descend),
        ReflectRef::TupleStruct(fields) => fields.iter_fields().for_each(descend),
        ReflectRef::Tuple(fields) => fields.iter_fields().for_each(descend),
        ReflectRef::Enum(variant) => variant.iter_fields().map(|field| field.value()).for_each(descend),
        // Lists of plain values, such as a mesh's indices, can be very long.
        ReflectRef::List(items) => {
            items.iter().take_while(|item| !matches!(item.reflect_ref(), ReflectRef::Opaque(_))).for_each(descend);
        }
        ReflectRef::Array(items) => items.iter().for_each(descend),
        ReflectRef::Map(entries) => entries.iter().map(|(_, value)| value).for_each(descend),
        ReflectRef::Set(items) => items.iter().for_each(descend),
        _ => {}
    }
}
