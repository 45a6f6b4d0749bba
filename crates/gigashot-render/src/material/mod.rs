//! Materials bound to decoded textures, with the work that each one needs worked out.

mod chores;
mod styles;
mod swatches;

use std::sync::Arc;

use gigashot_lanes::{Isa, dispatch};
use gigashot_scene::{AlphaMode, Layers, Material, Sampler, Texture, Wrap};
use glam::DVec2;
use rayon::prelude::*;

use self::chores::{Chores, Needs};
pub use self::swatches::{Swatch, Swatches, Table};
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
    Opacity,
    Specular,
    SpecularColour,
    Glossiness,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    SheenColour,
    SheenRoughness,
    Transmission,
    Thickness,
    Iridescence,
    IridescenceThickness,
    Anisotropy,
}

/// How many maps a material can have.
pub const ROLES: usize = Role::Anisotropy as usize + 1;

/// Glass no rougher than this blurs by under a pixel in a thousand, and is drawn sharp.
const SMOOTH: f32 = 0.04;

/// A way from a mesh's UVs to a texture's.
#[derive(Clone, Copy, PartialEq)]
pub struct Channel {
    pub uv_set: usize,
    pub transform: [[f64; 3]; 2],
    /// Whether the texture looks the same two whole turns further along each axis.
    pub periodic: [bool; 2],
}

impl Channel {
    #[inline(always)]
    pub fn apply(&self, uv: [f32; 2]) -> DVec2 {
        let [u, v] = uv.map(f64::from);
        DVec2::from(each!(row in 2 => self.transform[row][0] * u + self.transform[row][1] * v + self.transform[row][2]))
    }
}

pub struct Map {
    pub texels: Arc<Texels>,
    pub sampler: Sampler,
    /// Index into the program's channels.
    pub channel: usize,
}

impl Map {
    /// Whether a fragment finds its texels at the same indices in both.
    #[inline(always)]
    pub fn lies_like(&self, other: &Self) -> bool {
        (self.channel, self.sampler) == (other.channel, other.sampler) && self.texels.is_laid_out_like(&other.texels)
    }
}

/// A material, ready to draw.
pub struct Program {
    /// As the style would have it.
    pub material: Material,
    /// Whether its colour comes from the style's ramp.
    pub is_ramped: bool,
    /// By role, up to the last that it has.
    pub maps: Box<[Option<Map>]>,
    pub channels: Vec<Channel>,
    /// Whether some mesh with this material has vertex colours.
    pub has_colours: bool,
    /// Whether alpha may cut holes in the surface. Where a blended one must be there or not, it is cut at a half.
    pub is_cut_out: bool,
    /// How much of it is there, if that is the same all over.
    pub even_alpha: Option<f32>,
    pub clarity: Clarity,
    /// The share of light that passes where alpha is 1, for its shadow.
    pub tint: [f32; 3],
    /// Whether it needs more than metal and roughness.
    pub is_layered: bool,
    /// The way to the UVs that tangents follow, if any are needed.
    pub tangent_channel: Option<Channel>,
    /// Whether it has no detail but that of a base colour map, so that it may take washes.
    pub may_be_smooth: bool,
    /// Whether that map is a palette, so that its triangles may be [`Swatches`].
    pub has_palette: bool,
    /// Whether its colour is as unbroken as its mesh, so that it may make sheets. Vertex colours rule that out, since
    /// only samples filter them.
    pub is_unbroken: bool,
    /// Whether it shows nothing but the shadows on it.
    pub is_ground: bool,
}

/// How what lies behind a surface shows through it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clarity {
    Opaque,
    /// By alpha.
    Blended,
    /// Smooth and thin: tinted, but sharp and in its place.
    Clear,
    /// Rough or thick: blurred or bent.
    Refracting,
}

fn textures(material: &Material, is_seen: bool) -> [Option<(Texture, Content)>; ROLES] {
    let cuts = material.alpha != AlphaMode::Opaque;
    let is_lit = is_seen && !material.unlit;
    let layers = material.layers();
    let [has_coat, has_glass, has_film] =
        [layers.clearcoat, layers.transmission, layers.iridescence].map(|layer| is_lit && layer.factor > 0.0);
    let has_sheen = is_lit && layers.sheen_colour.factor != [0.0; 3];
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
        used(material.base_colour_map, is_seen && material.alpha == AlphaMode::Blend, Content::Alpha),
        used(layers.specular.map, is_lit, Content::Alpha),
        used(layers.specular_colour.map, is_lit, Content::Colour),
        used(layers.specular_glossiness.and_then(|both| both.map), is_lit, Content::Alpha),
        used(layers.clearcoat.map, has_coat, Content::Data),
        used(layers.clearcoat_roughness.map, has_coat, Content::Data),
        used(layers.clearcoat_normal.map, has_coat, Content::Data),
        used(layers.sheen_colour.map, has_sheen, Content::Colour),
        used(layers.sheen_roughness.map, has_sheen, Content::Alpha),
        used(layers.transmission.map, has_glass, Content::Data),
        used(layers.thickness.map, has_glass, Content::Data),
        used(layers.iridescence.map, has_film, Content::Data),
        used(layers.iridescence_thickness.map, has_film, Content::Data),
        used(layers.anisotropy.map, is_lit && layers.anisotropy.factor > 0.0, Content::Data),
    ]
}

