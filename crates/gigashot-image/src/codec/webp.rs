//! WebP of a whole picture, through libwebp.
#![allow(unsafe_code, reason = "libwebp is a C library")]

use std::ffi::c_int;
use std::io;

use libwebp_sys::{
    WebPConfig, WebPEncCSP, WebPEncode, WebPPicture, WebPPictureFree, WebPPictureImportRGB, WebPPictureImportRGBA,
};

use crate::buffer::Buffer;
use crate::pixels::Pixels;
use crate::{Compression, Quality, Size};

/// Appends a whole file, which is lossless if there is no `quality`. Alpha always is.
pub fn encode(pixels: Pixels<'_>, quality: Option<Quality>, effort: Compression, out: &mut Buffer) -> io::Result<()> {
    Picture::import(pixels, quality.is_none())?.encode(config(pixels.size, quality, effort), out)
}

/// Luma, the two halved colour differences, and alpha if there is any: what the lossy form is made from.
#[derive(Default)]
pub struct Planes([Vec<u8>; 4]);

impl Planes {
    /// Each two rows are converted by themselves, so strips of even height join to the planes of the whole.
    pub fn of(pixels: Pixels<'_>) -> io::Result<Self> {
        let picture = Picture::import(pixels, false)?;
        let WebPPicture { y, u, v, a, y_stride, uv_stride, a_stride, .. } = picture.0;
        let (widths, lengths) = Self::shape(pixels.size);
        assert!([y_stride, uv_stride] == widths && (a.is_null() || a_stride == y_stride));
        let copy = |plane: usize, start: *mut u8| match start.is_null() {
            // libwebp leaves out alpha that is opaque all over.
            true => vec![255; if pixels.format.has_alpha() { lengths[plane] } else { 0 }],
            // SAFETY: the picture holds this plane, and its rows have no gaps.
            false => unsafe { std::slice::from_raw_parts(start, lengths[plane]) }.to_vec(),
        };
        Ok(Self([copy(0, y), copy(1, u), copy(2, v), copy(3, a)]))
    }

    /// The two widths, and each plane's length.
    fn shape(size: Size) -> ([c_int; 2], [usize; 4]) {
        let half = Size { width: size.width.div_ceil(2), height: size.height.div_ceil(2) };
        ([size, half].map(|size| size.width as c_int), [size, half, half, size].map(|size| size.area() as usize))
    }

    pub fn append(&mut self, below: &Self) {
        self.0.iter_mut().zip(&below.0).for_each(|(plane, more)| plane.extend_from_slice(more));
    }

    /// Appends the file that [`encode`] would. A second thread can take half of the analysis, and the alpha.
    pub fn encode(
        mut self,
        size: Size,
        (quality, effort): (Quality, Compression),
        threads: usize,
        out: &mut Buffer,
    ) -> io::Result<()> {
        let ((widths, lengths), has_alpha) = (Self::shape(size), !self.0[3].is_empty());
        assert!(
            self.0.iter().zip(lengths).take(3 + usize::from(has_alpha)).all(|(plane, length)| plane.len() == length)
        );
        let (mut picture, [y, u, v, a]) = (Picture::new(size), self.0.each_mut().map(Vec::as_mut_ptr));
        let inner = &mut picture.0;
        (inner.y, inner.u, inner.v, [inner.y_stride, inner.uv_stride]) = (y, u, v, widths);
        if has_alpha {
            (inner.a, inner.a_stride, inner.colorspace) = (a, widths[0], WebPEncCSP::WEBP_YUV420A);
        }
        picture.encode(WebPConfig { thread_level: (threads > 1).into(), ..config(size, Some(quality), effort) }, out)
    }
}

fn config(size: Size, quality: Option<Quality>, effort: Compression) -> WebPConfig {
    let mut config = WebPConfig::new().expect("libwebp is built in");
    config.method = if effort == Compression::Small { 4 } else { 1 };
    match quality {
        Some(quality) => config.quality = quality.get().into(),
        // Here both numbers are effort. More takes several times as long for a few bytes in a hundred.
        None => (config.lossless, config.method, config.quality) = (1, 1, 25.0),
    }
    // Block modes must fit in 512 KiB, which a large picture passes unless they are kept simple.
    config.partition_limit = if size.area() > 1 << 24 { 100 } else { 0 };
    config
}

