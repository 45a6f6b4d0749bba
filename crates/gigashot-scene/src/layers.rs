//! What a material may have beyond metal and roughness, with the meanings of glTF's `KHR_materials_` extensions.

use crate::Texture;

/// A factor, and the map that it multiplies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mapped<T> {
    /// The value where there is no map.
    pub factor: T,
    /// Which channels are read is said where it is used.
    pub map: Option<Texture>,
}

impl<T> Mapped<T> {
    const fn even(factor: T) -> Self {
        Self { factor, map: None }
    }
}

impl<T> From<T> for Mapped<T> {
    fn from(factor: T) -> Self {
        Self::even(factor)
    }
}

/// The defaults change nothing, and cost nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Layers {
    /// The index of refraction: at least 1, or 0 for a surface that reflects all light.
    pub ior: f32,
    /// How much a dielectric reflects, in alpha.
    pub specular: Mapped<f32>,
    /// The tint of that reflection head on, in sRGB.
    pub specular_colour: Mapped<[f32; 3]>,
    /// The reflectance head on in sRGB, and one less roughness in alpha. It stands in for metal and roughness, and the
    /// base colour is then the diffuse colour.
    pub specular_glossiness: Option<Mapped<[f32; 4]>>,
    /// How much varnish lies on top, in red.
    pub clearcoat: Mapped<f32>,
    /// Its roughness, in green.
    pub clearcoat_roughness: Mapped<f32>,
    /// Its own normal map, and the scale of that.
    pub clearcoat_normal: Mapped<f32>,
    /// The colour of fibres that stand up from cloth, in sRGB.
    pub sheen_colour: Mapped<[f32; 3]>,
    /// Their roughness, in alpha.
    pub sheen_roughness: Mapped<f32>,
    /// The share of unreflected light that passes through, in red.
    pub transmission: Mapped<f32>,
    /// How far it is through the body in the mesh's units, in green. 0 is a thin wall, which bends no light.
    pub thickness: Mapped<f32>,
    /// What white light has become after `attenuation_distance` within the body.
    pub attenuation_colour: [f32; 3],
    /// In world units; above 0, and may be infinite.
    pub attenuation_distance: f32,
    /// How much of a thin film lies on the surface, in red.
    pub iridescence: Mapped<f32>,
    /// The film's index of refraction.
    pub iridescence_ior: f32,
    /// Its least and greatest thickness in nanometres. Green picks between them; without a map it is the greatest.
    pub iridescence_thickness: Mapped<[f32; 2]>,
    /// How far highlights are drawn out, in blue; red and green give the way in tangent space.
    pub anisotropy: Mapped<f32>,
    /// Turns that way anticlockwise from the tangent, in radians.
    pub anisotropy_rotation: f32,
}

impl Default for Layers {
    fn default() -> Self {
        Self::NONE
    }
}

impl Layers {
    pub(crate) const NONE: Self = Self {
        ior: 1.5,
        specular: Mapped::even(1.0),
        specular_colour: Mapped::even([1.0; 3]),
        specular_glossiness: None,
        clearcoat: Mapped::even(0.0),
        clearcoat_roughness: Mapped::even(0.0),
        clearcoat_normal: Mapped::even(1.0),
        sheen_colour: Mapped::even([0.0; 3]),
        sheen_roughness: Mapped::even(0.0),
        transmission: Mapped::even(0.0),
        thickness: Mapped::even(0.0),
        attenuation_colour: [1.0; 3],
        attenuation_distance: f32::INFINITY,
        iridescence: Mapped::even(0.0),
        iridescence_ior: 1.3,
        iridescence_thickness: Mapped::even([100.0, 400.0]),
        anisotropy: Mapped::even(0.0),
        anisotropy_rotation: 0.0,
    };

    /// As a material holds them: `None` if they are the defaults.
    pub fn boxed(self) -> Option<Box<Self>> {
        (self != Self::NONE).then(|| Box::new(self))
    }

    pub(crate) fn maps_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let maps = [
            &mut self.specular.map,
            &mut self.specular_colour.map,
            &mut self.clearcoat.map,
            &mut self.clearcoat_roughness.map,
            &mut self.clearcoat_normal.map,
            &mut self.sheen_colour.map,
            &mut self.sheen_roughness.map,
            &mut self.transmission.map,
            &mut self.thickness.map,
            &mut self.iridescence.map,
            &mut self.iridescence_thickness.map,
            &mut self.anisotropy.map,
        ];
        maps.into_iter().chain(self.specular_glossiness.as_mut().map(|both| &mut both.map)).flatten()
    }

    pub(crate) fn has_finite_factors(&self) -> bool {
        let scalars = [
            self.specular,
            self.clearcoat,
            self.clearcoat_roughness,
            self.clearcoat_normal,
            self.sheen_roughness,
            self.transmission,
            self.thickness,
            self.iridescence,
            self.anisotropy,
        ];
        let lists: [&[f32]; 7] = [
            &scalars.map(|scalar| scalar.factor),
            &[self.ior, self.iridescence_ior, self.anisotropy_rotation],
            &self.specular_colour.factor,
            &self.specular_glossiness.unwrap_or_default().factor,
            &self.sheen_colour.factor,
            &self.attenuation_colour,
            &self.iridescence_thickness.factor,
        ];
        lists.into_iter().flatten().all(|factor| factor.is_finite()) && self.attenuation_distance > 0.0
    }
}
