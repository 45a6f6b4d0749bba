//! The `KHR_materials_` extensions, with the defaults and ranges of their specifications.

use super::schema::{Map, MaterialExtensions, SpecularGlossiness};
use crate::{Layers, Mapped, Texture, error::Result};

/// A factor from 0 to 1.
pub fn share(factor: f32) -> f32 {
    factor.clamp(0.0, 1.0)
}

/// Reads no map of a layer that its factor switches off.
pub fn read(
    source: &MaterialExtensions,
    glossy: Option<&SpecularGlossiness>,
    mut map: impl FnMut(&Map) -> Result<Option<Texture>>,
) -> Result<Layers> {
    let MaterialExtensions { ior, specular, clearcoat, sheen, transmission, volume, iridescence, anisotropy, .. } =
        source;
    let mut layers = Layers::default();
    macro_rules! mapped {
        ($factor:expr, $map:expr) => {
            Mapped { factor: $factor, map: map(&$map)? }
        };
    }
    if let Some(glossy) = glossy {
        let [red, green, blue] = glossy.specular_factor.unwrap_or([1.0; 3]);
        let factor = [red, green, blue, glossy.glossiness_factor.unwrap_or(1.0)].map(share);
        layers.specular_glossiness = Some(mapped!(factor, glossy.specular_glossiness_texture));
    }
    layers.ior = ior.ior.map_or(layers.ior, |ior| if ior == 0.0 { 0.0 } else { ior.max(1.0) });
    layers.specular = mapped!(specular.specular_factor.map_or(1.0, share), specular.specular_texture);
    let tint = specular.specular_color_factor.unwrap_or([1.0; 3]).map(|channel| channel.max(0.0));
    layers.specular_colour = mapped!(tint, specular.specular_color_texture);
    if clearcoat.clearcoat_factor > 0.0 {
        layers.clearcoat = mapped!(share(clearcoat.clearcoat_factor), clearcoat.clearcoat_texture);
        layers.clearcoat_roughness =
            mapped!(share(clearcoat.clearcoat_roughness_factor), clearcoat.clearcoat_roughness_texture);
        let scale = clearcoat.clearcoat_normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0);
        layers.clearcoat_normal = mapped!(scale, clearcoat.clearcoat_normal_texture);
    }
    if sheen.sheen_color_factor.iter().any(|&channel| channel > 0.0) {
        layers.sheen_colour = mapped!(sheen.sheen_color_factor.map(share), sheen.sheen_color_texture);
        layers.sheen_roughness = mapped!(share(sheen.sheen_roughness_factor), sheen.sheen_roughness_texture);
    }
    if transmission.transmission_factor > 0.0 {
        layers.transmission = mapped!(share(transmission.transmission_factor), transmission.transmission_texture);
        if volume.thickness_factor > 0.0 {
            layers.thickness = mapped!(volume.thickness_factor, volume.thickness_texture);
            layers.attenuation_colour = volume.attenuation_color.unwrap_or([1.0; 3]).map(share);
            // Some exporters write 0 for no limit.
            layers.attenuation_distance = volume.attenuation_distance.filter(|&far| far > 0.0).unwrap_or(f32::INFINITY);
        }
    }
    if iridescence.iridescence_factor > 0.0 {
        layers.iridescence = mapped!(share(iridescence.iridescence_factor), iridescence.iridescence_texture);
        layers.iridescence_ior = iridescence.iridescence_ior.unwrap_or(layers.iridescence_ior).max(1.0);
        let [least, most] = layers.iridescence_thickness.factor;
        let range = [
            iridescence.iridescence_thickness_minimum.unwrap_or(least).max(0.0),
            iridescence.iridescence_thickness_maximum.unwrap_or(most).max(0.0),
        ];
        layers.iridescence_thickness = mapped!(range, iridescence.iridescence_thickness_texture);
    }
    if anisotropy.anisotropy_strength > 0.0 {
        layers.anisotropy = mapped!(share(anisotropy.anisotropy_strength), anisotropy.anisotropy_texture);
        layers.anisotropy_rotation = anisotropy.anisotropy_rotation;
    }
    Ok(layers)
}
