#include "core/raster/tile.h"

#include <stdlib.h>
#include <string.h>

#include "core/raster/bin.h"
#include "core/raster/cover.h"
#include "core/raster/fragments.h"
#include "core/raster/resolve.h"

/* Triangles are drawn once this many are found, and never more than a chunk and this many at a time. */
enum { ENOUGH = 256 };

/* Enough large triangles can keep one tile busy for seconds. */
static bool is_interrupted(const mp_tile *tile) {
    mp_frame *frame = tile->frame;
    if (tile->worker == 0 && !frame->interrupted && mp_interrupted(frame->runtime)) {
        frame->interrupted = true;
    }
    return frame->interrupted;
}

static void clear_once(mp_tile *tile) {
    if (!tile->cleared) {
        MP_SIMD_SELECT(mp_resolve, tile->frame->runtime->simd)->clear(tile);
        tile->cleared = true;
    }
}

static void cover_found(mp_tile *tile, size_t count, mp_alpha_mode mode) {
    if (count > 0 && !is_interrupted(tile)) {
        clear_once(tile);
        memset(tile->found + count, 0, MP_GROUP * sizeof *tile->found);
        MP_SIMD_SELECT(mp_cover, tile->frame->runtime->simd)->cover(tile, tile->found, count, mode);
    }
}

static size_t find_in_chunk(const mp_tile *tile, int32_t *out, size_t chunk, mp_tile_box box) {
    const mp_frame *frame = tile->frame;
    if (!MP_BOX_HOLDS(frame->chunk_boxes[chunk], box)) {
        return 0;
    }
    return MP_SIMD_SELECT(mp_bin, frame->runtime->simd)->find(out, frame, chunk, box);
}

static void cover_in_order(mp_tile *tile, mp_tile_box box, mp_alpha_mode mode) {
    const size_t *starts = tile->frame->drawable->chunk_starts;
    size_t count = 0;
    for (size_t chunk = starts[mode]; chunk < starts[mode + 1]; chunk++) {
        count += find_in_chunk(tile, tile->found + count, chunk, box);
        if (count >= ENOUGH) {
            cover_found(tile, count, mode);
            count = 0;
        }
    }
    cover_found(tile, count, mode);
}

/* Lower for a triangle whose centre is farther, and then for an earlier one, which the low half holds. */
static uint64_t order_key(const mp_frame *frame, int32_t triangle) {
    float depth = 0;
    for (int i = 0; i < 3; i++) {
        depth += frame->view_vertices[frame->drawable->triangles[triangle].corners[i]].depth;
    }
    uint32_t bits = 0;
    if (depth > 0) {
        memcpy(&bits, &depth, sizeof bits);
    }
    return (uint64_t)~bits << 32 | (uint32_t)triangle;
}

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static size_t order_blended(const mp_tile *tile, mp_tile_box box) {
    const size_t *starts = tile->frame->drawable->chunk_starts;
    size_t total = 0;
    for (size_t chunk = starts[MP_BLEND]; chunk < starts[MP_BLEND + 1]; chunk++) {
        size_t count = find_in_chunk(tile, tile->found, chunk, box);
        for (size_t i = 0; i < count; i++) {
            tile->order[total++] = order_key(tile->frame, tile->found[i]);
        }
    }
    qsort(tile->order, total, sizeof *tile->order, compare_keys);
    return total;
}

/* Fragments are ordered exactly among those settled together. Ordering the triangles first makes that
 * quick, and keeps the result close where a tile has more fragments than it can hold at once. */
static void blend_in_order(mp_tile *tile, size_t total) {
    for (size_t first = 0; first < total; first += ENOUGH) {
        size_t count = mp_min_size(total - first, ENOUGH);
        for (size_t i = 0; i < count; i++) {
            tile->found[i] = (int32_t)(tile->order[first + i] & INT32_MAX);
        }
        cover_found(tile, count, MP_BLEND);
    }
    mp_settle_fragments(tile, MP_BLEND);
}

static int32_t side_within(int32_t room, size_t multiple) {
    return (int32_t)(mp_chunks(mp_min_size(room, MP_TILE), multiple) * multiple);
}

void mp_draw_tile(mp_tile *tile, int32_t column, int32_t row) {
    const mp_picture *picture = &tile->frame->picture;
    const mp_resolve_kernels *resolve = MP_SIMD_SELECT(mp_resolve, tile->frame->runtime->simd);
    mp_tile_box box = MP_TILE_BOX(column, row, column, row);
    tile->left = column * MP_TILE;
    tile->top = row * MP_TILE;
    tile->width = side_within(picture->width - tile->left, MP_GROUP);
    tile->height = side_within(picture->height - tile->top, 4);
    tile->cleared = false;

    cover_in_order(tile, box, MP_OPAQUE);
    cover_in_order(tile, box, MP_CUTOUT);
    mp_settle_fragments(tile, MP_CUTOUT);
    size_t blended = order_blended(tile, box);
    if (tile->cleared || blended > 0) {
        clear_once(tile);
        resolve->color_samples(tile);
        if (picture->outline > 0) {
            resolve->outline(tile);
        }
        blend_in_order(tile, blended);
    }
    resolve->write_pixels(tile);
}
