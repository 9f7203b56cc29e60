/* Clips a triangle to the near plane and the guard band. Only coverage uses the result: shading interpolates
 * over the unclipped triangle. */
#ifndef MP_CLIP_H
#define MP_CLIP_H

#include "core/raster/frame.h"

enum { MP_MAX_CLIPPED = 3 + MP_PLANES };

/* Writes the corners of a convex polygon, and returns their count: 0, or at least 3. */
size_t mp_clip_triangle(mp_screen_vertex out[MP_MAX_CLIPPED], const mp_frame *frame, int32_t triangle);

#endif
