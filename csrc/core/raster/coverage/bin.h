/* Finds which triangles may touch which tiles. Each triangle, group and chunk gets a bounding box of tiles,
 * and a tile searches those three levels. So no per-tile lists have to grow, and triangles stay in order. */
#ifndef MP_BIN_H
#define MP_BIN_H

#include "core/raster/frame.h"

typedef struct {
    /* Fills the boxes of one chunk. Triangles that can't be seen get MP_NO_TILES. */
    void (*bin_chunk)(const mp_frame *frame, size_t chunk);
    /* Lists the chunk's triangles whose boxes contain `tile`, and returns their count. `out` must have room
     * for MP_CHUNK. */
    size_t (*find)(int32_t *out, const mp_frame *frame, size_t chunk, mp_tile_box tile);
} mp_bin_kernels;

MP_SIMD_DECLARE(mp_bin_kernels, mp_bin);

/* These macros work on one box or on a vector of boxes. */
#define MP_TILE_BOX(left, top, right, bottom)                                                                \
    ((left) | (top) << 8 | (MP_LAST_TILE - (right)) << 16 | (MP_LAST_TILE - (bottom)) << 24)
#define MP_BOX_CONTAINS(box, tile) (((((tile) | 0x80808080U) - (box)) & 0x80808080U) == 0x80808080U)

#endif
