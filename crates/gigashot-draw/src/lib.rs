//! Draws shapes, text, SVG and map furniture over images of any size. Knows nothing of 3D.
//!
//! A [`Drawing`] is laid out once, in the pixels of the whole image, and an [`Overlay`] paints it over any
//! [`Source`](gigashot_image::Source). A pixel never depends on the rectangle asked for, the thread or the CPU.
//!
//! ```
//! use gigashot_draw::{Anchor, Cap, Colour, Drawing, Halo, Shape, Text, Weight};
//!
//! let mut drawing = Drawing::new();
//! drawing.add(Shape::new().polyline([[10.0, 10.0], [90.0, 40.0]], 2.0, Cap::Round), Colour::hex(0xff5030));
//! let text = Text::new("Harbour", 14.0, Weight::Bold);
//! let halo = Halo { width: 2.0, colour: Colour::BLACK };
//! drawing.add_text(&text, [50.0, 60.0], Anchor::CENTRE, Colour::WHITE, Some(halo));
//! ```

mod bounds;
mod colour;
mod drawing;
mod font;
mod furniture;
mod ink;
mod layers;
mod overlay;
mod pen;
mod raster;
mod shape;
mod svg;
mod text;
mod tree;

pub use colour::Colour;
pub use drawing::{Drawing, Halo};
pub use font::Weight;
pub use furniture::{Furniture, FurnitureError, Grid, Marker, Omissions, Symbol, furnish, round_above};
pub use ink::Bitmap;
pub use overlay::Overlay;
pub use shape::{Cap, Point, Shape};
pub use svg::{SvgError, SvgHost};
pub use text::{Anchor, Text};
