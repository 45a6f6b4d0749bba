//! A PLY header, and what each of its properties means.

use crate::{
    Error,
    error::{Result, intact, require},
    import::text::{self, Cursor},
    limits,
};

pub struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// From `comment TextureFile` lines.
    pub textures: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Text,
    Little,
    Big,
}

pub struct Element {
    pub name: String,
    pub kind: Kind,
    pub count: u64,
    pub properties: Vec<Property>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Vertex,
    Face,
    /// Lists of triangle strips, which -1 divides.
    Strips,
    Edge,
    Other,
}

#[derive(Clone, Copy)]
pub struct Property {
    /// The type of a list's length.
    pub length: Option<Scalar>,
    pub scalar: Scalar,
    pub role: Role,
    /// Which part of a position, normal, UV, colour or edge it is.
    pub axis: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Position,
    Normal,
    Uv,
    Colour,
    /// The mean colour of a Gaussian splat, as a spherical harmonic.
    Splat,
    End,
    Texture,
    Corners,
    CornerUvs,
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Header {
    /// The header, and the bytes after it.
    pub fn parse(file: &[u8]) -> Result<(Self, &[u8])> {
        let (mut cursor, mut encoding, mut elements, mut textures) = (Cursor::new(file), None, Vec::new(), Vec::new());
        cursor.next_line();
        intact!(cursor.word().eq_ignore_ascii_case(b"ply"), "the file does not start with `ply`");
        cursor.line();
        // A binary body may start with any byte, so the header's first line must tell how its last one ends.
        let is_crlf = cursor.rest.starts_with(b"\r\n");
        loop {
            intact!(cursor.next_line(), "the header has no `end_header`");
            let start = cursor;
            let expected = |wanted: &'static str| start.fault(wanted).within(file);
            match &lower(&mut cursor)[..] {
                "format" => {
                    encoding = Some(match &lower(&mut cursor)[..] {
                        "ascii" => Encoding::Text,
                        "binary_little_endian" => Encoding::Little,
                        "binary_big_endian" => Encoding::Big,
                        other => return Err(Error::damaged(format_args!("{other:?} is not a PLY format"))),
                    });
                }
                "element" => {
                    let element = Element::parse(&mut cursor, &elements);
                    elements.push(element.ok_or_else(|| expected("an element's name and count"))?);
                    let limit = limits::PLY_ELEMENTS;
                    require!(elements.len() <= limit, "the header is over the limit of {limit} kinds of element");
                }
                "property" => {
                    let element: &mut Element = elements.last_mut().ok_or_else(|| expected("an element"))?;
                    let property = Property::parse(&mut cursor, element.kind);
                    element.properties.push(property.ok_or_else(|| expected("a property of a known type"))?);
                }
                "comment" if lower(&mut cursor) == "texturefile" => textures.push(text::name(cursor.line())),
                "end_header" => break,
                _ => {}
            }
            cursor.line();
        }
        cursor.line();
        _ = (cursor.eat(b'\r') && !is_crlf) || cursor.eat(b'\n');
        let encoding = encoding.ok_or_else(|| Error::damaged("the header has no `format`"))?;
        // An element without properties takes no bytes, whatever its count.
        elements.retain(|element| !element.properties.is_empty());
        for element in elements.iter().filter(|element| element.count > 0) {
            element.check(cursor.rest.len())?;
        }
        Ok((Self { encoding, elements, textures }, cursor.rest))
    }
}

impl Element {
    fn parse(cursor: &mut Cursor, before: &[Self]) -> Option<Self> {
        let name = lower(cursor);
        let kind = match &name[..] {
            "vertex" | "vertices" => Kind::Vertex,
            "face" | "faces" => Kind::Face,
            "tristrips" => Kind::Strips,
            "edge" | "edges" => Kind::Edge,
            _ => Kind::Other,
        };
        let kind = if before.iter().any(|element| element.kind == kind) { Kind::Other } else { kind };
        Some(Self { name, kind, count: lower(cursor).parse().ok()?, properties: Vec::new() })
    }

