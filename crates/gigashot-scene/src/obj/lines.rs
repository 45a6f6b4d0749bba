//! A run of OBJ lines, parsed without knowing what came before it.

use crate::import::{
    Levels, NONE, level,
    text::{Cursor, Fault},
};

/// Indices from here up count from the start of the run, and may reach back before it.
pub const RELATIVE: u32 = 1 << 31;
/// The index of the run's first item.
pub const FIRST_OWN: u32 = RELATIVE + (1 << 30);
/// An index that no file can have.
pub const BAD: u32 = RELATIVE - 1;

#[derive(Default)]
pub struct Lines<'a> {
    pub positions: Vec<[f64; 3]>,
    /// May stop short of the positions.
    pub colours: Vec<Levels>,
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    /// The position, the UV and the normal at each corner of the triangles. The last two may stop short.
    pub corners: [Vec<u32>; 3],
    pub polygons: Vec<[u32; 2]>,
    pub line_ends: Vec<u32>,
    pub points: Vec<u32>,
    /// Each with the number of triangles, lines and points before it.
    pub statements: Vec<([usize; 3], Statement, &'a [u8])>,
    pub has_relative: bool,
}

#[derive(Clone, Copy)]
pub enum Statement {
    Object,
    Group,
    Material,
    Library,
    Smoothing,
    Curve,
}

const STATEMENTS: [(&str, Statement); 7] = [
    ("o", Statement::Object),
    ("g", Statement::Group),
    ("usemtl", Statement::Material),
    ("s", Statement::Smoothing),
    ("mtllib", Statement::Library),
    ("curv", Statement::Curve),
    ("surf", Statement::Curve),
];

pub fn parse(piece: &[u8]) -> Result<Lines<'_>, Fault<'_>> {
    let (mut cursor, mut lines) = (Cursor::new(piece), Lines::default());
    while cursor.next_line() {
        match cursor.word() {
            b"v" | b"V" => lines.vertex(&mut cursor)?,
            b"f" | b"F" => lines.face(&mut cursor)?,
            [b'v' | b'V', b't' | b'T'] => {
                let u = cursor.number()?;
                let v = if cursor.has_word() { cursor.number()? } else { 0.0 };
                lines.uvs.push([u as f32, (1.0 - v) as f32]);
            }
            [b'v' | b'V', b'n' | b'N'] => lines.normals.push(cursor.numbers()?.map(|number| number as f32)),
            word => lines.other(word, &mut cursor)?,
        }
        cursor.line();
    }
    Ok(lines)
}

impl<'a> Lines<'a> {
    #[inline(always)]
    fn vertex(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Fault<'a>> {
        self.positions.push(cursor.numbers()?);
        // One more number is a weight; three are a colour.
        let mut colour = [255; 4];
        for channel in &mut colour[..3] {
            if !cursor.has_word() {
                return Ok(());
            }
            *channel = level(cursor.number()?);
        }
        self.colours.resize(self.positions.len() - 1, [0; 4]);
        self.colours.push(colour);
        Ok(())
    }

    #[inline(always)]
    fn face(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Fault<'a>> {
        let start = self.corners[0].len();
        let (mut first, mut previous, mut count) = ([NONE; 3], [NONE; 3], 0_u32);
        while cursor.has_word() {
            let corner = self.corner(cursor)?;
            if count == 0 {
                first = corner;
            } else if count >= 2 {
                let before = self.corners[0].len();
                for (list, corners) in self.corners.iter_mut().enumerate() {
                    if first[list] & previous[list] & corner[list] != NONE {
                        if corners.len() < before {
                            corners.resize(before, NONE);
                        }
                        corners.extend([first[list], previous[list], corner[list]]);
                    }
                }
            }
            (previous, count) = (corner, count.saturating_add(1));
        }
        if count > 3 {
            self.polygons.push([(start / 3) as u32, count - 2]);
        }
        Ok(())
    }

    /// `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    #[inline(always)]
    fn corner(&mut self, cursor: &mut Cursor<'a>) -> Result<[u32; 3], Fault<'a>> {
        let start = *cursor;
        let mut corner = [self.index(cursor, self.positions.len()), NONE, NONE];
        if cursor.eat(b'/') {
            corner[1] = self.index(cursor, self.uvs.len());
            if cursor.eat(b'/') {
                corner[2] = self.index(cursor, self.normals.len());
            }
        }
        if corner[0] == NONE || !cursor.at_word_end() {
            return Err(start.fault("a vertex's number, from 1"));
        }
        Ok(corner)
    }

    /// `own` is how many of its kind the run has so far.
    #[inline(always)]
    fn index(&mut self, cursor: &mut Cursor<'a>, own: usize) -> u32 {
        match cursor.digits() {
            Some(number @ 1..) => (number - 1).min(BAD.into()) as u32,
            Some(number @ ..=-1) => {
                self.has_relative = true;
                let index = i64::from(FIRST_OWN) + own as i64 + number;
                if (RELATIVE.into()..NONE.into()).contains(&index) { index as u32 } else { BAD }
            }
            _ => NONE,
        }
    }

    fn other(&mut self, word: &[u8], cursor: &mut Cursor<'a>) -> Result<(), Fault<'a>> {
        if let b"l" | b"L" | b"p" | b"P" = word {
            let mut previous = None;
            while cursor.has_word() {
                let [vertex, ..] = self.corner(cursor)?;
                match word {
                    b"p" | b"P" => self.points.push(vertex),
                    _ => self.line_ends.extend(previous.replace(vertex).into_iter().flat_map(|start| [start, vertex])),
                }
            }
        } else if let Some((_, statement)) =
            STATEMENTS.iter().find(|(name, _)| word.eq_ignore_ascii_case(name.as_bytes()))
        {
            let counts = [self.corners[0].len() / 3, self.line_ends.len() / 2, self.points.len()];
            self.statements.push((counts, *statement, cursor.line()));
        }
        Ok(())
    }
}
