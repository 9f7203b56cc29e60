/* Weights that are linear between samples of some other scheme, in a frame of rank 2. */
#ifndef MP_SAMPLED_H
#define MP_SAMPLED_H

#include <stdint.h>

#include "core/weights/weights.h"

/* A sample lists only the keys that have a weight there, as a row of a CSR matrix does. The caller owns the
 * arrays. */
typedef struct {
    const float *positions; /* (samples, 2) */
    size_t triangle_count;
    const uint16_t *triangles; /* (triangle_count, 3): sample indices */
    const int32_t *starts;     /* (samples + 1) offsets into the next two */
    const uint16_t *keys;
    const float *weights;
} mp_samples;

/* A point outside every triangle takes the one that it is least outside. The search is linear, which suits a
 * point for each frame and not a batch. */
void mp_weigh_samples(const mp_block *block, const void *samples);

#endif