/// Its pixels are its own, or else those of [`Planes`] that outlive it.
struct Picture(WebPPicture);

impl Picture {
    fn new(size: Size) -> Self {
        let blank = WebPPicture::new().expect("libwebp is built in");
        Self(WebPPicture { width: size.width as c_int, height: size.height as c_int, ..blank })
    }

    fn import(pixels: Pixels<'_>, is_lossless: bool) -> io::Result<Self> {
        let mut picture = Self::new(pixels.size);
        picture.0.use_argb = is_lossless.into();
        let import = if pixels.format.has_alpha() { WebPPictureImportRGBA } else { WebPPictureImportRGB };
        assert_eq!(pixels.bytes.len(), pixels.stride() * pixels.size.height as usize);
        // SAFETY: the bytes hold `height` rows of `stride`.
        let outcome = unsafe { import(&mut picture.0, pixels.bytes.as_ptr(), pixels.stride() as c_int) };
        picture.check(outcome).map(|()| picture)
    }

    fn encode(mut self, config: WebPConfig, out: &mut Buffer) -> io::Result<()> {
        unsafe extern "C" fn write(bytes: *const u8, length: usize, picture: *const WebPPicture) -> c_int {
            if length > 0 {
                // SAFETY: libwebp passes `length` readable bytes, and the picture whose `custom_ptr` is `out`.
                unsafe { (*(*picture).custom_ptr.cast::<Buffer>()).push(std::slice::from_raw_parts(bytes, length)) };
            }
            1
        }
        self.0.writer = Some(write);
        self.0.custom_ptr = std::ptr::from_mut(out).cast();
        // SAFETY: the picture has its pixels, and `out` outlives the call.
        let outcome = unsafe { WebPEncode(&config, &mut self.0) };
        self.check(outcome)
    }

    fn check(&self, outcome: c_int) -> io::Result<()> {
        match outcome {
            0 => Err(io::Error::other(format!(
                "lossy WebP cannot hold this picture ({:?}); leave out --quality, or write .jpg",
                self.0.error_code
            ))),
            _ => Ok(()),
        }
    }
}

impl Drop for Picture {
    fn drop(&mut self) {
        // SAFETY: it frees only what libwebp allocated for this picture, and only here.
        unsafe { WebPPictureFree(&mut self.0) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PixelFormat;

    #[test]
    fn strips_give_the_file_of_the_whole() {
        let mut random = fastrand::Rng::with_seed(3);
        for case in 0..24 {
            let size = Size { width: random.u32(1..90), height: random.u32(1..200) };
            let (format, effort) = (
                [PixelFormat::Rgb8, PixelFormat::Rgba8][case % 2],
                [Compression::Fast, Compression::Small][case / 2 % 2],
            );
            let mut bytes = Vec::from_iter((0..size.area() as usize * format.bytes()).map(|_| random.u8(..)));
            // Some strips, or all, are opaque.
            let opaque = if case % 3 == 0 { bytes.len() } else { random.usize(..bytes.len()) };
            bytes[..opaque].iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = 255);
            let (pixels, quality) = (Pixels { format, size, bytes: &bytes }, Quality::new(70).unwrap());
            let (mut planes, [mut whole, mut joined]) = (Planes::default(), [(); 2].map(|()| Buffer::default()));
            for top in (0..size.height).step_by(16) {
                planes.append(&Planes::of(pixels.slice(top..size.height.min(top + 16))).unwrap());
            }
            encode(pixels, Some(quality), effort, &mut whole).unwrap();
            planes.encode(size, (quality, effort), 2, &mut joined).unwrap();
            assert_eq!(*whole, *joined, "{size} {format:?}");
        }
    }
}
