//! Joins runs of OBJ lines into one soup.

use std::collections::HashMap;

use super::lines::{BAD, FIRST_OWN, Lines, RELATIVE, Statement};
use crate::import::{Attribute, Levels, NONE, Run, Soup, colour_bytes, text::Cursor};

/// The names that hold for some shapes, as the file spells them.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Part<'a> {
    pub object: &'a [u8],
    pub group: &'a [u8],
    pub material: Option<&'a [u8]>,
}

/// All that the file says besides its geometry.
#[derive(Default)]
pub struct Outline<'a> {
    /// Those that have shapes.
    pub parts: Vec<Part<'a>>,
    pub libraries: Vec<&'a [u8]>,
    pub has_curves: bool,
}

#[derive(Default)]
pub struct Reader<'a> {
    soup: Soup,
    colours: Vec<Levels>,
    /// For UVs and for normals.
    lookups: [Lookup; 2],
    outline: Outline<'a>,
    part: Part<'a>,
    part_numbers: HashMap<Part<'a>, usize>,
    /// The triangles, lines and points that have been given to a part.
    settled: [usize; 3],
}

/// How the corners so far find an attribute. Most scans need no list of their own.
#[derive(Default)]
enum Lookup {
    #[default]
    Absent,
    ByPosition,
    Listed(Vec<u32>),
}

impl<'a> Reader<'a> {
    pub fn append(&mut self, mut lines: Lines<'a>) {
        let before = self.counts();
        let soup = &mut self.soup;
        if lines.has_relative {
            let [positions, uvs, normals] = &mut lines.corners;
            for indices in [positions, &mut lines.line_ends, &mut lines.points] {
                resolve(indices, soup.positions.len());
            }
            resolve(uvs, soup.uvs[0].values.len());
            resolve(normals, soup.normals.values.len());
        }
        if !lines.colours.is_empty() {
            self.colours.resize(soup.positions.len(), [0; 4]);
            self.colours.extend(lines.colours);
        }
        soup.positions.extend(&lines.positions);
        soup.uvs[0].values.extend(lines.uvs);
        soup.normals.values.extend(lines.normals);
        let [positions, attributes @ ..] = lines.corners;
        for (lookup, indices) in self.lookups.iter_mut().zip(attributes) {
            lookup.append(&soup.triangles.corners, &positions, indices);
        }
        soup.triangles.corners.extend(positions);
        soup.polygons
            .extend(lines.polygons.iter().map(|&[first, count]| [first.wrapping_add(before[0] as u32), count]));
        soup.lines.corners.extend(lines.line_ends);
        soup.points.corners.extend(lines.points);
        for (counts, statement, text) in lines.statements {
            let counts = [0, 1, 2].map(|kind| before[kind] + counts[kind]);
            self.settle(counts);
            match statement {
                Statement::Object => (self.part.object, self.part.group) = (text, &[]),
                Statement::Group => self.part.group = text,
                Statement::Material => self.part.material = Some(text),
                Statement::Library => self.outline.libraries.push(text),
                Statement::Curve => self.outline.has_curves = true,
                Statement::Smoothing => {
                    let group = Cursor::new(text).digits().unwrap_or(text.eq_ignore_ascii_case(b"on").into());
                    self.soup.smoothing.push(Run { start: counts[0], part: group as u32 as usize });
                }
            }
        }
    }

    pub fn finish(mut self) -> (Soup, Outline<'a>) {
        self.settle(self.counts());
        let Self { mut soup, colours, lookups: [uvs, normals], mut outline, part, .. } = self;
        let is_cloud = outline.parts.is_empty();
        outline.parts.extend(is_cloud.then_some(part));
        uvs.give_to(&mut soup.uvs[0], &soup.triangles.corners, soup.positions.len(), false);
        normals.give_to(&mut soup.normals, &soup.triangles.corners, soup.positions.len(), is_cloud);
        soup.colours.values = colour_bytes(colours, 255);
        // Only vertices without a colour have no alpha.
        soup.colours.values.iter_mut().filter(|colour| colour[3] == 0).for_each(|colour| *colour = [255; 4]);
        (soup, outline)
    }

    fn counts(&self) -> [usize; 3] {
        [self.soup.triangles.corners.len() / 3, self.soup.lines.corners.len() / 2, self.soup.points.corners.len()]
    }

    /// Gives the shapes up to these counts to the names that hold now.
    fn settle(&mut self, counts: [usize; 3]) {
        if counts != self.settled {
            let parts = &mut self.outline.parts;
            let number = *self.part_numbers.entry(self.part).or_insert_with(|| crate::build::push(parts, self.part));
            let Soup { triangles, lines, points, .. } = &mut self.soup;
            for (shapes, start) in [triangles, lines, points].into_iter().zip(self.settled) {
                shapes.begin(start, number);
            }
            self.settled = counts;
        }
    }
}

/// Makes relative indices count from the start of the file, which has `before` items before their run.
fn resolve(indices: &mut [u32], before: usize) {
    for index in indices.iter_mut().filter(|index| (RELATIVE..NONE).contains(index)) {
        let absolute = (*index as usize + before).checked_sub(FIRST_OWN as usize);
        *index = absolute.map_or(BAD, |absolute| absolute.min(BAD as usize) as u32);
    }
}

impl Lookup {
    /// Adds the `indices` of the corners at `positions`, which follow those at `before`.
    fn append(&mut self, before: &[u32], positions: &[u32], indices: Vec<u32>) {
        let mut list = match std::mem::take(self) {
            Self::Absent if indices.is_empty() => return,
            Self::Absent if before.is_empty() && indices == positions => return *self = Self::ByPosition,
            Self::ByPosition if indices == positions => return *self = Self::ByPosition,
            Self::Absent => Vec::new(),
            Self::ByPosition => before.to_vec(),
            Self::Listed(list) => list,
        };
        list.resize(before.len(), NONE);
        list.extend(indices);
        *self = Self::Listed(list);
    }

    /// A cloud has no corners, and its attributes go by position.
    fn give_to<T>(self, attribute: &mut Attribute<T>, corners: &[u32], positions: usize, is_cloud: bool) {
        match self {
            Self::Absent if is_cloud && attribute.values.len() == positions => {}
            Self::Absent => attribute.values = Vec::new(),
            Self::ByPosition if attribute.values.len() >= positions => {}
            // The list lets the indices be checked.
            Self::ByPosition => attribute.indices = Some(corners.to_vec()),
            Self::Listed(list) => attribute.indices = Some(list),
        }
    }
}
