/* Schemes that look only at the distance to each key. */
#ifndef MP_DISTANCE_H
#define MP_DISTANCE_H

#include "core/weights/weights.h"

typedef struct {
    /* Shepard (1968). The fit is one double, the power. */
    void (*inverse)(const mp_block *block, const void *power);
    /* Needs no fit. Of keys equally near, the one with the lowest coordinates wins. */
    void (*nearest)(const mp_block *block, const void *unused);
} mp_distance_kernels;

MP_SIMD_DECLARE(mp_distance_kernels, mp_distance);

#endif
