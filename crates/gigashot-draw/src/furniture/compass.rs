//! The north arrow: an arrowhead on a dark disc, pointing at an upright N.

use glam::DVec2;

use super::sheet::{LIGHT, MARGIN, Sheet, heading};
use crate::bounds::Bounds;
use crate::{Colour, Shape};

pub fn draw(sheet: &mut Sheet<'_>, degrees: f64) {
    let (point, radius) = (sheet.point, sheet.whole(18.0));
    let inset = radius + sheet.whole(MARGIN);
    let centre = DVec2::new(sheet.image.max.x - inset, inset.min(sheet.image.centre().y));
    sheet.panel(Bounds::around(centre, DVec2::splat(radius)), radius);
    let north = heading(degrees);
    let at = |right: f64, ahead: f64| (centre + (north.perp() * right + north * ahead) * point).to_array();
    let [tip, notch] = [at(0.0, 4.0), at(0.0, -9.0)];
    sheet.drawing.add(Shape::new().polygon([tip, at(6.5, -12.5), notch, at(-6.5, -12.5)]), Colour::hex(0xff6a55));
    sheet.drawing.add(Shape::new().polygon([tip, at(6.5, -12.5), notch]), Colour::hex(0xc23a2c));
    let letter = sheet.text("N", 7.0);
    sheet.write(&letter, at(0.0, 10.0).into(), LIGHT, None);
}
