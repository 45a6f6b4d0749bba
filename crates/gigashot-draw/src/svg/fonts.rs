//! Every font family is the embedded one.

use std::collections::BTreeSet;

use usvg::{Font, FontData, FontFamily, FontKey, FontResolver, FontStyle, Text};

pub const FAMILY: &str = "Noto Sans";

pub struct Fonts;

impl FontResolver for Fonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        Some(FontKey(u64::from(font.weight() > 500) + 2 * u64::from(font.style() != FontStyle::Normal)))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, FontKey(key): FontKey) -> Option<FontData> {
        let files = [notosans::REGULAR_TTF, notosans::BOLD_TTF, notosans::ITALIC_TTF, notosans::BOLD_ITALIC_TTF];
        Some(FontData::new(*files.get(key as usize)?, 0))
    }
}

/// Warns of the families and characters that the text wants and does not get.
pub fn warn(text: &Text, warnings: &mut BTreeSet<String>) {
    let is_served = |family: &FontFamily| match family {
        FontFamily::Named(name) => name.eq_ignore_ascii_case(FAMILY),
        generic => *generic == FontFamily::SansSerif,
    };
    for span in text.chunks().iter().flat_map(|chunk| chunk.spans()) {
        if let Some(first) = span.font().families().first().filter(|_| !span.font().families().iter().any(is_served)) {
            warnings.insert(format!("text in {first} is set in {FAMILY}; to keep a font, convert the text to paths"));
        }
    }
    let glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
    let missing = glyphs.filter(|glyph| glyph.id.0 == 0).flat_map(|glyph| glyph.text.chars());
    let missing = String::from_iter(BTreeSet::from_iter(missing));
    if !missing.is_empty() {
        warnings.insert(format!("the font has no {missing}; convert that text to paths"));
    }
}
