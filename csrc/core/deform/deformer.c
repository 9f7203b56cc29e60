/* Building a deformer's block layout. Each pass runs twice: to count, and then, with `fill`, to store. */
#include "core/deform/blocks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/platform.h"

enum { LINE_BYTES = 64 };

/* Replaces NaN and infinity with 0, or they would spoil even the frames where the target's weight is 0. */
static void copy_delta(float *to, const float *from) {
    for (int axis = 0; axis < 3; axis++) {
        to[axis] = isfinite(from[axis]) ? from[axis] : 0;
    }
}

/* The state of a layout in progress. */
typedef struct {
    mp_block *cursors;     /* for each block: its counts, and in the second pass its next free indices */
    int32_t *delta_counts; /* for each vertex, its deltas in slices; padded to whole blocks */
    size_t *next_slots;    /* for each vertex: its next step * MP_SLICE_VERTICES + its slot */
} progress;

/* Lays out the source's entries from `first` to `end`, which are all the deltas of `target` in one block. */
static void lay_out_deltas(mp_deformer *deformer, const progress *done, const mp_deformer_source *source,
                           int32_t target, size_t first, size_t end, bool fill) {
    size_t block = source->target_vertices[first] / MP_BLOCK_VERTICES, size = mp_block_size(deformer, block);
    mp_block *cursor = &done->cursors[block];
    bool as_row = 2 * (end - first) >= size;
    for (size_t i = first; i < end; i++) {
        size_t vertex = source->target_vertices[i];
        const float *delta = source->target_deltas + 3 * i;
        if (!fill) {
            done->delta_counts[vertex] += !as_row;
        } else if (as_row) {
            copy_delta(deformer->rows + cursor->row_float + 3 * (vertex % MP_BLOCK_VERTICES), delta);
        } else {
            mp_step *step = &deformer->steps[done->next_slots[vertex] / MP_SLICE_VERTICES];
            size_t slot = done->next_slots[vertex] % MP_SLICE_VERTICES;
            step->targets[slot] = target;
            copy_delta(step->deltas + 3 * slot, delta);
            done->next_slots[vertex] += MP_SLICE_VERTICES;
        }
    }
    if (fill && as_row) {
        deformer->row_targets[cursor->row] = target;
    }
    cursor->row += as_row;
    cursor->row_float += as_row ? mp_row_length(size) : 0;
}

static int descending(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left < right) - (left > right);
}

static void lay_out_slices(mp_deformer *deformer, const progress *done, size_t block, bool fill) {
    size_t first = block * MP_BLOCK_VERTICES;
    int64_t order[MP_BLOCK_VERTICES], any = 0; /* sort keys: delta count, then vertex index */
    for (int vertex = 0; vertex < MP_BLOCK_VERTICES; vertex++) {
        order[vertex] = (int64_t)done->delta_counts[first + vertex] * MP_BLOCK_VERTICES + vertex;
        any |= done->delta_counts[first + vertex];
    }
    qsort(order, any ? MP_BLOCK_VERTICES : 0, sizeof *order, descending);
    mp_block *cursor = &done->cursors[block];
    for (size_t rank = 0; rank < MP_BLOCK_VERTICES && order[rank] >= MP_BLOCK_VERTICES;
         rank += MP_SLICE_VERTICES) {
        mp_slice slice = {.steps = (int32_t)(order[rank] / MP_BLOCK_VERTICES)};
        for (size_t slot = 0; fill && slot < MP_SLICE_VERTICES; slot++) {
            slice.vertices[slot] = order[rank + slot] % MP_BLOCK_VERTICES;
            done->next_slots[first + slice.vertices[slot]] = cursor->step * MP_SLICE_VERTICES + slot;
        }
        if (fill) {
            deformer->slices[cursor->slice] = slice;
        }
        cursor->slice++;
        cursor->step += slice.steps;
    }
}

static void lay_out_targets(mp_deformer *deformer, const progress *done, const mp_deformer_source *source,
                            bool fill) {
    for (size_t target = 0; target < source->targets; target++) {
        size_t stop = source->target_starts[target + 1];
        for (size_t first = source->target_starts[target], end = first; first < stop; first = end) {
            int32_t block = source->target_vertices[first] / MP_BLOCK_VERTICES;
            while (end < stop && source->target_vertices[end] / MP_BLOCK_VERTICES == block) {
                end++;
            }
            lay_out_deltas(deformer, done, source, (int32_t)target, first, end, fill);
        }
    }
}

