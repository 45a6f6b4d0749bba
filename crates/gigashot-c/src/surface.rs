//! Textures in the caller's memory.

use std::ffi::c_void;
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};

use gigashot_image::{Painter, PixelsMut, SourceError};
use gigashot_surface::{OutputError, OutputOptions, PackedFormat, Region, Size, Source, Surface, no_progress};

use crate::GigashotRegion;
use crate::pointers::{bytes, bytes_mut, given};
use crate::status::*;

/// A texture's pixels in memory that you own, such as a locked rectangle, top row first. Nothing needs to be aligned.
#[repr(C)]
pub struct GigashotSurface {
    /// The first row.
    pub pixels: *mut c_void,
    /// The bytes that `pixels` has. The last row needs no padding.
    pub length: usize,
    /// Bytes from one row to the next.
    pub pitch: usize,
    /// Of the part that is used, at the texture's top left. The rest, and the padding, is left alone.
    pub width: u32,
    /// Likewise.
    pub height: u32,
    /// A `GIGASHOT_SURFACE_` format.
    pub format: u32,
    /// 1 to hide the bands of a 16-bit format with a fine pattern.
    pub dither: u32,
}

/// A surface's bytes red, green, blue, alpha. The other formats are named as in Direct3D 9.
pub const GIGASHOT_SURFACE_RGBA8: u32 = 1;
/// The bytes blue, green, red.
pub const GIGASHOT_SURFACE_R8G8B8: u32 = 2;
/// Blue, green, red, alpha.
pub const GIGASHOT_SURFACE_A8R8G8B8: u32 = 3;
/// Blue, green, red, 255.
pub const GIGASHOT_SURFACE_X8R8G8B8: u32 = 4;
/// 16 bits, opaque.
pub const GIGASHOT_SURFACE_R5G6B5: u32 = 5;
/// 16 bits, opaque.
pub const GIGASHOT_SURFACE_X1R5G5B5: u32 = 6;
/// 16 bits, with alpha that is on or off.
pub const GIGASHOT_SURFACE_A1R5G5B5: u32 = 7;
/// 16 bits, with alpha.
pub const GIGASHOT_SURFACE_A4R4G4B4: u32 = 8;

/// Its `pixels` must be valid, and not in other use.
unsafe fn open<'a>(surface: Option<&GigashotSurface>) -> Result<Surface<'a>, OutputError> {
    let &GigashotSurface { pixels, length, pitch, width, height, format, dither } = given("surface", surface)?;
    let format = match format {
        GIGASHOT_SURFACE_RGBA8 => PackedFormat::Rgba8,
        GIGASHOT_SURFACE_R8G8B8 => PackedFormat::R8G8B8,
        GIGASHOT_SURFACE_A8R8G8B8 => PackedFormat::A8R8G8B8,
        GIGASHOT_SURFACE_X8R8G8B8 => PackedFormat::X8R8G8B8,
        GIGASHOT_SURFACE_R5G6B5 => PackedFormat::R5G6B5,
        GIGASHOT_SURFACE_X1R5G5B5 => PackedFormat::X1R5G5B5,
        GIGASHOT_SURFACE_A1R5G5B5 => PackedFormat::A1R5G5B5,
        GIGASHOT_SURFACE_A4R4G4B4 => PackedFormat::A4R4G4B4,
        _ => return Err(usage(format!("{format} is no GIGASHOT_SURFACE_ format"))),
    };
    // SAFETY: the caller vouches for the pointer.
    let bytes = unsafe { bytes_mut("pixels", pixels, length)? };
    Ok(Surface::new(bytes, pitch, Size { width, height }, format)?.dither(dither != 0))
}

/// Packs `length` bytes of RGBA8, with no gaps between rows, into the surface. The two must not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gigashot_surface_pack(
    surface: Option<&GigashotSurface>,
    rgba: *const c_void,
    length: usize,
) -> GigashotStatus {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe { open(surface)?.pack(bytes("rgba", rgba, length)?).map(|()| GIGASHOT_OK) })
}

/// Unpacks the surface into `length` bytes of RGBA8, with no gaps between rows. The two must not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gigashot_surface_unpack(
    surface: Option<&GigashotSurface>,
    rgba: *mut c_void,
    length: usize,
) -> GigashotStatus {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe { open(surface)?.unpack(bytes_mut("rgba", rgba, length)?).map(|()| GIGASHOT_OK) })
}

/// Writes the RGBA8 pixels of a region one row high, and returns 0, or anything else to stop. It is called on many
/// threads at once, and must not throw or `longjmp`.
pub type GigashotPaint = Option<unsafe extern "C" fn(user: *mut c_void, row: GigashotRegion, rgba: *mut u8) -> i32>;

/// Fills the surface from `paint`, which is passed `user`, on so many threads or, for 0, on every core.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gigashot_surface_draw(
    surface: Option<&GigashotSurface>,
    paint: GigashotPaint,
    user: *mut c_void,
    threads: u32,
) -> GigashotStatus {
    guard(|| {
        // SAFETY: the caller vouches for the pointers.
        let mut surface = unsafe { open(surface)? };
        let (size, paint) = (surface.size(), given("paint", paint)?);
        let source = Callback { size, paint, user, has_stopped: AtomicBool::new(false) };
        let options = OutputOptions { threads: NonZero::new(threads as usize), ..OutputOptions::default() };
        let filled = surface.fill(&source, &options, &mut no_progress);
        if source.has_stopped.into_inner() { Err(OutputError::Cancelled) } else { filled.map(|()| GIGASHOT_OK) }
    })
}

struct Callback {
    size: Size,
    paint: unsafe extern "C" fn(*mut c_void, GigashotRegion, *mut u8) -> i32,
    user: *mut c_void,
    has_stopped: AtomicBool,
}

// SAFETY: the header says that `paint` is called with `user` on many threads.
unsafe impl Sync for Callback {}

impl Source for Callback {
    fn size(&self) -> Size {
        self.size
    }

    /// Surfaces ask for RGBA either way, and a format without alpha is to drop it.
    fn has_alpha(&self) -> bool {
        false
    }

    fn painter(&self) -> Box<dyn Painter + '_> {
        Box::new(self)
    }
}

impl Painter for &Callback {
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError> {
        for y in 0..region.height {
            let (row, rgba) = (Region { y: region.y + y, height: 1, ..region }, target.row(y as usize));
            assert_eq!(rgba.len(), 4 * row.width as usize);
            // SAFETY: `rgba` holds the row, and the caller vouches for the function.
            if unsafe { (self.paint)(self.user, row.into(), rgba.as_mut_ptr()) } != 0 {
                self.has_stopped.store(true, Ordering::Relaxed);
                return Err("stopped".into());
            }
        }
        Ok(())
    }
}
