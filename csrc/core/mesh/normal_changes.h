/* How a mesh's normals change as it is deformed. */
#ifndef MP_NORMAL_CHANGES_H
#define MP_NORMAL_CHANGES_H

#include <stdint.h>

#include "core/base/runtime.h"

/* The vertices of a cluster share one normal: the mean of their faces' normals, weighted by angle. */
typedef struct {
    size_t vertices, face_count;
    const int32_t *faces;    /* (face_count, 3) */
    const int32_t *clusters; /* (vertices): each vertex's cluster, an index below `vertices` */
    const float *before;     /* (vertices, 3): the normals to subtract */
} mp_clustered_mesh;

/* Fills `out` with each vertex's unit normal at `points` minus `before`, or with 0 where it has no normal.
 * `out` and `points` are (frames, vertices, 3). */
mp_status mp_normal_changes(const mp_runtime *runtime, float *out, const mp_clustered_mesh *mesh,
                            size_t frames, const float *points);

/* Normalises `vectors` (count, 3) in place. One too short to have a direction becomes the axis `up`. */
mp_status mp_make_unit(const mp_runtime *runtime, float *vectors, size_t count, int up);

typedef struct {
    /* Computes one frame. `scratch` has 8 floats for each vertex, and MP_NORMAL_SCRATCH_PADDING more. */
    void (*changes)(float *out, const mp_clustered_mesh *mesh, const float *points, float *scratch);
    void (*make_unit)(float *vectors, size_t count, int up);
} mp_normal_kernels;

enum { MP_NORMAL_SCRATCH_PADDING = 64 };

MP_SIMD_DECLARE(mp_normal_kernels, mp_normal_kernel);

#endif
