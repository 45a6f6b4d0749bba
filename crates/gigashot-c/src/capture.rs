//! Tiling the caller's renderer.

use std::collections::HashMap;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use gigashot_capture::{
    Capture, CaptureOptions, ClipY, OutputError, Pixels, Region, RowOrder, Size, Step, TargetFormat, Tile,
};

use crate::pointers::{bytes, given, read, text, texts, write};
use crate::status::*;

/// An image being put together from tiles, while background threads encode it. One thread may use it at a time.
pub struct GigashotCapture {
    capture: Capture,
    clip_y: ClipY,
    /// The final draws that have not been submitted, by index.
    out: HashMap<u64, Tile>,
}

/// A rectangle of image pixels, from the top-left corner.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say all")]
pub struct GigashotRegion {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl From<Region> for GigashotRegion {
    fn from(Region { x, y, width, height }: Region) -> Self {
        Self { x, y, width, height }
    }
}

/// A part of the image, to be drawn so that it fills a viewport.
#[repr(C)]
pub struct GigashotTile {
    /// Counts tiles from 0.
    pub index: u64,
    /// How many there are.
    pub count: u64,
    /// Of the viewport; the same for every tile.
    pub width: u32,
    /// Likewise.
    pub height: u32,
    /// Of the whole image, whose shape the projection must have.
    pub image_width: u32,
    /// Likewise.
    pub image_height: u32,
    /// The image pixels that the viewport shows.
    pub view: GigashotRegion,
    /// Those that are kept: the view without its margins.
    pub region: GigashotRegion,
    /// Drawn pixels across an image pixel.
    pub supersample: u32,
    /// Counts this tile's draws from 0. At 0, reset temporal history.
    pub frame: u32,
    /// 1 if this draw is to be submitted; 0 if it only lets temporal effects settle.
    pub is_final: u32,
    /// 1 under `--clip-y=down`.
    pub y_is_down: u32,
}

impl GigashotTile {
    /// Good for its matrices alone.
    fn geometry(&self) -> Tile {
        let GigashotRegion { x, y, width, height } = self.view;
        let image = Size { width: self.image_width, height: self.image_height };
        let mut tile = Tile::whole(image, if self.y_is_down == 0 { ClipY::Up } else { ClipY::Down });
        tile.view = Region { x, y, width, height };
        tile
    }
}

/// A render target's bytes red, green, blue, alpha, as they would be shown.
pub const GIGASHOT_TARGET_RGBA8: u32 = 1;
/// Blue, green, red, alpha.
pub const GIGASHOT_TARGET_BGRA8: u32 = 2;
/// Red, green, blue.
pub const GIGASHOT_TARGET_RGB8: u32 = 3;
/// Blue, green, red.
pub const GIGASHOT_TARGET_BGR8: u32 = 4;
/// Linear light in half floats.
pub const GIGASHOT_TARGET_RGBA16F: u32 = 5;
/// Linear light in floats.
pub const GIGASHOT_TARGET_RGBA32F: u32 = 6;
/// Add it to a target's format if its bottom row comes first, as from `glReadPixels`.
pub const GIGASHOT_BOTTOM_FIRST: u32 = 256;

/// Starts to write an image to `path`, whose extension picks the format. It appears only when it is whole.
///
/// `options` is null, or flags such as "--viewport=1024x1024" and "--quality=80" with a null after the last.
/// On failure, `*capture` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gigashot_capture_start(
    path: *const c_char,
    width: u32,
    height: u32,
    options: *const *const c_char,
    capture: Option<&mut MaybeUninit<*mut GigashotCapture>>,
) -> GigashotStatus {
    guard(|| {
        let place = given("capture", capture)?.write(std::ptr::null_mut());
        // SAFETY: the caller vouches for the pointers.
        let (path, flags) = unsafe { (text("path", path)?, texts("options", options)?) };
        let options: CaptureOptions = gigashot_image::parse_flags(flags).map_err(usage)?;
        let capture = Capture::start(path, Size { width, height }, &options)?;
        *place = Box::into_raw(Box::new(GigashotCapture { capture, clip_y: options.clip_y, out: HashMap::new() }));
        Ok(GIGASHOT_OK)
    })
}

fn step(
    capture: Option<&mut GigashotCapture>,
    tile: Option<&mut MaybeUninit<GigashotTile>>,
    next: fn(&mut Capture) -> Step,
) -> Result<GigashotStatus, OutputError> {
    let (GigashotCapture { capture, clip_y, out }, place) = (given("capture", capture)?, given("tile", tile)?);
    let tile = match next(capture) {
        Step::Draw(tile) => tile,
        Step::Wait => return Ok(GIGASHOT_WAIT),
        Step::Done => return Ok(GIGASHOT_DONE),
    };
    out.extend(tile.is_final.then_some((tile.index, tile)));
    place.write(GigashotTile {
        index: tile.index,
        count: capture.tile_count(),
        width: tile.size.width,
        height: tile.size.height,
        image_width: tile.image.width,
        image_height: tile.image.height,
        view: tile.view.into(),
        region: tile.region.into(),
        supersample: tile.supersample,
        frame: tile.frame,
        is_final: tile.is_final.into(),
        y_is_down: (*clip_y == ClipY::Down).into(),
    });
    Ok(GIGASHOT_OK)
}

