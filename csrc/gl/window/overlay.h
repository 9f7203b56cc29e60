/* Draws the 2D interface in the current context: rounded boxes with smooth edges, and pieces of an atlas. */
#ifndef MP_OVERLAY_H
#define MP_OVERLAY_H

#include <stdint.h>

#include "gl/loader.h"

enum { MP_ATLAS_SIDE = 2048 };

/* Lengths are in pixels of the framebuffer, from its top left. A line is a thin, rotated box. */
typedef struct {
    float centre[2], half_size[2];
    float direction[2]; /* the cosine and sine of its rotation */
    float radius;       /* of its corners */
    float stroke;       /* the width of its outline; 0 fills it */
    float color[4];
    float source[4]; /* left, top, right, bottom: the texels that multiply the colour, or zeros for none */
} mp_quad;

/* Its OpenGL objects last as long as their context. */
typedef struct {
    GLuint program, layout, buffer, atlas;
} mp_overlay;

mp_status mp_overlay_init(mp_overlay *overlay, mp_error *error);

/* Copies RGBA `pixels` (height, width, 4) to the rectangle at (x, y), which must lie within the atlas. */
void mp_overlay_write(const mp_overlay *overlay, int x, int y, int width, int height, const uint8_t *pixels);

/* Blends `quads`, in order, over the bound framebuffer of that size. */
void mp_overlay_draw(const mp_overlay *overlay, const mp_quad *quads, int count, int width, int height);

#endif
