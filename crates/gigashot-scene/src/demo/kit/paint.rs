//! Surfaces. A few materials serve everything, because colour is carried by the vertices.

use std::sync::LazyLock;

use glam::Vec3;

use super::textures;
use crate::{AlphaMode, Image, Material, Scene, Texture};

/// A material of the demos.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finish {
    Matte,
    Gloss,
    Glass,
    Metal,
    Glow,
    /// Thin and seen from both sides.
    Cloth,
    Plaster,
    Brick,
    Stone,
    Tiles,
    Paving,
    Cobbles,
    Planks,
    Grass,
    Water,
    /// A twig of leaves, cut out by alpha.
    Leaves,
}

/// A finish in a linear colour.
#[derive(Clone, Copy)]
pub struct Paint {
    pub finish: Finish,
    pub colour: Vec3,
}

impl Finish {
    /// This finish in a colour written as in CSS.
    pub fn of(self, srgb: u32) -> Paint {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|n| libm::powf(n as f32 / 255.0, 2.2)));
        Paint { finish: self, colour: [16, 8, 0].map(|shift| LINEAR[(srgb >> shift & 255) as usize]).into() }
    }

    /// Metres of surface that one copy of the texture covers, if there is a texture.
    pub fn repeat(self) -> Option<f32> {
        match self {
            Self::Matte | Self::Gloss | Self::Glass | Self::Metal | Self::Glow | Self::Cloth => None,
            Self::Leaves => Some(1.0),
            Self::Brick | Self::Planks => Some(3.2),
            Self::Tiles | Self::Cobbles => Some(5.0),
            Self::Stone | Self::Paving => Some(8.0),
            Self::Plaster => Some(14.0),
            Self::Grass => Some(36.0),
            Self::Water => Some(48.0),
        }
    }

    /// Its colour map, and then its normal map.
    pub fn images(self) -> Vec<Image> {
        match self {
            Self::Matte | Self::Gloss | Self::Glass | Self::Metal | Self::Glow | Self::Cloth => Vec::new(),
            Self::Plaster => vec![textures::plaster()],
            Self::Brick => vec![textures::brick()],
            Self::Stone => vec![textures::stone()],
            Self::Tiles => vec![textures::tiles()],
            Self::Paving => vec![textures::paving()],
            Self::Cobbles => vec![textures::cobbles()],
            Self::Planks => vec![textures::planks()],
            Self::Grass => vec![textures::grass()],
            Self::Water => textures::water().into(),
            Self::Leaves => vec![textures::leaves()],
        }
    }

    /// The material. Its [`Self::images`] are added to `scene`.
    pub fn material(self, images: Vec<Image>, scene: &mut Scene) -> Material {
        assert_eq!(images.is_empty(), self.repeat().is_none(), "{self:?} must be listed as textured");
        let mut maps = images.into_iter().map(|image| Texture::new(scene.add_image(image)));
        let plain = Material {
            name: format!("{self:?}").to_lowercase(),
            base_colour_map: maps.next(),
            normal_map: maps.next(),
            roughness: 0.9,
            ..Material::matte([1.0; 3])
        };
        match self {
            Self::Gloss => Material { roughness: 0.35, ..plain },
            Self::Glass => Material { roughness: 0.2, metallic: 0.3, ..plain },
            Self::Metal => Material { roughness: 0.45, metallic: 0.6, ..plain },
            Self::Glow => Material { unlit: true, ..plain },
            Self::Cloth => Material { double_sided: true, ..plain },
            Self::Water => Material { roughness: 0.22, ..plain },
            Self::Leaves => Material { alpha: AlphaMode::Mask(0.5), double_sided: true, ..plain },
            _ => plain,
        }
    }
}

impl Paint {
    /// Darker below 1, lighter above.
    pub fn shade(self, factor: f32) -> Self {
        Self { colour: self.colour * factor, ..self }
    }

    /// This share of the way to another colour.
    pub fn toward(self, other: Self, share: f32) -> Self {
        Self { colour: self.colour.lerp(other.colour, share.clamp(0.0, 1.0)), ..self }
    }

    /// The same colour in another finish.
    pub fn in_finish(self, finish: Finish) -> Self {
        Self { finish, ..self }
    }
}
