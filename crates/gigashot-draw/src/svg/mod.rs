//! SVG as layers of a drawing. usvg reads the file, and its paths go to this crate's own rasteriser, in `f64`.

mod convert;
mod expansion;
mod fonts;
mod paint;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gigashot_image::Size;
use glam::{DAffine2, DVec2};
use usvg::{ImageHrefResolver, ImageKind, Resolvers, Tree, roxmltree};

use crate::layers::{Group, Item};
use crate::{Bitmap, Drawing};

/// How many SVG files may lie one within another.
const DEEPEST: usize = 4;

/// What an SVG needs from outside. Nothing else is ever read.
pub trait SvgHost: Sync {
    /// The file that an `<image>` names, or why it may not or cannot be read.
    fn read(&self, name: &str) -> Result<Vec<u8>, String>;

    /// The pixels of an image file, or what is wrong with it.
    fn decode(&self, file: &[u8]) -> Result<Bitmap, String>;
}

/// Why an SVG is not drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SvgError {
    /// It is not SVG in UTF-8.
    #[error("it is not valid SVG ({0}); save it as plain SVG in UTF-8")]
    Malformed(String),
    /// Drawing it would take unreasonable time or memory.
    #[error("{0}; simplify it")]
    Limit(&'static str),
}

/// What the files of one drawing share while they are read.
#[derive(Default)]
struct Reading {
    /// See [`expansion`].
    weight: f64,
    depth: usize,
    warnings: BTreeSet<String>,
    /// The first limit that was passed.
    refusal: Option<SvgError>,
}

struct Reader<'a> {
    host: &'a dyn SvgHost,
    options: usvg::Options,
    reading: Mutex<Reading>,
}

impl Drawing {
    /// Lays an SVG file on top, with the whole image of `size` as its viewport, and returns warnings about what does
    /// not show as it would in a browser.
    pub fn add_svg(&mut self, file: &[u8], size: Size, host: &dyn SvgHost) -> Result<Vec<String>, SvgError> {
        let image = DVec2::new(size.width.into(), size.height.into());
        let usual = usvg::Options::default();
        let default_size = usvg::Size::from_wh(image.x as f32, image.y as f32).unwrap_or(usual.default_size);
        let options = usvg::Options { default_size, font_family: fonts::FAMILY.into(), font_size: 16.0, ..usual };
        let reader = Reader { host, options, reading: Mutex::default() };
        let (tree, aspect) = reader.parse(file)?;
        let Reading { mut warnings, refusal, .. } = std::mem::take(&mut *reader.reading());
        refusal.map_or(Ok(()), Err)?;
        let page = DVec2::new(tree.size().width().into(), tree.size().height().into());
        let to_pixel = aspect.map_or(DAffine2::IDENTITY, |aspect| fit(page, image, &aspect));
        let items = convert::Converter::new(size, host, &mut warnings).group(tree.root(), to_pixel)?;
        if items.is_empty() {
            warnings.insert("it draws nothing within the picture".into());
        }
        self.items.push(Item::Group(Group::new(items)));
        Ok(warnings.into_iter().collect())
    }
}

/// Puts a page on the image as a `preserveAspectRatio` says.
fn fit(page: DVec2, image: DVec2, aspect: &str) -> DAffine2 {
    let stretch = image / page;
    let scale = match aspect {
        _ if aspect.contains("none") => stretch,
        _ if aspect.contains("slice") => DVec2::splat(stretch.max_element()),
        _ => DVec2::splat(stretch.min_element()),
    };
    let share =
        |[first, last]: [&str; 2]| 0.5 + 0.5 * (f64::from(aspect.contains(last)) - f64::from(aspect.contains(first)));
    let shares = DVec2::new(share(["xMin", "xMax"]), share(["YMin", "YMax"]));
    DAffine2::from_translation((image - page * scale) * shares) * DAffine2::from_scale(scale)
}

