//! Materials, their textures and their images. Only those that are used are read.

use rayon::prelude::*;

use super::{
    Importer, layers,
    schema::{self, Map, Primitive, TextureInfo, Whole},
    uri,
};
use crate::{
    AlphaMode, Error, Filter, Image, Material, Sampler, Texture, Wrap,
    build::{check_material, push},
    error::Result,
};

/// The fewest materials that are worth a task.
const TASK: usize = 256;

/// A material in the scene, and what it asks of a primitive.
#[derive(Default)]
pub struct Slot {
    pub index: usize,
    /// The `TEXCOORD` sets that become the mesh's first and second.
    pub uv_sets: Vec<usize>,
    pub needs_tangents: bool,
}

/// The materials that are used.
pub struct Slots {
    slots: Vec<Slot>,
    /// For the default material and then each of the file's, an index into those.
    places: Vec<Option<usize>>,
}

impl Slots {
    pub fn of(&self, primitive: &Primitive) -> &Slot {
        &self.slots[self.places[place(primitive)].expect("every shown primitive's material was read")]
    }
}

fn place(primitive: &Primitive) -> usize {
    primitive.material.map_or(0, |index| index.0 + 1)
}

impl<'a> Importer<'a> {
    /// Gives the scene the materials of these primitives, in the order of their first use.
    pub(super) fn read_materials(&mut self, primitives: impl Iterator<Item = &'a Primitive>) -> Result<Slots> {
        let (all, default) = (&self.document.materials, schema::Material::default());
        let (mut places, mut used) = (vec![None; all.len() + 1], Vec::new());
        for primitive in primitives {
            let source = primitive.material.map_or(Ok(&default), |index| index.of("material", all))?;
            places[place(primitive)].get_or_insert_with(|| push(&mut used, source));
        }
        // Images are numbered in turn, so only what has no maps is finished in parallel.
        let without_maps = |source: &&schema::Material| {
            let mut has_maps = false;
            let note = |info: &Map| {
                has_maps |= info.is_some();
                Ok(None)
            };
            (convert(source, note).expect("only a map can fail"), has_maps)
        };
        let (mut materials, has_maps): (Vec<_>, Vec<_>) =
            used.par_iter().with_min_len(TASK).with_max_len(TASK).map(without_maps).unzip();
        let mut slots = Vec::from_iter((0..used.len()).map(|index| Slot { index, ..Slot::default() }));
        for index in (0..used.len()).filter(|&index| has_maps[index]) {
            let uv_sets = &mut slots[index].uv_sets;
            materials[index] =
                convert(used[index], |info| info.as_ref().map_or(Ok(None), |info| self.texture(info, uv_sets)))?;
        }
        let fault = materials.par_iter_mut().zip(&mut slots).with_min_len(TASK).find_map_first(|(material, slot)| {
            slot.needs_tangents = material.tangent_uv_set().is_some();
            if slot.needs_tangents && slot.uv_sets.is_empty() {
                slot.uv_sets.push(0);
            }
            check_material(material, &self.scene.images).err()
        });
        self.scene.materials = materials;
        fault.map_or(Ok(Slots { slots, places }), |fault| Err(Error::damaged(fault)))
    }

    fn texture(&mut self, info: &TextureInfo, uv_sets: &mut Vec<usize>) -> Result<Option<Texture>> {
        let document = self.document;
        let texture = info.index.of("texture", &document.textures)?;
        let Some(source) = texture.extensions.webp.source.or(texture.extensions.basis.source).or(texture.source) else {
            self.scene
                .warnings
                .push(format!("texture {} has no PNG, JPEG, WebP or KTX2 image, and is left out", info.index.0));
            return Ok(None);
        };
        let Some(image) = self.image(source)? else { return Ok(None) };
        let sampler = texture.sampler.map(|index| index.of("sampler", &document.samplers)).transpose()?;
        let placement = &info.extensions.transform;
        let set = placement.tex_coord.unwrap_or(info.tex_coord).0;
        let uv_set = uv_sets.iter().position(|&known| known == set).unwrap_or(uv_sets.len());
        if uv_set >= 2 {
            self.unsupported("a third UV set in one material");
            return Ok(None);
        } else if uv_set == uv_sets.len() {
            uv_sets.push(set);
        }
        let ([u, v], [width, height]) = (placement.offset, placement.scale.unwrap_or([1.0; 2]));
        let (sin, cos) = libm::sincos(placement.rotation);
        let transform = [[cos * width, sin * height, u], [-sin * width, cos * height, v]];
        Ok(Some(Texture { image, sampler: sampler.map(read_sampler).unwrap_or_default(), uv_set, transform }))
    }

