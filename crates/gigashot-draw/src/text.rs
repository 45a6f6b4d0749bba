//! Lines of text, set left to right.

use std::collections::BTreeSet;

use glam::DVec2;
use ttf_parser::GlyphId;
use unicode_normalization::UnicodeNormalization;

use crate::font::{CAP_HEIGHT, Font};
use crate::{Point, Shape, Weight};

/// From one baseline to the next, in ems.
const LEADING: f64 = 1.2;

/// A place in a text's box, as shares of its width and height. The box runs from the top of the first line's capitals
/// to the last baseline. Lines are aligned by the same share of their width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor(pub [f64; 2]);

impl Anchor {
    /// The middle of the box.
    pub const CENTRE: Self = Self([0.5, 0.5]);
    /// The top of the capitals, at the left.
    pub const TOP_LEFT: Self = Self([0.0, 0.0]);
    /// The start of the last baseline.
    pub const BASELINE: Self = Self([0.0, 1.0]);
}

/// Kerned text in Noto Sans, which has Latin, Greek and Cyrillic letters.
#[derive(Clone, Debug)]
pub struct Text {
    size: f64,
    weight: Weight,
    lines: Vec<Line>,
    missing: BTreeSet<char>,
}

/// In ems.
#[derive(Clone, Debug, Default)]
struct Line {
    glyphs: Vec<(GlyphId, f64)>,
    width: f64,
}

impl Text {
    /// Sets `text` at `size` pixels to the em. A line feed starts a new line.
    pub fn new(text: &str, size: f64, weight: Weight) -> Self {
        let font = Font::of(weight);
        let mut missing = BTreeSet::new();
        let lines = Vec::from_iter(text.lines().map(|characters| {
            let mut line = Line::default();
            for character in characters.nfc() {
                let drawn = if character.is_control() { ' ' } else { character };
                let glyph = font.glyph(drawn).unwrap_or_else(|| {
                    missing.insert(character);
                    GlyphId(0)
                });
                line.width += line.glyphs.last().map_or(0.0, |&(previous, _)| font.kerning(previous, glyph));
                line.glyphs.push((glyph, line.width));
                line.width += font.advance(glyph);
            }
            line
        }));
        Self { size, weight, lines, missing }
    }

    /// The characters that the font lacks. Each is drawn as an empty box.
    pub fn missing(&self) -> &BTreeSet<char> {
        &self.missing
    }

    /// The width and height of its box, in pixels. Accents and descenders reach about a quarter of an em beyond.
    pub fn extent(&self) -> [f64; 2] {
        let width = self.lines.iter().map(|line| line.width).fold(0.0, f64::max);
        [width * self.size, (CAP_HEIGHT + LEADING * self.lines.len().saturating_sub(1) as f64) * self.size]
    }

    /// The letters, with `anchor` at `at`.
    pub fn shape(&self, at: Point, Anchor([across, down]): Anchor) -> Shape {
        let top = DVec2::from(at) - DVec2::Y * self.extent()[1] * down;
        let loops = self.lines.iter().enumerate().flat_map(|(index, line)| {
            line.glyphs.iter().flat_map(move |&(glyph, x)| {
                let offset = DVec2::new(x - line.width * across, CAP_HEIGHT + LEADING * index as f64);
                Font::of(self.weight).outline(glyph, top + offset * self.size, self.size)
            })
        });
        loops.fold(Shape::new(), Shape::polygon)
    }
}
