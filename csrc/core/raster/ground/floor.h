/* The floor is an infinite plane, so it needs no triangles. The camera never rolls, so the floor has one
 * depth along each row of samples. */
#ifndef MP_FLOOR_H
#define MP_FLOOR_H

#include "core/raster/tile.h"

typedef struct {
    /* Fills the tile's backdrop with the floor and its shadows, over the background. */
    void (*paint)(const mp_tile *tile);
    /* Copies the backdrop into the planes, wherever the floor is the nearest surface. */
    void (*write_colors)(const mp_tile *tile);
    /* Writes the floor into the depth buffer, wherever it is the nearest surface. */
    void (*write_depth)(const mp_tile *tile);
} mp_floor_kernels;

MP_SIMD_DECLARE(mp_floor_kernels, mp_floor);

#endif
