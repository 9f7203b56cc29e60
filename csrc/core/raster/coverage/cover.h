/* Which samples of a tile a triangle covers, and how near it is there. */
#ifndef MP_COVER_H
#define MP_COVER_H

#include "core/raster/tile.h"

typedef struct {
    /* Opaque triangles take the samples at which they are nearest, and others leave fragments there.
     * `triangles` must be padded with valid ones to a whole group. */
    void (*cover)(mp_tile *tile, const int32_t *triangles, size_t count, mp_alpha_mode mode);
} mp_cover_kernels;

MP_SIMD_DECLARE(mp_cover_kernels, mp_cover);

#endif
