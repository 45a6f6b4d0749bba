//! What a style makes of a material.

use gigashot_scene::{AlphaMode, Mapped, Material};

use crate::Style;

/// Specular-glossiness as a dielectric whose reflectance is given outright.
fn converted(material: &Material) -> Material {
    let mut material = material.clone();
    if let Some(layers) = &mut material.layers
        && let Some(Mapped { factor: [red, green, blue, glossiness], map }) = layers.specular_glossiness
    {
        (material.metallic, material.roughness, material.metal_roughness_map) = (0.0, 1.0 - glossiness, None);
        (layers.ior, layers.specular_colour) = (0.0, Mapped { factor: [red, green, blue], map });
    }
    material
}

/// The material in a style, and whether the style's ramp colours it.
pub fn styled(material: &Material, style: &Style) -> (Material, bool) {
    const CLAY: [f32; 3] = [0.6, 0.52, 0.42];
    let Material { base_colour, base_colour_map, alpha, double_sided, normal_map, normal_scale, .. } = *material;
    let matte = Material { base_colour, base_colour_map, alpha, double_sided, metallic: 0.0, ..Material::default() };
    let is_hidden = matches!(style, Style::Relief(relief) if relief.hides_flat_colours);
    let flat_colour = material.flat_colour.filter(|_| !is_hidden);
    let styled = match style {
        Style::Shaded if flat_colour.is_none() => converted(material),
        Style::Shaded => Material { flat_colour, unlit: material.unlit, ..matte },
        Style::Unlit => Material { flat_colour, unlit: true, ..matte },
        Style::Clay => Material { flat_colour: flat_colour.or(Some(CLAY)), normal_map, normal_scale, ..matte },
        Style::Relief(relief) => {
            // A blend of two heights' colours would name a third.
            let alpha = if alpha == AlphaMode::Blend { AlphaMode::Mask(0.5) } else { alpha };
            Material { flat_colour: flat_colour.or(Some([1.0; 3])), unlit: !relief.is_lit, alpha, ..matte }
        }
    };
    (styled, matches!(style, Style::Relief(_)) && flat_colour.is_none())
}
