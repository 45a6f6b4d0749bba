//! Materials whose maps come one to a file, packed into the channels that a [`Material`] reads.

use std::collections::HashMap;

use super::Import;
use crate::{AlphaMode, Array, Error, Image, Material, Texture, build::push, error::Result, image::Recipe};

/// A picture laid on a surface. Its `image` is an index into the import's pictures, not into the scene's images.
pub(crate) type Map = Texture;

/// A material as these formats describe it. A map replaces its factor.
#[derive(Clone)]
pub(crate) struct Look {
    /// The factors.
    pub material: Material,
    pub colour: Option<Map>,
    /// In alpha, or else in grey.
    pub opacity: Option<Map>,
    pub roughness: Option<Map>,
    /// Whether the roughness map is white where the surface is smooth.
    pub is_glossiness: bool,
    pub metallic: Option<Map>,
    /// Normals, or heights if it is grey.
    pub relief: Option<Map>,
    pub emission: Option<Map>,
    pub occlusion: Option<Map>,
}

impl Default for Look {
    /// Light grey. None of these formats says which side of a face shows.
    fn default() -> Self {
        let material = Material { roughness: 0.8, double_sided: true, ..Material::matte([0.6; 3]) };
        let (colour, opacity, roughness, metallic, relief, emission, occlusion) = Default::default();
        Self { material, colour, opacity, roughness, is_glossiness: false, metallic, relief, emission, occlusion }
    }
}

/// A colour that was given in sRGB.
pub(crate) fn linear_colour(colour: [f32; 3]) -> [f32; 3] {
    colour.map(|channel| crate::srgb::to_linear(channel.into()) as f32)
}

/// The roughness whose highlight is as wide as that of a Phong exponent (Walter et al. 2007).
pub(crate) fn roughness_of(exponent: f32) -> f32 {
    (2.0 / (exponent.max(0.0) + 2.0)).sqrt().sqrt()
}

#[derive(Default)]
pub(super) struct Pictures {
    all: Vec<Image>,
    /// `None` for a name that leads to no file.
    by_name: HashMap<String, Option<usize>>,
    /// By the address of their bytes, since one file may go by many names. `None` for bytes that are no picture.
    by_address: HashMap<usize, Option<usize>>,
    /// The scene's images.
    made: HashMap<Recipe<usize>, usize>,
}

impl Import {
    /// The picture in these bytes, which must outlive the import. One that cannot be read is a warning.
    pub fn picture(&mut self, name: &str, bytes: Array<u8>) -> Option<Map> {
        let address = bytes.as_ptr().addr();
        if !self.pictures.by_address.contains_key(&address) {
            let image = Image::from_encoded(name, bytes).map_err(|error| self.leave_out(error)).ok();
            self.pictures.by_address.insert(address, image.map(|image| push(&mut self.pictures.all, image)));
        }
        self.pictures.by_address[&address].map(Map::new)
    }

    /// The picture in the side file that has this name, or else the other one, if that is not empty.
    pub fn picture_file(&mut self, name: &str, other_name: &str) -> Option<Map> {
        if !self.pictures.by_name.contains_key(name) {
            let bytes = self.files.read(name).or_else(|error| match other_name {
                "" => Err(error),
                _ => self.files.read(other_name).map_err(|_| error),
            });
            let map = bytes.map_err(|error| self.leave_out(error)).ok().and_then(|bytes| self.picture(name, bytes));
            self.pictures.by_name.insert(name.into(), map.map(|map| map.image));
        }
        self.pictures.by_name[name].map(Map::new)
    }

    fn leave_out(&mut self, error: Error) {
        self.warn(format!("a texture is left out: {error}"));
    }

    /// Adds the material, and returns its index.
    pub fn add_look(&mut self, look: Look) -> Result<usize> {
        let Look { mut material, colour, opacity, roughness, is_glossiness, metallic, relief, emission, occlusion } =
            look;
        let share =
            |factor: f32, map: Option<Map>| if map.is_some() || factor.is_nan() { 1.0 } else { factor.clamp(0.0, 1.0) };
        let [red, green, blue, alpha] = material.base_colour;
        material.base_colour = [share(red, colour), share(green, colour), share(blue, colour), share(alpha, opacity)];
        material.roughness = share(material.roughness, roughness);
        material.metallic = share(material.metallic, metallic);
        material.emissive = material.emissive.map(|channel| if channel > 0.0 { channel.min(1e9) } else { 0.0 });
        if emission.is_some() && material.emissive == [0.0; 3] {
            material.emissive = [1.0; 3];
        }
        if material.base_colour[3] < 1.0 || opacity.is_some() {
            material.alpha = AlphaMode::Blend;
        }
        let image = |map: Option<Map>| map.map(|map| map.image);
        let mut make = |map: Option<Map>, recipe: &dyn Fn(usize) -> Recipe<usize>| {
            let (map, Pictures { all, made, .. }) = (map?, &mut self.pictures);
            let image = *made.entry(recipe(map.image)).or_insert_with_key(|recipe| {
                self.scene.add_image(Image::made(recipe.map(|&picture| all[picture].clone())))
            });
            Some(Texture { image, ..map })
        };
        material.base_colour_map = match opacity.filter(|opacity| Some(opacity.image) != image(colour)) {
            Some(opacity) => {
                make(colour.or(Some(opacity)), &|_| Recipe::Cutout { colour: image(colour), opacity: opacity.image })
            }
            None => make(colour, &Recipe::Colour),
        };
        let finish = Recipe::Finish { roughness: image(roughness), is_glossiness, metallic: image(metallic) };
        material.metal_roughness_map = make(roughness.or(metallic), &|_| finish);
        material.normal_map = make(relief, &Recipe::Relief);
        material.emissive_map = make(emission, &Recipe::Colour);
        material.occlusion_map = make(occlusion, &Recipe::Data);
        self.scene.add_material(material).map_err(Error::damaged)
    }
}
