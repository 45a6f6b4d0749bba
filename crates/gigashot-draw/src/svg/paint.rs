//! Colours, gradients, patterns and images.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use usvg::tiny_skia_path::PathBuilder;
use usvg::{BaseGradient, Color, ImageKind, ImageRendering, Paint, Pattern, SpreadMethod};

use super::SvgError;
use super::convert::{Converter, affine, bounds_of, moved, stencil, stretch};
use crate::Shape;
use crate::ink::{Cone, Gradient, Ink, Picture, Spread};
use crate::layers::{Group, Item, Layer, Mask};

const MOST_TEXELS: f64 = (1 << 28) as f64;

fn codes(Color { red, green, blue }: Color, alpha: f32) -> [f32; 4] {
    let [red, green, blue] = [red, green, blue].map(|code| f32::from(code) / 255.0);
    [red, green, blue, alpha]
}

/// `to_unit` leads from the gradient's own coordinates to those in which it is measured.
fn gradient(base: &BaseGradient, opacity: f32, to_pixel: DAffine2, to_unit: DAffine2, cone: Option<Cone>) -> Ink {
    let stop = |stop: &usvg::Stop| (stop.offset().get(), codes(stop.color(), stop.opacity().get() * opacity));
    Ink::Gradient(Box::new(Gradient {
        from_pixel: to_unit * (to_pixel * affine(base.transform())).inverse(),
        cone,
        spread: match base.spread_method() {
            SpreadMethod::Pad => Spread::Pad,
            SpreadMethod::Reflect => Spread::Reflect,
            SpreadMethod::Repeat => Spread::Repeat,
        },
        stops: base.stops().iter().map(stop).collect(),
    }))
}

