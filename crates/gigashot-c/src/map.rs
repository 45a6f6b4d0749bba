//! The transform and floors of a baked map.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use gigashot_map::MapInfo;

use crate::pointers::{bytes, given, read, write};
use crate::status::*;

/// What a `.map.json` says. Threads may share it.
pub struct GigashotMap {
    info: MapInfo,
    images: Vec<CString>,
}

/// A map's size and place in the world.
#[repr(C)]
pub struct GigashotMapInfo {
    /// Of each image, in pixels.
    pub width: u32,
    /// Likewise.
    pub height: u32,
    /// At least 1. They are sorted upward.
    pub floors: u64,
    /// World units a pixel.
    pub resolution: f64,
    /// Column and row are each `a x + b y + c z + d`. (0, 0) is the top-left corner of the top-left pixel.
    pub world_to_pixel: [[f64; 4]; 2],
}

/// One image of a map.
#[repr(C)]
pub struct GigashotFloor {
    /// Its path from the JSON's folder; valid as long as the map.
    pub image: *const c_char,
    /// The least height that it serves, or minus infinity.
    pub min: f64,
    /// The height at which the next floor takes over, or infinity.
    pub max: f64,
}

/// Reads `length` bytes of a `.map.json`. On failure, `*map` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gigashot_map_parse(
    json: *const c_char,
    length: usize,
    map: Option<&mut MaybeUninit<*mut GigashotMap>>,
) -> GigashotStatus {
    guard(|| {
        let place = given("map", map)?.write(std::ptr::null_mut());
        // SAFETY: the caller vouches for the pointer.
        let json = str::from_utf8(unsafe { bytes("json", json.cast(), length)? }).map_err(usage)?;
        let info: MapInfo = json.parse().map_err(usage)?;
        let images = info.floors.iter().map(|floor| c_text(&floor.image)).collect();
        *place = Box::into_raw(Box::new(GigashotMap { info, images }));
        Ok(GIGASHOT_OK)
    })
}

/// Frees a map, which may be null.
#[unsafe(no_mangle)]
pub extern "C" fn gigashot_map_free(map: Option<Box<GigashotMap>>) {
    drop(map);
}

/// Gives the map's size and transform.
#[unsafe(no_mangle)]
pub extern "C" fn gigashot_map_info(
    map: Option<&GigashotMap>,
    info: Option<&mut MaybeUninit<GigashotMapInfo>>,
) -> GigashotStatus {
    guard(|| {
        let map @ &MapInfo { width, height, world_to_pixel, .. } = &given("map", map)?.info;
        let (floors, resolution) = (map.floors.len() as u64, map.resolution());
        given("info", info)?.write(GigashotMapInfo { width, height, floors, resolution, world_to_pixel });
        Ok(GIGASHOT_OK)
    })
}

/// Gives one floor.
#[unsafe(no_mangle)]
pub extern "C" fn gigashot_map_floor(
    map: Option<&GigashotMap>,
    index: usize,
    floor: Option<&mut MaybeUninit<GigashotFloor>>,
) -> GigashotStatus {
    guard(|| {
        let GigashotMap { info, images } = given("map", map)?;
        let found = info.floors.get(index).ok_or_else(|| usage(format!("the map has no floor {index}")))?;
        let (min, max) = (found.min.unwrap_or(f64::NEG_INFINITY), found.max.unwrap_or(f64::INFINITY));
        given("floor", floor)?.write(GigashotFloor { image: images[index].as_ptr(), min, max });
        Ok(GIGASHOT_OK)
    })
}

/// Gives the column and row where a world point lands and, unless `floor` is null, the floor that serves it.
/// cbindgen:ptrs-as-arrays=[[point;3],[pixel;2]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gigashot_map_to_pixel(
    map: Option<&GigashotMap>,
    point: *const f64,
    pixel: *mut f64,
    floor: Option<&mut MaybeUninit<usize>>,
) -> GigashotStatus {
    guard(|| {
        // SAFETY: the caller vouches for the pointer.
        let (info, point) = (&given("map", map)?.info, unsafe { read("point", point)? });
        // SAFETY: likewise.
        unsafe { write("pixel", pixel, info.to_pixel(point))? };
        floor.map(|floor| floor.write(info.floor_at(point)));
        Ok(GIGASHOT_OK)
    })
}

/// Gives the world point at a column and row, and at a height.
/// cbindgen:ptrs-as-arrays=[[pixel;2],[point;3]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gigashot_map_to_world(
    map: Option<&GigashotMap>,
    pixel: *const f64,
    height: f64,
    point: *mut f64,
) -> GigashotStatus {
    guard(|| {
        let info = &given("map", map)?.info;
        // SAFETY: the caller vouches for the pointers.
        unsafe { write("point", point, info.to_world(read("pixel", pixel)?, height))? };
        Ok(GIGASHOT_OK)
    })
}
