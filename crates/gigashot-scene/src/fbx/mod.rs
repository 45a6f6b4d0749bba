//! The FBX importer, on ufbx. It shows the scene as it was saved, without animation.

mod material;
mod rig;
mod shapes;

use glam::{DAffine3, DVec3};
use ufbx::{AllocatorOpts, CoordinateAxes, CoordinateAxis, ErrorType, LoadOpts, SceneRoot};

use crate::{
    Array, Error, Node, Scene, Up,
    build::push,
    error::{Result, intact},
    files::SideFiles,
    import::{Import, text},
    limits,
};

struct Importer<'a> {
    source: &'a ufbx::Scene,
    import: Import,
    /// The nodes that show, with their indices in the scene.
    shown: Vec<(&'a ufbx::Node, usize)>,
    materials: material::Known,
}

pub(crate) fn import(file: Array<u8>, files: SideFiles) -> Result<Scene> {
    let (bytes, most) =
        (with_line_feeds(text::of(&file)), limits::UNPACKED_BYTES + limits::UNPACKED_PER_BYTE * file.len() as u64);
    let mut source = load(&bytes, most, None)?;
    let mut up = upward(source.settings.axes);
    if up.is_none() {
        // Our cameras know only Y and Z, so other axes are turned.
        drop(source);
        (source, up) = (load(&bytes, most, Some(CoordinateAxes::right_handed_y_up()))?, Some(Up::Y));
    }
    file.release();
    let mut importer =
        Importer { source: &source, import: Import::new(files), shown: Vec::new(), materials: Default::default() };
    let unit = Some(source.settings.unit_meters).filter(|unit| (1e-12..=1e12).contains(unit));
    importer.import.scene.set_convention(up, unit)?;
    importer.add_nodes()?;
    importer.place_shapes(most)?;
    importer.place_rig();
    if !source.nurbs_surfaces.is_empty() || !source.nurbs_curves.is_empty() {
        importer.import.unsupported("NURBS");
    }
    importer.import.finish(file)
}

/// ufbx ends a comment only at a line feed, and the text form begins with a comment.
/// The binary form's header has a zero.
fn with_line_feeds(file: Array<u8>) -> Array<u8> {
    match memchr::memchr3(b'\r', b'\n', 0, &file).map(|at| &file[at..]) {
        Some([b'\r', next, ..]) if *next != b'\n' => {
            Vec::from_iter(file.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte })).into()
        }
        _ => file,
    }
}

fn load(file: &[u8], most: u64, axes: Option<CoordinateAxes>) -> Result<SceneRoot> {
    let allocator = || AllocatorOpts { memory_limit: most.try_into().unwrap_or(usize::MAX), ..Default::default() };
    let options = LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        // Left to itself, ufbx would read OBJ too. It opens no other file unless it is asked to.
        file_format: ufbx::FileFormat::Fbx,
        ignore_animation: true,
        evaluate_skinning: true,
        use_blender_pbr_material: true,
        node_depth_limit: limits::FBX_DEPTH,
        target_axes: axes.unwrap_or_default(),
        target_camera_axes: CoordinateAxes::right_handed_y_up(),
        ..Default::default()
    };
    ufbx::load_memory(file, options).map_err(|error| match error.type_ {
        ErrorType::MemoryLimit => too_large(most),
        ErrorType::NodeDepthLimit => {
            Error(format!("nodes nest deeper than the limit of {}; flatten them", limits::FBX_DEPTH))
        }
        _ => Error::damaged(format_args!("it cannot be read as FBX ({})", error.description.to_lowercase())),
    })
}

fn too_large(most: u64) -> Error {
    Error(format!("the file unpacks to more than the limit of {most} bytes; export it in parts"))
}

/// The upward axis of right-handed axes, if it is Y or Z.
fn upward(axes: CoordinateAxes) -> Option<Up> {
    let direction = |axis: CoordinateAxis| match axis {
        CoordinateAxis::Unknown => DVec3::ZERO,
        axis => DVec3::AXES[axis as usize / 2] * if (axis as usize).is_multiple_of(2) { 1.0 } else { -1.0 },
    };
    let is_mirrored = direction(axes.right).cross(direction(axes.up)).dot(direction(axes.front)) < 0.0;
    match axes.up {
        CoordinateAxis::PositiveY | CoordinateAxis::Unknown if !is_mirrored => Some(Up::Y),
        CoordinateAxis::PositiveZ if !is_mirrored => Some(Up::Z),
        _ => None,
    }
}

impl Importer<'_> {
    /// Depth first. A hidden node hides its children, and of a level-of-detail group only the finest shows.
    fn add_nodes(&mut self) -> Result<()> {
        let mut stack: Vec<(&ufbx::Node, Option<usize>)> = vec![(&self.source.root_node, None)];
        while let Some((node, parent)) = stack.pop() {
            let index = (!node.is_root).then(|| {
                let (name, world_from_node) = (node.element.name.to_string(), affine(&node.node_to_world));
                push(&mut self.import.scene.nodes, Node { name, parent, world_from_node })
            });
            intact!(
                affine(&node.node_to_world).is_finite(),
                "node {:?} has a transform that is not finite",
                node.element.name
            );
            self.shown.extend(index.map(|index| (node, index)));
            let most = if node.attrib_type == ufbx::ElementType::LodGroup { 1 } else { usize::MAX };
            let children = node.children.iter().take(most).filter(|child| child.visible);
            stack.extend(children.collect::<Vec<_>>().into_iter().rev().map(|child| (&**child, index)));
        }
        Ok(())
    }
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}

fn vector(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}