static bool continues_run(const mp_deformer_source *source, size_t vertex) {
    const int32_t *starts = source->influence_starts + vertex;
    int32_t count = starts[1] - starts[0];
    bool same = vertex % MP_BLOCK_VERTICES && count == starts[0] - starts[-1] &&
                (!source->duals || source->duals[vertex] == source->duals[vertex - 1]);
    for (int32_t i = starts[0]; same && i < starts[1]; i++) {
        same = source->influence_bones[i] == source->influence_bones[i - count] &&
               source->influence_weights[i] == source->influence_weights[i - count];
    }
    return same;
}

static void lay_out_runs(mp_deformer *deformer, mp_block *cursors, const mp_deformer_source *source,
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
                float dual = source->duals && count > 1 ? source->duals[vertex] : 0;
                deformer->runs[cursor->run] = (mp_run){0, count, dual};
                deformer->has_duals |= dual != 0;
            }
            cursor->run++;
            cursor->influence += count;
        }
        if (fill) {
            deformer->runs[cursor->run - 1].vertices++;
        }
    }
}

/* Allocates zeroed memory, aligned to a cache line and with room for a SIMD load at the last element. */
static void *new_zeros(size_t count, size_t size) {
    size_t bytes = count * size + LINE_BYTES;
    void *memory = mp_aligned_alloc(bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

static bool allocate(mp_deformer *deformer, const mp_block *counts) {
    mp_block *blocks = deformer->blocks;
    for (size_t i = 0; i < deformer->block_count; i++) {
        blocks[i + 1] = (mp_block){
            blocks[i].row + counts[i].row,     blocks[i].row_float + counts[i].row_float,
            blocks[i].slice + counts[i].slice, blocks[i].step + counts[i].step,
            blocks[i].run + counts[i].run,     blocks[i].influence + counts[i].influence,
        };
    }
    const mp_block *totals = &blocks[deformer->block_count];
    deformer->base = new_zeros(deformer->block_count * MP_BLOCK_FLOATS, sizeof(float));
    deformer->row_targets = calloc(totals->row + 1, sizeof *deformer->row_targets);
    deformer->rows = new_zeros(totals->row_float, sizeof(float));
    deformer->slices = calloc(totals->slice + 1, sizeof *deformer->slices);
    deformer->steps = new_zeros(totals->step, sizeof *deformer->steps);
    deformer->runs = calloc(totals->run + 1, sizeof *deformer->runs);
    deformer->influences = calloc(totals->influence + 1, sizeof *deformer->influences);
    return deformer->base && deformer->row_targets && deformer->rows && deformer->slices && deformer->steps &&
           deformer->runs && deformer->influences;
}

static void lay_out_slices_and_runs(mp_deformer *deformer, const progress *done,
                                    const mp_deformer_source *source, bool fill) {
    for (size_t block = 0; block < deformer->block_count; block++) {
        lay_out_slices(deformer, done, block, fill);
    }
    lay_out_runs(deformer, done->cursors, source, fill);
}

static bool lay_out(mp_deformer *deformer, const progress *done, const mp_deformer_source *source) {
    lay_out_targets(deformer, done, source, false);
    lay_out_slices_and_runs(deformer, done, source, false);
    if (!allocate(deformer, done->cursors)) {
        return false;
    }
    memcpy(done->cursors, deformer->blocks, deformer->block_count * sizeof *done->cursors);
    lay_out_slices_and_runs(deformer, done, source, true);
    lay_out_targets(deformer, done, source, true);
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
    size_t padded = (count + 1) * MP_BLOCK_VERTICES;
    progress done = {calloc(count + 1, sizeof *done.cursors), calloc(padded, sizeof *done.delta_counts),
                     calloc(padded, sizeof *done.next_slots)};
    if (!deformer->blocks || !done.cursors || !done.delta_counts || !done.next_slots ||
        !lay_out(deformer, &done, source)) {
        mp_deformer_free(deformer);
        deformer = NULL;
    }
    free(done.cursors);
    free(done.delta_counts);
    free(done.next_slots);
    return deformer;
}

void mp_deformer_free(mp_deformer *deformer) {
    free(deformer->blocks);
    mp_aligned_free(deformer->base);
    free(deformer->row_targets);
    mp_aligned_free(deformer->rows);
    free(deformer->slices);
    mp_aligned_free(deformer->steps);
    free(deformer->runs);
    free(deformer->influences);
    free(deformer);
}

void mp_deformer_sizes(const mp_deformer *deformer, size_t *vertices, size_t *bones, size_t *targets) {
    *vertices = deformer->vertices;
    *bones = deformer->bones;
    *targets = deformer->targets;
}