    fn check(&self, body: usize) -> Result<()> {
        let has_all = |role: Role, axes: usize| (0..axes).all(|axis| self.find(role).any(|found| found.axis == axis));
        let (is_whole, needed) = match self.kind {
            Kind::Vertex => (has_all(Role::Position, 2), "x and y"),
            Kind::Face | Kind::Strips => (self.has(Role::Corners), "a list of vertex_indices"),
            Kind::Edge => (has_all(Role::End, 2), "vertex1 and vertex2"),
            Kind::Other => return Ok(()),
        };
        require!(is_whole, "the element {:?} lacks {needed}; export the file as a plain PLY", self.name);
        if self.count.saturating_mul(self.properties.len() as u64) > body as u64 {
            Err(super::too_few(self))
        } else {
            Ok(())
        }
    }

    fn find(&self, role: Role) -> impl Iterator<Item = &Property> {
        self.properties.iter().filter(move |property| property.role == role)
    }

    pub fn has(&self, role: Role) -> bool {
        self.find(role).next().is_some()
    }

    pub fn has_narrow_positions(&self) -> bool {
        self.find(Role::Position).all(|property| property.scalar == Scalar::F32)
    }

    /// What one step of a byte is in its colours' levels, if they are not bytes.
    pub fn colour_step(&self) -> u32 {
        if self.find(Role::Colour).any(|property| property.scalar.is_float()) { 255 } else { 257 }
    }
}

impl Property {
    fn parse(cursor: &mut Cursor, kind: Kind) -> Option<Self> {
        let first = lower(cursor);
        let length = if first == "list" { Some(Scalar::named(&lower(cursor))?) } else { None };
        let scalar = Scalar::named(&if length.is_some() { lower(cursor) } else { first })?;
        let name = lower(cursor);
        let (role, axis) = match (kind, length.is_some(), name.strip_prefix("diffuse_").unwrap_or(&name)) {
            (Kind::Vertex, false, "x") => (Role::Position, 0),
            (Kind::Vertex, false, "y") => (Role::Position, 1),
            (Kind::Vertex, false, "z") => (Role::Position, 2),
            (Kind::Vertex, false, "nx" | "normal_x") => (Role::Normal, 0),
            (Kind::Vertex, false, "ny" | "normal_y") => (Role::Normal, 1),
            (Kind::Vertex, false, "nz" | "normal_z") => (Role::Normal, 2),
            (Kind::Vertex, false, "s" | "u" | "texture_u" | "texture_s") => (Role::Uv, 0),
            (Kind::Vertex, false, "t" | "v" | "texture_v" | "texture_t") => (Role::Uv, 1),
            (Kind::Vertex, false, "f_dc_0") => (Role::Splat, 0),
            (Kind::Vertex, false, "f_dc_1") => (Role::Splat, 1),
            (Kind::Vertex, false, "f_dc_2") => (Role::Splat, 2),
            (Kind::Vertex | Kind::Face, false, "red" | "r") => (Role::Colour, 0),
            (Kind::Vertex | Kind::Face, false, "green" | "g") => (Role::Colour, 1),
            (Kind::Vertex | Kind::Face, false, "blue" | "b") => (Role::Colour, 2),
            (Kind::Vertex | Kind::Face, false, "alpha" | "a") => (Role::Colour, 3),
            (Kind::Face | Kind::Strips, true, "vertex_indices" | "vertex_index") => (Role::Corners, 0),
            (Kind::Face, true, "texcoord") => (Role::CornerUvs, 0),
            (Kind::Face, false, "texnumber") => (Role::Texture, 0),
            (Kind::Edge, false, "vertex1") => (Role::End, 0),
            (Kind::Edge, false, "vertex2") => (Role::End, 1),
            _ => (Role::Unknown, 0),
        };
        Some(Self { length, scalar, role, axis })
    }
}

impl Scalar {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "int64" => Self::I64,
            "uint64" => Self::U64,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return None,
        })
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

/// The next word, in lower case.
fn lower(cursor: &mut Cursor) -> String {
    let word = cursor.word();
    String::from_utf8_lossy(&word[..word.len().min(64)]).to_ascii_lowercase()
}