impl Converter<'_> {
    pub fn paint(
        &mut self,
        shape: &Shape,
        rule: i32,
        (paint, opacity): (&Paint, f32),
        to_pixel: DAffine2,
    ) -> Result<Option<Item>, SvgError> {
        let point = |x: f32, y: f32| DVec2::new(x.into(), y.into());
        let ink = match paint {
            _ if shape.edges.is_empty() || opacity == 0.0 => return Ok(None),
            Paint::Color(colour) => Ink::Flat(codes(*colour, 1.0).map(|channel| channel * opacity)),
            Paint::LinearGradient(line) => {
                self.spend(line.stops().len(), 0.0)?;
                let (from, to) = (point(line.x1(), line.y1()), point(line.x2(), line.y2()));
                // One with no length has its last colour throughout.
                let (slope, start) =
                    if from == to { (DVec2::ZERO, 1.0) } else { ((to - from) / from.distance_squared(to), 0.0) };
                let to_unit = DAffine2::from_cols_array(&[slope.x, 0.0, slope.y, 0.0, start - slope.dot(from), 0.0]);
                gradient(line, opacity, to_pixel, to_unit, None)
            }
            Paint::RadialGradient(rings) => {
                self.spend(rings.stops().len(), 0.0)?;
                let (focus, radius) = (point(rings.fx(), rings.fy()), f64::from(rings.r().get()));
                let to_unit = DAffine2::from_scale(DVec2::splat(1.0 / radius)) * DAffine2::from_translation(-focus);
                let shift = to_unit.transform_point2(point(rings.cx(), rings.cy())).as_vec2().into();
                let first_radius = rings.fr().get() / rings.r().get();
                gradient(
                    rings,
                    opacity,
                    to_pixel,
                    to_unit,
                    Some(Cone { first_radius, shift, growth: 1.0 - first_radius }),
                )
            }
            Paint::Pattern(pattern) => {
                return Ok(Some(Item::Group(Group {
                    opacity,
                    ..self.tiles(pattern, stencil(shape, rule), to_pixel)?
                })));
            }
        };
        Ok(Some(Item::Layer(Layer::new(shape, rule, ink))))
    }

    /// Each tile of a pattern that shows through the mask, as shapes of its own.
    fn tiles(&mut self, pattern: &Pattern, mask: Mask, outer: DAffine2) -> Result<Group, SvgError> {
        let (tile, mut shown) = (bounds_of(pattern.rect().to_rect()), mask.group.index.bounds());
        let (to_pixel, side) =
            (outer * affine(pattern.transform()) * DAffine2::from_translation(tile.min), tile.max - tile.min);
        (shown.min, shown.max) = (shown.min.max(self.image.min), shown.max.min(self.image.max));
        let reach = moved(shown, to_pixel.inverse());
        let (first, last) = ((reach.min / side + 1e-4).floor(), (reach.max / side - 1e-4).ceil());
        let (counts, rect) =
            ((last - first).max(DVec2::ZERO), pattern.rect().size().to_non_zero_rect(0.0, 0.0).to_rect());
        self.spend((32.0 * counts.element_product()) as usize, 0.0)?;
        let room = bounds_of(rect).grown(1e-6 * side.max_element());
        let overflows =
            pattern.root().layer_bounding_box().is_some_and(|content| !room.holds(bounds_of(content.to_rect())));
        let mut tiles = Vec::new();
        for at in 0..counts.element_product() as usize {
            let place = first + DVec2::new((at % counts.x as usize) as f64, (at / counts.x as usize) as f64);
            let to_pixel = to_pixel * DAffine2::from_translation(place * side);
            let mut tile = Group { is_added: true, ..Group::new(self.group(pattern.root(), to_pixel)?) };
            if overflows {
                tile.masks.push(self.window(rect, to_pixel)?);
            }
            tiles.push(Item::Group(tile));
        }
        Ok(Group { masks: vec![mask], ..Group::new(tiles) })
    }

    pub fn picture(&mut self, image: &usvg::Image, to_pixel: DAffine2) -> Result<Option<Item>, SvgError> {
        let rect = image.size().to_non_zero_rect(0.0, 0.0).to_rect();
        let file = match image.kind() {
            ImageKind::SVG(tree) => {
                let masks = vec![self.window(rect, to_pixel)?];
                return Ok(Some(Item::Group(Group { masks, ..Group::new(self.group(tree.root(), to_pixel)?) })));
            }
            ImageKind::JPEG(file) | ImageKind::PNG(file) | ImageKind::GIF(file) | ImageKind::WEBP(file) => file,
        };
        let (shape, key) =
            (self.flatten(&PathBuilder::from_rect(rect), to_pixel, f64::INFINITY)?, Arc::as_ptr(file).addr());
        if !self.bitmaps.contains_key(&key) && !shape.edges.is_empty() {
            self.texels += f64::from(rect.width()) * f64::from(rect.height());
            if self.texels > MOST_TEXELS {
                return Err(SvgError::Limit("its images are over the limit of 268 million pixels in all"));
            }
            let decoded = self.host.decode(file).map(Arc::new);
            self.warnings.extend(decoded.as_ref().err().map(|fault| format!("an image is left out: {fault}")));
            self.bitmaps.insert(key, decoded.into_iter().collect());
        }
        let Some(levels) = self.bitmaps.get_mut(&key).filter(|levels| !levels.is_empty()) else { return Ok(None) };
        let (mut from_pixel, mut level) = (to_pixel.inverse(), 0);
        while stretch(from_pixel) > 1.5 && levels[level].size != [1, 1] {
            (from_pixel, level) = (DAffine2::from_scale(DVec2::splat(0.5)) * from_pixel, level + 1);
            if levels.len() == level {
                levels.push(Arc::new(levels[level - 1].halved()));
            }
        }
        let is_smooth = level > 0
            || matches!(
                image.rendering_mode(),
                ImageRendering::OptimizeQuality | ImageRendering::Smooth | ImageRendering::HighQuality
            );
        let ink = Ink::Picture(Box::new(Picture { from_pixel, bitmap: levels[level].clone(), is_smooth }));
        Ok(Some(Item::Layer(Layer::new(&shape, Layer::NON_ZERO, ink))))
    }
}