    /// The image's index in the scene. One that cannot be read is a warning.
    fn image(&mut self, index: Whole) -> Result<Option<usize>> {
        if let Some(&known) = self.images.get(&index.0) {
            return Ok(known);
        }
        let source = index.of("image", &self.document.images)?;
        let bytes = match (&source.uri, source.buffer_view) {
            (Some(uri), _) => uri::read(uri, &mut self.files),
            (None, Some(view)) => view.of("buffer view", self.accessors.views)?.clone(),
            (None, None) => Err(Error::damaged(format_args!("image {} has no data", index.0))),
        };
        let name = match source.uri.as_deref().filter(|uri| !uri::is_inline(uri)).unwrap_or(&source.name) {
            "" => format!("#{}", index.0),
            name => name.to_owned(),
        };
        let added = match bytes.and_then(|bytes| Image::from_encoded(name, bytes)) {
            Ok(image) => Some(self.scene.add_image(image)),
            Err(error) => {
                self.scene.warnings.push(format!("a texture is left out: {error}"));
                None
            }
        };
        self.images.insert(index.0, added);
        Ok(added)
    }
}

fn convert(source: &schema::Material, mut map: impl FnMut(&Map) -> Result<Option<Texture>>) -> Result<Material> {
    let none = schema::MaterialExtensions::default();
    let (pbr, extensions) = (&source.pbr_metallic_roughness, source.extensions.as_deref().unwrap_or(&none));
    let (unlit, emission) = (extensions.unlit.is_some(), extensions.emission.emissive_strength.unwrap_or(1.0));
    let share = |factor: Option<f32>| factor.map_or(1.0, layers::share);
    // Metal and roughness are then only a fallback for other readers.
    let glossy = extensions.specular_glossiness.as_ref().filter(|_| !unlit);
    let (colour, colour_map) = glossy.map_or((pbr.base_color_factor, &pbr.base_color_texture), |glossy| {
        (glossy.diffuse_factor, &glossy.diffuse_texture)
    });
    Ok(Material {
        flat_colour: None,
        name: source.name.clone(),
        base_colour: colour.unwrap_or([1.0; 4]).map(layers::share),
        base_colour_map: map(colour_map)?,
        metallic: glossy.map_or(share(pbr.metallic_factor), |_| 0.0),
        roughness: glossy.map_or(share(pbr.roughness_factor), |glossy| 1.0 - share(glossy.glossiness_factor)),
        metal_roughness_map: if glossy.is_some() { None } else { map(&pbr.metallic_roughness_texture)? },
        normal_map: map(&source.normal_texture)?,
        normal_scale: source.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0),
        occlusion_map: map(&source.occlusion_texture)?,
        occlusion_strength: share(source.occlusion_texture.as_ref().and_then(|info| info.strength)),
        emissive: source.emissive_factor.map(|channel| (channel * emission).max(0.0)),
        emissive_map: map(&source.emissive_texture)?,
        alpha: match source.alpha_mode.as_str() {
            "MASK" => AlphaMode::Mask(source.alpha_cutoff.unwrap_or(0.5)),
            "BLEND" => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        double_sided: source.double_sided,
        unlit,
        layers: if source.extensions.is_some() { layers::read(extensions, glossy, map)?.boxed() } else { None },
    })
}

/// The numbers are OpenGL's.
fn read_sampler(source: &schema::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let (minify, mip) = match source.min_filter.0 {
        9728 => (Nearest, None),
        9729 => (Linear, None),
        9984 => (Nearest, Some(Nearest)),
        9985 => (Linear, Some(Nearest)),
        9986 => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let wrap = [source.wrap_s, source.wrap_t].map(|mode| match mode.0 {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Sampler { magnify: if source.mag_filter.0 == 9728 { Nearest } else { Linear }, minify, mip, wrap }
}
