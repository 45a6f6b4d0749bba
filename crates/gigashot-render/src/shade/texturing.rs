//! A material at a point: its factors times its maps.

use gigashot_lanes::{F, Simd};

use super::attributes::Attributes;
use crate::{
    material::{Program, ROLES, Role},
    surface::{Offset, Picker},
    texture::Footprint,
    vector::{Triple, cross, dot, normalise, splat},
};

/// Only `base` is meaningful for an unlit material.
pub struct Point<S: Simd> {
    pub base: Triple<S>,
    pub metallic: F<S>,
    pub roughness: F<S>,
    pub occlusion: F<S>,
    pub emitted: Option<Triple<S>>,
    /// With and without the normal map.
    pub normal: Triple<S>,
    pub smooth_normal: Triple<S>,
}

impl<S: Simd> Point<S> {
    #[inline(always)]
    pub fn new(program: &Program<'_>, attributes: &Attributes, picker: Picker<'_, S>, offset: Offset<S>) -> Self {
        let (simd, material) = (offset.st[0].simd(), program.material);
        let mut read = [None; ROLES];
        let mut footprint = None;
        for (read, map) in read.iter_mut().zip(&program.maps) {
            let Some(map) = map else { continue };
            if !map.shares_footprint {
                let (uv, slopes) = offset.with_slopes(&picker.planes(&attributes.uvs[map.channel]));
                footprint = Some(Footprint::new(&map.texels, &map.sampler, uv, slopes));
            }
            if let Some(footprint) = &footprint {
                *read = Some(footprint.read(&map.texels));
            }
        }

        let [red, green, blue, _] = material.base_colour;
        let mut point = Self {
            base: times([red, green, blue], read[Role::BaseColour as usize], simd),
            metallic: F::splat(simd, material.metallic),
            roughness: F::splat(simd, material.roughness),
            occlusion: F::splat(simd, 1.0),
            emitted: None,
            normal: splat(simd, [0.0; 3]),
            smooth_normal: splat(simd, [0.0; 3]),
        };
        if program.has_colours {
            let colour = picker.planes(&attributes.colours);
            point.base = each!(channel in 3 => point.base[channel] * offset.value(&colour, channel).max(0.0));
        }
        if material.unlit {
            return point;
        }
        if let Some([_, roughness, metallic]) = read[Role::MetalRoughness as usize] {
            (point.roughness, point.metallic) = (point.roughness * roughness, point.metallic * metallic);
        }
        if let Some([occlusion, ..]) = read[Role::Occlusion as usize] {
            point.occlusion = point.occlusion.lerp(occlusion, material.occlusion_strength);
        }
        if material.emissive != [0.0; 3] {
            point.emitted = Some(times(material.emissive, read[Role::Emissive as usize], simd));
        }
        let plane = picker.planes(&attributes.normals);
        let normal = normalise(each!(axis in 3 => offset.value(&plane, axis)));
        (point.normal, point.smooth_normal) = (normal, normal);
        if let Some([x, y, z]) = read[Role::Normal as usize] {
            let plane = picker.planes(&attributes.tangents);
            let tangent = each!(axis in 3 => offset.value(&plane, axis));
            let along = -dot(tangent, normal);
            let tangent = normalise(each!(axis in 3 => normal[axis].mul_add(along, tangent[axis])));
            let (bitangent, scale) = (cross(normal, tangent), material.normal_scale);
            let (x, y, z) = (x.mul_add(2.0 * scale, -scale), y.mul_add(2.0 * scale, -scale), z.mul_add(2.0, -1.0));
            let y = plane[0][3].lt(0.0).select(-y, y);
            point.normal =
                normalise(each!(axis in 3 => tangent[axis].mul_add(x, bitangent[axis].mul_add(y, normal[axis] * z))));
        }
        point
    }
}

#[inline(always)]
fn times<S: Simd>(factor: [f32; 3], map: Option<Triple<S>>, simd: S) -> Triple<S> {
    match map {
        Some(map) => each!(channel in 3 => map[channel] * factor[channel]),
        None => splat(simd, factor),
    }
}
