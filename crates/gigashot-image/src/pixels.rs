//! How pixels lie in memory.

use std::ops::Range;

use gigashot_lanes::{F, LANES, Simd};

use crate::Size;

/// The forms in which a source paints. Channels are interleaved, in the machine's byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PixelFormat {
    /// sRGB, 8 bits a channel.
    Rgb8,
    /// sRGB with straight alpha, 8 bits a channel.
    Rgba8,
    /// sRGB, 16 bits a channel.
    Rgb16,
    /// sRGB with straight alpha, 16 bits a channel.
    Rgba16,
    /// Linear light with premultiplied alpha, an `f32` a channel.
    LinearRgbaF32,
}

impl PixelFormat {
    /// Bytes a pixel.
    #[inline]
    pub const fn bytes(self) -> usize {
        match self {
            Self::Rgb8 => 3,
            Self::Rgba8 => 4,
            Self::Rgb16 => 6,
            Self::Rgba16 => 8,
            Self::LinearRgbaF32 => 16,
        }
    }

    /// Whether there is a fourth channel.
    #[inline]
    pub const fn has_alpha(self) -> bool {
        !matches!(self, Self::Rgb8 | Self::Rgb16)
    }

    /// Channels a pixel.
    #[inline]
    pub const fn channels(self) -> usize {
        3 + self.has_alpha() as usize
    }

    /// Bytes a channel.
    #[inline]
    pub const fn depth(self) -> usize {
        self.bytes() / self.channels()
    }

    /// Interleaves red, green, blue and alpha into `out`, which holds up to [`LANES`] pixels. The lanes hold this
    /// format's own numbers, within its range; they are truncated if it holds integers.
    #[inline(always)]
    pub fn store<S: Simd>(self, channels: [F<S>; 4], out: &mut [u8]) {
        #[inline(always)]
        fn put<const N: usize, const KEPT: usize>(pixels: &[[u8; N]; LANES], out: &mut [u8]) {
            let kept: [[u8; KEPT]; LANES] = std::array::from_fn(|lane| std::array::from_fn(|at| pixels[lane][at]));
            match out.as_chunks_mut().0.first_chunk_mut() {
                Some(whole) => *whole = kept,
                None => out.copy_from_slice(&kept.as_flattened()[..out.len()]),
            }
        }
        const { assert!(cfg!(target_endian = "little")) };
        let [red, green, blue, alpha] = channels;
        match self {
            Self::Rgb8 | Self::Rgba8 => {
                let words = red.to_int() | green.to_int() << 8 | blue.to_int() << 16 | alpha.to_int() << 24;
                let pixels = bytemuck::cast(words.array());
                if self.has_alpha() { put::<4, 4>(&pixels, out) } else { put::<4, 3>(&pixels, out) }
            }
            Self::Rgb16 | Self::Rgba16 => {
                let pixels = bytemuck::cast(F::to_quads(channels).map(|quad| quad.map(|code| code as u16)));
                if self.has_alpha() { put::<8, 8>(&pixels, out) } else { put::<8, 6>(&pixels, out) }
            }
            Self::LinearRgbaF32 => put::<16, 16>(&bytemuck::cast(F::to_quads(channels)), out),
        }
    }
}

/// Rows of pixels to paint into. They need not be adjacent or aligned in memory.
pub struct PixelsMut<'a> {
    format: PixelFormat,
    rows: Vec<&'a mut [u8]>,
}

impl<'a> PixelsMut<'a> {
    /// Wraps rows of equal length, top first.
    pub fn new(format: PixelFormat, rows: impl IntoIterator<Item = &'a mut [u8]>) -> Self {
        Self { format, rows: rows.into_iter().collect() }
    }

    /// The form of each pixel.
    pub fn format(&self) -> PixelFormat {
        self.format
    }

    /// The bytes of row `y`, counted from the top of this rectangle.
    pub fn row(&mut self, y: usize) -> &mut [u8] {
        self.rows[y]
    }

    /// The bytes of each row, top first, for reading.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.rows.iter().map(|row| &**row)
    }
}

/// Finished pixels, with no gaps between rows.
#[derive(Clone, Copy)]
pub(crate) struct Pixels<'a> {
    pub format: PixelFormat,
    pub size: Size,
    pub bytes: &'a [u8],
}

impl<'a> Pixels<'a> {
    pub fn stride(self) -> usize {
        self.size.width as usize * self.format.bytes()
    }

    pub fn row(self, y: u32) -> &'a [u8] {
        self.slice(y..y + 1).bytes
    }

    pub fn slice(self, rows: Range<u32>) -> Self {
        let bytes = &self.bytes[rows.start as usize * self.stride()..rows.end as usize * self.stride()];
        Self { size: Size { height: rows.end - rows.start, ..self.size }, bytes, ..self }
    }
}
