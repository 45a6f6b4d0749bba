//! What a picture says about its strokes.

/// How lines, points and outlines are drawn. Widths are in pixels, above zero and at most [`Strokes::WIDEST`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Strokes {
    /// Of the scene's lines. Without it they take 0.15% of the image's longer side.
    pub line_width: Option<f64>,
    /// Of the scene's points. Without it those of clouds fill the room around them, and others take 0.4%.
    pub point_size: Option<f64>,
    /// Lines along silhouettes and creases.
    pub outline: Option<Outline>,
}

/// Lines along silhouettes and creases.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// In pixels.
    pub width: f64,
    /// Linear, and shown as it is.
    pub colour: [f32; 3],
    /// A surface that bends by more than this many degrees at an edge has a crease there.
    pub crease: f64,
}

impl Strokes {
    /// The greatest width, in pixels.
    pub const WIDEST: f64 = 65_536.0;

    pub(crate) fn is_valid(&self) -> bool {
        let widths = [self.line_width, self.point_size, self.outline.map(|outline| outline.width)];
        widths.into_iter().flatten().all(|width| width > 0.0 && width <= Self::WIDEST)
    }
}
