/* The colour of a triangle at a pixel's centre. */
#ifndef MP_SHADE_H
#define MP_SHADE_H

#include "core/raster/tile.h"

typedef struct {
    /* Fills the colours of the first `count` entries of the tile's list. */
    void (*shade)(const mp_tile *tile, size_t count);
} mp_shade_kernels;

MP_SIMD_DECLARE(mp_shade_kernels, mp_shade);

#endif
