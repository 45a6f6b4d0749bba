//! Adding to a scene. Each step checks what it is given, so a scene is valid at all times.

use glam::DVec3;

use crate::{
    Camera, Error, Image, Instance, Lamp, Lens, Material, Mesh, Node, Scene, Sun, Transform,
    error::{Result, require},
    limits,
    transform::without_scale,
};

impl Scene {
    /// Adds an image and returns its index.
    pub fn add_image(&mut self, image: Image) -> usize {
        self.edited = true;
        push(&mut self.images, image)
    }

    /// Adds a material and returns its index. Its images must be in the scene.
    pub fn add_material(&mut self, mut material: Material) -> Result<usize> {
        check_material(&mut material, &self.images)?;
        self.edited = true;
        Ok(push(&mut self.materials, material))
    }

    /// Adds a mesh and returns its index. Its material must be in the scene. Nothing shows until it is placed.
    pub fn add_mesh(&mut self, mesh: Mesh) -> Result<usize> {
        known("material", mesh.material, &self.materials)?;
        mesh.check()?;
        self.edited = true;
        Ok(push(&mut self.meshes, mesh))
    }

    /// Gives a mesh another of the scene's materials.
    pub fn set_material(&mut self, mesh: usize, material: usize) -> Result<()> {
        known("mesh", mesh, &self.meshes)?;
        known("material", material, &self.materials)?;
        (self.meshes[mesh].material, self.edited) = (material, true);
        Ok(())
    }

    /// Adds a node, placed in its parent's space or else in the world, and returns its index.
    pub fn add_node(
        &mut self,
        name: impl Into<String>,
        parent: Option<usize>,
        transform: impl Into<Transform>,
    ) -> Result<usize> {
        let (name, mut world_from_node) = (name.into(), transform.into().0);
        if let Some(parent) = parent {
            world_from_node = known("node", parent, &self.nodes)?.world_from_node * world_from_node;
        }
        require!(world_from_node.is_finite(), "node {name:?} has a transform that is not finite");
        self.edited = true;
        Ok(push(&mut self.nodes, Node { name, parent, world_from_node }))
    }

    /// Places a mesh in a node's space. A node may hold any number of instances.
    pub fn add_instance(&mut self, node: usize, mesh: usize, transform: impl Into<Transform>) -> Result<()> {
        known("mesh", mesh, &self.meshes)?;
        let holder = known("node", node, &self.nodes)?;
        let world_from_mesh = holder.world_from_node * transform.into().0;
        require!(
            world_from_mesh.is_finite(),
            "an instance in node {:?} has a transform that is not finite",
            holder.name
        );
        check_instance_count(self.instances.len() + 1)?;
        self.edited = true;
        self.instances.push(Instance { mesh, node, world_from_mesh });
        Ok(())
    }

    /// Places a mesh in the world under a new node, and returns the node's index.
    pub fn place(&mut self, name: impl Into<String>, mesh: usize, transform: impl Into<Transform>) -> Result<usize> {
        known("mesh", mesh, &self.meshes)?;
        let node = self.add_node(name, None, transform)?;
        self.add_instance(node, mesh, Transform::IDENTITY)?;
        Ok(node)
    }

    /// Places a camera in the world under a new node, and returns the camera's index.
    pub fn add_camera(
        &mut self,
        name: impl Into<String>,
        transform: impl Into<Transform>,
        lens: Lens,
    ) -> Result<usize> {
        let (name, transform) = (name.into(), transform.into());
        require!(lens.is_valid(), "camera {name:?} can see nothing through {lens:?}");
        let world_from_camera = without_scale(transform.0)
            .ok_or_else(|| Error(format!("camera {name:?} has no direction; is its eye on its target?")))?;
        let node = self.add_node(name.clone(), None, transform)?;
        Ok(push(&mut self.cameras, Camera { name, node, world_from_camera, lens, aspect: None }))
    }

    /// Adds a light at infinity. `toward` points at it, and may have any length; 3 is a good daylight `irradiance`.
    pub fn add_sun(&mut self, name: impl Into<String>, toward: [f64; 3], irradiance: [f32; 3]) -> Result<()> {
        let name = name.into();
        let toward =
            DVec3::from(toward).try_normalize().ok_or_else(|| Error(format!("sun {name:?} has no direction")))?;
        let is_light = irradiance.iter().all(|channel| channel.is_finite() && *channel >= 0.0);
        require!(is_light, "sun {name:?} has a negative or infinite brightness");
        self.edited = true;
        self.suns.push(Sun { name, toward: toward.into(), irradiance });
        Ok(())
    }

