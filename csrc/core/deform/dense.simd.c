/* Adding the morph targets that move at least half of a block. */
#include "core/deform/blocks.h"

#include "core/base/vector.h"

enum {
    GROUP_FRAMES = MP_F32_LANES,
    FRAMES_AT_ONCE = 4,
    /* How many rows to add in one pass. A single frame is limited by memory reads, which are fastest from a
     * few streams at a time. A group of frames reads a strip of its rows once, and then finds it in L1. */
    ROWS_FOR_ONE = 8,
    ROWS_FOR_GROUP = MP_VECTOR_BYTES == 64 ? 32 : 8,
    MOST_VECTORS = 4,
    LINE_FLOATS = 16,
};

/* Pointer arithmetic past the end of the array is undefined, so the address is computed as an integer. */
static inline void prefetch(const float *array, size_t index) {
    uintptr_t address = (uintptr_t)array + index * sizeof *array;
    __builtin_prefetch((const void *)address); // NOLINT(performance-no-int-to-ptr)
}

typedef struct {
    size_t count, length;
    const float *deltas[ROWS_FOR_GROUP];
    float weights[ROWS_FOR_GROUP][GROUP_FRAMES];
} active_rows;

typedef struct {
    size_t column, vectors, first_frame, frames;
} tile;

MP_SPECIALISED void add_tile(float *shapes, const float *from, const active_rows *rows, tile at) {
    size_t stride = from == shapes ? MP_SHAPE_STRIDE : 0;
    from += at.first_frame * stride + at.column;
    shapes += at.first_frame * MP_SHAPE_STRIDE + at.column;
    mp_f32v sums[FRAMES_AT_ONCE][MOST_VECTORS];
    for (size_t frame = 0; frame < at.frames; frame++) {
        for (size_t i = 0; i < at.vectors; i++) {
            sums[frame][i] = mp_f32v_load(from + frame * stride + i * MP_F32_LANES);
        }
    }
    for (size_t row = 0; row < (at.frames == 1 ? ROWS_FOR_ONE : ROWS_FOR_GROUP) && row < rows->count; row++) {
        for (size_t i = 0; i < at.vectors; i++) {
            mp_f32v deltas = mp_f32v_load(rows->deltas[row] + at.column + i * MP_F32_LANES);
            if (at.frames == 1 && i * MP_F32_LANES % LINE_FLOATS == 0) {
                prefetch(rows->deltas[row], rows->count * rows->length + at.column + i * MP_F32_LANES);
            }
            for (size_t frame = 0; frame < at.frames; frame++) {
                sums[frame][i] += rows->weights[row][at.first_frame + frame] * deltas;
            }
        }
    }
    for (size_t frame = 0; frame < at.frames; frame++) {
        for (size_t i = 0; i < at.vectors; i++) {
            mp_f32v_store(shapes + frame * MP_SHAPE_STRIDE + i * MP_F32_LANES, sums[frame][i]);
        }
    }
}

MP_SPECIALISED void add_active_rows(float *shapes, const float *from, const active_rows *rows,
                                    size_t frames) {
    size_t vectors = frames == 1 || MP_VECTOR_BYTES == 64 ? MOST_VECTORS : 2; /* as the registers allow */
    size_t together = mp_min_size(frames, FRAMES_AT_ONCE);
    for (size_t column = 0; column < rows->length; column += vectors * MP_F32_LANES) {
#pragma GCC unroll 4
        for (size_t first = 0; first < frames; first += together) {
            add_tile(shapes, from, rows, (tile){column, vectors, first, together});
        }
    }
}

MP_SPECIALISED void add_rows(float *shapes, const float *from, const mp_block_frames *at, size_t frames) {
    const mp_deformer *deformer = at->deformer;
    const mp_block *block = &deformer->blocks[at->block];
    const float *deltas = deformer->rows + block->row_float;
    size_t most = frames == 1 ? ROWS_FOR_ONE : ROWS_FOR_GROUP;
    active_rows rows;
    rows.length = mp_row_length(mp_block_size(deformer, at->block));
    for (size_t row = block->row; row < block[1].row; from = shapes) {
        for (rows.count = 0; rows.count < most && row < block[1].row; row++, deltas += rows.length) {
            bool active = false;
            for (size_t frame = 0; frame < frames; frame++) {
                rows.weights[rows.count][frame] =
                    at->morphs[frame * deformer->targets + deformer->row_targets[row]];
                active |= rows.weights[rows.count][frame] != 0;
            }
            rows.deltas[rows.count] = deltas;
            rows.count += active;
        }
        add_active_rows(shapes, from, &rows, frames);
    }
}

static void add(float *shapes, const float *from, const mp_block_frames *at, size_t frames) {
    if (frames == 1) {
        add_rows(shapes, from, at, 1);
    } else {
        add_rows(shapes, from, at, GROUP_FRAMES);
    }
}

const mp_dense_kernels MP_SIMD_NAME(mp_dense_kernel) = {add};
