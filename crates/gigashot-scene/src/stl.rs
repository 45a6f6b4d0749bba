//! The STL importer. Faces are flat, so their normals are not read.

use std::ops::ControlFlow;

use rayon::prelude::*;

use crate::{
    Array, Error, Scene, Transform, Up,
    error::{Result, intact},
    files::SideFiles,
    import::{
        Attribute, Import, Positions, Soup, in_order,
        text::{self, Cursor, Fault},
    },
    mesh::CHUNK,
};

const HEADER: usize = 84;
const FACET: usize = 50;

pub(crate) fn import(file: Array<u8>, files: SideFiles) -> Result<Scene> {
    let (mut import, mut soup, mut names) = (Import::new(files), Soup::default(), vec![String::new()]);
    if is_binary(&file) {
        read_binary(&file, &mut soup)?;
    } else {
        read_text(&text::of(&file), &mut soup, &mut names)?;
    }
    let count = u32::try_from(soup.positions.len()).unwrap_or(u32::MAX);
    soup.triangles.corners = (0..count).into_par_iter().with_min_len(CHUNK).collect();
    let parts = names.into_iter().map(|name| {
        let name = if name.is_empty() { import.files.scene_name() } else { name };
        Ok((import.scene.add_node(name, None, Transform::IDENTITY)?, None))
    });
    let parts = parts.collect::<Result<Vec<_>>>()?;
    import.place(soup, &parts)?;
    import.scene.up = Some(Up::Z);
    import.finish(file)
}

/// The number of facets that a binary file says it has.
fn promised(file: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*file.get(HEADER - 4..)?.first_chunk()?).into())
}

/// Whether the file is exactly as long as a binary one of its header.
pub(crate) fn has_binary_length(file: &[u8]) -> bool {
    promised(file).is_some_and(|count| count * FACET as u64 + HEADER as u64 == file.len() as u64)
}

/// Binary headers may start with `solid` too, so this goes by the length, and then by bytes that text never has.
fn is_binary(file: &[u8]) -> bool {
    let has_zero = file.get(HEADER - 4..).is_some_and(|body| body.iter().take(4 + FACET).any(|&byte| byte == 0));
    has_binary_length(file) || has_zero && encoding_rs::Encoding::for_bom(file).is_none()
}

fn read_binary(file: &Array<u8>, soup: &mut Soup) -> Result<()> {
    intact!(file.len() >= HEADER, "the file ends in its header");
    let (facets, count) = (file[HEADER..].as_chunks::<FACET>().0, promised(file).unwrap_or(0) as usize);
    intact!(count <= facets.len(), "the header promises {count} triangles, but there are only {}", facets.len());
    // A writer that cannot seek leaves the count at zero.
    let facets = if count == 0 { facets } else { &facets[..count] };
    let corners = |facet: &[u8; FACET]| {
        let number = |at: usize| f32::from_le_bytes(facet[12..].as_chunks().0[at]);
        [0, 3, 6].map(|first| [number(first), number(first + 1), number(first + 2)])
    };
    let positions: Vec<[[f32; 3]; 3]> = facets.par_iter().with_min_len(CHUNK).map(corners).collect();
    soup.positions = Positions::Narrow(positions.into_flattened());
    soup.colours = Attribute { values: colours(&file[..HEADER - 4], facets), indices: None };
    file.release();
    Ok(())
}

/// A colour for each corner, if any facet has one. Five bits a channel: Materialise's files, which have `COLOR=` in the
/// header, put red lowest and clear the top bit; VisCAM's put blue lowest and set it.
fn colours(header: &[u8], facets: &[[u8; FACET]]) -> Vec<[u8; 4]> {
    let overall = memchr::memmem::find(header, b"COLOR=").and_then(|at| header[at + 6..].first_chunk::<3>());
    let own = |facet: &[u8; FACET]| {
        let bits = u16::from_le_bytes([facet[FACET - 2], facet[FACET - 1]]);
        let shifts = if overall.is_some() { [0, 5, 10] } else { [10, 5, 0] };
        let [red, green, blue] = shifts.map(|shift| ((bits >> shift & 31) * 255 / 31) as u8);
        ((bits >> 15 == 0) == overall.is_some() && bits != 0).then_some([red, green, blue, 255])
    };
    if overall.is_none() && facets.par_iter().with_min_len(CHUNK).all(|facet| own(facet).is_none()) {
        return Vec::new();
    }
    let [red, green, blue] = overall.copied().unwrap_or([203; 3]);
    facets.iter().flat_map(|facet| [own(facet).unwrap_or([red, green, blue, 255]); 3]).collect()
}

/// The vertices in a run of lines, and the solids that start among them.
#[derive(Default)]
struct Lines<'a> {
    vertices: Vec<[f64; 3]>,
    solids: Vec<(usize, &'a [u8])>,
    /// How many vertices come before each `endloop`.
    loop_ends: Vec<usize>,
    /// Whether its last word of note is `endsolid`.
    is_closed: Option<bool>,
}

fn read_text(text: &Array<u8>, soup: &mut Soup, names: &mut Vec<String>) -> Result<()> {
    let (mut is_closed, mut looped) = (true, 0);
    let flow = in_order(text, text::pieces(text), parse, |_, lines| {
        let (lines, before) = match lines {
            Ok(lines) => (lines, soup.positions.len()),
            Err(fault) => return ControlFlow::Break(fault.within(text)),
        };
        for end in lines.loop_ends {
            if before + end != std::mem::replace(&mut looped, before + end) + 3 {
                return ControlFlow::Break(Error::damaged("a facet does not have three vertices"));
            }
        }
        for (start, name) in lines.solids {
            names.truncate(if before + start == 0 { 0 } else { names.len() });
            soup.triangles.begin((before + start) / 3, names.len());
            names.push(text::name(name));
        }
        soup.positions.extend(&lines.vertices);
        is_closed = lines.is_closed.unwrap_or(is_closed);
        ControlFlow::Continue(())
    });
    flow.break_value().map_or(Ok(()), Err)?;
    intact!(soup.positions.len().is_multiple_of(3), "the file ends in the middle of a facet");
    if !is_closed {
        return Err(Error::damaged("the file ends without `endsolid`"));
    }
    Ok(())
}

fn parse(piece: &[u8]) -> std::result::Result<Lines<'_>, Fault<'_>> {
    let (mut cursor, mut lines) = (Cursor::new(piece), Lines::default());
    while cursor.next_line() {
        let is = |word: &[u8], keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        match cursor.word() {
            word if is(word, "vertex") => {
                lines.vertices.push(cursor.numbers()?);
                lines.is_closed = Some(false);
            }
            word if is(word, "endloop") => lines.loop_ends.push(lines.vertices.len()),
            word if is(word, "solid") => lines.solids.push((lines.vertices.len(), cursor.line())),
            word if is(word, "endsolid") || is(word, "end") && is(cursor.word(), "solid") => {
                lines.is_closed = Some(true);
                cursor.line();
            }
            _ => {}
        }
    }
    Ok(lines)
}