/// Gives the next tile to draw (`GIGASHOT_OK`), or says that the capture can be finished (`GIGASHOT_DONE`). It waits
/// for the encoder, and so gives `GIGASHOT_WAIT` only while tiles have not been submitted.
#[unsafe(no_mangle)]
pub extern "C" fn gigashot_capture_next(
    capture: Option<&mut GigashotCapture>,
    tile: Option<&mut MaybeUninit<GigashotTile>>,
) -> GigashotStatus {
    guard(|| step(capture, tile, Capture::wait_for_tile))
}

/// Like `gigashot_capture_next`, for a frame loop: it gives `GIGASHOT_WAIT` and never blocks.
#[unsafe(no_mangle)]
pub extern "C" fn gigashot_capture_poll(
    capture: Option<&mut GigashotCapture>,
    tile: Option<&mut MaybeUninit<GigashotTile>>,
) -> GigashotStatus {
    guard(|| step(capture, tile, Capture::next_tile))
}

/// Copies a final draw's pixels: `length` bytes, with `stride` from one row to the next, in a `GIGASHOT_TARGET_`
/// format. Tiles may come late and in any order. After a failure the tile can be submitted again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gigashot_capture_submit(
    capture: Option<&mut GigashotCapture>,
    tile: Option<&GigashotTile>,
    pixels: *const c_void,
    length: usize,
    stride: usize,
    format: u32,
) -> GigashotStatus {
    guard(|| {
        let (GigashotCapture { capture, out, .. }, tile) = (given("capture", capture)?, given("tile", tile)?);
        let drawn = out.get(&tile.index).filter(|_| tile.is_final != 0);
        let drawn = drawn.ok_or_else(|| usage(format!("tile {} is a settle frame, or is not out", tile.index)))?;
        let order = if format & GIGASHOT_BOTTOM_FIRST == 0 { RowOrder::TopFirst } else { RowOrder::BottomFirst };
        let format = match format & !GIGASHOT_BOTTOM_FIRST {
            GIGASHOT_TARGET_RGBA8 => TargetFormat::Rgba8,
            GIGASHOT_TARGET_BGRA8 => TargetFormat::Bgra8,
            GIGASHOT_TARGET_RGB8 => TargetFormat::Rgb8,
            GIGASHOT_TARGET_BGR8 => TargetFormat::Bgr8,
            GIGASHOT_TARGET_RGBA16F => TargetFormat::Rgba16Float,
            GIGASHOT_TARGET_RGBA32F => TargetFormat::Rgba32Float,
            _ => return Err(usage(format!("{format} is no GIGASHOT_TARGET_ format"))),
        };
        // SAFETY: the caller vouches for the pointer.
        capture.submit(drawn, Pixels { bytes: unsafe { bytes("pixels", pixels, length)? }, stride, format, order })?;
        out.remove(&tile.index);
        Ok(GIGASHOT_OK)
    })
}

/// Waits until the output is whole, and frees the capture, whatever it returns. `GIGASHOT_WARNING` tells of seams.
#[unsafe(no_mangle)]
pub extern "C" fn gigashot_capture_finish(capture: Option<Box<GigashotCapture>>) -> GigashotStatus {
    guard(|| {
        let seams = given("capture", capture)?.capture.finish()?.seams;
        Ok(seams.and_then(|seams| seams.warning()).map_or(GIGASHOT_OK, |warning| tell(GIGASHOT_WARNING, &warning)))
    })
}

/// Stops, removes what was written and frees the capture, which may be null.
#[unsafe(no_mangle)]
pub extern "C" fn gigashot_capture_cancel(capture: Option<Box<GigashotCapture>>) {
    guard(|| {
        drop(capture);
        Ok(GIGASHOT_OK)
    });
}

/// The tile's projection, given the whole image's. It suits every kind of projection and depth range.
/// cbindgen:ptrs-as-arrays=[[whole;16],[out;16]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gigashot_tile_projection(
    tile: Option<&GigashotTile>,
    whole: *const f64,
    out: *mut f64,
) -> GigashotStatus {
    guard(|| {
        let tile = given("tile", tile)?.geometry();
        // SAFETY: the caller vouches for the pointers.
        unsafe { write("out", out, tile.projection(read("whole", whole)?))? };
        Ok(GIGASHOT_OK)
    })
}

/// The tile's matrix for a HUD that is laid out, from the top left, on a screen of this size.
/// cbindgen:ptrs-as-arrays=[[out;16]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gigashot_tile_screen(
    tile: Option<&GigashotTile>,
    width: f64,
    height: f64,
    out: *mut f64,
) -> GigashotStatus {
    guard(|| {
        let matrix = given("tile", tile)?.geometry().clip_from_screen([width, height]);
        // SAFETY: the caller vouches for the pointer.
        unsafe { write("out", out, matrix)? };
        Ok(GIGASHOT_OK)
    })
}
