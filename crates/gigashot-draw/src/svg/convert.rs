//! From usvg's tree to layers in the image's pixels.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use gigashot_image::{Region, Size};
use glam::{DAffine2, DVec2};
use ttf_parser::OutlineBuilder;
use usvg::tiny_skia_path::{Path, PathBuilder, PathSegment};
use usvg::{BlendMode, ClipPath, FillRule, MaskType, Node, PaintOrder, Rect, Transform};

use super::{SvgError, SvgHost, fonts};
use crate::bounds::Bounds;
use crate::ink::Ink;
use crate::layers::{Group, Item, Layer, Mask};
use crate::pen::Pen;
use crate::{Bitmap, Shape};

const MOST_EDGES: usize = 1 << 24;
/// What a node or a layer takes besides its edges, counted in edges.
const OVERHEAD: usize = 8;
/// How many times over the shapes may cover the image.
const MOST_COATS: f64 = 1024.0;
/// An outline as long as the image costs as much as this share of a coat.
const OUTLINE: f64 = 1.0 / 256.0;

const TOO_INTRICATE: SvgError = SvgError::Limit("at this size it is over the limit of 16 million edges");

const ALPHA: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const LUMINANCE: [f32; 4] = [0.2125, 0.7154, 0.0721, 0.0];

pub struct Converter<'a> {
    pub image: Bounds,
    pub host: &'a dyn SvgHost,
    pub warnings: &'a mut BTreeSet<String>,
    /// By the address of its file: a picture, and those of its halvings that were needed.
    pub bitmaps: HashMap<usize, Vec<Arc<Bitmap>>>,
    pub texels: f64,
    edges: usize,
    coats: f64,
}

pub fn affine(Transform { sx, ky, kx, sy, tx, ty }: Transform) -> DAffine2 {
    DAffine2::from_cols_array(&[sx, ky, kx, sy, tx, ty].map(f64::from))
}

/// The box round a rectangle that has been moved.
pub fn moved(Bounds { min, max }: Bounds, transform: DAffine2) -> Bounds {
    let corners = [min, max, min.with_x(max.x), max.with_x(min.x)].map(|corner| transform.transform_point2(corner));
    Bounds::between(corners[0], corners[1]).union(Bounds::between(corners[2], corners[3]))
}

pub fn bounds_of(rect: Rect) -> Bounds {
    Bounds::between(
        DVec2::new(rect.left().into(), rect.top().into()),
        DVec2::new(rect.right().into(), rect.bottom().into()),
    )
}

/// The most that a transform stretches either axis.
pub fn stretch(transform: DAffine2) -> f64 {
    transform.matrix2.x_axis.length().max(transform.matrix2.y_axis.length())
}

impl<'a> Converter<'a> {
    pub fn new(size: Size, host: &'a dyn SvgHost, warnings: &'a mut BTreeSet<String>) -> Self {
        let image = Bounds::of(Region::whole(size));
        Self { image, host, warnings, bitmaps: HashMap::new(), texels: 0.0, edges: 0, coats: 0.0 }
    }

    /// Counts work, which must stay within the limits.
    pub fn spend(&mut self, edges: usize, coats: f64) -> Result<(), SvgError> {
        (self.edges, self.coats) = (self.edges.saturating_add(edges).saturating_add(OVERHEAD), self.coats + coats);
        if self.coats > MOST_COATS {
            return Err(SvgError::Limit("its shapes cover the picture over 1024 times"));
        }
        if self.edges > MOST_EDGES { Err(TOO_INTRICATE) } else { Ok(()) }
    }

    /// The share of the image within some bounds.
    fn share(&self, bounds: Bounds) -> f64 {
        ((bounds.max.min(self.image.max) - bounds.min.max(self.image.min)).max(DVec2::ZERO) / self.image.max)
            .element_product()
    }

    pub fn group(&mut self, group: &usvg::Group, outer: DAffine2) -> Result<Vec<Item>, SvgError> {
        let (to_pixel, coats_before, mut items) = (outer * affine(group.transform()), self.coats, Vec::new());
        for child in group.children() {
            self.spend(0, 0.0)?;
            match child {
                Node::Group(inner) => items.extend(self.group(inner, to_pixel)?),
                Node::Path(path) if path.is_visible() => items.extend(self.path(path, to_pixel)?),
                Node::Image(image) if image.is_visible() => items.extend(self.picture(image, to_pixel)?),
                Node::Text(text) => {
                    fonts::warn(text, self.warnings);
                    items.extend(self.group(text.flattened(), to_pixel)?);
                }
                _ => {}
            }
        }
        if !group.filters().is_empty() {
            self.warnings.insert("filters, such as blurs and shadows, are left out".into());
        }
        if group.blend_mode() != BlendMode::Normal {
            self.warnings.insert(format!("the blend mode `{}` is drawn as normal", group.blend_mode()));
        }
        let opacity = group.opacity().get();
        if items.is_empty() || (opacity == 1.0 && group.clip_path().is_none() && group.mask().is_none()) {
            return Ok(items);
        }
        let mut whole = Group { opacity, ..Group::new(items) };
        self.spend(0, self.share(whole.index.bounds()).min(self.coats - coats_before))?;
        for clip in std::iter::successors(group.clip_path(), |clip: &&ClipPath| clip.clip_path()) {
            let shapes = self.only_within(whole.index.bounds(), |this| {
                this.group(clip.root(), to_pixel * affine(clip.transform()))
            })?;
            whole.masks.push(Mask { group: Group::new(shapes), weights: ALPHA });
        }
        for mask in std::iter::successors(group.mask(), |mask: &&usvg::Mask| mask.mask()) {
            let weights = if mask.kind() == MaskType::Alpha { ALPHA } else { LUMINANCE };
            whole.masks.push(Mask { group: Group::new(self.group(mask.root(), to_pixel)?), weights });
            whole.masks.push(self.window(mask.rect().to_rect(), to_pixel)?);
        }
        Ok(vec![Item::Group(whole)])
    }