/// See [`Program::is_unbroken`].
fn is_unbroken(is_ramped: bool, has_colours: bool) -> bool {
    !is_ramped && !has_colours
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
    let all = || {
        scene
            .materials()
            .par_iter()
            .with_min_len(256)
            .with_max_len(256)
            .map(|material| styles::styled(material, style))
            .zip(seen)
    };
    let mut has_colours = vec![false; seen.len()];
    scene.meshes().iter().for_each(|mesh| has_colours[mesh.material] |= mesh.has_colours());
    let wants = |(((material, is_ramped), &seen), &has_colours): (((Material, bool), &bool), &bool)| {
        let (tangents, seams) = (material.tangent_uv_set().is_some(), is_unbroken(is_ramped, has_colours));
        let needs = Needs { tangents: seen && tangents, seams: seen && seams, is_lit: !material.unlit };
        (Vec::from_iter(textures(&material, seen).into_iter().flatten()), needs)
    };
    let (uses, needs): (Vec<_>, Vec<_>) = all().zip(&has_colours).map(wants).unzip();
    let chores = Chores::new(stage, &needs);
    let loaded = stage.textures.load(stage, projection, &uses, (isa, &|| chores.do_one()))?;
    chores.finish();

    let programs = all().zip(has_colours).map(|((material, &seen), has_colours)| {
        let found = textures(&material.0, seen)
            .map(|map| map.and_then(|(texture, content)| Some((texture, loaded.get(&texture, content)?))));
        let program = Program::new(material, found, has_colours);
        let is_plain = program.may_be_smooth && program.material.flat_colour.is_none() && !program.is_cut_out;
        let map = program.map(Role::BaseColour).filter(|_| is_plain && !has_colours);
        let has_palette = map.is_some_and(|map| dispatch!(isa, simd => map.texels.is_palette(simd, &map.sampler)));
        Program { has_palette, ..program }
    });
    // With room for the ground's and the outlines', since moving thousands would be slow.
    let mut compiled = Vec::with_capacity(uses.len() + 2);
    compiled.par_extend(programs);
    Ok((compiled, loaded))
}

impl Program {
    /// A material without maps, which no style changes.
    pub fn plain(material: Material) -> Self {
        Self::new((material, false), Default::default(), false)
    }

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
        let even_alpha = match material.alpha {
            _ if !is_cut_out => Some(1.0),
            AlphaMode::Blend if !varies => Some(material.base_colour[3].clamp(0.0, 1.0)),
            _ => None,
        };
        let layers = material.layers();
        let is_layered =
            !material.unlit && material.layers.as_deref().is_some_and(|layers| *layers != Layers::default());
        let clarity = match is_layered && layers.transmission.factor > 0.0 {
            true if layers.thickness.factor > 0.0 || material.roughness > SMOOTH => Clarity::Refracting,
            true => Clarity::Clear,
            false if is_cut_out && material.alpha == AlphaMode::Blend => Clarity::Blended,
            false => Clarity::Opaque,
        };
        // A map may make any part metal; the rest is glass, which reflects a little.
        let glass = if maps[Role::MetalRoughness as usize].is_some() { 1.0 } else { 1.0 - material.metallic };
        let passed = if clarity >= Clarity::Clear { 0.94 * glass * layers.transmission.factor } else { 0.0 };
        // Light crosses two faces of a body, and each takes half of its thickness.
        let depths = 0.5 * layers.thickness.factor / layers.attenuation_distance;
        let tint = each!(channel in 3 => passed * material.base_colour[channel] * libm::powf(layers.attenuation_colour[channel], depths));
        let framed = [Role::Normal, Role::ClearcoatNormal, Role::Anisotropy].map(|role| maps[role as usize].as_ref());
        let plain = Channel { uv_set: 0, transform: Texture::new(0).transform, periodic: [false; 2] };
        let tangent_channel = (framed.into_iter().flatten().next().map(|map| channels[map.channel]))
            .or((is_layered && layers.anisotropy.factor > 0.0).then_some(plain));
        // An unlit texture is reproduced to the last bit.
        let free_maps = usize::from(!material.unlit || material.flat_colour.is_some());
        let map_count = maps.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        Self {
            is_unbroken: is_unbroken(is_ramped, has_colours),
            may_be_smooth: !is_layered && !is_ramped && maps[free_maps..].iter().all(Option::is_none),
            material,
            is_ramped,
            maps: maps.into_iter().take(map_count).collect(),
            channels,
            has_colours,
            is_cut_out,
            even_alpha,
            clarity,
            tint,
            is_layered,
            tangent_channel,
            has_palette: false,
            is_ground: false,
        }
    }

    /// Whether alpha says how much of it is there.
    #[inline(always)]
    pub fn is_blended(&self) -> bool {
        self.is_cut_out && self.material.alpha == AlphaMode::Blend
    }

    /// Whether it may make a [`crate::visibility::Sheet`], and has no washes to make instead.
    #[inline(always)]
    pub fn may_fill_bins(&self) -> bool {
        self.is_unbroken && self.material.unlit && !self.is_cut_out && !self.may_be_smooth
    }

    /// Whether it is opaque, or blended with an alpha that may reach a half.
    pub fn may_be_solid(&self) -> bool {
        self.clarity == Clarity::Opaque || self.clarity == Clarity::Blended && self.material.base_colour[3] >= 0.5
    }

    /// For the ground that catches shadows.
    pub fn ground() -> Self {
        Self {
            is_ground: true,
            may_be_smooth: false,
            ..Self::new((Material::matte([1.0; 3]), false), Default::default(), false)
        }
    }

    #[inline(always)]
    pub fn map(&self, role: Role) -> Option<&Map> {
        self.maps.get(role as usize)?.as_ref()
    }
}
