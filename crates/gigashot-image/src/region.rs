//! Sizes and rectangles in pixels.

use std::fmt;
use std::str::FromStr;

/// The most pixels along a side of any image.
pub const MAX_SIDE: u32 = 1 << 20;

/// The pitch of the grid on which sources paint most cheaply.
pub(crate) const BIN: u32 = 64;

/// The size of an image in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

/// A rectangle of pixels. (0, 0) is the top-left pixel of the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// The first column.
    pub x: u32,
    /// The first row.
    pub y: u32,
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl Size {
    /// How many pixels there are.
    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}x{}", self.width, self.height)
    }
}

impl Region {
    /// All of an image.
    pub fn whole(size: Size) -> Self {
        Self { x: 0, y: 0, width: size.width, height: size.height }
    }

    /// Its width and height.
    pub fn size(self) -> Size {
        Size { width: self.width, height: self.height }
    }

    /// Cuts it, row by row, into cells of size `cell`, counted from the corner of the bin in which it starts.
    pub(crate) fn cells(self, cell: Size) -> impl Iterator<Item = Self> {
        fn cut(start: u32, length: u32, pitch: u32) -> impl Iterator<Item = (u32, u32)> {
            (start - start % BIN..start + length).step_by(pitch as usize).map(move |from| {
                let first = from.max(start);
                (first, (from + pitch).min(start + length) - first)
            })
        }
        cut(self.y, self.height, cell.height).flat_map(move |(y, height)| {
            cut(self.x, self.width, cell.width).map(move |(x, width)| Self { x, y, width, height })
        })
    }
}

impl fmt::Display for Region {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{},{},{},{}", self.x, self.y, self.width, self.height)
    }
}

impl FromStr for Region {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split(',').map(|part| part.trim().parse()).collect::<Result<Vec<u32>, _>>().as_deref() {
            Ok(&[x, y, width, height]) => Ok(Self { x, y, width, height }),
            _ => Err("expected X,Y,WIDTH,HEIGHT in whole pixels, such as 100,200,640,480".into()),
        }
    }
}
