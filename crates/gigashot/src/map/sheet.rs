//! One storey's picture: how it is rendered, and what is drawn over it.

use gigashot_draw::{Cap, Drawing, Furniture, Grid, Shape, furnish};
use gigashot_render::{HalfSpace, Settings};
use glam::DVec3;

use super::{Below, Map, Storey, field::Field, outlines, section::Section};
use crate::{
    Error, light,
    options::{Colour, Samples, Spacing, Style, TimeOfDay},
    style::{self, RIM, WALL},
};

/// Maps of up to this many pixels take 16 samples, which keeps wires and thin roads in sight.
const SMALL_MAP: u64 = 1 << 20;
/// A plan's lines are found on a grid twice as fine as the map, but no larger than this.
const LARGEST_FIELD: f64 = 2048.0;

pub(super) struct Sheet {
    pub settings: Settings,
    pub drawing: Drawing,
    pub warnings: Vec<String>,
}

impl Map<'_> {
    /// `linear` tells that the file holds plain light. Without `has_markers` they are left to a page.
    pub(super) fn sheet(&self, index: usize, linear: bool, has_markers: bool) -> Result<Sheet, Error> {
        let (frame, storey) = (&self.frame, self.storeys[index]);
        let settings = self.settings(storey, linear)?;
        let (mut drawing, width) = (Drawing::new(), (frame.longer_side() / 400.0).max(1.25));
        if self.options.look.style == Style::Plan {
            let side = (2.0 * frame.longer_side()).min(LARGEST_FIELD);
            let (field, scale) = (Field::new(&self.subject, frame, &settings.keep, side)?, frame.longer_side() / side);
            let lowest = storey.min.filter(|_| self.options.below != Some(Below::Show));
            let shown = [lowest.unwrap_or(f64::NEG_INFINITY), storey.cut.unwrap_or(f64::INFINITY)];
            let found = outlines::find(&self.subject, &field, shown, 0.3 * self.options.head());
            for (is_rim, width, colour) in [(false, 0.8 * width, WALL), (true, width, RIM)] {
                let lines = found
                    .iter()
                    .filter(|line| line.is_rim == is_rim)
                    .map(|line| line.ends.map(|end| (end * scale).into()));
                drawing.add(Shape::new().segments(lines, width, Cap::Round), paint(colour));
            }
        }
        if let Some(cut) = storey.cut {
            let section = Section::new(&self.subject, frame, cut, self.options.head());
            // The solids cover the inner half of each line, and all lines where bodies overlap.
            drawing.add(
                section.lines(1.6 * width),
                paint(if self.options.look.style == Style::Plan { RIM } else { WALL }),
            );
            drawing.add(section.solids(), paint(WALL));
        }
        drawing.append(self.artwork.drawing.clone());
        let warnings = self.furnish(&mut drawing, index, has_markers)?;
        Ok(Sheet { settings, drawing, warnings })
    }

    fn settings(&self, storey: Storey, linear: bool) -> Result<Settings, Error> {
        let (frame, mut look) = (&self.frame, self.options.look.clone());
        look.background = Some(self.options.background());
        look.samples.get_or_insert(if frame.size.area() <= SMALL_MAP { Samples::Sixteen } else { Samples::Four });
        if look.sun.is_none() && !look.has_panorama() {
            look.time_of_day = look.time_of_day.or(TimeOfDay::new(12, 0));
        }
        let (up, below) = (frame.compass.up, self.options.below.unwrap_or_default());
        let side = |height: Option<f64>, inward: DVec3| height.map(|height| HalfSpace { point: up * height, inward });
        let keep: Vec<_> = [side(storey.cut, -up), side(storey.min.filter(|_| below == Below::Hide), up)]
            .into_iter()
            .flatten()
            .collect();
        let heights = match (look.style, storey.floor) {
            // Each floor takes the middle of the ramp, so that one colour means "level with me" throughout.
            (Style::Plan | Style::Height, Some(floor)) => [-1.0, 1.0].map(|sign| floor + sign * self.options.head()),
            (Style::Plan | Style::Height, _) => Field::new(&self.subject, frame, &keep, 256.0)?.usual_heights(),
            _ => frame.heights,
        };
        Ok(Settings {
            keep,
            style: style::resolve(&look, frame.size, || heights),
            dim_below: storey.min.filter(|_| below == Below::Dim),
            ..light::settings(&self.subject, &look, frame.compass, frame.view().world_from_camera.matrix3, linear)?
        })
    }

    /// Adds the markers, grid, scale bar, arrow and caption, and gives the warnings.
    fn furnish(&self, drawing: &mut Drawing, index: usize, has_markers: bool) -> Result<Vec<String>, Error> {
        let (options, info, second) = (&self.options, self.info(), self.options.up().ground_axis());
        let on_floor = self.markers.iter().filter(|marker| has_markers && info.floor_at(marker.position) == index);
        let markers = on_floor.map(|marker| gigashot_draw::Marker {
            at: [marker.position[0], marker.position[second]],
            symbol: marker.symbol,
            colour: paint(marker.colour),
            label: marker.label.clone(),
        });
        let grid = |spacing| Grid { spacing, axes: ['X', ['X', 'Y', 'Z'][second]] };
        let furniture = Furniture {
            markers: markers.collect(),
            grid: match options.grid.unwrap_or(Spacing::Off) {
                Spacing::Auto => Some(grid(None)),
                Spacing::Every(spacing) => Some(grid(Some(spacing))),
                Spacing::Off => None,
            },
            scale_bar: options.scale_bar.then(|| options.unit.clone().unwrap_or("m".into())),
            north: options.north_arrow.then_some(0.0),
            caption: options.overlay.caption.clone(),
        };
        if furniture == Furniture::default() {
            return Ok(Vec::new());
        }
        let ground_to_pixel = info.world_to_pixel.map(|row| [row[0], row[second], row[3]]);
        let left_out =
            furnish(drawing, self.frame.size, ground_to_pixel, &furniture).map_err(|error| error.to_string())?;
        let missing = String::from_iter(left_out.missing_glyphs);
        let warnings = [
            (left_out.markers_outside.len(), format!("{} markers lie off the map", left_out.markers_outside.len())),
            (
                left_out.labels_hidden.len(),
                format!("{} labels find no room, and are left out", left_out.labels_hidden.len()),
            ),
            (missing.len(), format!("the font has no {missing}, which show as boxes")),
        ];
        Ok(warnings
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(_, text)| format!("{}: {text}", self.subject.name()))
            .collect())
    }
}

fn paint(Colour(rgba): Colour) -> gigashot_draw::Colour {
    gigashot_draw::Colour(rgba.map(|channel| f32::from(channel) / 255.0))
}
