//! The caption: plain text on a dark panel, at the bottom.

use glam::DVec2;

use super::sheet::{LIGHT, MARGIN, Sheet};
use crate::bounds::Bounds;
use crate::{Text, Weight};

/// An em, in points.
const SIZE: f64 = 8.0;

/// It stays right of the column `free_from`, and shrinks if it would take more than a third of the height.
pub fn draw(sheet: &mut Sheet<'_>, caption: &str, free_from: f64) {
    let image = sheet.image.max;
    let margin = sheet.whole(MARGIN).min((image.min_element() / 16.0).floor());
    let room = DVec2::new((image.x - free_from - 2.0 * margin).max(image.x / 4.0), image.y / 3.0);
    let mut size = SIZE * sheet.point;
    let (text, half) = loop {
        let text = Text::new(&broken(caption, room.x / size - 1.6), size, Weight::Regular);
        let half = DVec2::from(text.extent()) / 2.0 + DVec2::new(0.8, 0.6) * size;
        if (2.0 * half).cmple(room).all() {
            break (text, half);
        }
        size *= 0.85;
    };
    let column = (image.x / 2.0).max(free_from + margin + half.x).min(image.x - margin - half.x);
    let centre = DVec2::new(column, image.y - margin - half.y);
    sheet.omissions.missing_glyphs.extend(text.missing());
    sheet.panel(Bounds::around(centre, half), 0.4 * size);
    sheet.write(&text, centre, LIGHT, None);
}

/// The text with a line feed for each space at which a line would grow past `width` ems.
fn broken(text: &str, width: f64) -> String {
    let ems = |text: &str| Text::new(text, 1.0, Weight::Regular).extent()[0];
    let lines = text.lines().map(|line| {
        let mut used = 0.0;
        let words = line.split_inclusive(' ').map(|word| {
            let is_over = used > 0.0 && used + ems(word.trim_end()) > width;
            used = ems(word) + if is_over { 0.0 } else { used };
            format!("{}{word}", if is_over { "\n" } else { "" })
        });
        String::from_iter(words).replace(" \n", "\n")
    });
    Vec::from_iter(lines).join("\n")
}
