//! A drawing over another source of pixels.

use gigashot_image::{Painter, PixelsMut, Region, Size, Source, SourceError};
use gigashot_lanes::{Isa, IsaError, dispatch};

use crate::Drawing;
use crate::bounds::Bounds;
use crate::drawing::Layer;
use crate::raster::{CELL, Raster, touches};
use crate::tree::Tree;

/// A [`Source`] that shows a drawing over another, blended in linear light. Pixels that no shape touches keep their
/// bits.
pub struct Overlay<'a> {
    under: &'a dyn Source,
    layers: &'a [Layer],
    index: Tree<usize>,
    isa: Isa,
}

impl<'a> Overlay<'a> {
    /// Fails only if `GIGASHOT_SIMD` names an instruction set that this CPU lacks.
    pub fn new(under: &'a dyn Source, drawing: &'a Drawing) -> Result<Self, IsaError> {
        Ok(Self::with_isa(under, drawing, Isa::selected()?))
    }

    /// The same pixels from a given instruction set.
    pub fn with_isa(under: &'a dyn Source, drawing: &'a Drawing, isa: Isa) -> Self {
        let layers = &drawing.layers[..];
        let index = Tree::new(&Vec::from_iter(0..layers.len()), |&layer| layers[layer].bounds());
        Self { under, layers, index, isa }
    }

    fn touches(&self, region: Region) -> bool {
        let area = Bounds::of(region);
        self.index.any(area, |&layer| touches(&self.layers[layer], area))
    }
}

impl Source for Overlay<'_> {
    fn size(&self) -> Size {
        self.under.size()
    }

    fn has_alpha(&self) -> bool {
        self.under.has_alpha()
    }

    fn painter(&self) -> Box<dyn Painter + '_> {
        Box::new(OverlayPainter { overlay: self, under: self.under.painter(), raster: None, near: Vec::new() })
    }

    fn is_blank(&self, region: Region) -> bool {
        !self.touches(region) && self.under.is_blank(region)
    }
}

struct OverlayPainter<'a> {
    overlay: &'a Overlay<'a>,
    under: Box<dyn Painter + 'a>,
    /// Made when first needed.
    raster: Option<Raster>,
    near: Vec<usize>,
}

impl Painter for OverlayPainter<'_> {
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError> {
        self.under.paint(region, target)?;
        let Overlay { layers, index, isa, .. } = self.overlay;
        let starts = |first: u32, length: u32| (first - first % CELL as u32..first + length).step_by(CELL);
        for y in starts(region.y, region.height) {
            for x in starts(region.x, region.width) {
                let cell = Region { x, y, width: CELL as u32, height: CELL as u32 };
                let area = Bounds::of(cell);
                self.near.clear();
                index.visit(area, |&layer| self.near.extend(touches(&layers[layer], area).then_some(layer)));
                if !self.near.is_empty() {
                    self.near.sort_unstable();
                    let raster = self.raster.get_or_insert_with(Raster::new);
                    let mut near = self.near.iter().map(|&layer| &layers[layer]);
                    dispatch!(*isa, simd => raster.draw(simd, &mut near, cell, region, target));
                }
            }
        }
        Ok(())
    }
}
