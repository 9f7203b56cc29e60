/* The CPU renderer. docs/developers/pixels.md specifies each pixel, and these stages compute it:
 *
 *   project    vertices to the screen                          in parallel over vertices
 *   bin        the box of tiles that each triangle may touch   over chunks of triangles
 *   tile       the rest, in buffers that fit a core's cache    over tiles
 *     cover      which triangle is nearest at each sample
 *     shade      a colour for each pixel and visible triangle
 *     outline    cel shading's ink
 *     floor      the ground, with its shadows
 *     fragments  cut-out and blended triangles
 *     layers     translucent figures and bones
 *     resolve    samples to pixels
 *
 * With a ground, the stages up to coverage first run from the sun's direction, to fill a shadow map.
 * A frame has the same bytes at any SIMD level and with any number of threads. */
#ifndef MP_DRAW_H
#define MP_DRAW_H

#include "core/raster/drawable.h"
#include "core/raster/ground/ground.h"

typedef enum { MP_FLAT, MP_SMOOTH, MP_CEL, MP_UNLIT, MP_CLAY } mp_shading;

enum { MP_MAX_OUTLINE = 24 };

/* How far the diagonal copies of an outline `width` pixels wide are shifted along each axis. */
static inline int32_t mp_outline_diagonal(int32_t width) {
    return (7071 * width + 5000) / 10000;
}

/* A drawable's vertices in one pose, in world space. */
typedef struct {
    const float *points;     /* (vertex_count, 3) */
    const float *normals;    /* (vertex_count, 3) of any length; may be NULL if flat or unlit */
    const uint8_t *mirrored; /* (vertex_count) nonzero where triangles wind the other way; or NULL */
    const float *highlight;  /* (vertex_count) the selected node's weight at each vertex; or NULL */
    const float *uvs;        /* (vertex_count, 2) in place of the drawable's; or NULL */
    const int32_t *layers;   /* (layer_count - 1) the layers after 0, from far to near */
} mp_posed;

typedef struct {
    double axes[3][3]; /* right, up and backward */
    double target[3], distance;
    double slope; /* the tangent of half the vertical field of view */
    double near;  /* the near plane's depth, as a fraction of the distance */
} mp_view;

typedef struct {
    int32_t width, height; /* each from 1 to MP_MAX_FRAME_SIDE */
    mp_shading shading;
    bool antialias;
    int32_t outline; /* in pixels, up to MP_MAX_OUTLINE; 0 for none */
    uint8_t background[4];
} mp_picture;

/* pixels: (height, width, 4), top row first, with straight alpha. `ground` may be NULL. */
mp_status mp_draw(const mp_runtime *runtime, uint8_t *pixels, const mp_drawable *drawable,
                  const mp_posed *posed, const mp_view *view, const mp_ground *ground,
                  const mp_picture *picture);

#endif
