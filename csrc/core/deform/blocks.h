/* A deformer's memory layout: blocks of vertices small enough to be morphed and skinned in the L1 cache. */
#ifndef MP_BLOCKS_H
#define MP_BLOCKS_H

#include <stdint.h>

#include "core/deform/deformer.h"
#include "core/deform/dual.h"

enum {
    MP_BLOCK_VERTICES = 256, /* so that a vertex's index within its block fits a byte */
    MP_BLOCK_FLOATS = 3 * MP_BLOCK_VERTICES,
    MP_SHAPE_STRIDE = MP_BLOCK_FLOATS + 16, /* with room for a SIMD load at the last vertex */
    MP_ROW_ALIGNMENT = 64,                  /* rows of floats are padded with zeros to a multiple of this */
    MP_SLICE_VERTICES = 4,
    MP_MOST_FRAMES = 16, /* the most frames in one pass over a block, at the widest SIMD level */
};

/* A morph target that moves less than half of a block is stored by vertex, so that a vertex's sum stays in a
 * register. Vertices are sorted by their number of deltas and cut into slices, which need little padding: the
 * SELL-C-σ format of Kreutzer, Hager, Wellein, Fehske and Bishop (2014). */
typedef struct {
    uint8_t vertices[MP_SLICE_VERTICES];
    int32_t steps; /* how many mp_steps the slice has: the most deltas of any of its vertices */
} mp_slice;

/* One target index and one delta for each vertex of a slice. Padding has a delta of zero. */
typedef struct {
    int32_t targets[MP_SLICE_VERTICES];
    float deltas[3 * MP_SLICE_VERTICES];
} mp_step;

/* Consecutive vertices with the same bones and weights, which can share one blended matrix. */
typedef struct {
    int32_t vertices, influences;
    float dual; /* the fraction of dual-quaternion skinning, from 0 to 1 */
} mp_run;

typedef struct {
    int32_t bone;
    float weight;
} mp_influence;

/* Where a block starts in each of the deformer's arrays. The next block's starts are its ends. */
typedef struct {
    size_t row, row_float, slice, step, run, influence;
} mp_block;

struct mp_deformer {
    size_t vertices, bones, targets, block_count;
    mp_block *blocks; /* (block_count + 1) */
    float *base;      /* xyz, padded to whole blocks */

    int32_t *row_targets; /* the target of each row; a row has a delta for every vertex of its block */
    float *rows;          /* the targets that move at least half of a block */

    mp_slice *slices;
    mp_step *steps; /* the slices' entries, end to end */

    bool has_duals;
    mp_run *runs;
    mp_influence *influences; /* the runs' entries, end to end */
};

static inline size_t mp_block_size(const mp_deformer *deformer, size_t block) {
    return mp_min_size(deformer->vertices - block * MP_BLOCK_VERTICES, MP_BLOCK_VERTICES);
}

static inline size_t mp_row_length(size_t block_size) {
    return mp_chunks(3 * block_size, MP_ROW_ALIGNMENT) * MP_ROW_ALIGNMENT;
}

/* One block in a range of consecutive frames. Each pointer is to the data of the first of those frames. */
typedef struct {
    const mp_deformer *deformer;
    size_t block;
    const float *morphs, *matrices; /* `matrices` is NULL to skip skinning */
    const mp_dual_bone *dual_bones;
    float *out;  /* at the block's first vertex */
    bool stream; /* the result is too large for the cache, so stores bypass it */
} mp_block_frames;

/* A shape is a block's morphed vertices in one frame, packed xyz. Shapes are MP_SHAPE_STRIDE floats apart. */
typedef struct {
    /* Writes the base plus the weighted slices to one shape. */
    void (*add_one)(float *shape, const mp_block_frames *at);
    /* The same for `frames` shapes, with `weights` of shape (targets, frames). */
    void (*add_many)(float *shapes, const mp_block_frames *at, const float *weights);
    size_t frames;
} mp_sparse_kernels;

typedef struct {
    /* Writes `from` plus the weighted rows to `shapes`, for 1 frame or as many as add_many takes.
     * `from` is either `shapes` or the base, which all frames share. */
    void (*add)(float *shapes, const float *from, const mp_block_frames *at, size_t frames);
} mp_dense_kernels;

typedef struct {
    /* Skins the shapes of `count` frames of one block, and writes each to its at[frame].out. */
    void (*skin)(const mp_block_frames *at, const float *const *shapes, size_t count);
} mp_skin_kernels;

typedef struct {
    /* Blends in dual-quaternion skinning. `out` has the linear result wherever `dual` is below 1. */
    void (*skin)(float *out, const mp_block_frames *at, const float *shape);
} mp_dual_kernels;

MP_SIMD_DECLARE(mp_dual_kernels, mp_dual_kernel);
MP_SIMD_DECLARE(mp_sparse_kernels, mp_sparse_kernel);
MP_SIMD_DECLARE(mp_dense_kernels, mp_dense_kernel);
MP_SIMD_DECLARE(mp_skin_kernels, mp_skin_kernel);

#endif
