//! The scale bar: a chequered bar of a round length, and that length, on a dark panel.

use glam::DVec2;

use super::numbers::{round_below, written};
use super::sheet::{LIGHT, MARGIN, Sheet};
use crate::bounds::Bounds;
use crate::{Cap, Colour, Shape};

/// Returns the column at which its panel ends.
pub fn draw(sheet: &mut Sheet<'_>, unit: &str) -> f64 {
    let ground_per_pixel = sheet.to_pixel.inverse().matrix2.x_axis.length();
    let (ground, digit) = round_below((128.0 * sheet.point).min(0.4 * sheet.image.max.x) * ground_per_pixel);
    let length = ground / ground_per_pixel;
    let label = sheet.text(format!("{} {unit}", written(ground, ground)).trim_end(), 8.0);
    let extent = DVec2::from(label.extent());

    let (margin, padding, thickness) = (sheet.whole(MARGIN), sheet.whole(6.0), sheet.whole(4.0));
    let corner = DVec2::new(margin, sheet.image.max.y - margin);
    let size = DVec2::new((length + extent.x).ceil() + 3.0 * padding + 2.0 * sheet.point, extent.y + 2.0 * padding);
    let panel = Bounds::between(corner, corner + size.round() * DVec2::new(1.0, -1.0));
    sheet.panel(panel, 4.0 * sheet.point);

    let start = DVec2::new(margin + padding + sheet.whole(1.0), (panel.centre().y - thickness / 2.0).round());
    let blocks = if digit == 2 { 4 } else { 5 };
    let at = |block: u32| [start.x + length * f64::from(block) / f64::from(blocks), start.y + thickness / 2.0];
    let bar = Shape::new().segments([[at(0), at(blocks)]], thickness, Cap::Butt);
    sheet.drawing.add(bar, Colour::hex(0x76818f));
    let lit = (0..blocks).step_by(2).map(|block| [at(block), at(block + 1)]);
    sheet.drawing.add(Shape::new().segments(lit, thickness, Cap::Butt), LIGHT);
    sheet.write(&label, panel.centre().with_x(start.x + length + padding + extent.x / 2.0), LIGHT, None);
    panel.max.x
}
