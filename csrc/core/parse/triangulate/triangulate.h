/* Triangulating 3D polygons, in O(n log n) time. */
#ifndef MP_TRIANGULATE_H
#define MP_TRIANGULATE_H

#include <stddef.h>
#include <stdint.h>

#include "core/base/runtime.h"

/* An outline and the holes in it. Each of these rings has at least 3 corners. */
typedef struct {
    const float *positions;  /* (V, 3) */
    const int32_t *vertices; /* the vertex of each corner; the caller has checked them against V */
    const int32_t *starts;   /* (ring_count + 1) offsets into `vertices` */
    size_t ring_count;       /* the outline comes first; a hole may wind either way */
} mp_polygon;

static inline size_t mp_triangle_count(const mp_polygon *polygon) {
    return (size_t)(polygon->starts[polygon->ring_count] - polygon->starts[0]) + 2 * polygon->ring_count - 4;
}

/* Writes exactly mp_triangle_count triangles that wind as the outline does. They are triples of corners, that
 * is of indices into `vertices`, so that the caller can look up normals and UVs too.
 *
 * A convex polygon becomes a fan around its first corner. Rings may touch, and an outline may run in to a
 * hole and back. One that crosses itself, has no area or isn't finite still gets its triangles, though they
 * may overlap. Returns MP_OK, MP_NO_MEMORY or MP_INTERRUPTED. */
mp_status mp_triangulate_polygon(const mp_runtime *runtime, int32_t *triangles, const mp_polygon *polygon);

/* The same for many polygons, whose rings are end to end in `all`. `holes` is nonzero for each hole. */
mp_status mp_triangulate_all(const mp_runtime *runtime, int32_t *triangles, mp_polygon all,
                             const uint8_t *holes);

/* The same for one ring of `count` ≥ 3 corners: count - 2 triangles, of indices from 0 to count - 1. */
static inline mp_status mp_triangulate(const mp_runtime *runtime, int32_t *triangles, const float *positions,
                                       const int32_t *vertices, size_t count) {
    const int32_t starts[] = {0, (int32_t)count};
    return mp_triangulate_polygon(runtime, triangles, &(mp_polygon){positions, vertices, starts, 1});
}

#endif
