//! A texture's pixels, in the caller's memory.

use gigashot_image::{
    MAX_SIDE, OnProgress, OutputError, OutputOptions, PackedFormat, Packer, PixelFormat, Size, Source, no_progress,
    paint_rows,
};

use crate::{PixelFunction, Procedural};

/// Rows of packed pixels in memory that the caller owns, top first. Nothing needs to be aligned.
///
/// Filling writes each used pixel once and never reads, which suits write-combined memory. It leaves the padding and
/// the unused part of the texture alone.
pub struct Surface<'a> {
    bytes: &'a mut [u8],
    pitch: usize,
    format: PackedFormat,
    texture: Size,
    size: Size,
    packer: Packer,
}

impl<'a> Surface<'a> {
    /// A whole texture. `pitch` is the bytes from the start of one row to the start of the next; the last row needs no
    /// padding.
    pub fn new(bytes: &'a mut [u8], pitch: usize, texture: Size, format: PackedFormat) -> Result<Self, OutputError> {
        check_within(texture, Size { width: MAX_SIDE, height: MAX_SIDE })?;
        let row = texture.width as usize * format.bytes();
        let length = pitch.saturating_mul(texture.height as usize - 1).saturating_add(row);
        if pitch < row {
            let width = texture.width;
            return Err(OutputError::Usage(format!(
                "{width} pixels of {format:?} take {row} bytes, but the pitch is {pitch}"
            )));
        }
        if bytes.len() < length {
            return Err(OutputError::Usage(format!(
                "{texture} pixels of {format:?} at a pitch of {pitch} take {length} bytes, but there are {}",
                bytes.len()
            )));
        }
        Ok(Self { bytes, pitch, format, texture, size: texture, packer: Packer::new(format, false)? })
    }

    /// Uses only `size` pixels at the texture's top left.
    pub fn corner(self, size: Size) -> Result<Self, OutputError> {
        check_within(size, self.texture)?;
        Ok(Self { size, ..self })
    }

    /// Whether filling hides the bands of a 16-bit format with a fine pattern, which is fixed to the source's image.
    pub fn dither(self, dither: bool) -> Self {
        Self { packer: self.packer.with_dither(dither), ..self }
    }

    /// The part that is used.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The form of each pixel.
    pub fn format(&self) -> PackedFormat {
        self.format
    }

    /// Bytes from the start of one row to the start of the next.
    pub fn pitch(&self) -> usize {
        self.pitch
    }

    /// All the memory.
    pub fn bytes(&self) -> &[u8] {
        self.bytes
    }

    /// The texture coordinates of the used part's bottom-right corner: multiply coordinates from 0 to 1 by this.
    pub fn uv_scale(&self) -> [f32; 2] {
        [self.size.width as f32 / self.texture.width as f32, self.size.height as f32 / self.texture.height as f32]
    }

    /// The least and greatest texture coordinates at which a bilinear filter reads used pixels alone. Clamp to them.
    pub fn uv_bounds(&self) -> [[f32; 2]; 2] {
        let last = [self.size.width, self.size.height].map(|side| side as f32 - 0.5);
        [[0.5; 2], last].map(|[x, y]| [x / self.texture.width as f32, y / self.texture.height as f32])
    }

    /// Draws a function over the used part, on every core.
    pub fn draw(&mut self, function: &impl PixelFunction) -> Result<(), OutputError> {
        self.fill(&Procedural::new(function, self.size)?, &OutputOptions::default(), &mut no_progress)
    }

    /// Paints a source, or the region that `options` names, which must be the size of the used part. Of the other
    /// options, only those that divide the work apply. A transparent source needs a format with alpha.
    pub fn fill(
        &mut self,
        source: &dyn Source,
        options: &OutputOptions,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<(), OutputError> {
        let (Self { size, format, packer, .. }, wanted) = (&*self, options.region_of(source.size())?.size());
        if wanted != *size {
            return Err(OutputError::Usage(format!("the picture is {wanted}, but the surface is {size}")));
        }
        if source.has_alpha() && !format.has_alpha() {
            return Err(OutputError::Usage(format!("the picture is transparent, but {format:?} has no alpha")));
        }
        let (packer, length) = (*packer, size.width as usize * format.bytes());
        let rows = self.bytes.chunks_mut(self.pitch).map(|row| &mut row[..length]);
        paint_rows(source, PixelFormat::Rgba8, options, rows, &|rgba, at, row| packer.pack(rgba, at, row), on_progress)
    }

    /// Packs RGBA8 pixels, with no gaps between rows, into the used part. A format without alpha drops it.
    pub fn pack(&mut self, rgba: &[u8]) -> Result<(), OutputError> {
        let (stride, length) = self.row_lengths(rgba)?;
        for (y, (rgba, row)) in (0..).zip(rgba.chunks_exact(stride).zip(self.bytes.chunks_mut(self.pitch))) {
            self.packer.pack(rgba, [0, y], &mut row[..length]);
        }
        Ok(())
    }

    /// Unpacks the used part to RGBA8 pixels, with no gaps between rows.
    pub fn unpack(&self, rgba: &mut [u8]) -> Result<(), OutputError> {
        let (stride, length) = self.row_lengths(rgba)?;
        for (rgba, row) in rgba.chunks_exact_mut(stride).zip(self.bytes.chunks(self.pitch)) {
            self.packer.unpack(&row[..length], rgba);
        }
        Ok(())
    }

    /// The bytes in a row of `rgba`, which must match the used part, and in a packed one.
    fn row_lengths(&self, rgba: &[u8]) -> Result<(usize, usize), OutputError> {
        let (size, length) = (self.size, 4 * self.size.area());
        if rgba.len() as u64 != length {
            return Err(OutputError::Usage(format!("{size} pixels of RGBA8 take {length} bytes, not {}", rgba.len())));
        }
        Ok((4 * size.width as usize, size.width as usize * self.format.bytes()))
    }
}

fn check_within(size: Size, most: Size) -> Result<(), OutputError> {
    if size.area() == 0 || size.width > most.width || size.height > most.height {
        return Err(OutputError::Usage(format!("the surface is {size}, but must be from 1x1 to {most}")));
    }
    Ok(())
}
