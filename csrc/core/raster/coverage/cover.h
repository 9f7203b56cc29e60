/* Rasterisation: which samples of a tile each triangle covers, and its depth there. */
#ifndef MP_COVER_H
#define MP_COVER_H

#include "core/raster/tile.h"

typedef struct {
    /* Opaque triangles become the owners of the samples at which they are nearest. Other triangles queue
     * fragments there. `triangles` must be padded with valid indices to a whole group. */
    void (*cover)(mp_tile *tile, const int32_t *triangles, size_t count, mp_alpha_mode mode);
} mp_cover_kernels;

MP_SIMD_DECLARE(mp_cover_kernels, mp_cover);

#endif