impl Reader<'_> {
    fn reading(&self) -> MutexGuard<'_, Reading> {
        self.reading.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn charge(&self, weight: f64) -> Result<(), SvgError> {
        let mut reading = self.reading();
        reading.weight += weight;
        expansion::check_weight(reading.weight)
    }

    /// The tree, and its `preserveAspectRatio` unless it has no page of its own.
    fn parse(&self, file: &[u8]) -> Result<(Tree, Option<String>), SvgError> {
        let malformed = |fault: &dyn std::error::Error| SvgError::Malformed(fault.to_string());
        let text = std::str::from_utf8(file).map_err(|fault| malformed(&fault))?;
        expansion::check_text(text)?;
        let options = roxmltree::ParsingOptions { allow_dtd: true, nodes_limit: 1 << 22, ..Default::default() };
        let document = roxmltree::Document::parse_with_options(text, options).map_err(|fault| malformed(&fault))?;
        self.charge(expansion::weigh(&document)?)?;
        self.reading().warnings.extend(document.descendants().filter_map(left_out));
        let image_href = ImageHrefResolver {
            resolve_data: Box::new(|_, file, _, _| self.image("an embedded image", || Ok(file))),
            resolve_string: Box::new(|name, _, _| {
                self.image(&format!("{name:?}"), || self.host.read(name).map(Arc::new))
            }),
        };
        let resolvers = Resolvers { image_href, font: &fonts::Fonts };
        let tree = Tree::from_xmltree(&document, &self.options, &resolvers).map_err(|fault| malformed(&fault))?;
        let root = document.root_element();
        let is_length = |side| root.attribute(side).is_some_and(|length: &str| !length.contains('%'));
        let has_page = root.has_attribute("viewBox") || (is_length("width") && is_length("height"));
        Ok((tree, has_page.then(|| root.attribute("preserveAspectRatio").unwrap_or_default().into())))
    }

    fn image(&self, name: &str, read: impl FnOnce() -> Result<Arc<Vec<u8>>, String>) -> Option<ImageKind> {
        self.reading().refusal.is_none().then_some(())?;
        let fault = match read().map(|file| self.kind_of(file)) {
            Ok(Ok(kind)) => return Some(kind),
            Ok(Err(refusal @ SvgError::Limit(_))) => {
                self.reading().refusal.get_or_insert(refusal);
                return None;
            }
            Ok(Err(_)) => "it is not PNG, JPEG, WebP or SVG".into(),
            Err(fault) => fault,
        };
        self.reading().warnings.insert(format!("{name} is left out: {fault}"));
        None
    }

    fn kind_of(&self, file: Arc<Vec<u8>>) -> Result<ImageKind, SvgError> {
        self.charge(file.len() as f64)?;
        Ok(match file[..] {
            [0x89, b'P', ..] => ImageKind::PNG(file),
            [0xff, 0xd8, ..] => ImageKind::JPEG(file),
            [b'R', b'I', b'F', b'F', ..] => ImageKind::WEBP(file),
            _ if self.reading().depth >= DEEPEST => return Err(SvgError::Limit("its SVG images lie more than 4 deep")),
            _ => {
                self.reading().depth += 1;
                let inner = self.parse(&file);
                self.reading().depth -= 1;
                ImageKind::SVG(inner?.0)
            }
        })
    }
}

/// A warning if usvg passes over this element in silence.
fn left_out(node: roxmltree::Node<'_, '_>) -> Option<String> {
    let has_fallback = || node.parent().is_some_and(|parent| parent.has_tag_name("switch"));
    match node.tag_name().name() {
        name @ ("foreignObject" | "flowRoot") if !has_fallback() => {
            Some(format!("<{name}> is left out; convert it to text or paths"))
        }
        "use" => expansion::href(node)
            .filter(|name| !name.starts_with('#'))
            .map(|name| format!("{name:?} is left out: <use> cannot reach into other files")),
        _ => None,
    }
}
