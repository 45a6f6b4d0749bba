//! Where pixels come from.

use crate::{PixelsMut, Region, Shards, Size};

/// Why a source could not paint.
pub type SourceError = Box<dyn std::error::Error + Send + Sync>;

/// An image that can paint any rectangle of itself, in any order, on many threads.
///
/// A pixel's value must not depend on the rectangle that it was asked for in. Painting is cheapest for rectangles
/// on the 64 px grid.
pub trait Source: Sync {
    /// The size of the whole image.
    fn size(&self) -> Size;

    /// Whether any pixel may be less than opaque. If so, painters are asked only for formats with alpha.
    fn has_alpha(&self) -> bool;

    /// Makes one thread's painter, which owns that thread's scratch memory.
    fn painter(&self) -> Box<dyn Painter + '_>;

    /// Whether `region` is known, without painting it, to be the image's one background colour all over.
    fn is_blank(&self, _region: Region) -> bool {
        false
    }

    /// For a merge: the shards whose encoded tiles the output is to copy.
    #[doc(hidden)]
    fn encoded(&self) -> Option<&Shards> {
        None
    }
}

/// Paints rectangles of a [`Source`] on one thread.
pub trait Painter {
    /// Fills `target`, which has the size of `region`, with those pixels of the image.
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError>;
}
