//! Meshes from arrays, which `_mesh.py` has checked and given their types.

use bytemuck::Pod;
use gigashot::options::Colour;
use gigashot::scene::{self, AlphaMode, Image, Material, Mesh, Scene, Texture, Transform};
use gigashot_image::Fingerprint;
use gigashot_lanes::srgb;
use glam::{DAffine3, DMat4};
use pyo3::buffer::{Element, PyBuffer};
use pyo3::prelude::*;

use crate::arrays::rows;
use crate::errors::exception;

#[derive(FromPyObject)]
pub struct Arrays<'py> {
    name: String,
    positions: Bound<'py, PyAny>,
    triangles: Option<Bound<'py, PyAny>>,
    lines: Option<Bound<'py, PyAny>>,
    normals: Option<Bound<'py, PyAny>>,
    uvs: Option<Bound<'py, PyAny>>,
    colours: Option<Bound<'py, PyAny>>,
    texture: Option<Bound<'py, PyAny>>,
    transforms: Bound<'py, PyAny>,
    colour: String,
    metallic: f32,
    roughness: f32,
    unlit: bool,
}

/// A copy that needs no Python.
pub struct Part {
    name: String,
    mesh: Mesh,
    material: Material,
    image: Option<Image>,
    /// Row by row.
    transforms: Vec<[f64; 16]>,
}

/// Copies arrays, and adds each to the scene's identity.
struct Copier<'a>(&'a mut Fingerprint);

impl Copier<'_> {
    fn rows<T: Element + Pod, const N: usize>(
        &mut self,
        name: &str,
        array: &Bound<'_, PyAny>,
    ) -> PyResult<Vec<[T; N]>> {
        let copy = rows(array.py(), &PyBuffer::get(array)?)?;
        self.0.add("arrays", name).add("arrays", bytemuck::cast_slice(copy.as_flattened()));
        Ok(copy)
    }

    fn maybe<T: Element + Pod, const N: usize>(
        &mut self,
        name: &str,
        array: &Option<Bound<'_, PyAny>>,
    ) -> PyResult<Option<Vec<[T; N]>>> {
        array.as_ref().map(|array| self.rows(name, array)).transpose()
    }
}

impl Arrays<'_> {
    pub fn copy(self, identity: &mut Fingerprint) -> PyResult<Part> {
        let mut copier = Copier(identity);
        let positions = copier.rows::<f32, 3>("positions", &self.positions)?;
        let shape = match (copier.maybe("triangles", &self.triangles)?, copier.maybe("lines", &self.lines)?) {
            (Some(triangles), _) => Mesh::new(positions, triangles, 0),
            (None, Some(lines)) => Mesh::lines(positions, lines, 0),
            (None, None) => Mesh::points(positions, 0),
        };
        let (colours, texels) = (copier.maybe("colours", &self.colours)?, copier.maybe("texels", &self.texture)?);
        let Colour(colour) = self.colour.parse().map_err(|fault| exception(format!("a mesh's colour: {fault}")))?;
        let is_clear = colours.iter().chain(&texels).flatten().chain([&colour]).any(|rgba: &[u8; 4]| rgba[3] < 255);
        let [red, green, blue, alpha] = colour.map(|code| f64::from(code) / 255.0);
        let [red, green, blue] = [red, green, blue].map(srgb::decode_exact);
        let material = Material {
            name: self.name.clone(),
            base_colour: [red, green, blue, alpha].map(|value| value as f32),
            metallic: self.metallic,
            roughness: self.roughness,
            alpha: if is_clear { AlphaMode::Blend } else { AlphaMode::Opaque },
            double_sided: true,
            unlit: self.unlit,
            ..Material::default()
        };
        let image = self.texture.as_ref().zip(texels).map(|(array, texels)| {
            let (height, width, _): (u32, u32, u32) = array.getattr("shape")?.extract()?;
            Image::from_rgba(width, height, texels.into_flattened()).map_err(exception)
        });
        let mesh = Mesh {
            normals: copier.maybe::<f32, 3>("normals", &self.normals)?.map(Into::into),
            uvs: [copier.maybe::<f32, 2>("uvs", &self.uvs)?.map(Into::into), None],
            srgb_colours: colours.map(Into::into),
            ..shape
        };
        let (image, transforms) = (image.transpose()?, copier.rows("transforms", &self.transforms)?);
        identity.add("materials", format!("{material:?} {image:?}"));
        Ok(Part { name: self.name, mesh, material, image, transforms })
    }
}

impl Part {
    pub fn add_to(self, scene: &mut Scene) -> Result<(), scene::Error> {
        let base_colour_map = self.image.map(|image| Texture::new(scene.add_image(image)));
        let material = scene.add_material(Material { base_colour_map, ..self.material })?;
        let mesh = scene.add_mesh(Mesh { material, ..self.mesh })?;
        let node = scene.add_node(self.name, None, Transform::IDENTITY)?;
        let affine = |rows: &[f64; 16]| DAffine3::from_mat4(DMat4::from_cols_array(rows).transpose());
        self.transforms.iter().try_for_each(|rows| scene.add_instance(node, mesh, affine(rows)))
    }
}
