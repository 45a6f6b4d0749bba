//! Materials. ufbx maps each program's shaders onto one physical model; Lambert and Phong need a little more.

use std::collections::HashMap;

use ufbx::{MaterialMap, ShaderType, WrapMode};

use super::Importer;
use crate::{
    Array, Layers, Wrap,
    error::Result,
    import::{Look, Map, linear_colour, roughness_of, text},
};

#[derive(Default)]
pub struct Known {
    /// By the material's number, and the name of the second UV set of a mesh that has UVs.
    materials: HashMap<(u32, Option<String>), usize>,
    /// Embedded files, by where ufbx keeps them.
    embedded: HashMap<usize, Array<u8>>,
}

impl Importer<'_> {
    /// The material's index in the scene, as this mesh wears it.
    pub(super) fn material(&mut self, source: &ufbx::Material, mesh: Option<&ufbx::Mesh>) -> Result<usize> {
        let sets = mesh.map(|mesh| &*mesh.uv_sets).filter(|sets| !sets.is_empty());
        let key =
            (source.element.typed_id, sets.map(|sets| sets.get(1).map_or(String::new(), |set| set.name.to_string())));
        if let Some(&known) = self.materials.materials.get(&key) {
            return Ok(known);
        }
        let (mut look, ufbx::Material { pbr, fbx, features, .. }) = (self.factors(source), source);
        if let Some(second_set) = &key.1 {
            let mut map = |maps: &[&MaterialMap]| {
                let texture = maps.iter().find_map(|map| map.texture.as_deref().filter(|_| map.texture_enabled))?;
                self.map(texture, second_set)
            };
            look.colour = map(&[&pbr.base_color, &fbx.diffuse_color]);
            look.opacity = map(&[&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor]);
            look.relief = map(&[&pbr.normal_map, &fbx.normal_map, &fbx.bump]);
            look.emission = map(&[&pbr.emission_color]);
            look.occlusion = map(&[&pbr.ambient_occlusion]);
            look.metallic = map(&[&pbr.metalness]);
            look.roughness = map(&[&pbr.roughness, &pbr.glossiness]);
            look.is_glossiness = pbr.roughness.texture.is_none() || is_classic(source);
        }
        look.material.unlit = features.unlit.enabled;
        let index = self.import.add_look(look)?;
        Ok(*self.materials.materials.entry(key).or_insert(index))
    }

    fn factors(&self, source: &ufbx::Material) -> Look {
        let (ufbx::Material { pbr, fbx, .. }, metadata) = (source, &self.source.metadata);
        let number =
            |map: &MaterialMap| Some(map.value_vec4.x as f32).filter(|number| map.has_value && number.is_finite());
        let rgb = |map: &MaterialMap| {
            map.has_value.then(|| [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z].map(|n| n as f32))
        };
        // Other programs write colours as their pickers show them.
        let is_linear = !is_classic(source)
            || ["Maya", "Blender"]
                .iter()
                .any(|name| text::mentions(metadata.original_application.name.as_bytes(), name));
        let colour = |map: &MaterialMap, factor: &MaterialMap| {
            let colour = rgb(map).map(|colour| if is_linear { colour } else { linear_colour(colour) })?;
            Some(colour.map(|channel| channel * number(factor).unwrap_or(1.0)))
        };
        let mean = |map: &MaterialMap| {
            rgb(map).map(|[red, green, blue]| if map.value_components == 1 { red } else { (red + green + blue) / 3.0 })
        };
        let mut look = Look::default();
        let material = &mut look.material;
        material.name = source.element.name.to_string();
        material.base_colour[..3].copy_from_slice(&colour(&pbr.base_color, &pbr.base_factor).unwrap_or([0.6; 3]));
        material.emissive = colour(&pbr.emission_color, &pbr.emission_factor).unwrap_or_default();
        material.metallic = number(&pbr.metalness).unwrap_or(0.0);
        if is_classic(source) {
            // Maya keeps transparency in the colour and 3ds Max in the factor. Most exporters write their result too.
            let clear = mean(&fbx.transparency_color).unwrap_or(0.0) * number(&fbx.transparency_factor).unwrap_or(0.0);
            let opacity = source.element.props.props.iter().find(|prop| prop.name == "Opacity");
            material.base_colour[3] = opacity.map_or(1.0 - clear, |prop| prop.value_vec4.x as f32);
            let is_shiny = mean(&fbx.specular_color).unwrap_or(0.0) * number(&fbx.specular_factor).unwrap_or(1.0) > 0.0;
            let exponent =
                number(&fbx.specular_exponent).filter(|_| is_shiny && source.shader_type != ShaderType::FbxLambert);
            material.roughness = exponent.map_or(1.0, roughness_of);
        } else {
            let share = |map: &MaterialMap| number(map).unwrap_or(0.0).clamp(0.0, 1.0);
            material.base_colour[3] = mean(&pbr.opacity).unwrap_or(1.0);
            material.roughness = number(&pbr.roughness).unwrap_or(material.roughness);
            material.layers = Layers::boxed(Layers {
                transmission: share(&pbr.transmission_factor).into(),
                clearcoat: share(&pbr.coat_factor).into(),
                clearcoat_roughness: share(&pbr.coat_roughness).into(),
                ..Layers::default()
            });
        }
        look
    }

    /// Of a layered or procedural texture, the first file.
    fn map(&mut self, texture: &ufbx::Texture, second_set: &str) -> Option<Map> {
        if texture.file_textures.len() != 1 {
            self.import.unsupported("layered and procedural textures");
        }
        let file = texture.file_textures.first()?;
        let names = [&file.raw_relative_filename, &file.raw_absolute_filename].map(|name| text::name(name));
        let name = names.iter().find(|name| !name.is_empty()).cloned().unwrap_or_else(|| file.element.name.to_string());
        // Of several textures with one embedded file, only one may hold it.
        let shared = self.source.texture_files.get(file.file_index as usize).filter(|_| file.has_file);
        let content = [Some(&file.content), shared.map(|shared| &shared.content)]
            .into_iter()
            .flatten()
            .find(|bytes| !bytes.is_empty());
        let mut map = match content {
            Some(content) => {
                let bytes =
                    self.materials.embedded.entry(content.as_ptr().addr()).or_insert_with(|| content[..].into());
                self.import.picture(&name, bytes.clone())?
            }
            None if names.iter().all(String::is_empty) => return None,
            None => self.import.picture_file(&name, &names[1])?,
        };
        let m = &file.texture_to_uv;
        // The file counts V upward.
        map.transform = [[m.m00, -m.m01, m.m01 + m.m03], [-m.m10, m.m11, 1.0 - m.m11 - m.m13]];
        map.sampler.wrap =
            [file.wrap_u, file.wrap_v].map(|mode| if mode == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        map.uv_set = (!second_set.is_empty() && file.uv_set == second_set).into();
        Some(map)
    }
}

fn is_classic(material: &ufbx::Material) -> bool {
    matches!(material.shader_type, ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong)
}
