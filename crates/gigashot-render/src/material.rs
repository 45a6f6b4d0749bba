//! Materials bound to decoded textures, with the work that each one needs worked out.

use std::sync::Arc;

use gigashot_lanes::Isa;
use gigashot_scene::{AlphaMode, Material, Sampler, Texture, Wrap};

use crate::{
    Stage, Style,
    projection::Projection,
    texture::{Content, ScratchError, Texels, Textures},
};

/// What a map is for. The order is that of [`Program::maps`].
#[derive(Clone, Copy)]
pub enum Role {
    BaseColour,
    MetalRoughness,
    Occlusion,
    Normal,
    Emissive,
}

/// How many maps a material can have.
pub const ROLES: usize = 5;

/// A way from a mesh's UVs to a texture's.
#[derive(Clone, Copy, PartialEq)]
pub struct Channel {
    pub uv_set: usize,
    pub transform: [[f64; 3]; 2],
    /// Whether the texture looks the same two whole turns further along each axis.
    pub periodic: [bool; 2],
}

pub struct Map {
    pub texels: Arc<Texels>,
    pub sampler: Sampler,
    /// Index into the program's channels.
    pub channel: usize,
}

/// A material, ready to draw.
pub struct Program {
    /// As the style would have it.
    pub material: Material,
    /// Whether its colour comes from the style's ramp.
    pub is_ramped: bool,
    pub maps: [Option<Map>; ROLES],
    pub channels: Vec<Channel>,
    /// Whether some mesh with this material has vertex colours.
    pub has_colours: bool,
    /// Whether alpha may cut holes in the surface.
    pub is_cut_out: bool,
}

/// The material in a style, and whether the style's ramp colours it.
fn styled(material: &Material, style: &Style) -> (Material, bool) {
    const CLAY: [f32; 3] = [0.6, 0.52, 0.42];
    let Material { base_colour, base_colour_map, alpha, double_sided, normal_map, normal_scale, .. } = *material;
    let matte = Material { base_colour, base_colour_map, alpha, double_sided, metallic: 0.0, ..Material::default() };
    let is_hidden = matches!(style, Style::Relief(relief) if relief.hides_flat_colours);
    let flat_colour = material.flat_colour.filter(|_| !is_hidden);
    let styled = match style {
        Style::Shaded if flat_colour.is_none() => material.clone(),
        Style::Shaded => Material { flat_colour, unlit: material.unlit, ..matte },
        Style::Unlit => Material { flat_colour, unlit: true, ..matte },
        Style::Clay => Material { flat_colour: flat_colour.or(Some(CLAY)), normal_map, normal_scale, ..matte },
        Style::Relief(relief) => {
            Material { flat_colour: flat_colour.or(Some([1.0; 3])), unlit: !relief.is_lit, ..matte }
        }
    };
    (styled, matches!(style, Style::Relief(_)) && flat_colour.is_none())
}

fn textures(material: &Material, is_seen: bool) -> [Option<(Texture, Content)>; ROLES] {
    let cuts = material.alpha != AlphaMode::Opaque;
    let is_lit = is_seen && !material.unlit;
    let used = |texture: Option<Texture>, is_used: bool, content| texture.filter(|_| is_used).zip(Some(content));
    [
        // What is out of view may still cast a shadow through its holes.
        used(
            material.base_colour_map,
            is_seen && material.flat_colour.is_none() || cuts,
            if cuts { Content::Cutout } else { Content::Colour },
        ),
        used(material.metal_roughness_map, is_lit, Content::Data),
        used(material.occlusion_map, is_lit, Content::Data),
        used(material.normal_map, is_lit, Content::Data),
        used(material.emissive_map, is_lit && material.emissive != [0.0; 3], Content::Colour),
    ]
}

/// A program for each material. Decodes, in parallel, the textures of the materials that are `seen`.
pub fn compile(
    stage: &Stage,
    projection: &Projection,
    style: &Style,
    seen: &[bool],
    isa: Isa,
) -> Result<(Vec<Program>, Textures), ScratchError> {
    let scene = stage.scene();
    let materials: Vec<_> = scene.materials().iter().map(|material| styled(material, style)).collect();
    let wanted: Vec<_> = materials.iter().zip(seen).map(|((material, _), &seen)| textures(material, seen)).collect();
    let uses: Vec<_> = wanted.iter().map(|maps| maps.iter().flatten().copied().collect()).collect();
    let textures = stage.textures.load(stage, projection, &uses, isa)?;

    let mut has_colours = vec![false; wanted.len()];
    scene.meshes().iter().for_each(|mesh| has_colours[mesh.material] |= mesh.has_colours());
    let programs = materials.into_iter().zip(wanted).zip(has_colours).map(|((material, wanted), has_colours)| {
        let found =
            wanted.map(|map| map.and_then(|(texture, content)| Some((texture, textures.get(&texture, content)?))));
        Program::new(material, found, has_colours)
    });
    Ok((programs.collect(), textures))
}

impl Program {
    fn new(
        (material, is_ramped): (Material, bool),
        textures: [Option<(Texture, Arc<Texels>)>; ROLES],
        has_colours: bool,
    ) -> Self {
        let mut channels = Vec::new();
        let maps = textures.map(|found| {
            let (Texture { sampler, uv_set, transform, .. }, texels) = found?;
            let wanted = Channel { uv_set, transform, periodic: sampler.wrap.map(|wrap| wrap != Wrap::Clamp) };
            let channel = channels.iter().position(|channel| *channel == wanted).unwrap_or_else(|| {
                channels.push(wanted);
                channels.len() - 1
            });
            Some(Map { texels, sampler, channel })
        });
        let varies =
            has_colours || maps[Role::BaseColour as usize].as_ref().is_some_and(|map| map.texels.alpha.is_some());
        let is_cut_out = match material.alpha {
            AlphaMode::Opaque => false,
            AlphaMode::Mask(cutoff) => cutoff > 0.0 && (varies || material.base_colour[3] < cutoff),
            AlphaMode::Blend => varies || material.base_colour[3] < 1.0,
        };
        Self { material, is_ramped, maps, channels, has_colours, is_cut_out }
    }

    #[inline(always)]
    pub fn map(&self, role: Role) -> Option<&Map> {
        self.maps[role as usize].as_ref()
    }
}
