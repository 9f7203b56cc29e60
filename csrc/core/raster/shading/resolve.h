/* From the owners of a tile's samples to their colours, and from those to pixels. */
#ifndef MP_RESOLVE_H
#define MP_RESOLVE_H

#include "core/raster/tile.h"

typedef struct {
    /* Leaves every sample of the region with nothing in it. */
    void (*clear)(const mp_tile *tile);
    /* Fills the planes, shading each pixel once for each triangle that owns a sample of it. */
    void (*color_samples)(const mp_tile *tile);
    /* Shades the samples in the same way, and lays them over what the planes hold. */
    void (*lay_over)(const mp_tile *tile);
    /* Draws ink in the planes, and brings its depth forward. */
    void (*outline)(const mp_tile *tile);
    /* Writes the tile's pixels in the frame: from the planes if it was cleared, and else the backdrop
     * or the background. */
    void (*write_pixels)(const mp_tile *tile);
} mp_resolve_kernels;

MP_SIMD_DECLARE(mp_resolve_kernels, mp_resolve);

#endif
