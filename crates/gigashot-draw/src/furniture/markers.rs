//! Symbols at places on the ground, and their labels.

use glam::DVec2;

use super::sheet::{DARK, LIGHT, Sheet, heading};
use crate::bounds::Bounds;
use crate::{Cap, Colour, Halo, Shape};

/// The outline of a marker. Each is centred on its place, but for the pin, whose tip is there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the names are the shapes")]
pub enum Symbol {
    #[default]
    Circle,
    Square,
    Diamond,
    Triangle,
    Star,
    Cross,
    Pin,
}

/// A place to point out.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    /// Its ground coordinates.
    pub at: [f64; 2],
    /// Its outline.
    pub symbol: Symbol,
    /// Its colour. It gets a light rim and a dark one.
    pub colour: Colour,
    /// What to write beside it.
    pub label: Option<String>,
}

impl Marker {
    /// An amber circle with no label.
    pub fn new(at: [f64; 2]) -> Self {
        Self { at, symbol: Symbol::Circle, colour: Colour::hex(0xffa514), label: None }
    }
}

impl Symbol {
    /// Its coloured core, and the room that it needs with its rims. Sizes are chosen to look equally heavy.
    fn core(self, at: DVec2, point: f64) -> (Shape, Bounds) {
        let place = |offset: DVec2| (at + offset * point).to_array();
        let ring = |corners: u32, turn: f64, radii: [f64; 2]| {
            let corner = |index: u32| heading(turn + 360.0 * f64::from(index) / f64::from(corners));
            Shape::new().polygon((0..corners).map(|index| place(corner(index) * radii[index as usize % 2])))
        };
        let (shape, reach) = match self {
            Self::Circle => (Shape::new().circle(at.into(), 4.0 * point), 4.0),
            Self::Square => (ring(4, 45.0, [4.9; 2]), 3.5),
            Self::Diamond => (ring(4, 0.0, [5.0; 2]), 5.0),
            Self::Triangle => (ring(3, 0.0, [5.6; 2]), 5.0),
            Self::Star => (ring(10, 0.0, [6.4, 3.0]), 6.0),
            Self::Cross => {
                let arms = [45.0, 135.0].map(|turn| [place(heading(turn) * 4.0), place(heading(turn) * -4.0)]);
                (Shape::new().segments(arms, 2.8 * point, Cap::Round), 4.2)
            }
            Self::Pin => {
                let head = DVec2::new(0.0, -11.0);
                let tail = [head + heading(120.0) * 4.5, DVec2::new(0.0, -2.0), head + heading(240.0) * 4.5];
                let shape = Shape::new().circle(place(head), 4.5 * point).polygon(tail.map(place));
                return (shape, Bounds::around(at - DVec2::Y * 9.0 * point, DVec2::new(7.0, 9.0) * point));
            }
        };
        (shape, Bounds::around(at, DVec2::splat((reach + 2.4) * point)))
    }
}

/// Where a label may go, best first: beside, above or below, then at a corner.
const SIDES: [[f64; 2]; 8] = [[1., 0.], [-1., 0.], [0., -1.], [0., 1.], [1., -1.], [1., 1.], [-1., -1.], [-1., 1.]];

pub fn draw(sheet: &mut Sheet<'_>, markers: &[Marker]) {
    let point = sheet.point;
    let mut shown = Vec::new();
    for (index, marker) in markers.iter().enumerate() {
        let at = sheet.to_pixel.transform_point2(marker.at.into());
        if at.is_finite() && sheet.image.grown(0.5).holds(Bounds::between(at, at)) {
            let (core, room) = marker.symbol.core(at, point);
            sheet.take(room);
            shown.push((index, core, room));
        } else {
            sheet.omissions.markers_outside.push(index);
        }
    }
    // Earlier markers matter more, so they lie on top.
    for (index, core, _) in shown.iter().rev() {
        let colour = markers[*index].colour;
        let [red, green, blue, _] = colour.light();
        // A pale core would melt into a light rim.
        let rim = if 0.21 * red + 0.72 * green + 0.07 * blue > 0.75 { DARK } else { LIGHT };
        sheet.drawing.add(core.clone().grown(2.4 * point), DARK);
        sheet.drawing.add(core.clone().grown(1.1 * point), rim);
        sheet.drawing.add(core.clone(), colour);
    }
    for (index, _, room) in shown {
        let label = markers[index].label.as_deref().unwrap_or_default().trim();
        if !label.is_empty() && !draw_label(sheet, label, room) {
            sheet.omissions.labels_hidden.push(index);
        }
    }
}

/// Writes the label on the first free side of `symbol`, if there is one.
fn draw_label(sheet: &mut Sheet<'_>, label: &str, symbol: Bounds) -> bool {
    let (text, point) = (sheet.text(label, 8.0), sheet.point);
    let half = DVec2::from(text.extent()) / 2.0 + DVec2::new(2.0, 4.0) * point;
    let centres = SIDES.map(|side| symbol.centre() + DVec2::from(side) * (symbol.half() + half + 0.5 * point));
    let centres = centres.map(|centre| sheet.slid_inside(centre, half, 2.5));
    let found = centres.into_iter().find(|&centre| sheet.try_take(Bounds::around(centre, half)));
    if let Some(centre) = found {
        sheet.write(&text, centre, LIGHT, Some(Halo { width: 1.8 * point, colour: DARK }));
    }
    found.is_some()
}
