/* Fills a shadow map from the tiles of a frame that is drawn from the sun's direction. */
#ifndef MP_SHADOW_H
#define MP_SHADOW_H

#include "core/raster/tile.h"

enum { MP_BLUR_ROWS = MP_SHADOW_STEP / 2 };

typedef struct {
    /* Copies the tile's heights into the map, and computes its part of the sharp shadow. */
    void (*store_tile)(const mp_tile *tile);
    /* Fills MP_BLUR_ROWS rows of the soft shadow, from row `first` on. */
    void (*blur)(const mp_shadow_map *map, int32_t first);
} mp_shadow_kernels;

MP_SIMD_DECLARE(mp_shadow_kernels, mp_shadow);

#endif
