//! WebP of a whole picture, through libwebp.
#![allow(unsafe_code, reason = "libwebp is a C library")]

use std::ffi::c_int;
use std::io;

use libwebp_sys::{WebPConfig, WebPEncode, WebPPicture, WebPPictureFree, WebPPictureImportRGB, WebPPictureImportRGBA};

use crate::buffer::Buffer;
use crate::pixels::Pixels;
use crate::{Compression, Quality};

/// Appends a whole file, which is lossless if there is no `quality`. Alpha always is.
pub fn encode(pixels: Pixels<'_>, quality: Option<Quality>, effort: Compression, out: &mut Buffer) -> io::Result<()> {
    unsafe extern "C" fn write(bytes: *const u8, length: usize, picture: *const WebPPicture) -> c_int {
        if length > 0 {
            // SAFETY: libwebp passes `length` readable bytes, and the picture whose `custom_ptr` is `out`.
            unsafe { (*(*picture).custom_ptr.cast::<Buffer>()).push(std::slice::from_raw_parts(bytes, length)) };
        }
        1
    }
    let (mut config, mut picture) = WebPConfig::new().ok().zip(WebPPicture::new().ok()).expect("libwebp is built in");
    config.method = if effort == Compression::Small { 4 } else { 1 };
    match quality {
        Some(quality) => config.quality = quality.get().into(),
        // Here both numbers are effort. More takes several times as long for a few bytes in a hundred.
        None => (config.lossless, config.method, config.quality, picture.use_argb) = (1, 1, 25.0, 1),
    }
    // Block modes must fit in 512 KiB, which a large picture passes unless they are kept simple.
    config.partition_limit = if pixels.size.area() > 1 << 24 { 100 } else { 0 };
    (picture.width, picture.height) = (pixels.size.width as c_int, pixels.size.height as c_int);
    picture.writer = Some(write);
    picture.custom_ptr = std::ptr::from_mut(out).cast();
    let import = if pixels.format.has_alpha() { WebPPictureImportRGBA } else { WebPPictureImportRGB };
    assert_eq!(pixels.bytes.len(), pixels.stride() * pixels.size.height as usize);
    // SAFETY: the bytes hold `height` rows of `stride`, `out` outlives the calls, and the picture is freed once.
    let encoded = unsafe {
        let imported = import(&mut picture, pixels.bytes.as_ptr(), pixels.stride() as c_int) != 0;
        let encoded = imported && WebPEncode(&config, &mut picture) != 0;
        WebPPictureFree(&mut picture);
        encoded
    };
    match encoded {
        true => Ok(()),
        false => Err(io::Error::other(format!(
            "lossy WebP cannot hold this picture ({:?}); leave out --quality, or write .jpg",
            picture.error_code
        ))),
    }
}
