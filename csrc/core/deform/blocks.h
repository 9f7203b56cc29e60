/* How a deformer is laid out: in blocks of vertices small enough to be morphed and skinned in the L1 cache.
 */
#ifndef MP_BLOCKS_H
#define MP_BLOCKS_H

#include <stdint.h>

#include "core/deform/deformer.h"

enum {
    MP_BLOCK_VERTICES = 256, /* a byte numbers a vertex within its block */
    MP_BLOCK_FLOATS = 3 * MP_BLOCK_VERTICES,
    MP_SHAPE_STRIDE = MP_BLOCK_FLOATS + 16, /* with room for a vector that starts at the last vertex */
    MP_ROW_ALIGNMENT = 64,                  /* rows of floats are padded with zeros to a multiple of this */
    MP_MOVE_GROUP = 4,  /* a scatter is padded to a multiple of this, with zero moves of its last vertex */
    MP_FRAME_GROUP = 4, /* frames that share one pass over a block's targets */
};

/* The vertices of one block that one target moves, where they are less than half of it. */
typedef struct {
    int32_t target, count;
} mp_scatter;

/* Consecutive vertices with the same bones and weights, which can share one blended matrix. */
typedef struct {
    int32_t vertices, influences;
} mp_run;

typedef struct {
    int32_t bone;
    float weight;
} mp_influence;

/* Where a block starts in each of the deformer's arrays. The next block's starts are its ends. */
typedef struct {
    size_t row, row_float, scatter, move, run, influence;
} mp_block;

struct mp_deformer {
    size_t vertices, bones, targets, block_count;
    mp_block *blocks; /* (block_count + 1) */
    float *base;      /* xyz, padded to whole blocks */

    int32_t *row_targets; /* a row has a delta for every vertex of its block */
    float *rows;

    mp_scatter *scatters;
    uint8_t *move_vertices; /* the scatters' entries, end to end */
    float *move_deltas;

    mp_run *runs;
    mp_influence *influences; /* the runs' entries, end to end */
};

static inline size_t mp_block_size(const mp_deformer *deformer, size_t block) {
    return mp_min_size(deformer->vertices - block * MP_BLOCK_VERTICES, MP_BLOCK_VERTICES);
}

static inline size_t mp_row_length(size_t block_size) {
    return mp_chunks(3 * block_size, MP_ROW_ALIGNMENT) * MP_ROW_ALIGNMENT;
}

/* One block in some consecutive frames. Each pointer is at the first of those frames. */
typedef struct {
    const mp_deformer *deformer;
    size_t block;
    const float *morphs, *matrices;
    float *out; /* at the block's first vertex */
} mp_block_frames;

/* Shapes are packed xyz, a frame every MP_SHAPE_STRIDE. */
typedef struct {
    /* Writes the base plus the weighted rows to `shapes`, for 1 or MP_FRAME_GROUP frames. */
    void (*add_rows)(float *shapes, const mp_block_frames *at, size_t frames);
    /* Writes `from` plus the weighted scatters to `shapes`, for `scatter_frames` frames.
     * `from` is either `shapes` or the base, which all frames share. */
    void (*add_scatters)(float *shapes, const float *from, const mp_block_frames *at);
    size_t scatter_frames;
} mp_morph_kernels;

typedef struct {
    /* Writes one frame of the block. */
    void (*skin)(const mp_block_frames *at, const float *shape);
} mp_skin_kernels;

MP_SIMD_DECLARE(mp_morph_kernels, mp_morph_kernel);
MP_SIMD_DECLARE(mp_skin_kernels, mp_skin_kernel);

#endif
