/* gigashot's C ABI: captures of any size from your own renderer, surfaces and map transforms. See docs/c.md.
 *
 * Text is UTF-8. A null pointer is an error unless said otherwise; any other must be valid for what is said of it.
 * Matrices are 16 doubles, column by column, as OpenGL takes them. */

#ifndef GIGASHOT_H
#define GIGASHOT_H

/* Made by .ci/generate from the Rust source; do not edit. */

#include <stddef.h>
#include <stdint.h>

// The version of the ABI that this header describes.
#define GIGASHOT_ABI_VERSION 1

// A render target's bytes red, green, blue, alpha, as they would be shown.
#define GIGASHOT_TARGET_RGBA8 1

// Blue, green, red, alpha.
#define GIGASHOT_TARGET_BGRA8 2

// Red, green, blue.
#define GIGASHOT_TARGET_RGB8 3

// Blue, green, red.
#define GIGASHOT_TARGET_BGR8 4

// Linear light in half floats.
#define GIGASHOT_TARGET_RGBA16F 5

// Linear light in floats.
#define GIGASHOT_TARGET_RGBA32F 6

// Add it to a target's format if its bottom row comes first, as from `glReadPixels`.
#define GIGASHOT_BOTTOM_FIRST 256

// A surface's bytes red, green, blue, alpha. The other formats are named as in Direct3D 9.
#define GIGASHOT_SURFACE_RGBA8 1

// The bytes blue, green, red.
#define GIGASHOT_SURFACE_R8G8B8 2

// Blue, green, red, alpha.
#define GIGASHOT_SURFACE_A8R8G8B8 3

// Blue, green, red, 255.
#define GIGASHOT_SURFACE_X8R8G8B8 4

// 16 bits, opaque.
#define GIGASHOT_SURFACE_R5G6B5 5

// 16 bits, opaque.
#define GIGASHOT_SURFACE_X1R5G5B5 6

// 16 bits, with alpha that is on or off.
#define GIGASHOT_SURFACE_A1R5G5B5 7

// 16 bits, with alpha.
#define GIGASHOT_SURFACE_A4R4G4B4 8

// An image being put together from tiles, while background threads encode it. One thread may use it at a time.
typedef struct GigashotCapture GigashotCapture;

// What a `.map.json` says. Threads may share it.
typedef struct GigashotMap GigashotMap;

// Below zero for a failure, of which `gigashot_message` tells.
typedef int32_t GigashotStatus;

// A rectangle of image pixels, from the top-left corner.
typedef struct GigashotRegion {
    uint32_t x;
    uint32_t y;
    uint32_t width;
    uint32_t height;
} GigashotRegion;

// A part of the image, to be drawn so that it fills a viewport.
typedef struct GigashotTile {
    // Counts tiles from 0.
    uint64_t index;
    // How many there are.
    uint64_t count;
    // Of the viewport; the same for every tile.
    uint32_t width;
    // Likewise.
    uint32_t height;
    // Of the whole image, whose shape the projection must have.
    uint32_t image_width;
    // Likewise.
    uint32_t image_height;
    // The image pixels that the viewport shows.
    struct GigashotRegion view;
    // Those that are kept: the view without its margins.
    struct GigashotRegion region;
    // Drawn pixels across an image pixel.
    uint32_t supersample;
    // Counts this tile's draws from 0. At 0, reset temporal history.
    uint32_t frame;
    // 1 if this draw is to be submitted; 0 if it only lets temporal effects settle.
    uint32_t is_final;
    // 1 under `--clip-y=down`.
    uint32_t y_is_down;
} GigashotTile;

// A map's size and place in the world.
typedef struct GigashotMapInfo {
    // Of each image, in pixels.
    uint32_t width;
    // Likewise.
    uint32_t height;
    // At least 1. They are sorted upward.
    uint64_t floors;
    // World units a pixel.
    double resolution;
    // Column and row are each `a x + b y + c z + d`. (0, 0) is the top-left corner of the top-left pixel.
    double world_to_pixel[2][4];
} GigashotMapInfo;

// One image of a map.
typedef struct GigashotFloor {
    // Its path from the JSON's folder; valid as long as the map.
    const char *image;
    // The least height that it serves, or minus infinity.
    double min;
    // The height at which the next floor takes over, or infinity.
    double max;
} GigashotFloor;

// A texture's pixels in memory that you own, such as a locked rectangle, top row first. Nothing needs to be aligned.
typedef struct GigashotSurface {
    // The first row.
    void *pixels;
    // The bytes that `pixels` has. The last row needs no padding.
    size_t length;
    // Bytes from one row to the next.
    size_t pitch;
    // Of the part that is used, at the texture's top left. The rest, and the padding, is left alone.
    uint32_t width;
    // Likewise.
    uint32_t height;
    // A `GIGASHOT_SURFACE_` format.
    uint32_t format;
    // 1 to hide the bands of a 16-bit format with a fine pattern.
    uint32_t dither;
} GigashotSurface;

