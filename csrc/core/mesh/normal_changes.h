/* How the normals of a mesh turn as it is reshaped. */
#ifndef MP_NORMAL_CHANGES_H
#define MP_NORMAL_CHANGES_H

#include <stdint.h>

#include "core/base/runtime.h"

/* The vertices of a cluster share one normal: the mean of their faces', weighted by angle. */
typedef struct {
    size_t vertices, face_count;
    const int32_t *faces;    /* (face_count, 3) */
    const int32_t *clusters; /* (vertices), each less than that */
    const float *before;     /* (vertices, 3) */
} mp_clustered_mesh;

/* out: each vertex's unit normal less `before`, or 0 where it has none. It and `points` are (frames,
 * vertices, 3). */
mp_status mp_normal_changes(const mp_runtime *runtime, float *out, const mp_clustered_mesh *mesh,
                            size_t frames, const float *points);

/* Scales each of `vectors` (count, 3) to length 1. One with no direction becomes the axis `up`. */
mp_status mp_make_unit(const mp_runtime *runtime, float *vectors, size_t count, int up);

typedef struct {
    /* One frame. `scratch` has 8 floats for each vertex, and MP_TURNED_SPARE more. */
    void (*changes)(float *out, const mp_clustered_mesh *mesh, const float *points, float *scratch);
    void (*make_unit)(float *vectors, size_t count, int up);
} mp_turned_kernels;

enum { MP_TURNED_SPARE = 64 };

MP_SIMD_DECLARE(mp_turned_kernels, mp_turned_kernel);

#endif
