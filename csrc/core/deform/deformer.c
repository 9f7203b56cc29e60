/* Laying a deformer out in blocks. Each of the two passes runs twice: to count, and then to fill. */
#include "core/deform/blocks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* 0 × NaN would spoil the frames in which the target is off, so such a delta moves nothing. */
static void copy_delta(float *to, const float *from) {
    for (int axis = 0; axis < 3; axis++) {
        to[axis] = isfinite(from[axis]) ? from[axis] : 0;
    }
}

/* Entries `first` to `end` are all that `target` moves in the block whose next free places are `cursor`. */
static void place_moves(mp_deformer *deformer, mp_block *cursor, const mp_deformer_source *source,
                        int32_t target, size_t first, size_t end, bool fill) {
    size_t size = mp_block_size(deformer, source->target_vertices[first] / MP_BLOCK_VERTICES);
    bool as_row = 2 * (end - first) >= size;
    for (size_t i = first; fill && i < end; i++) {
        size_t vertex = source->target_vertices[i] % MP_BLOCK_VERTICES, move = cursor->move + i - first;
        if (as_row) {
            copy_delta(deformer->rows + cursor->row_float + 3 * vertex, source->target_deltas + 3 * i);
        } else {
            copy_delta(deformer->move_deltas + 3 * move, source->target_deltas + 3 * i);
            deformer->move_vertices[move] = (uint8_t)vertex;
        }
    }
    size_t padded = mp_chunks(end - first, MP_MOVE_GROUP) * MP_MOVE_GROUP;
    if (fill && as_row) {
        deformer->row_targets[cursor->row] = target;
    } else if (fill) {
        deformer->scatters[cursor->scatter] = (mp_scatter){target, (int32_t)padded};
        uint8_t *last = deformer->move_vertices + cursor->move + (end - first) - 1;
        memset(last, *last, 1 + padded - (end - first));
    }
    cursor->row += as_row;
    cursor->row_float += as_row ? mp_row_length(size) : 0;
    cursor->scatter += !as_row;
    cursor->move += as_row ? 0 : padded;
}

static void place_targets(mp_deformer *deformer, mp_block *cursors, const mp_deformer_source *source,
                          bool fill) {
    for (size_t target = 0; target < source->targets; target++) {
        size_t stop = source->target_starts[target + 1];
        for (size_t first = source->target_starts[target], end = first; first < stop; first = end) {
            int32_t block = source->target_vertices[first] / MP_BLOCK_VERTICES;
            while (end < stop && source->target_vertices[end] / MP_BLOCK_VERTICES == block) {
                end++;
            }
            place_moves(deformer, &cursors[block], source, (int32_t)target, first, end, fill);
        }
    }
}

static bool continues_run(const mp_deformer_source *source, size_t vertex) {
    const int32_t *starts = source->influence_starts + vertex;
    int32_t count = starts[1] - starts[0];
    bool same = vertex % MP_BLOCK_VERTICES && count == starts[0] - starts[-1];
    for (int32_t i = starts[0]; same && i < starts[1]; i++) {
        same = source->influence_bones[i] == source->influence_bones[i - count] &&
               source->influence_weights[i] == source->influence_weights[i - count];
    }
    return same;
}

static void place_runs(mp_deformer *deformer, mp_block *cursors, const mp_deformer_source *source,
                       bool fill) {
    for (size_t vertex = 0; vertex < source->vertices; vertex++) {
        mp_block *cursor = &cursors[vertex / MP_BLOCK_VERTICES];
        if (!continues_run(source, vertex)) {
            int32_t first = source->influence_starts[vertex],
                    count = source->influence_starts[vertex + 1] - first;
            for (int32_t i = 0; fill && i < count; i++) {
                deformer->influences[cursor->influence + i] =
                    (mp_influence){source->influence_bones[first + i], source->influence_weights[first + i]};
            }
            if (fill) {
                deformer->runs[cursor->run].influences = count;
            }
            cursor->run++;
            cursor->influence += count;
        }
        if (fill) {
            deformer->runs[cursor->run - 1].vertices++;
        }
    }
}

/* Zeroed, aligned to a cache line, and with room for a vector load that starts at the last float. */
static float *new_floats(size_t count) {
    size_t bytes = (count / 16 + 2) * 64;
    float *floats = aligned_alloc(64, bytes);
    return floats ? memset(floats, 0, bytes) : NULL;
}

static bool allocate(mp_deformer *deformer, const mp_block *counts) {
    mp_block *blocks = deformer->blocks;
    for (size_t i = 0; i < deformer->block_count; i++) {
        blocks[i + 1] = (mp_block){
            blocks[i].row + counts[i].row,         blocks[i].row_float + counts[i].row_float,
            blocks[i].scatter + counts[i].scatter, blocks[i].move + counts[i].move,
            blocks[i].run + counts[i].run,         blocks[i].influence + counts[i].influence,
        };
    }
    const mp_block *totals = &blocks[deformer->block_count];
    deformer->base = new_floats(deformer->block_count * MP_BLOCK_FLOATS);
    deformer->row_targets = calloc(totals->row + 1, sizeof *deformer->row_targets);
    deformer->rows = new_floats(totals->row_float);
    deformer->scatters = calloc(totals->scatter + 1, sizeof *deformer->scatters);
    deformer->move_vertices = calloc(totals->move + 1, sizeof *deformer->move_vertices);
    deformer->move_deltas = new_floats(3 * totals->move);
    deformer->runs = calloc(totals->run + 1, sizeof *deformer->runs);
    deformer->influences = calloc(totals->influence + 1, sizeof *deformer->influences);
    return deformer->base && deformer->row_targets && deformer->rows && deformer->scatters &&
           deformer->move_vertices && deformer->move_deltas && deformer->runs && deformer->influences;
}

static bool lay_out(mp_deformer *deformer, mp_block *cursors, const mp_deformer_source *source) {
    place_targets(deformer, cursors, source, false);
    place_runs(deformer, cursors, source, false);
    if (!allocate(deformer, cursors)) {
        return false;
    }
    memcpy(cursors, deformer->blocks, deformer->block_count * sizeof *cursors);
    place_targets(deformer, cursors, source, true);
    place_runs(deformer, cursors, source, true);
    memcpy(deformer->base, source->base, 3 * source->vertices * sizeof *source->base);
    return true;
}

mp_deformer *mp_deformer_new(const mp_deformer_source *source) {
    mp_deformer *deformer = malloc(sizeof *deformer);
    if (!deformer) {
        return NULL;
    }
    size_t count = mp_chunks(source->vertices, MP_BLOCK_VERTICES);
    *deformer = (mp_deformer){source->vertices, source->bones, source->targets, count,
                              .blocks = calloc(count + 1, sizeof(mp_block))};
    mp_block *cursors = calloc(count + 1, sizeof *cursors);
    if (!deformer->blocks || !cursors || !lay_out(deformer, cursors, source)) {
        mp_deformer_free(deformer);
        deformer = NULL;
    }
    free(cursors);
    return deformer;
}

void mp_deformer_free(mp_deformer *deformer) {
    free(deformer->blocks);
    free(deformer->base);
    free(deformer->row_targets);
    free(deformer->rows);
    free(deformer->scatters);
    free(deformer->move_vertices);
    free(deformer->move_deltas);
    free(deformer->runs);
    free(deformer->influences);
    free(deformer);
}

void mp_deformer_sizes(const mp_deformer *deformer, size_t *vertices, size_t *bones, size_t *targets) {
    *vertices = deformer->vertices;
    *bones = deformer->bones;
    *targets = deformer->targets;
}
