/* A mesh's total edge length and volume. */
#ifndef MP_SIZES_H
#define MP_SIZES_H

#include <stdint.h>

#include "core/base/runtime.h"

typedef struct {
    size_t vertices, face_count, edge_count;
    const int32_t *faces, *edges; /* (face_count, 3) and (edge_count, 2) */
} mp_wire_mesh;

/* Fills `out` (frames, 2) with the total edge length and the volume at `points` (frames, vertices, 3). */
mp_status mp_mesh_sizes(const mp_runtime *runtime, double *out, const mp_wire_mesh *mesh, size_t frames,
                        const float *points);

#endif
