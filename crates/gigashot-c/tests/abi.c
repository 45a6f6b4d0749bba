/* Every function, through the header. It is valid as C and as C++, and leaves only ramp.png behind. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gigashot.h"

#define REFUSED(call, word) assert((call) == GIGASHOT_ERROR_USAGE && strstr(gigashot_message(), word))

/* Version 1's layouts and numbers, which programs that are already built rely on. */
static void layouts(void) {
    assert(gigashot_abi_version() == 1);
    assert(sizeof(GigashotTile) == 80 && offsetof(GigashotTile, view) == 32 && offsetof(GigashotTile, is_final) == 72);
    assert(sizeof(GigashotSurface) == 3 * sizeof(size_t) + 16 && sizeof(GigashotMapInfo) == 88);
    assert(GIGASHOT_DONE == 2 && GIGASHOT_ERROR_WRITE == -3 && GIGASHOT_TARGET_BGRA8 == 2 && GIGASHOT_SURFACE_R5G6B5 == 5);
}

/* Submits each pixel's own column and row, in padded BGRA. */
static void submit(GigashotCapture *capture, const GigashotTile *tile) {
    const size_t stride = 4 * tile->width + 7, length = stride * tile->height;
    unsigned char *pixels = (unsigned char *)calloc(length, 1);
    for (uint32_t y = 0; y < tile->height; y++) {
        for (uint32_t x = 0; x < tile->width; x++) {
            pixels[y * stride + 4 * x + 2] = (unsigned char)(tile->view.x + x);
            pixels[y * stride + 4 * x + 1] = (unsigned char)(tile->view.y + y);
        }
    }
    REFUSED(gigashot_capture_submit(capture, tile, pixels, length - 8, stride, GIGASHOT_TARGET_BGRA8), "bytes");
    REFUSED(gigashot_capture_submit(capture, tile, pixels, length, SIZE_MAX, GIGASHOT_TARGET_BGRA8), "stride");
    REFUSED(gigashot_capture_submit(capture, tile, pixels, length, stride, 77), "77");
    REFUSED(gigashot_capture_submit(capture, tile, NULL, length, stride, GIGASHOT_TARGET_BGRA8), "null");
    assert(gigashot_capture_submit(capture, tile, pixels, length, stride, GIGASHOT_TARGET_BGRA8) == GIGASHOT_OK);
    REFUSED(gigashot_capture_submit(capture, tile, pixels, length, stride, GIGASHOT_TARGET_BGRA8), "not out");
    free(pixels);
}

