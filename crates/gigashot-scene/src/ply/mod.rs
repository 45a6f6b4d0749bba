//! The PLY importer: meshes, edges and point clouds, as text or in either byte order.

mod header;
mod rows;
mod values;

use std::ops::ControlFlow;

use self::{
    header::{Element, Encoding, Header, Kind, Role},
    rows::Rows,
    values::{Binary, Values},
};
use crate::{
    Array, Error, Scene, Transform,
    error::Result,
    files::SideFiles,
    import::{
        Attribute, Import, Levels, Look, NONE, Positions, Soup, colour_bytes, in_order,
        text::{self, Cursor},
    },
};

pub(crate) fn import(file: Array<u8>, files: SideFiles) -> Result<Scene> {
    let (mut import, text) = (Import::new(files), text::of(&file));
    let (header, mut body) = Header::parse(&text)?;
    let mut reader = Reader { textures: header.textures.len(), ..Reader::default() };
    let vertices = header.elements.iter().find(|element| element.kind == Kind::Vertex);
    if header.encoding != Encoding::Text && vertices.is_some_and(Element::has_narrow_positions) {
        reader.soup.positions = Positions::Narrow(Vec::new());
    }
    // Nothing after the last element of note is read.
    let wanted = header.elements.iter().rposition(|element| element.kind != Kind::Other).map_or(0, |last| last + 1);
    for element in header.elements[..wanted].iter().filter(|element| element.count > 0) {
        body = match header.encoding {
            Encoding::Text => reader.read(&text, body, element, text::pieces(body), Cursor::new),
            Encoding::Little => {
                reader.read(&text, body, element, Binary::<false>::pieces(body, element)?, Binary::<false>)
            }
            Encoding::Big => reader.read(&text, body, element, Binary::<true>::pieces(body, element)?, Binary::<true>),
        }?;
    }
    if vertices.is_some_and(|vertices| vertices.has(Role::Splat)) {
        import.unsupported("the shapes of Gaussian splats");
    }
    let soup = reader.finish(&header);
    let node = import.scene.add_node(import.files.scene_name(), None, Transform::IDENTITY)?;
    let mut parts = vec![(node, None); header.textures.len() + 1];
    for (part, name) in parts.iter_mut().zip(&header.textures).filter(|_| !soup.uvs[0].values.is_empty()) {
        let mut look = Look { colour: import.picture_file(name, ""), ..Look::default() };
        (look.material.name, look.material.roughness) = (name.clone(), 1.0);
        part.1 = Some(import.add_look(look)?);
    }
    import.scene.up = soup.surveyed_up();
    import.place(soup, &parts)?;
    import.finish(file)
}

/// Joins runs of rows into one soup.
#[derive(Default)]
struct Reader {
    soup: Soup,
    vertex_colours: Vec<Levels>,
    /// One for each triangle.
    face_colours: Vec<Levels>,
    corner_uvs: Vec<[f32; 2]>,
    textures: usize,
}

impl Reader {
    /// Reads an element from the start of `body`, and returns the rest. `pieces` may run past its end.
    fn read<'a, V: Values<'a>>(
        &mut self,
        file: &'a Array<u8>,
        body: &'a [u8],
        element: &Element,
        pieces: impl Iterator<Item = &'a [u8]> + Send,
        values: impl Fn(&'a [u8]) -> V + Sync,
    ) -> Result<&'a [u8]> {
        let mut left = element.count;
        let parse = |piece: &'a [u8], most: u64| Rows::parse(values(piece), element, most);
        let flow = in_order(
            file,
            pieces,
            |piece| parse(piece, element.count),
            |piece, mut rows| {
                // Only now is it known that this piece holds the start of the next element.
                if rows.count > left || rows.count == left && rows.fault.is_some() {
                    rows = parse(piece, left);
                }
                if let Some(fault) = rows.fault {
                    return ControlFlow::Break(Err(fault.within(file)));
                }
                left -= rows.count;
                let rest = &body[rows.rest.as_ptr().addr() - body.as_ptr().addr()..];
                self.append(element.kind, rows);
                if left == 0 { ControlFlow::Break(Ok(rest)) } else { ControlFlow::Continue(()) }
            },
        );
        flow.break_value().unwrap_or_else(|| Err(too_few(element)))
    }

    fn append(&mut self, kind: Kind, rows: Rows) {
        let (before, soup) = (self.soup.triangles.corners.len() / 3, &mut self.soup);
        if kind == Kind::Vertex {
            soup.positions.extend(&rows.positions);
            soup.normals.values.extend(rows.normals);
            soup.uvs[0].values.extend(rows.uvs);
            self.vertex_colours.extend(rows.colours);
        } else if kind == Kind::Edge {
            soup.lines.corners.extend(rows.corners);
        } else {
            soup.triangles.corners.extend(rows.corners);
            soup.polygons
                .extend(rows.polygons.iter().map(|&[first, count]| [first.wrapping_add(before as u32), count]));
            self.corner_uvs.extend(rows.uvs);
            self.face_colours.extend(rows.colours);
            for (start, texture) in rows.textures {
                soup.triangles.begin(before + start, texture.min(self.textures));
            }
        }
    }

    fn finish(self, header: &Header) -> Soup {
        let Self { mut soup, vertex_colours, face_colours, corner_uvs, .. } = self;
        let corners = soup.triangles.corners.len().min(NONE as usize) as u32;
        if !corner_uvs.is_empty() {
            let indices = (0..corners.min(corner_uvs.len() as u32)).collect();
            soup.uvs[0] = Attribute { values: corner_uvs, indices: Some(indices) };
        }
        let bytes = |kind: Kind, levels: Vec<Levels>| {
            let element = header.elements.iter().find(|element| element.kind == kind);
            colour_bytes(levels, element.map_or(255, Element::colour_step))
        };
        // MeshLab saves both, and one of them is then all of one colour.
        let varies = |colours: &[Levels]| colours.iter().any(|colour| *colour != colours[0]);
        let is_white = |colours: &[Levels]| colours.iter().all(|colour| *colour == [255; 4]);
        soup.colours = if varies(&face_colours) || !face_colours.is_empty() && is_white(&vertex_colours) {
            let indices = (0..corners.min((face_colours.len() * 3) as u32)).map(|corner| corner / 3).collect();
            Attribute { values: bytes(Kind::Face, face_colours), indices: Some(indices) }
        } else {
            Attribute { values: bytes(Kind::Vertex, vertex_colours), indices: None }
        };
        soup
    }
}

fn too_few(element: &Element) -> Error {
    Error::damaged(format_args!(
        "the header promises {} of {:?}, but the file ends sooner",
        element.count, element.name
    ))
}
