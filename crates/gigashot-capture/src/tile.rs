//! One draw of the renderer, and the transforms that it needs.

use gigashot_image::{Region, Size};

use crate::ClipY;

/// Four columns, for column vectors, as in glam's `to_cols_array_2d`. A matrix for row vectors that is stored by rows,
/// as in Direct3D, has the same bytes.
pub type Matrix = [[f64; 4]; 4];

/// A part of the image, for the renderer to draw so that it fills a viewport of [`Self::size`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tile {
    /// Counts tiles from 0, in the order in which they are handed out.
    pub index: u64,
    /// The viewport to draw, in target pixels. It is the same for every tile of a capture.
    pub size: Size,
    /// The whole image, whose shape the projection must have.
    pub image: Size,
    /// The image pixels that the viewport shows. They always lie within the image.
    pub view: Region,
    /// The image pixels that are kept: the view without its margins.
    pub region: Region,
    /// Target pixels across one image pixel.
    pub supersample: u32,
    /// Counts this tile's draws from 0. At 0 the view has jumped, so temporal history should be reset.
    pub frame: u32,
    /// Whether this draw is the one to submit. Those before it only let temporal effects settle.
    pub is_final: bool,
    pub(crate) clip_y: ClipY,
    pub(crate) cell: [u32; 2],
}

/// Takes pre-transformed 2D vertices to the target's pixels: `position * scale + offset`, from the top-left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenTransform {
    /// For X and Y.
    pub scale: [f64; 2],
    /// In target pixels.
    pub offset: [f64; 2],
}

impl Tile {
    /// The whole image as one tile, so that the code that draws tiles can draw a window too.
    pub fn whole(size: Size, clip_y: ClipY) -> Self {
        let view = Region::whole(size);
        let cell = [0; 2];
        Self { index: 0, size, image: size, view, region: view, supersample: 1, frame: 0, is_final: true, clip_y, cell }
    }

    /// The size of the viewport that this tile is part of, in target pixels: the one to use for level of detail and
    /// line widths.
    pub fn full_size(&self) -> Size {
        Size { width: self.image.width * self.supersample, height: self.image.height * self.supersample }
    }

    /// Takes the whole image's clip space to this tile's. It leaves Z and W alone, so it suits every projection and
    /// depth range.
    pub fn tile_from_clip(&self) -> Matrix {
        let axis = |start: u32, length: u32, whole: u32| {
            let [start, length, whole] = [start, length, whole].map(f64::from);
            (whole / length, (whole - 2.0 * start - length) / length)
        };
        let (scale_x, offset_x) = axis(self.view.x, self.view.width, self.image.width);
        let (scale_y, offset_y) = axis(self.view.y, self.view.height, self.image.height);
        flat([scale_x, scale_y], [offset_x, offset_y * self.down()])
    }

    /// This tile's projection, given the whole image's. Round it to `f32` only afterwards.
    pub fn projection(&self, whole: Matrix) -> Matrix {
        let [[scale_x, ..], [_, scale_y, ..], _, [offset_x, offset_y, ..]] = self.tile_from_clip();
        whole.map(|[x, y, z, w]| [scale_x * x + offset_x * w, scale_y * y + offset_y * w, z, w])
    }

    /// For a HUD laid out on a screen of this width and height, which is stretched over the whole image.
    pub fn screen_transform(&self, screen: [f64; 2]) -> ScreenTransform {
        let full = self.full_size();
        ScreenTransform {
            scale: [f64::from(full.width) / screen[0], f64::from(full.height) / screen[1]],
            offset: [self.view.x, self.view.y].map(|start| -f64::from(start * self.supersample)),
        }
    }

    /// Like [`Self::screen_transform`], but to this tile's clip space. The screen's origin is its top-left corner.
    pub fn clip_from_screen(&self, screen: [f64; 2]) -> Matrix {
        self.projection(flat([2.0 / screen[0], 2.0 / screen[1] * self.down()], [-1.0, -self.down()]))
    }

    /// Clip-space Y at the bottom of the picture.
    fn down(&self) -> f64 {
        if self.clip_y == ClipY::Down { 1.0 } else { -1.0 }
    }
}

fn flat(scale: [f64; 2], offset: [f64; 2]) -> Matrix {
    [[scale[0], 0.0, 0.0, 0.0], [0.0, scale[1], 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [offset[0], offset[1], 0.0, 1.0]]
}