    /// Runs `convert` for shapes that are painted only where the group that they mask is.
    fn only_within<T>(&mut self, bounds: Bounds, convert: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.coats;
        let converted = convert(self);
        self.coats = before + (self.coats - before) * self.share(bounds);
        converted
    }

    /// Lets through what is within a rectangle.
    pub fn window(&mut self, rect: Rect, to_pixel: DAffine2) -> Result<Mask, SvgError> {
        let shape = self.flatten(&PathBuilder::from_rect(rect), to_pixel, f64::INFINITY)?;
        Ok(stencil(&shape, Layer::NON_ZERO))
    }

    fn path(&mut self, path: &usvg::Path, to_pixel: DAffine2) -> Result<Vec<Item>, SvgError> {
        let mut items = Vec::new();
        if let Some(fill) = path.fill() {
            let rule = if fill.rule() == FillRule::EvenOdd { Layer::EVEN_ODD } else { Layer::NON_ZERO };
            let shape = self.flatten(path.data(), to_pixel, f64::INFINITY)?;
            items.extend(self.paint(&shape, rule, (fill.paint(), fill.opacity().get()), to_pixel)?);
        }
        if let Some(stroke) = path.stroke() {
            // The stroker works in `f32`, to within a quarter of a unit over `fineness`.
            let (style, extent) =
                (stroke.to_tiny_skia(), bounds_of(path.data().bounds()).grown(stroke.width().get().into()));
            let fineness =
                (5.0 * stretch(to_pixel)).min(4e5 / extent.min.abs().max(extent.max.abs()).max_element()) as f32;
            let dashed = style.dash.as_ref().map(|dash| path.data().dash(dash, fineness));
            if matches!(dashed, Some(None)) {
                self.warnings.insert("a dashed line with no dashes, or over a million, is left out".into());
            }
            let line = dashed.as_ref().map_or(Some(path.data()), Option::as_ref);
            if let Some(outline) = line.and_then(|line| line.stroke(&style, fineness)) {
                let shape = self.flatten(&outline, to_pixel, f64::from(style.width) * stretch(to_pixel))?;
                items.extend(self.paint(
                    &shape,
                    Layer::NON_ZERO,
                    (stroke.paint(), stroke.opacity().get()),
                    to_pixel,
                )?);
            }
        }
        if path.paint_order() == PaintOrder::StrokeAndFill {
            items.reverse();
        }
        Ok(items)
    }

    /// The path's area, which is nowhere more than `width` pixels across. Empty if it is off the image.
    pub fn flatten(&mut self, path: &Path, to_pixel: DAffine2, width: f64) -> Result<Shape, SvgError> {
        let (bounds, mut pen) = (moved(bounds_of(path.bounds()), to_pixel), Pen::new(to_pixel));
        for segment in path.segments().take_while(|_| bounds.meets(self.image)) {
            match segment {
                PathSegment::MoveTo(to) => pen.move_to(to.x, to.y),
                PathSegment::LineTo(to) => pen.line_to(to.x, to.y),
                PathSegment::QuadTo(control, to) => pen.quad_to(control.x, control.y, to.x, to.y),
                PathSegment::CubicTo(first, second, to) => {
                    pen.curve_to(first.x, first.y, second.x, second.y, to.x, to.y)
                }
                PathSegment::Close => {}
            }
            if self.edges + pen.corners > MOST_EDGES {
                return Err(TOO_INTRICATE);
            }
        }
        let shape = pen.loops.into_iter().fold(Shape::new(), Shape::polygon);
        let within = |point: DVec2| point.clamp(self.image.min, self.image.max);
        let length: f64 = shape.edges.iter().map(|&[from, to]| within(from).distance(within(to))).sum();
        let area = self.share(bounds).min((length / 2.0 + width) * width / self.image.max.element_product());
        self.spend(pen.corners.max(path.len()), area + OUTLINE * length / self.image.max.max_element())?;
        Ok(shape)
    }
}

/// Lets through what is within a shape.
pub fn stencil(shape: &Shape, rule: i32) -> Mask {
    Mask { group: Group::new(vec![Item::Layer(Layer::new(shape, rule, Ink::Flat(ALPHA)))]), weights: ALPHA }
}