    /// Adds a point or spot light. A cone's axis may have any length.
    pub fn add_lamp(&mut self, mut lamp: Lamp) -> Result<()> {
        let name = &lamp.name;
        let is_light = lamp.intensity.iter().all(|channel| channel.is_finite() && *channel >= 0.0);
        require!(is_light, "lamp {name:?} has a negative or infinite brightness");
        require!(DVec3::from(lamp.position).is_finite() && lamp.range > 0.0, "lamp {name:?} has no place or no range");
        if let Some(cone) = &mut lamp.cone {
            let axis = DVec3::from(cone.axis).try_normalize().filter(|_| (cone.inner + cone.outer).is_finite());
            cone.axis = axis.ok_or_else(|| Error(format!("lamp {name:?} has no direction")))?.into();
        }
        self.edited = true;
        self.lamps.push(lamp);
        Ok(())
    }

    /// Gives the instances that `colour` picks a flat, matte colour, in linear light. Like
    /// [`Scene::retain_instances`], it leaves the content hash as it is.
    pub fn recolour(&mut self, mut colour: impl FnMut(&Instance, &Material) -> Option<[f32; 3]>) {
        let mut copies = std::collections::HashMap::new();
        for instance in &mut self.instances {
            let original = self.meshes[instance.mesh].material;
            let Some(flat) = colour(instance, &self.materials[original]) else { continue };
            let flat = flat.map(|channel| if channel > 0.0 { channel.min(1.0) } else { 0.0 });
            instance.mesh = *copies.entry((instance.mesh, flat.map(f32::to_bits))).or_insert_with(|| {
                let material = Material { flat_colour: Some(flat), ..self.materials[original].clone() };
                let mesh = Mesh { material: push(&mut self.materials, material), ..self.meshes[instance.mesh].clone() };
                push(&mut self.meshes, mesh)
            });
        }
    }

    /// Moves all of `other` into this world, after what is here already, turned and scaled into its axes and unit.
    pub fn merge(&mut self, mut other: Scene) -> Result<()> {
        check_instance_count(self.instances.len() + other.instances.len())?;
        self.agree_with(&mut other)?;
        let nodes = self.nodes.len();
        other.materials.iter_mut().flat_map(Material::maps_mut).for_each(|map| map.image += self.images.len());
        other.meshes.iter_mut().for_each(|mesh| mesh.material += self.materials.len());
        other.nodes.iter_mut().flat_map(|node| &mut node.parent).for_each(|parent| *parent += nodes);
        other.cameras.iter_mut().for_each(|camera| camera.node += nodes);
        for instance in &mut other.instances {
            instance.mesh += self.meshes.len();
            instance.node += nodes;
        }
        self.unsupported.extend(other.unsupported);
        self.unsupported.sort();
        self.unsupported.dedup();
        self.images.extend(other.images);
        self.materials.extend(other.materials);
        self.meshes.extend(other.meshes);
        self.nodes.extend(other.nodes);
        self.instances.extend(other.instances);
        self.cameras.extend(other.cameras);
        self.suns.extend(other.suns);
        self.lamps.extend(other.lamps);
        self.choices.merge(other.choices);
        self.warnings.extend(other.warnings);
        self.sources.extend(other.sources);
        self.borrowed.extend(other.borrowed);
        self.files.extend(other.files);
        self.edited |= other.edited;
        Ok(())
    }
}

pub(crate) fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

pub(crate) fn check_material(material: &mut Material, images: &[Image]) -> Result<()> {
    require!(material.has_finite_factors(), "material {:?} has a factor that is not finite", material.name);
    for map in material.maps_mut() {
        known("image", map.image, images)?;
        require!(map.uv_set < 2, "a map uses UV set {}, but a mesh has only sets 0 and 1", map.uv_set);
        require!(map.transform.as_flattened().iter().all(|n| n.is_finite()), "a map's transform is not finite");
    }
    Ok(())
}

pub(crate) fn check_instance_count(count: usize) -> Result<()> {
    let limit = limits::INSTANCES;
    require!(count <= limit, "the scene places {count} meshes, over the limit of {limit}; join small ones together");
    Ok(())
}

fn known<'a, T>(kind: &str, index: usize, list: &'a [T]) -> Result<&'a T> {
    list.get(index).ok_or_else(|| Error(format!("the scene has no {kind} {index}; add it first")))
}
