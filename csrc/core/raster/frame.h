/* The state that the stages of one mp_draw call share. */
#ifndef MP_FRAME_H
#define MP_FRAME_H

#include <stdatomic.h>

#include "core/raster/draw.h"

enum {
    MP_TILE = 64, /* pixels a side */
    MP_SUBPIXEL_BITS = 8,
    MP_SUBPIXELS = 1 << MP_SUBPIXEL_BITS,
    /* Triangles are clipped this many pixels from the frame's centre, so that edge functions fit 32 bits. */
    MP_GUARD_BAND = 8191,
};

/* A vertex for shading. x and y are in pixels from the frame's centre, y up, times the depth. */
typedef struct {
    float x, y, depth; /* the camera's target has a depth of 1 */
    float u;
    float normal[3]; /* in view space */
    float v;
} mp_view_vertex;

/* A screen vertex's flags. The first five bits are the clipping planes that it is outside of. */
enum {
    MP_PLANES = 5,
    MP_OUTSIDE = (1 << MP_PLANES) - 1,
    MP_NOT_FINITE = 32,
    MP_MIRRORED = 64,
    MP_SHADOW_PASS = 128
};

/* A vertex for coverage. Only its flags are valid if it is outside a plane or not finite. */
typedef struct {
    int32_t x, y;        /* in subpixels from the frame's top left corner */
    float inverse_depth; /* linear across the screen, unlike depth */
    int32_t flags;
} mp_screen_vertex;

/* A rectangle of tiles, with one byte each for left, top, 127 - right and 127 - bottom. The union of boxes is
 * then their bytewise minimum, and one box contains another if none of its bytes is greater. */
typedef uint32_t mp_tile_box;

enum { MP_LAST_TILE = 127, MP_NO_TILES = 0x7f7f7f7f };

typedef struct {
    const mp_runtime *runtime;
    const mp_drawable *drawable;
    mp_posed posed;
    mp_picture picture;
    const mp_ground *ground; /* or NULL */
    mp_shadow_map shadows;
    /* Whether this frame fills the shadow map in place of pixels. If so, every depth is 1, `inverse_depth`
     * holds the height above the floor, and back faces aren't culled. */
    bool shadow_pass;
    uint8_t *pixels;
    uint32_t background, premultiplied_background; /* RGBA8, red in the low byte */

    float origin[3];     /* a point near the model, subtracted first to keep precision */
    float to_view[3][4]; /* from `origin` to a view vertex's x, y and depth */
    float axes[3][3];
    float focal; /* the focal length in pixels */
    float near;

    mp_view_vertex *view_vertices;
    mp_screen_vertex *screen_vertices;
    mp_tile_box *triangle_boxes, *group_boxes, *chunk_boxes;
    atomic_bool interrupted;
} mp_frame;

#endif
