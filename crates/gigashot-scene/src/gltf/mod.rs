//! The glTF 2.0 importer.
//!
//! `container` and `schema` give the JSON; `views` and `accessor` give typed arrays; `animation`, `choices` and
//! `draco` rewrite the document into a plain, still one; the other modules fill the scene from that.
//! Every index and length in the file is checked where it is used, and no error depends on the order of threads.

mod accessor;
mod animation;
mod choices;
mod container;
mod draco;
mod embed;
mod extensions;
mod hierarchy;
mod keys;
mod layers;
mod lists;
mod material;
mod meshopt;
mod pose;
mod primitive;
mod rig;
mod schema;
mod shapes;
mod uri;
mod views;

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

pub use self::embed::EmbeddedMap;
use self::{accessor::Accessors, hierarchy::Hierarchy, schema::Document, views::Budget};
use crate::{Array, Choices, Loading, Node, Scene, error::Result, files::SideFiles};

struct Importer<'a> {
    document: &'a Document,
    accessors: &'a Accessors<'a>,
    files: SideFiles,
    /// By their index in the file, the images that were met: where each is in the scene, if it could be read.
    images: HashMap<usize, Option<usize>>,
    unsupported: BTreeSet<String>,
    scene: Scene,
}

pub(crate) fn import(file: Array<u8>, mut files: SideFiles, loading: &Loading) -> Result<Scene> {
    let (mut document, container) = container::parse(&file)?;
    let unsupported = extensions::unsupported(&document)?.into_iter().collect();
    let buffers = views::buffers(&document, container.binary.clone(), &mut files);
    let budget = Budget::new(files.contents().iter().chain([&file]).map(|bytes| bytes.len() as u64).sum());
    let mut views = views::views(&document, &buffers, &budget);

    let (animations, moment) = animation::read(&Accessors::new(&document, &views, &budget), loading)?;
    let warnings = moment.apply(&mut document, &container)?;
    if document.nodes.is_empty() {
        show_loose_meshes(&mut document);
    }
    let choices = Choices { animations, ..choices::apply(&mut document, loading) };
    let hierarchy = Hierarchy::new(&document)?;
    draco::unpack(&mut document, &mut views, &hierarchy.shown, &budget)?;

    let scene = Scene { choices, warnings, ..Scene::default() };
    let accessors = Accessors::new(&document, &views, &budget);

    let mut importer =
        Importer { document: &document, accessors: &accessors, files, images: HashMap::new(), unsupported, scene };
    let (placed, nodes) = rayon::join(|| importer.place_meshes(&hierarchy), || nodes(&document, &hierarchy));
    placed?;
    importer.scene.nodes = nodes;
    for (node, &index) in hierarchy.shown.iter().enumerate() {
        importer.place_rig(node, &document.nodes[index])?;
    }
    let Importer { mut scene, files, unsupported, .. } = importer;
    scene.warnings.extend(unsupported.iter().map(|name| format!("the picture leaves out {name} (not supported)")));
    scene.unsupported.extend(unsupported);
    (scene.up, scene.unit) = (Some(crate::Up::Y), Some(1.0));
    scene.files.extend(files.paths());
    scene.sources.extend([&file].into_iter().chain(files.contents()).cloned());
    accessors.free();
    let Document { nodes, meshes, materials, accessors, .. } = document;
    rayon::join(|| (free(meshes), free(views)), || (free(nodes), free(materials), free(accessors)));
    Ok(scene)
}

/// Drops a long list on all threads. Its many small parts take a tenth as long to free as to read.
fn free<T: Send>(list: Vec<T>) {
    list.into_par_iter().with_min_len(512).with_max_len(512).for_each(drop);
}

impl Importer<'_> {
    /// Notes a feature that the picture will lack.
    fn unsupported(&mut self, name: &str) {
        self.unsupported.insert(name.to_owned());
    }
}

/// A file of meshes alone is a library of parts, which is better shown than blank.
fn show_loose_meshes(document: &mut Document) {
    let meshes = document.meshes.iter().enumerate();
    let nodes = meshes.map(|(index, mesh)| schema::Node {
        name: mesh.name.clone(),
        mesh: Some(schema::Whole(index)),
        ..Default::default()
    });
    document.nodes = nodes.collect();
    document.scenes.clear();
}

fn nodes(document: &Document, hierarchy: &Hierarchy) -> Vec<Node> {
    let mut places: Vec<Option<usize>> = vec![None; document.nodes.len()];
    let nodes = hierarchy.shown.iter().enumerate().map(|(place, &index)| {
        places[index] = Some(place);
        Node {
            name: document.nodes[index].name.clone(),
            parent: hierarchy.parents[index].and_then(|parent| places[parent]),
            world_from_node: hierarchy.world_from_nodes[index],
        }
    });
    nodes.collect()
}
