//! What a scene needs for any picture of it.

use std::sync::{Arc, OnceLock};

use gigashot_scene::{Mesh, Scene, Tangents};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use crate::{
    aspect::Album,
    geometry::{Bounds, Care, Form, Item, Leaf, Node, Shape},
    strokes::{self, Adjacency, Marks},
    texture::Library,
    uses::Uses,
};

/// Meshes are sorted triangle by triangle if the scene has no more than this many, which takes some 20 ms.
const FEW_TRIANGLES: usize = 100_000;
/// Or if they are placed this often.
const MANY_INSTANCES: usize = 8;

/// A scene with its box trees and, once a picture has needed them, its decoded textures.
pub struct Stage {
    scene: Arc<Scene>,
    /// For each mesh that is placed and has triangles.
    pub(crate) shapes: Vec<Option<Shape>>,
    pub(crate) uses: Uses,
    /// The tree over instances, around the centre of `extent` so that `f32` boxes stay tight far from the origin.
    pub(crate) root: Node,
    /// The centre and half sides of the box around everything.
    pub(crate) extent: [DVec3; 2],
    pub(crate) textures: Library,
    pub(crate) aspects: Album,
    /// For each mesh, once a picture has needed them.
    tangents: Vec<OnceLock<Option<Box<Tangents>>>>,
    /// The lines and points.
    pub(crate) marks: Option<Box<Marks>>,
    /// For each mesh, once a picture has had outlines.
    pub(crate) adjacency: OnceLock<Arc<[Option<Adjacency>]>>,
}

impl Stage {
    /// Builds the trees on the current rayon pool.
    pub fn new(scene: Arc<Scene>) -> Self {
        let scene = strokes::dressed(scene);
        let uses = Uses::new(&scene);
        let few = scene.meshes().iter().map(|mesh| mesh.triangles.len()).sum::<usize>() <= FEW_TRIANGLES;
        let shape = |(mesh, &uses): (&Mesh, &usize)| {
            (uses > 0 && !mesh.triangles.is_empty()).then(|| Shape::new(mesh, few || uses >= MANY_INSTANCES))
        };
        let marks = Marks::new(&scene, &uses);
        let shapes = scene.meshes().par_iter().zip(&*uses).with_max_len(16).map(shape).collect();
        Self::of_shapes(scene, (shapes, uses), marks)
    }

    /// Builds the tree over the instances whose meshes have a shape.
    pub(crate) fn of_shapes(
        scene: Arc<Scene>,
        (shapes, uses): (Vec<Option<Shape>>, Uses),
        marks: Option<Box<Marks>>,
    ) -> Self {
        let instances = scene.instances().par_iter().with_min_len(4096);
        let ids: Vec<usize> = instances.positions(|instance| shapes[instance.mesh].is_some()).collect();
        let boxes = || {
            ids.par_iter().with_min_len(2048).map(|&id| {
                let instance = &scene.instances()[id];
                let [centre, half] = shapes[instance.mesh].as_ref().expect("it was chosen for that").extent;
                let transform = &instance.world_from_mesh;
                let (centre, half) = (transform.transform_point3(centre), transform.matrix3.abs() * half);
                (id as u32, [centre - half, centre + half])
            })
        };
        let of_marks = marks.as_ref().map(|marks| marks.stage.extent).map(|[at, half]| [at - half, at + half]);
        let ends = boxes().map(|(_, ends)| ends).chain(of_marks).reduce_with(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = ends.unwrap_or_default();
        let extent = [0.5 * low + 0.5 * high, 0.5 * high - 0.5 * low];
        let item = |(id, ends): (u32, [DVec3; 2])| {
            let [low, high] = ends.map(|end| Bounds::point((end - extent[0]).as_vec3().into()));
            Item { bounds: low.join(high), id }
        };
        let mut items: Vec<_> = boxes().map(item).collect();
        let (root, _) = Node::build(&mut items, (1, Care::ByArea), &|_, items| Leaf { first: items[0].id, count: 1 });
        let (textures, aspects, adjacency) = Default::default();
        let tangents = shapes.iter().map(|_| OnceLock::new()).collect();
        Self { scene, shapes, uses, root, extent, textures, aspects, tangents, marks, adjacency }
    }

    /// The scene on the stage.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// Limits the bytes of decoded textures in memory, or restores the limit of 1 GiB. Textures that later pictures
    /// need beyond it go to a scratch file. It never changes a pixel.
    pub fn limit_texture_memory(&self, bytes: Option<u64>) {
        self.textures.limit_memory(bytes);
    }

    /// Those that a mesh lacks and its material needs. The first call makes them, on the current rayon pool.
    #[inline]
    pub(crate) fn tangents(&self, mesh: usize) -> Option<&Tangents> {
        self.tangents[mesh].get().unwrap_or_else(|| self.generate_tangents(mesh)).as_deref()
    }

    /// Outside the lock, since a rayon thread that waits may take up another picture.
    #[cold]
    fn generate_tangents(&self, index: usize) -> &Option<Box<Tangents>> {
        let mesh = &self.scene.meshes()[index];
        let tangents = Tangents::generate(mesh, &self.scene.materials()[mesh.material]).map(Box::new);
        self.tangents[index].get_or_init(|| tangents)
    }

    /// An instance that the tree led to, in a world whose origin is moved to `origin`.
    #[inline]
    pub(crate) fn place(&self, instance: u32, origin: DVec3) -> Placed<'_> {
        let source = &self.scene.instances()[instance as usize];
        let mut transform = source.world_from_mesh;
        transform.translation -= origin;
        let shape = self.shapes[source.mesh].as_ref().expect("the tree holds only instances with a shape");
        Placed { instance, mesh: &self.scene.meshes()[source.mesh], shape, transform }
    }

    /// From the instance tree's space to a world whose origin is moved to `origin`.
    pub(crate) fn root_transform(&self, origin: DVec3) -> DAffine3 {
        DAffine3::from_translation(self.extent[0] - origin)
    }
}

/// An instance with its mesh at hand.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub instance: u32,
    pub mesh: &'a Mesh,
    pub shape: &'a Shape,
    pub transform: DAffine3,
}

impl Placed<'_> {
    /// Whether it has triangles or discs, and not lines or loose points.
    #[inline]
    pub fn has_area(&self) -> bool {
        self.mesh.marks.is_none() || self.shape.cloud.as_ref().is_some_and(|cloud| cloud.is_surface)
    }

    /// Those of `planes` that cut into this instance's box, in its own space.
    pub fn crossing(&self, planes: &[Form], crossing: &mut Vec<Form>) {
        crossing.clear();
        let local = planes.iter().map(|plane| plane.after(&self.transform));
        crossing.extend(local.filter(|plane| plane.range(self.shape.extent)[0] < 0.0));
    }
}
