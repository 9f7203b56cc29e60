/* Picking: which triangle lies under the pointer. It needs no OpenGL context. */
#ifndef MP_PICK_H
#define MP_PICK_H

#include <stddef.h>
#include <stdint.h>

#include "core/base/vec3.h"

typedef struct {
    mp_vec3 origin, direction;
} mp_ray;

typedef struct {
    ptrdiff_t face;  /* -1 if the ray misses */
    double distance; /* in lengths of the ray's direction */
    double u, v;     /* the barycentric weights of the face's second and third corners */
} mp_hit;

/* The first triangle that the ray meets, from either side (Möller and Trumbore, 1997).
 * `faces` (face_count, 3) index `vertices` (V, 3). Triangles that aren't finite are never hit. */
mp_hit mp_pick(mp_ray ray, const float *vertices, const int32_t *faces, size_t face_count);

#endif
