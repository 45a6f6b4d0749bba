//! The map as its furniture sees it: a scale for sizes, a palette, and the room that is still free.

use gigashot_image::{Region, Size};
use glam::{DAffine2, DVec2};

use super::Omissions;
use crate::bounds::Bounds;
use crate::font::CAP_HEIGHT;
use crate::{Anchor, Colour, Drawing, Halo, Shape, Text, Weight};

pub const LIGHT: Colour = Colour::hex(0xf6f8fa);
pub const DARK: Colour = Colour::hex(0x0e1218);

/// From the image's edge to the scale bar and the north arrow, in points.
pub const MARGIN: f64 = 10.0;

/// Taken room is listed in this many squares along the longer side.
const SQUARES: usize = 64;

pub struct Sheet<'a> {
    pub drawing: &'a mut Drawing,
    pub image: Bounds,
    pub to_pixel: DAffine2,
    /// Pixels to a point, in which furniture is measured: one on a 512 px map.
    pub point: f64,
    pub omissions: Omissions,
    taken: Vec<Vec<Bounds>>,
}

impl<'a> Sheet<'a> {
    pub fn new(drawing: &'a mut Drawing, size: Size, to_pixel: DAffine2) -> Self {
        let image = Bounds::of(Region::whole(size));
        let longer = image.max.max_element().max(1.0);
        let point = (longer / 512.0).max((longer / 320.0).min(0.8));
        let taken = vec![Vec::new(); SQUARES * SQUARES];
        Self { drawing, image, to_pixel, point, omissions: Omissions::default(), taken }
    }

    /// A length in points as whole pixels, for edges that should be crisp.
    pub fn whole(&self, points: f64) -> f64 {
        (points * self.point).round().max(1.0)
    }

    /// Text whose capitals are `height` points tall, to the nearest pixel.
    pub fn text(&mut self, text: &str, height: f64) -> Text {
        let text = Text::new(text, self.whole(height) / CAP_HEIGHT, Weight::Bold);
        self.omissions.missing_glyphs.extend(text.missing());
        text
    }

    /// Writes text about `centre` with its baseline between two rows of pixels.
    pub fn write(&mut self, text: &Text, centre: DVec2, colour: Colour, halo: Option<Halo>) {
        let baseline = (centre.y + text.extent()[1] / 2.0).round();
        self.drawing.add_text(text, [centre.x, baseline], Anchor([0.5, 1.0]), colour, halo);
    }

    /// Draws a dark panel with round corners, and takes its room.
    pub fn panel(&mut self, bounds: Bounds, corner_radius: f64) {
        let Bounds { min, max } = bounds.grown(-corner_radius);
        let core = Shape::new().polygon([[min.x, min.y], [max.x, min.y], [max.x, max.y], [min.x, max.y]]);
        // A faint rim keeps its outline on a dark map.
        self.drawing.add(core.clone().grown(corner_radius + 0.8 * self.point), LIGHT.with_alpha(0.1));
        self.drawing.add(core.grown(corner_radius), DARK.with_alpha(0.98));
        self.take(bounds.grown(self.point));
    }

    fn squares(&self, bounds: Bounds) -> impl Iterator<Item = usize> + use<> {
        let per_pixel = SQUARES as f64 / self.image.max.max_element();
        let [left, top, right, bottom] = [bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y]
            .map(|at| ((at * per_pixel) as usize).min(SQUARES - 1));
        (top..=bottom).flat_map(move |y| (left..=right).map(move |x| y * SQUARES + x))
    }

    pub fn take(&mut self, bounds: Bounds) {
        self.squares(bounds).for_each(|square| self.taken[square].push(bounds));
    }

    /// Takes the room if it is free and within the image.
    pub fn try_take(&mut self, bounds: Bounds) -> bool {
        let is_free = self.image.holds(bounds)
            && !self.squares(bounds).any(|square| self.taken[square].iter().any(|taken| taken.meets(bounds)));
        if is_free {
            self.take(bounds);
        }
        is_free
    }

    /// The nearest centre at which a box reaching `half` each way is `inset` points within the image, if it fits.
    pub fn slid_inside(&self, centre: DVec2, half: DVec2, inset: f64) -> DVec2 {
        let reach = half + inset * self.point;
        centre.min(self.image.max - reach).max(reach)
    }
}

/// The unit vector `degrees` clockwise from the top of the image.
pub fn heading(degrees: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    DVec2::new(sin, -cos)
}
