#include "core/raster/passes.h"

#include <stdlib.h>
#include <string.h>

#include "core/raster/coverage/bin.h"
#include "core/raster/coverage/cover.h"
#include "core/raster/shading/fragments.h"
#include "core/raster/shading/resolve.h"

/* Triangles are rasterised as soon as this many have been found. A batch may be larger by up to a chunk. */
enum { BATCH_SIZE = 256 };

/* Polled inside a tile, because many large triangles can keep one tile busy for seconds. */
static bool is_interrupted(const mp_tile *tile) {
    mp_frame *frame = tile->frame;
    if (tile->worker == 0 && !frame->interrupted && mp_interrupted(frame->runtime)) {
        frame->interrupted = true;
    }
    return frame->interrupted;
}

void mp_clear_once(mp_tile *tile) {
    if (!tile->cleared) {
        MP_SIMD_SELECT(mp_resolve, tile->frame->runtime->simd)->clear(tile);
        tile->cleared = true;
    }
}

static void cover_found(mp_tile *tile, size_t count, mp_alpha_mode mode) {
    if (count > 0 && !is_interrupted(tile)) {
        mp_clear_once(tile);
        memset(tile->found + count, 0, MP_GROUP * sizeof *tile->found);
        MP_SIMD_SELECT(mp_cover, tile->frame->runtime->simd)->cover(tile, tile->found, count, mode);
    }
}

static size_t find_in_chunk(const mp_tile *tile, int32_t *out, size_t chunk) {
    const mp_frame *frame = tile->frame;
    if (!MP_BOX_CONTAINS(frame->chunk_boxes[chunk], tile->box)) {
        return 0;
    }
    return MP_SIMD_SELECT(mp_bin, frame->runtime->simd)->find(out, frame, chunk, tile->box);
}

bool mp_touches_tile(const mp_tile *tile, int32_t layer) {
    const size_t *starts = mp_chunk_starts(tile->frame->drawable, layer);
    for (size_t chunk = starts[MP_OPAQUE]; chunk < starts[MP_BLEND]; chunk++) {
        if (find_in_chunk(tile, tile->found, chunk) > 0) {
            return true;
        }
    }
    return false;
}

static void cover_chunks(mp_tile *tile, size_t first, size_t end, mp_alpha_mode mode) {
    size_t count = 0;
    for (size_t chunk = first; chunk < end; chunk++) {
        count += find_in_chunk(tile, tile->found + count, chunk);
        if (count >= BATCH_SIZE) {
            cover_found(tile, count, mode);
            count = 0;
        }
    }
    cover_found(tile, count, mode);
    mp_flush_fragments(tile, mode);
}

void mp_cover_layer(mp_tile *tile, int32_t layer) {
    const size_t *starts = mp_chunk_starts(tile->frame->drawable, layer);
    cover_chunks(tile, starts[MP_OPAQUE], starts[MP_CUTOUT], MP_OPAQUE);
    cover_chunks(tile, starts[MP_CUTOUT], starts[MP_BLEND], MP_CUTOUT);
}

void mp_cover_translucent(mp_tile *tile) {
    const mp_drawable *drawable = tile->frame->drawable;
    for (int32_t layer = 0; layer < drawable->layer_count; layer++) {
        const size_t *starts = mp_chunk_starts(drawable, layer);
        if (drawable->bones_figure[layer] == MP_NO_FIGURE) {
            cover_chunks(tile, starts[layer ? MP_OPAQUE : MP_BLEND], starts[MP_ALPHA_MODES], MP_BLEND);
        }
    }
}

/* A key that sorts triangles from far to near by their centres, and then by index, which is its low half. */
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

size_t mp_order_blended(const mp_tile *tile) {
    const size_t *starts = tile->frame->drawable->chunk_starts;
    size_t total = 0;
    for (size_t chunk = starts[MP_BLEND]; chunk < starts[MP_BLEND + 1]; chunk++) {
        size_t count = find_in_chunk(tile, tile->found, chunk);
        for (size_t i = 0; i < count; i++) {
            tile->order[total++] = order_key(tile->frame, tile->found[i]);
        }
    }
    qsort(tile->order, total, sizeof *tile->order, compare_keys);
    return total;
}

/* Fragments are sorted exactly among those that are flushed together. Sorting the triangles first makes that
 * fast, and keeps the result close where a tile has more fragments than it can hold at once. */
void mp_blend_in_order(mp_tile *tile, size_t count) {
    for (size_t first = 0; first < count; first += BATCH_SIZE) {
        size_t some = mp_min_size(count - first, BATCH_SIZE);
        for (size_t i = 0; i < some; i++) {
            tile->found[i] = (int32_t)(tile->order[first + i] & INT32_MAX);
        }
        cover_found(tile, some, MP_BLEND);
    }
    mp_flush_fragments(tile, MP_BLEND);
}