// Writes the RGBA8 pixels of a region one row high, and returns 0, or anything else to stop. It is called on many
// threads at once, and must not throw or `longjmp`.
typedef int32_t (*GigashotPaint)(void *user, struct GigashotRegion row, uint8_t *rgba);

// The call did its work.
#define GIGASHOT_OK 0

// There is no tile to draw for now.
#define GIGASHOT_WAIT 1

// There are no more tiles to draw.
#define GIGASHOT_DONE 2

// The call did its work, but show the user `gigashot_message`.
#define GIGASHOT_WARNING 3

// An argument is null, out of range, or contradicts another or the format.
#define GIGASHOT_ERROR_USAGE -1

// The image is too large for its format, or for memory.
#define GIGASHOT_ERROR_LIMIT -2

// The file system refused.
#define GIGASHOT_ERROR_WRITE -3

// A callback asked to stop.
#define GIGASHOT_ERROR_CANCELLED -4

// A fault in gigashot. The object that was in use can only be cancelled or freed.
#define GIGASHOT_ERROR_INTERNAL -5

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the ABI that the library has. It must equal `GIGASHOT_ABI_VERSION`.
uint32_t gigashot_abi_version(void);

// Starts to write an image to `path`, whose extension picks the format. It appears only when it is whole.
//
// `options` is null, or flags such as "--viewport=1024x1024" and "--quality=80" with a null after the last.
// On failure, `*capture` is null.
GigashotStatus gigashot_capture_start(const char *path,
                                      uint32_t width,
                                      uint32_t height,
                                      const char *const *options,
                                      struct GigashotCapture **capture);

// Gives the next tile to draw (`GIGASHOT_OK`), or says that the capture can be finished (`GIGASHOT_DONE`). It waits
// for the encoder, and so gives `GIGASHOT_WAIT` only while tiles have not been submitted.
GigashotStatus gigashot_capture_next(struct GigashotCapture *capture, struct GigashotTile *tile);

// Like `gigashot_capture_next`, for a frame loop: it gives `GIGASHOT_WAIT` and never blocks.
GigashotStatus gigashot_capture_poll(struct GigashotCapture *capture, struct GigashotTile *tile);

// Copies a final draw's pixels: `length` bytes, with `stride` from one row to the next, in a `GIGASHOT_TARGET_`
// format. Tiles may come late and in any order. After a failure the tile can be submitted again.
GigashotStatus gigashot_capture_submit(struct GigashotCapture *capture,
                                       const struct GigashotTile *tile,
                                       const void *pixels,
                                       size_t length,
                                       size_t stride,
                                       uint32_t format);

// Waits until the output is whole, and frees the capture, whatever it returns. `GIGASHOT_WARNING` tells of seams.
GigashotStatus gigashot_capture_finish(struct GigashotCapture *capture);

// Stops, removes what was written and frees the capture, which may be null.
void gigashot_capture_cancel(struct GigashotCapture *capture);

// The tile's projection, given the whole image's. It suits every kind of projection and depth range.
GigashotStatus gigashot_tile_projection(const struct GigashotTile *tile, const double whole[16], double out[16]);

// The tile's matrix for a HUD that is laid out, from the top left, on a screen of this size.
GigashotStatus gigashot_tile_screen(const struct GigashotTile *tile, double width, double height, double out[16]);

// Reads `length` bytes of a `.map.json`. On failure, `*map` is null.
GigashotStatus gigashot_map_parse(const char *json, size_t length, struct GigashotMap **map);

// Frees a map, which may be null.
void gigashot_map_free(struct GigashotMap *map);

// Gives the map's size and transform.
GigashotStatus gigashot_map_info(const struct GigashotMap *map, struct GigashotMapInfo *info);

// Gives one floor.
GigashotStatus gigashot_map_floor(const struct GigashotMap *map, size_t index, struct GigashotFloor *floor);

// Gives the column and row where a world point lands and, unless `floor` is null, the floor that serves it.
GigashotStatus gigashot_map_to_pixel(const struct GigashotMap *map,
                                     const double point[3],
                                     double pixel[2],
                                     size_t *floor);

// Gives the world point at a column and row, and at a height.
GigashotStatus gigashot_map_to_world(const struct GigashotMap *map,
                                     const double pixel[2],
                                     double height,
                                     double point[3]);

// This thread's latest failure or warning, valid until its next. Never null.
const char *gigashot_message(void);

// Packs `length` bytes of RGBA8, with no gaps between rows, into the surface. The two must not overlap.
GigashotStatus gigashot_surface_pack(const struct GigashotSurface *surface, const void *rgba, size_t length);

// Unpacks the surface into `length` bytes of RGBA8, with no gaps between rows. The two must not overlap.
GigashotStatus gigashot_surface_unpack(const struct GigashotSurface *surface, void *rgba, size_t length);

// Fills the surface from `paint`, which is passed `user`, on so many threads or, for 0, on every core.
GigashotStatus gigashot_surface_draw(const struct GigashotSurface *surface,
                                     GigashotPaint paint,
                                     void *user,
                                     uint32_t threads);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GIGASHOT_H */
