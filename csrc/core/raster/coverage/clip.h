/* Cutting a triangle down to the near plane and the guard band. Only coverage needs the result: shading
 * works from the whole triangle. */
#ifndef MP_CLIP_H
#define MP_CLIP_H

#include "core/raster/frame.h"

enum { MP_MAX_CLIPPED = 3 + MP_PLANES };

/* Writes the corners of a convex polygon, and returns how many there are: 0, or 3 and more. */
size_t mp_clip_triangle(mp_screen_vertex out[MP_MAX_CLIPPED], const mp_frame *frame, int32_t triangle);

#endif
