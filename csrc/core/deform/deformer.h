/* Morphing and then skinning a set of points or directions. */
#ifndef MP_DEFORMER_H
#define MP_DEFORMER_H

#include <stdint.h>

#include "core/base/runtime.h"

typedef struct {
    size_t vertices, bones, targets;
    const float *base;               /* (vertices, 3) */
    const int32_t *influence_starts; /* (vertices + 1) offsets into the next two arrays */
    const int32_t *influence_bones;
    const float *influence_weights;
    const float *duals;             /* (vertices) fractions of dual-quaternion skinning, or NULL for none */
    const int32_t *target_starts;   /* (targets + 1) offsets into the next two arrays */
    const int32_t *target_vertices; /* increasing within each target */
    const float *target_deltas;     /* (.., 3) */
} mp_deformer_source;

/* Immutable, so any number of threads may share one. */
typedef struct mp_deformer mp_deformer;

/* Builds a deformer, which keeps no pointer into `source`. Returns NULL if out of memory. */
mp_deformer *mp_deformer_new(const mp_deformer_source *source);
void mp_deformer_free(mp_deformer *deformer);

void mp_deformer_sizes(const mp_deformer *deformer, size_t *vertices, size_t *bones, size_t *targets);

/* The inputs that vary from frame to frame. The caller owns the arrays. */
typedef struct {
    size_t frames;
    const float *morphs;   /* (frames, targets) */
    const float *offsets;  /* (frames, vertices, 3) to add after the morphs, or NULL */
    const float *matrices; /* (frames, bones, 4, 4) from mp_bone_matrices, or NULL to skip skinning */
} mp_deformation;

/* Fills `out` (frames, vertices, 3). A frame's result is the same in any batch, at any SIMD level and with
 * any number of threads. */
mp_status mp_deform(const mp_runtime *runtime, float *out, const mp_deformer *deformer,
                    const mp_deformation *how);

#endif
