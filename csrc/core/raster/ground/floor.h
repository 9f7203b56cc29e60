/* The floor is a plane with no edge, so it needs no triangles. The camera never rolls, so each row of
 * samples meets it at one depth. */
#ifndef MP_FLOOR_H
#define MP_FLOOR_H

#include "core/raster/tile.h"

typedef struct {
    /* Fills the tile's backdrop with the floor and its shadows, over the background. */
    void (*paint)(const mp_tile *tile);
    /* Puts the backdrop in the planes, wherever the floor is nearer than what is there. */
    void (*lay)(const mp_tile *tile);
    /* Brings the nearness of each sample forward to the floor's. */
    void (*raise)(const mp_tile *tile);
} mp_floor_kernels;

MP_SIMD_DECLARE(mp_floor_kernels, mp_floor);

#endif
