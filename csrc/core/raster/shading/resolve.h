/* Turns the owners of a tile's samples into colours, and those colours into pixels. */
#ifndef MP_RESOLVE_H
#define MP_RESOLVE_H

#include "core/raster/tile.h"

typedef struct {
    /* Marks every sample of the region as uncovered. */
    void (*clear)(const mp_tile *tile);
    /* Fills the planes, shading each pixel once for each triangle that owns a sample of it. */
    void (*color_samples)(const mp_tile *tile);
    /* Shades the samples in the same way, and blends them over what the planes hold. */
    void (*blend_layer)(const mp_tile *tile);
    /* Draws cel shading's outlines into the planes and the depth buffer. */
    void (*outline)(const mp_tile *tile);
    /* Writes the tile's pixels to the frame. They come from the planes if a triangle touched the tile, and
     * otherwise from the backdrop or the background. */
    void (*write_pixels)(const mp_tile *tile);
} mp_resolve_kernels;

MP_SIMD_DECLARE(mp_resolve_kernels, mp_resolve);

#endif
