//! Lines at round ground coordinates, numbered where they meet the edge.

use glam::DVec2;

use super::FurnitureError;
use super::numbers::{round_above, written};
use super::sheet::{DARK, LIGHT, Sheet};
use crate::bounds::Bounds;
use crate::{Cap, Colour, Shape};

/// The most lines along the longer side.
const MOST_LINES: f64 = 4096.0;

/// A grid on the ground's axes.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// Ground units between lines, or else a round number that gives four to ten along the longer side.
    pub spacing: Option<f64>,
    /// The names of the ground's axes. They are written before coordinates when the grid is turned.
    pub axes: [char; 2],
}

/// A line that has a number.
pub struct Numbered {
    text: String,
    /// Where it meets the image's edge, the top or left end first.
    ends: [DVec2; 2],
}

/// The part within `image` of the line through `through` along `along`.
fn clipped(image: Bounds, through: DVec2, along: DVec2) -> Option<[DVec2; 2]> {
    let (a, b) = ((image.min - through) / along, (image.max - through) / along);
    let (from, to) = (a.min(b).max_element(), a.max(b).min_element());
    (from < to && (to - from).is_finite()).then(|| [through + along * from, through + along * to])
}

pub fn draw_lines(sheet: &mut Sheet<'_>, grid: &Grid) -> Result<Vec<Numbered>, FurnitureError> {
    let (image, point, to_ground) = (sheet.image, sheet.point, sheet.to_pixel.inverse());
    let gradients = to_ground.matrix2.transpose().to_cols_array_2d().map(DVec2::from);
    let ground_per_pixel = gradients[0].length().max(gradients[1].length());
    let roomy = 52.0 * point * ground_per_pixel;
    let least = (image.max.max_element() / MOST_LINES).max(3.0) * ground_per_pixel;
    let spacing = grid.spacing.unwrap_or_else(|| round_above(roomy.max(least)));
    if !(spacing >= least && spacing.is_finite()) {
        return Err(FurnitureError::GridSpacing { spacing, least: round_above(least) });
    }
    let numbered_every = round_above((roomy / spacing).max(1.0)).round() as i64;
    let is_turned = gradients[0].y.abs() > 1e-6 * gradients[0].x.abs();
    // A long slanted segment has a large box, which every cell in it would have to look into.
    let pieces = if is_turned { 32 } else { 1 };

    let (mut lines, mut numbered) = ([Shape::new(), Shape::new()], Vec::new());
    let width = point.min(spacing / ground_per_pixel / 16.0);
    for (axis, gradient) in gradients.into_iter().enumerate() {
        let (middle, reach) = (to_ground.transform_point2(image.centre())[axis], gradient.abs().dot(image.half()));
        let along = gradient.perp().normalize();
        let along = along * if along.x.abs() > along.y.abs() { along.x } else { along.y }.signum();
        for index in ((middle - reach) / spacing).ceil() as i64..=((middle + reach) / spacing).floor() as i64 {
            let value = index as f64 * spacing;
            let through = image.centre() + gradient * ((value - middle) / gradient.length_squared());
            let Some(ends) = clipped(image.grown(-0.01), through, along) else { continue };
            let [from, to] = [ends[0] - along * 16.0 * point, ends[1] + along * 16.0 * point];
            let points = (0..=pieces).map(|piece| from.lerp(to, f64::from(piece) / f64::from(pieces)).to_array());
            let is_numbered = index % numbered_every == 0;
            let kind = &mut lines[usize::from(is_numbered)];
            *kind = std::mem::take(kind).polyline(points, width, Cap::Round);
            if is_numbered {
                let name = if is_turned { format!("{} ", grid.axes[axis]) } else { String::new() };
                numbered.push(Numbered { text: name + &written(value, spacing), ends });
            }
        }
    }
    for (lines, strength) in lines.into_iter().zip([0.35, 1.0]) {
        sheet.drawing.add(lines.clone().grown(0.6 * width), DARK.with_alpha(0.52 * strength));
        sheet.drawing.add(lines, LIGHT.with_alpha(0.25 * strength));
    }
    Ok(numbered)
}

/// Puts each number on a tab on its line, near the top or left edge, where there is room.
pub fn draw_coordinates(sheet: &mut Sheet<'_>, lines: &[Numbered]) {
    for Numbered { text, ends: [from, to] } in lines {
        let text = sheet.text(text, 7.0);
        let half = DVec2::from(text.extent()) / 2.0 + DVec2::new(sheet.whole(3.0), sheet.whole(2.0));
        let room = Bounds { min: sheet.image.min + half, max: sheet.image.max - half }.grown(-sheet.whole(2.0));
        let Some([centre, _]) = clipped(room, *from, *to - *from) else { continue };
        let centre = centre.with_y((centre.y - half.y).round() + half.y);
        // A line that runs close along the edge would be numbered far from its end.
        let is_at_end = centre.distance(*from) < 3.0 * half.length() + 4.0 * sheet.point;
        if is_at_end && sheet.try_take(Bounds::around(centre, half + sheet.point)) {
            sheet.panel(Bounds::around(centre, half), 2.5 * sheet.point);
            sheet.write(&text, centre, Colour::hex(0xc9d1da), None);
        }
    }
}
