/* Saves an OpenGL scene at any size through a small framebuffer. It needs no window: EGL on Mesa will do.
 *
 *     ./opengl poster.png 20000 12000 [--viewport=1024x1024 --supersample=2 ...]
 */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stdio.h>
#include <stdlib.h>

#include "gigashot.h"

/* Stands in for your engine's window. */
static int open_context(uint32_t width, uint32_t height) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_RED_SIZE,     8,               EGL_DEPTH_SIZE,      24,
                             EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, (EGLint)width, EGL_HEIGHT, (EGLint)height, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    EGLConfig config;
    EGLint count = 0;
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API)) return 0;
    if (!eglChooseConfig(display, wanted, &config, 1, &count) || count == 0) return 0;
    EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    return eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, EGL_NO_CONTEXT, NULL));
}

static void draw_tower(float x, float z, float height, float warmth) {
    static const float corners[4][2] = {{-0.4f, 0.4f}, {0.4f, 0.4f}, {0.4f, -0.4f}, {-0.4f, -0.4f}};
    static const float shades[4] = {0.8f, 0.5f, 0.4f, 0.65f};
    for (int side = 0; side < 4; side++) {
        const float *from = corners[side], *to = corners[(side + 1) % 4], shade = shades[side];
        glColor3f(shade * (0.4f + 0.6f * warmth), shade * 0.7f, shade * (1.0f - 0.6f * warmth));
        glVertex3f(x + from[0], 0, z + from[1]);
        glVertex3f(x + to[0], 0, z + to[1]);
        glVertex3f(x + to[0], height, z + to[1]);
        glVertex3f(x + from[0], height, z + from[1]);
    }
    glColor3f(0.4f + 0.6f * warmth, 0.7f, 1.0f - 0.6f * warmth);
    for (int corner = 0; corner < 4; corner++) glVertex3f(x + corners[corner][0], height, z + corners[corner][1]);
}

/* Your renderer. All that tiling changes is its two matrices and its viewport. */
static void draw(const double projection[16], const double hud[16]) {
    glClearColor(0.07f, 0.09f, 0.14f, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glMatrixMode(GL_PROJECTION);
    glLoadMatrixd(projection);
    glMatrixMode(GL_MODELVIEW);
    glLoadIdentity();
    glTranslatef(0, 0, -34);
    glRotatef(32, 1, 0, 0);
    glRotatef(-35, 0, 1, 0);
    glBegin(GL_QUADS);
    for (int x = -10; x <= 10; x++) {
        for (int z = -10; z <= 10; z++) {
            float warmth = 20.0f / (float)(20 + x * x + z * z);
            draw_tower((float)x, (float)z, 0.3f + warmth * (float)(3 + abs(x * 7 + z * 13) % 5), warmth);
        }
    }
    glEnd();

    /* A health bar, laid out on a screen of 1280x720. */
    glDisable(GL_DEPTH_TEST);
    glLoadIdentity();
    glMatrixMode(GL_PROJECTION);
    glLoadMatrixd(hud);
    glColor3f(1, 0, 0);
    glRectf(40, 40, 440, 60);
}

static int fail(GigashotCapture *capture, const char *message) {
    fprintf(stderr, "error: %s\n", message);
    gigashot_capture_cancel(capture);
    return 1;
}

int main(int argc, char **argv) {
    if (argc < 4) return fail(NULL, "give OUT WIDTH HEIGHT, and then any options");
    if (gigashot_abi_version() != GIGASHOT_ABI_VERSION) return fail(NULL, "the library does not match the header");
    const uint32_t width = (uint32_t)atol(argv[2]), height = (uint32_t)atol(argv[3]);
    GigashotCapture *capture;
    if (gigashot_capture_start(argv[1], width, height, (const char *const *)argv + 4, &capture) < 0) {
        return fail(NULL, gigashot_message());
    }

    /* A perspective of about 37 degrees from 1 to 101 units, with the shape of the whole image. */
    const double whole[16] = {3.0 * height / width, 0, 0, 0, 0, 3, 0, 0, 0, 0, -1.02, -1, 0, 0, -2.02, 0};
    unsigned char *pixels = NULL;
    GigashotTile tile;
    while (gigashot_capture_next(capture, &tile) == GIGASHOT_OK) {
        const size_t stride = 4 * (size_t)tile.width, length = stride * tile.height;
        if (!pixels && !(open_context(tile.width, tile.height) && (pixels = malloc(length)))) {
            return fail(capture, "there is no OpenGL, or no memory");
        }
        double projection[16], hud[16];
        gigashot_tile_projection(&tile, whole, projection);
        gigashot_tile_screen(&tile, 1280, 720, hud);
        glViewport(0, 0, (GLsizei)tile.width, (GLsizei)tile.height);
        draw(projection, hud);
        if (!tile.is_final) continue;
        glReadPixels(0, 0, (GLsizei)tile.width, (GLsizei)tile.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        const uint32_t format = GIGASHOT_TARGET_RGBA8 | GIGASHOT_BOTTOM_FIRST;
        if (gigashot_capture_submit(capture, &tile, pixels, length, stride, format) < 0) {
            return fail(capture, gigashot_message());
        }
    }
    free(pixels);

    const GigashotStatus status = gigashot_capture_finish(capture);
    if (status == GIGASHOT_WARNING) fprintf(stderr, "warning: %s\n", gigashot_message());
    return status < 0 ? fail(NULL, gigashot_message()) : 0;
}
