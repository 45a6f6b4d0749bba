//! The embedded font: Noto Sans, under the SIL Open Font License. Lengths are in ems.

use std::sync::LazyLock;

use glam::{DAffine2, DMat2, DVec2};
use ttf_parser::gpos::{PairAdjustment, PositioningSubtable};
use ttf_parser::{Face, GlyphId, Tag};

use crate::Point;
use crate::pen::Pen;

/// How heavy letters are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    /// For captions and running text.
    Regular,
    /// For small labels on busy pictures.
    Bold,
}

/// The height of capitals and digits.
pub const CAP_HEIGHT: f64 = 0.714;

pub struct Font {
    face: Face<'static>,
    /// The pair tables of each kerning lookup.
    kerning: Vec<Vec<PairAdjustment<'static>>>,
}

impl Font {
    pub fn of(weight: Weight) -> &'static Self {
        static FONTS: LazyLock<[Font; 2]> =
            LazyLock::new(|| [notosans::REGULAR_TTF, notosans::BOLD_TTF].map(Font::new));
        &FONTS[weight as usize]
    }

    fn new(bytes: &'static [u8]) -> Self {
        let face = Face::parse(bytes, 0).expect("the embedded font is sound");
        let table = face.tables().gpos.expect("the embedded font has kerning");
        let features = table.features.into_iter().filter(|feature| feature.tag == Tag::from_bytes(b"kern"));
        let lookups = std::collections::BTreeSet::from_iter(features.flat_map(|feature| feature.lookup_indices));
        let kerning = lookups.into_iter().filter_map(|index| table.lookups.get(index)).map(|lookup| {
            Vec::from_iter(lookup.subtables.into_iter().filter_map(|subtable| match subtable {
                PositioningSubtable::Pair(pairs) => Some(pairs),
                _ => None,
            }))
        });
        Self { kerning: kerning.collect(), face }
    }

    fn ems(&self, units: impl Into<f64>) -> f64 {
        units.into() / f64::from(self.face.units_per_em())
    }

    pub fn glyph(&self, character: char) -> Option<GlyphId> {
        self.face.glyph_index(character)
    }

    pub fn advance(&self, glyph: GlyphId) -> f64 {
        self.ems(self.face.glyph_hor_advance(glyph).unwrap_or(0))
    }

    /// What to add to the advance of `left` when `right` follows. In each lookup the first table with the pair counts.
    pub fn kerning(&self, left: GlyphId, right: GlyphId) -> f64 {
        let find = |pairs: &PairAdjustment<'static>| {
            let index = pairs.coverage().get(left)?;
            match pairs {
                PairAdjustment::Format1 { sets, .. } => sets.get(index)?.get(right),
                PairAdjustment::Format2 { classes, matrix, .. } => {
                    matrix.get((classes.0.get(left), classes.1.get(right)))
                }
            }
        };
        self.kerning
            .iter()
            .filter_map(|lookup| lookup.iter().find_map(find))
            .map(|pair| self.ems(pair.0.x_advance))
            .sum()
    }

    /// The glyph's loops at `size` pixels to the em, with the start of its baseline at `origin`.
    pub fn outline(&self, glyph: GlyphId, origin: DVec2, size: f64) -> Vec<Vec<Point>> {
        let scale = DVec2::new(1.0, -1.0) * self.ems(size);
        let mut pen = Pen::new(DAffine2::from_mat2_translation(DMat2::from_diagonal(scale), origin));
        self.face.outline_glyph(glyph, &mut pen);
        pen.loops
    }
}
