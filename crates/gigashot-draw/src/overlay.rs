//! A drawing over another source of pixels.

use gigashot_image::{Painter, PixelsMut, Region, Size, Source, SourceError};
use gigashot_lanes::{Isa, IsaError};

use crate::Drawing;
use crate::bounds::Bounds;
use crate::layers::{Index, Item, index_of};
use crate::raster::{CELL, Raster, any_touches, touching};

/// A [`Source`] that shows a drawing over another. Pixels that no shape touches keep their bits.
pub struct Overlay<'a> {
    under: &'a dyn Source,
    items: &'a [Item],
    index: Index,
    isa: Isa,
}

impl<'a> Overlay<'a> {
    /// Fails only if `GIGASHOT_SIMD` names an instruction set that this CPU lacks.
    pub fn new(under: &'a dyn Source, drawing: &'a Drawing) -> Result<Self, IsaError> {
        Ok(Self::with_isa(under, drawing, Isa::selected()?))
    }

    /// The same pixels from a given instruction set.
    pub fn with_isa(under: &'a dyn Source, drawing: &'a Drawing, isa: Isa) -> Self {
        Self { under, items: &drawing.items, index: index_of(&drawing.items), isa }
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
        Box::new(OverlayPainter { overlay: self, under: self.under.painter(), raster: None })
    }

    fn is_blank(&self, region: Region) -> bool {
        !any_touches(self.items, &self.index, Bounds::of(region)) && self.under.is_blank(region)
    }
}

struct OverlayPainter<'a> {
    overlay: &'a Overlay<'a>,
    under: Box<dyn Painter + 'a>,
    /// Made when first needed.
    raster: Option<Raster>,
}

impl Painter for OverlayPainter<'_> {
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError> {
        self.under.paint(region, target)?;
        let Overlay { items, index, isa, .. } = self.overlay;
        let starts = |first: u32, length: u32| (first - first % CELL as u32..first + length).step_by(CELL);
        for y in starts(region.y, region.height) {
            for x in starts(region.x, region.width) {
                let cell = Region { x, y, width: CELL as u32, height: CELL as u32 };
                let near = touching(items, index, Bounds::of(cell));
                if !near.is_empty() {
                    let raster = self.raster.get_or_insert_with(|| Raster::new(*isa));
                    raster.draw(&mut near.into_iter().map(|at| &items[at]), cell, region, target);
                }
            }
        }
        Ok(())
    }
}