static void captures(void) {
    const char *options[] = {"--viewport=100x90", "--settle-frames", "1", "--clip-y=down", NULL};
    const char *wrong[] = {"--quality=0", NULL};
    GigashotCapture *capture;
    GigashotTile tile, out[16];
    REFUSED(gigashot_capture_start("a.gif", 9, 9, NULL, &capture), "format");
    REFUSED(gigashot_capture_start("a.jpg", 9, 9, wrong, &capture), "--quality");
    REFUSED(gigashot_capture_start("a.png", 0, UINT32_MAX, NULL, &capture), "side");
    REFUSED(gigashot_capture_start("\xff.png", 9, 9, NULL, &capture), "UTF-8");
    REFUSED(gigashot_capture_start(NULL, 9, 9, NULL, &capture), "path");
    assert(gigashot_capture_start("a.jpg", 70000, 9, NULL, &capture) == GIGASHOT_ERROR_LIMIT && capture == NULL);
    REFUSED(gigashot_capture_next(NULL, &tile), "capture");
    REFUSED(gigashot_capture_finish(NULL), "capture");
    gigashot_capture_cancel(NULL);

    assert(gigashot_capture_start("cancelled.tif", 900, 900, options, &capture) == GIGASHOT_OK);
    gigashot_capture_cancel(capture);
    assert(gigashot_capture_start("unfinished.png", 900, 900, options, &capture) == GIGASHOT_OK);
    REFUSED(gigashot_capture_finish(capture), "never submitted");

    /* Tiles come back late and last first. */
    assert(gigashot_capture_start("ramp.png", 250, 200, options, &capture) == GIGASHOT_OK);
    size_t count = 0;
    for (GigashotStatus status; (status = gigashot_capture_poll(capture, &tile)) != GIGASHOT_DONE;) {
        if (status == GIGASHOT_WAIT) {
            while (count > 0) submit(capture, &out[--count]);
            continue;
        }
        assert(status == GIGASHOT_OK && tile.count <= 16 && tile.is_final == tile.frame);
        if (tile.is_final) out[count++] = tile;
        /* The view's top-left corner is (-1, -1) in a clip space whose Y points down. */
        double m[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
        assert(gigashot_tile_projection(&tile, m, m) == GIGASHOT_OK);
        assert(fabs(m[0] * (tile.view.x / 125.0 - 1) + m[12] + 1) + fabs(m[5] * (tile.view.y / 100.0 - 1) + m[13] + 1) < 1e-9);
        assert(gigashot_tile_screen(&tile, 250, 200, m) == GIGASHOT_OK);
        assert(fabs(m[0] * tile.view.x + m[12] + 1) + fabs(m[5] * tile.view.y + m[13] + 1) < 1e-9);
    }
    assert(gigashot_capture_finish(capture) == GIGASHOT_OK);
    assert(gigashot_capture_start("ramp.png/a.png", 9, 9, NULL, &capture) == GIGASHOT_ERROR_WRITE);
}

static int32_t stripes(void *last_row, GigashotRegion row, uint8_t *rgba) {
    for (uint32_t x = row.x; x < row.x + row.width; x++, rgba += 4) {
        rgba[0] = x % 2 ? 255 : 0, rgba[1] = 0, rgba[2] = row.y % 2 ? 255 : 0, rgba[3] = 255;
    }
    return row.y > *(const uint32_t *)last_row;
}

static void surfaces(void) {
    static uint16_t texture[128][256], again[128][256];
    static uint8_t rgba[100][200][4];
    uint32_t last_row = 99;
    GigashotSurface surface = {texture, sizeof texture, 512, 200, 100, GIGASHOT_SURFACE_R5G6B5, 0};
    assert(gigashot_surface_draw(&surface, stripes, &last_row, 3) == GIGASHOT_OK);
    for (int y = 0; y < 128; y++) {
        for (int x = 0; x < 256; x++) assert(texture[y][x] == (x < 200 && y < 100 ? x % 2 * 0xf800 + y % 2 * 0x1f : 0));
    }
    assert(gigashot_surface_unpack(&surface, rgba, sizeof rgba) == GIGASHOT_OK && !memcmp(rgba[2][3], "\xff\0\0\xff", 4));
    surface.pixels = again;
    assert(gigashot_surface_pack(&surface, rgba, sizeof rgba) == GIGASHOT_OK && !memcmp(texture, again, sizeof again));

    last_row = 50;
    assert(gigashot_surface_draw(&surface, stripes, &last_row, 0) == GIGASHOT_ERROR_CANCELLED);
    REFUSED(gigashot_surface_draw(&surface, NULL, NULL, 0), "paint");
    REFUSED(gigashot_surface_pack(&surface, rgba, 5), "bytes");
    surface.height = 129;
    REFUSED(gigashot_surface_pack(&surface, rgba, sizeof rgba), "pitch");
    surface.format = 0;
    REFUSED(gigashot_surface_pack(&surface, rgba, sizeof rgba), "format");
}

static void maps(void) {
    const char *json = "{\"version\":1,\"width\":512,\"height\":384,\"world_to_pixel\":[[4,0,0,256],[0,0,4,192]],"
                       "\"floors\":[{\"image\":\"a.png\",\"min\":null,\"max\":3},{\"image\":\"b.png\",\"min\":3,\"max\":null}]}";
    GigashotMap *map;
    GigashotMapInfo info;
    GigashotFloor floor;
    double point[3] = {10, 4, -2}, pixel[2], back[3];
    size_t index;
    REFUSED(gigashot_map_parse(json, 30, &map), "JSON");
    assert(gigashot_map_parse(json, strlen(json), &map) == GIGASHOT_OK && gigashot_map_info(map, &info) == GIGASHOT_OK);
    assert(info.width == 512 && info.floors == 2 && info.resolution == 0.25 && info.world_to_pixel[1][3] == 192);
    assert(gigashot_map_to_pixel(map, point, pixel, &index) == GIGASHOT_OK && pixel[0] == 296 && pixel[1] == 184);
    assert(gigashot_map_to_world(map, pixel, 4, back) == GIGASHOT_OK && back[0] == 10 && back[1] == 4 && back[2] == -2);
    assert(gigashot_map_floor(map, index, &floor) == GIGASHOT_OK && !strcmp(floor.image, "b.png") && floor.max == INFINITY);
    REFUSED(gigashot_map_floor(map, 2, &floor), "no floor");
    REFUSED(gigashot_map_to_pixel(map, point, NULL, NULL), "pixel");
    gigashot_map_free(map);
    gigashot_map_free(NULL);
}

int main(void) {
    layouts();
    captures();
    surfaces();
    maps();
    return 0;
}
