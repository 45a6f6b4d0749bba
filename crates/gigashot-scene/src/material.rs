//! Metal-roughness materials, with glTF's meanings and defaults. Colours are linear.

use crate::Layers;

/// How a surface looks. Each factor multiplies its map.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// The name in the file; may be empty.
    pub name: String,
    /// Red, green, blue and alpha.
    pub base_colour: [f32; 4],
    /// sRGB colour and alpha.
    pub base_colour_map: Option<Texture>,
    /// Stands in for the base colour, its map and vertex colours, in every style. Their alpha still counts.
    pub flat_colour: Option<[f32; 3]>,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// 0 for a mirror, 1 for matte.
    pub roughness: f32,
    /// Roughness in green, metal in blue.
    pub metal_roughness_map: Option<Texture>,
    /// Tangent-space normals, green up.
    pub normal_map: Option<Texture>,
    /// Scales the normal map's X and Y.
    pub normal_scale: f32,
    /// The share of environment light that arrives, in red.
    pub occlusion_map: Option<Texture>,
    /// How much of the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// Radiance given off.
    pub emissive: [f32; 3],
    /// sRGB colour.
    pub emissive_map: Option<Texture>,
    /// What alpha means.
    pub alpha: AlphaMode,
    /// Whether back faces are drawn. Both faces cast shadows either way.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, without light or tone mapping.
    pub unlit: bool,
    /// Varnish, cloth, glass and the like. Boxed, since they are three times the rest and few materials have any.
    pub layers: Option<Box<Layers>>,
}

impl Material {
    /// A rough surface of this linear colour that is not metal.
    pub fn matte([red, green, blue]: [f32; 3]) -> Self {
        Self { base_colour: [red, green, blue, 1.0], metallic: 0.0, ..Self::default() }
    }

    /// Its layers, or else the defaults.
    #[inline]
    pub fn layers(&self) -> &Layers {
        self.layers.as_deref().unwrap_or(&Layers::NONE)
    }

    /// The UV set that tangents follow, if the material needs tangents.
    pub fn tangent_uv_set(&self) -> Option<usize> {
        let Layers { clearcoat_normal, anisotropy, .. } = self.layers();
        let map = self.normal_map.or(clearcoat_normal.map).or(anisotropy.map);
        map.map(|map| map.uv_set).or((anisotropy.factor > 0.0).then_some(0)).filter(|_| !self.unlit)
    }

    /// Every map that the material has.
    pub(crate) fn maps_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let Self { base_colour_map, metal_roughness_map, normal_map, occlusion_map, emissive_map, layers, .. } = self;
        [base_colour_map, metal_roughness_map, normal_map, occlusion_map, emissive_map]
            .into_iter()
            .flatten()
            .chain(layers.iter_mut().flat_map(|layers| layers.maps_mut()))
    }

    pub(crate) fn has_finite_factors(&self) -> bool {
        let cutoff = if let AlphaMode::Mask(cutoff) = self.alpha { cutoff } else { 0.0 };
        let scalars = [self.metallic, self.roughness, self.normal_scale, self.occlusion_strength, cutoff];
        scalars.iter().chain(&self.base_colour).chain(&self.emissive).all(|factor| factor.is_finite())
            && self.layers.as_deref().is_none_or(Layers::has_finite_factors)
    }
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_colour: [1.0; 4],
            base_colour_map: None,
            flat_colour: None,
            metallic: 1.0,
            roughness: 1.0,
            metal_roughness_map: None,
            normal_map: None,
            normal_scale: 1.0,
            occlusion_map: None,
            occlusion_strength: 1.0,
            emissive: [0.0; 3],
            emissive_map: None,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            layers: None,
        }
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Alpha is ignored.
    Opaque,
    /// The surface exists where alpha is at least this cutoff.
    Mask(f32),
    /// Alpha is the share of the surface that is there.
    Blend,
}

/// An image laid on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    /// Index into the scene's images.
    pub image: usize,
    /// How the image is read.
    pub sampler: Sampler,
    /// Which of the mesh's two UV sets is used. A mesh without that set reads (0, 0).
    pub uv_set: usize,
    /// Rows of the matrix that takes (u, v, 1) to the image, whose top-left corner is (0, 0).
    pub transform: [[f64; 3]; 2],
}

impl Texture {
    /// The image, repeated and smoothly filtered, on the first UV set.
    pub fn new(image: usize) -> Self {
        Self { image, sampler: Sampler::default(), uv_set: 0, transform: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]] }
    }
}

/// How an image is filtered and continued past its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    /// The filter where a texel is larger than a pixel.
    pub magnify: Filter,
    /// The filter within a level where a texel is smaller than a pixel.
    pub minify: Filter,
    /// The filter between mip levels; `None` reads the full-size image alone.
    pub mip: Option<Filter>,
    /// Along U and V.
    pub wrap: [Wrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self { magnify: Filter::Linear, minify: Filter::Linear, mip: Some(Filter::Linear), wrap: [Wrap::Repeat; 2] }
    }
}

/// How neighbouring texels or levels are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// The closest one.
    Nearest,
    /// Weighted by distance.
    Linear,
}

/// What lies past an image's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The image again, flipped each time.
    Mirror,
    /// The edge's texels.
    Clamp,
}
