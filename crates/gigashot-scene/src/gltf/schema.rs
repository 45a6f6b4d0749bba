//! The parts of glTF's JSON that are read. Transforms stay in `f64`, so large worlds keep their precision.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{Error, error::Result};

/// An index, count or offset. glTF lets it be written as `3.0` too.
#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(try_from = "f64")]
pub struct Whole(pub usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> std::result::Result<Self, String> {
        // The cap leaves room to multiply a count by any stride.
        let whole = (number as usize).min(usize::MAX >> 16);
        if whole as f64 == number { Ok(Self(whole)) } else { Err(format!("{number:?} is not a valid index or count")) }
    }
}

impl Whole {
    /// The item of `list` that this index names.
    pub fn of<'a, T>(self, kind: &str, list: &'a [T]) -> Result<&'a T> {
        list.get(self.0).ok_or_else(|| Error::damaged(format_args!("{kind} {} is used but does not exist", self.0)))
    }
}

/// Declares JSON objects whose keys are in camel case. With `optional`, any key may be absent.
macro_rules! objects {
    (optional $($object:item)*) => { objects!($(#[derive(Default)] #[serde(default)] $object)*); };
    ($($object:item)*) => { $(#[derive(Deserialize)] #[serde(rename_all = "camelCase")] $object)* };
}

pub type Attributes = BTreeMap<String, Whole>;

/// Boxed, because a material has room for many and uses few.
pub type Map = Option<Box<TextureInfo>>;

objects! {
    pub struct Asset {
        pub version: String,
    }

    #[derive(Default)]
    pub struct Accessor {
        // Not a flattened `Start`: serde would copy `min` and `max` before it skipped them.
        pub buffer_view: Option<Whole>,
        #[serde(default)]
        pub byte_offset: Whole,
        pub component_type: Whole,
        #[serde(default)]
        pub normalized: bool,
        pub count: Whole,
        pub r#type: Kind,
        pub sparse: Option<Box<Sparse>>,
    }

    pub struct Sparse {
        pub count: Whole,
        pub indices: SparseIndices,
        pub values: Start,
    }

    pub struct SparseIndices {
        #[serde(flatten)]
        pub start: Start,
        pub component_type: Whole,
    }

    #[derive(Default)]
    pub struct BufferView {
        pub buffer: Whole,
        #[serde(default)]
        pub byte_offset: Whole,
        pub byte_length: Whole,
        pub byte_stride: Option<Whole>,
        #[serde(default)]
        pub extensions: ViewExtensions,
    }

    pub struct Meshopt {
        #[serde(flatten)]
        pub packed: BufferView,
        pub count: Whole,
        pub mode: String,
        pub filter: Option<String>,
    }

    pub struct TextureInfo {
        pub index: Whole,
        #[serde(default)]
        pub tex_coord: Whole,
        pub scale: Option<f32>,
        pub strength: Option<f32>,
        #[serde(default)]
        pub extensions: TextureInfoExtensions,
    }

    pub struct NodeLight {
        pub light: Whole,
    }

    pub struct Draco {
        pub buffer_view: Whole,
        pub attributes: Attributes,
    }

    pub struct Keys {
        pub input: Whole,
        pub output: Whole,
        #[serde(default)]
        pub interpolation: String,
    }

    pub struct Mapping {
        pub material: Whole,
        pub variants: Vec<Whole>,
    }

    pub struct Perspective {
        pub yfov: f64,
        pub znear: f64,
        pub zfar: Option<f64>,
        pub aspect_ratio: Option<f64>,
    }

    pub struct Orthographic {
        pub xmag: f64,
        pub ymag: f64,
        pub znear: f64,
        pub zfar: f64,
    }
}

/// What an accessor's items are.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Kind {
    Scalar,
    Vec2,
    Vec3,
    Vec4,
    Mat2,
    Mat3,
    Mat4,
    #[default]
    #[serde(other)]
    Unknown,
}

impl Accessor {
    pub fn start(&self) -> Start {
        Start { buffer_view: self.buffer_view, byte_offset: self.byte_offset }
    }

    /// The numbers in an item, if that is a scalar or a vector.
    pub fn width(&self) -> usize {
        match self.r#type {
            Kind::Vec2 => 2,
            Kind::Vec3 => 3,
            Kind::Vec4 => 4,
            _ => 1,
        }
    }
}

objects! {
    optional

    pub struct Document {
        pub asset: Option<Asset>,
        pub extensions_used: Vec<String>,
        pub extensions_required: Vec<String>,
        pub scene: Whole,
        pub scenes: Vec<Scene>,
        pub nodes: Vec<Node>,
        pub meshes: Vec<Mesh>,
        pub skins: Vec<Skin>,
        pub animations: Vec<Animation>,
        pub cameras: Vec<Camera>,
        pub materials: Vec<Material>,
        pub textures: Vec<Texture>,
        pub samplers: Vec<Sampler>,
        pub images: Vec<Image>,
        pub accessors: Vec<Accessor>,
        pub buffer_views: Vec<BufferView>,
        pub buffers: Vec<Buffer>,
        pub extensions: DocumentExtensions,
    }

    pub struct DocumentExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        pub punctual: Lights,
        #[serde(rename = "KHR_materials_variants")]
        pub variants: Variants,
    }

    pub struct Variants {
        pub variants: Vec<Variant>,
    }

    pub struct Variant {
        pub name: String,
    }

    pub struct Lights {
        pub lights: Vec<Light>,
    }

    pub struct Light {
        pub name: String,
        pub r#type: String,
        pub color: Option<[f32; 3]>,
        pub intensity: Option<f32>,
        pub range: Option<f64>,
        pub spot: Spot,
    }

    pub struct Spot {
        pub inner_cone_angle: f64,
        pub outer_cone_angle: Option<f64>,
    }

    pub struct Scene {
        pub name: String,
        pub nodes: Vec<Whole>,
    }

    pub struct Node {
        pub name: String,
        pub children: Vec<Whole>,
        pub matrix: Option<Box<[f64; 16]>>,
        pub translation: [f64; 3],
        pub rotation: Option<[f64; 4]>,
        pub scale: Option<[f64; 3]>,
        pub mesh: Option<Whole>,
        pub skin: Option<Whole>,
        pub camera: Option<Whole>,
        pub weights: Option<Vec<f32>>,
        pub extensions: NodeExtensions,
    }

    pub struct NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        pub punctual: Option<NodeLight>,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        pub instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")]
        pub visibility: Visibility,
    }

    pub struct Instancing {
        pub attributes: Attributes,
    }

    pub struct Visibility {
        pub visible: Option<bool>,
    }

    pub struct Camera {
        pub name: String,
        pub perspective: Option<Perspective>,
        pub orthographic: Option<Orthographic>,
    }

    pub struct Skin {
        pub joints: Vec<Whole>,
        pub inverse_bind_matrices: Option<Whole>,
    }

    pub struct Animation {
        pub name: String,
        pub channels: Vec<Channel>,
        pub samplers: Vec<Keys>,
    }

    pub struct Channel {
        pub sampler: Whole,
        pub target: Target,
    }

    pub struct Target {
        pub node: Option<Whole>,
        pub path: String,
        pub extensions: TargetExtensions,
    }

    pub struct TargetExtensions {
        #[serde(rename = "KHR_animation_pointer")]
        pub pointer: Pointer,
    }

    pub struct Pointer {
        pub pointer: Option<String>,
    }

    pub struct Mesh {
        pub name: String,
        pub primitives: Vec<Primitive>,
        pub weights: Vec<f32>,
    }

    pub struct Primitive {
        pub attributes: Attributes,
        pub indices: Option<Whole>,
        pub material: Option<Whole>,
        pub mode: Option<Whole>,
        pub targets: Vec<Attributes>,
        pub extensions: PrimitiveExtensions,
    }

    pub struct PrimitiveExtensions {
        #[serde(rename = "KHR_materials_variants")]
        pub variants: Mappings,
        #[serde(rename = "KHR_draco_mesh_compression")]
        pub draco: Option<Draco>,
    }

    pub struct Mappings {
        pub mappings: Vec<Mapping>,
    }

    pub struct Material {
        pub name: String,
        pub pbr_metallic_roughness: MetalRoughness,
        pub normal_texture: Map,
        pub occlusion_texture: Map,
        pub emissive_texture: Map,
        pub emissive_factor: [f32; 3],
        pub alpha_mode: String,
        pub alpha_cutoff: Option<f32>,
        pub double_sided: bool,
        /// Boxed, since they are twice the rest and few materials have any.
        pub extensions: Option<Box<MaterialExtensions>>,
    }

    pub struct MetalRoughness {
        pub base_color_factor: Option<[f32; 4]>,
        pub base_color_texture: Map,
        pub metallic_factor: Option<f32>,
        pub roughness_factor: Option<f32>,
        pub metallic_roughness_texture: Map,
    }

    pub struct MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")]
        pub unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        pub emission: Emission,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        pub specular_glossiness: Option<SpecularGlossiness>,
        #[serde(rename = "KHR_materials_ior")]
        pub ior: Ior,
        #[serde(rename = "KHR_materials_specular")]
        pub specular: Specular,
        #[serde(rename = "KHR_materials_clearcoat")]
        pub clearcoat: Clearcoat,
        #[serde(rename = "KHR_materials_sheen")]
        pub sheen: Sheen,
        #[serde(rename = "KHR_materials_transmission")]
        pub transmission: Transmission,
        #[serde(rename = "KHR_materials_volume")]
        pub volume: Volume,
        #[serde(rename = "KHR_materials_iridescence")]
        pub iridescence: Iridescence,
        #[serde(rename = "KHR_materials_anisotropy")]
        pub anisotropy: Anisotropy,
    }

    pub struct SpecularGlossiness {
        pub diffuse_factor: Option<[f32; 4]>,
        pub diffuse_texture: Map,
        pub specular_factor: Option<[f32; 3]>,
        pub glossiness_factor: Option<f32>,
        pub specular_glossiness_texture: Map,
    }

    pub struct Ior {
        pub ior: Option<f32>,
    }

    pub struct Specular {
        pub specular_factor: Option<f32>,
        pub specular_texture: Map,
        pub specular_color_factor: Option<[f32; 3]>,
        pub specular_color_texture: Map,
    }

    pub struct Clearcoat {
        pub clearcoat_factor: f32,
        pub clearcoat_texture: Map,
        pub clearcoat_roughness_factor: f32,
        pub clearcoat_roughness_texture: Map,
        pub clearcoat_normal_texture: Map,
    }

    pub struct Sheen {
        pub sheen_color_factor: [f32; 3],
        pub sheen_color_texture: Map,
        pub sheen_roughness_factor: f32,
        pub sheen_roughness_texture: Map,
    }

    pub struct Transmission {
        pub transmission_factor: f32,
        pub transmission_texture: Map,
    }

    pub struct Volume {
        pub thickness_factor: f32,
        pub thickness_texture: Map,
        pub attenuation_distance: Option<f32>,
        pub attenuation_color: Option<[f32; 3]>,
    }

    pub struct Iridescence {
        pub iridescence_factor: f32,
        pub iridescence_texture: Map,
        pub iridescence_ior: Option<f32>,
        pub iridescence_thickness_minimum: Option<f32>,
        pub iridescence_thickness_maximum: Option<f32>,
        pub iridescence_thickness_texture: Map,
    }

    pub struct Anisotropy {
        pub anisotropy_strength: f32,
        pub anisotropy_rotation: f32,
        pub anisotropy_texture: Map,
    }

    pub struct Emission {
        pub emissive_strength: Option<f32>,
    }

    pub struct TextureInfoExtensions {
        #[serde(rename = "KHR_texture_transform")]
        pub transform: TextureTransform,
    }

    pub struct TextureTransform {
        pub offset: [f64; 2],
        pub rotation: f64,
        pub scale: Option<[f64; 2]>,
        pub tex_coord: Option<Whole>,
    }

    pub struct Texture {
        pub source: Option<Whole>,
        pub sampler: Option<Whole>,
        pub extensions: TextureExtensions,
    }

    pub struct TextureExtensions {
        #[serde(rename = "EXT_texture_webp")]
        pub webp: TextureSource,
        #[serde(rename = "KHR_texture_basisu")]
        pub basis: TextureSource,
    }

    pub struct TextureSource {
        pub source: Option<Whole>,
    }

    pub struct Sampler {
        pub mag_filter: Whole,
        pub min_filter: Whole,
        pub wrap_s: Whole,
        pub wrap_t: Whole,
    }

    pub struct Image {
        pub name: String,
        pub uri: Option<String>,
        pub buffer_view: Option<Whole>,
    }

    pub struct Start {
        pub buffer_view: Option<Whole>,
        pub byte_offset: Whole,
    }

    pub struct ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        pub meshopt: Option<Box<Meshopt>>,
    }

    pub struct Buffer {
        pub uri: Option<String>,
    }
}
