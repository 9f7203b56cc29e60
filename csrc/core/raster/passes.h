/* Finding the triangles that touch a tile, and covering its samples with them. */
#ifndef MP_PASSES_H
#define MP_PASSES_H

#include "core/raster/tile.h"

/* Whether any triangle of the layer may touch the tile. */
bool mp_touches_tile(const mp_tile *tile, int32_t layer);

/* Empties the tile's samples, unless that has been done. */
void mp_clear_once(mp_tile *tile);

/* Gives each sample to the nearest of the layer's opaque and cut-out triangles, if that is nearer. */
void mp_cover_layer(mp_tile *tile, int32_t layer);

/* Covers the samples with every translucent triangle, in no order, for a shadow map. */
void mp_cover_veils(mp_tile *tile);

/* Lists the blended triangles from far to near, and returns how many there are. */
size_t mp_order_blended(const mp_tile *tile);
/* Lays those triangles over the planes. */
void mp_blend_in_order(mp_tile *tile, size_t count);

#endif
