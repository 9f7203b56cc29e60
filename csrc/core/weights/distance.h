/* Schemes that depend only on the distance to each key. */
#ifndef MP_DISTANCE_H
#define MP_DISTANCE_H

#include "core/weights/weights.h"

typedef struct {
    /* Inverse distance weighting (Shepard, 1968). `power` points to one double. */
    void (*inverse)(const mp_block *block, const void *power);
    /* Gives the nearest key a weight of 1. A tie goes to the key with the lowest coordinates. */
    void (*nearest)(const mp_block *block, const void *unused);
} mp_distance_kernels;

MP_SIMD_DECLARE(mp_distance_kernels, mp_distance);

#endif
