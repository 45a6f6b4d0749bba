//! One storey's picture: how it is rendered, and what is drawn over it.

use gigashot_draw::{Cap, Drawing, Furniture, Grid, Shape, furnish};
use gigashot_render::{HalfSpace, Settings};
use glam::DVec3;

use super::{Below, CutLine, Map, Storey, field::Field, outlines, section::Section, slab::Slab};
use crate::{
    Error, light,
    options::{Colour, Samples, Spacing, Style, TimeOfDay},
    style::{self, RIM, WALL},
};

/// Maps of up to this many pixels take 16 samples, which keeps wires and thin roads in sight.
const SMALL_MAP: u64 = 1 << 20;
/// A plan's lines are found on a grid twice as fine as the map, but no larger than this.
const LARGEST_FIELD: f64 = 2048.0;
/// A cut line's width in millimetres on paper.
const PEN: f64 = 0.35;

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
        if let Some(slab) =
            self.slab(storey).filter(|_| self.options.cut_line.is_none_or(|CutLine(Colour([.., alpha]))| alpha > 0))
        {
            let section = Section::new(&self.subject, frame, slab.plane, self.options.head());
            let (usual_line, chosen) =
                (if self.options.look.style == Style::Plan { RIM } else { WALL }, self.options.cut_line);
            let [line, solid] = [usual_line, WALL].map(|usual| paint(chosen.map_or(usual, |CutLine(colour)| colour)));
            // The solids cover the inner half of each line, and all lines where bodies overlap.
            drawing.add(section.lines(self.pen_width().unwrap_or(1.6 * width)), line);
            if self.options.slab.is_none_or(|depths| depths.front == 0.0) {
                drawing.add(section.solids(), solid);
            }
        }
        drawing.append(self.artwork.drawing.clone());
        let warnings = self.furnish(&mut drawing, index, has_markers)?;
        Ok(Sheet { settings, drawing, warnings })
    }

    fn slab(&self, storey: Storey) -> Option<Slab> {
        storey.cut.map(|cut| Slab::new(&self.subject, &self.frame.vantage, &self.options, cut))
    }

    /// The width in pixels of a survey's cut line, which is far finer than a minimap's.
    pub(super) fn pen_width(&self) -> Option<f64> {
        let on_paper =
            self.options.output.dpi.filter(|_| self.options.scale.is_some()).map(|dpi| PEN * dpi.get() / 25.4);
        on_paper.or(self.options.is_section().then(|| self.frame.longer_side() / 1000.0)).map(|width| width.max(1.5))
    }

    /// The space that shows.
    pub(super) fn keep(&self, storey: Storey) -> Vec<HalfSpace> {
        let (up, range) = (self.frame.vantage.sheet.up, self.slab(storey).map(|slab| slab.range));
        let least = storey.min.filter(|_| self.options.below == Some(Below::Hide)).or(range.map(|range| range[0]));
        let side = |(height, inward): (Option<f64>, DVec3)| {
            height.filter(|height| height.is_finite()).map(|height| HalfSpace { point: up * height, inward })
        };
        [(range.map(|range| range[1]), -up), (least, up)].into_iter().filter_map(side).collect()
    }

    fn settings(&self, storey: Storey, linear: bool) -> Result<Settings, Error> {
        let (frame, compass, mut look) = (&self.frame, self.options.compass(), self.options.look.clone());
        look.background = Some(self.options.background());
        look.samples.get_or_insert(if frame.size.area() <= SMALL_MAP { Samples::Sixteen } else { Samples::Four });
        // From a side the sun follows the eye instead, since at noon a north wall would be dark.
        if look.sun.is_none() && !look.has_panorama() && self.options.is_from_above() {
            look.time_of_day = look.time_of_day.or(TimeOfDay::new(12, 0));
        }
        let (keep, below) = (self.keep(storey), self.options.below.unwrap_or_default());
        let heights = match (look.style, storey.floor) {
            _ if !self.options.is_from_above() => self.subject.heights(compass.up),
            // Each floor takes the middle of the ramp, so that one colour means "level with me" throughout.
            (Style::Plan | Style::Height, Some(floor)) => [-1.0, 1.0].map(|sign| floor + sign * self.options.head()),
            (Style::Plan | Style::Height, _) => Field::new(&self.subject, frame, &keep, 256.0)?.usual_heights(),
            _ => frame.heights,
        };
        Ok(Settings {
            keep,
            style: style::resolve(&look, frame.size, || heights),
            strokes: self.options.strokes.resolve(frame.size, self.options.output.dpi),
            dim_below: storey.min.filter(|_| below == Below::Dim),
            ..light::settings(&self.subject, &look, compass, frame.view().world_from_camera.matrix3, linear)?
        })
    }

    /// Adds the markers, grid, scale bar, arrow and caption, and gives the warnings.
    fn furnish(&self, drawing: &mut Drawing, index: usize, has_markers: bool) -> Result<Vec<String>, Error> {
        let (options, info, vantage) = (&self.options, self.info(), &self.frame.vantage);
        let on_floor = self.markers.iter().filter(|marker| has_markers && info.floor_at(marker.position) == index);
        let markers = on_floor.map(|marker| gigashot_draw::Marker {
            at: vantage.coordinates.transform_point3(marker.position.into()).truncate().into(),
            symbol: marker.symbol,
            colour: paint(marker.colour),
            label: marker.label.clone(),
        });
        let grid = |spacing| Grid { spacing, axes: vantage.names };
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
        let ground_to_pixel = info.world_to_pixel.map(|[a, b, c, d]| {
            let row = DVec3::new(a, b, c);
            (vantage.coordinates.matrix3 * row).with_z(row.dot(vantage.point(DVec3::ZERO)) + d).to_array()
        });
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
