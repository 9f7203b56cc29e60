/* Finding the triangles that touch a tile, and covering its samples with them. */
#ifndef MP_PASSES_H
#define MP_PASSES_H

#include "core/raster/tile.h"

/* Whether any triangle of the layer may touch the tile. */
bool mp_touches_tile(const mp_tile *tile, int32_t layer);

/* Clears the tile's samples, unless they have been cleared since it moved. */
void mp_clear_once(mp_tile *tile);

/* Rasterises the layer's opaque and cut-out triangles, with a depth test. */
void mp_cover_layer(mp_tile *tile, int32_t layer);

/* Rasterises every translucent triangle into the shadow map, in any order. */
void mp_cover_translucent(mp_tile *tile);

/* Sorts the blended triangles from far to near into `tile->order`, and returns their count. */
size_t mp_order_blended(const mp_tile *tile);
/* Blends those triangles over the planes. */
void mp_blend_in_order(mp_tile *tile, size_t count);

#endif
