/* Adding the targets that move most of a block. */
#include "core/deform/blocks.h"

#include "core/base/vector.h"

enum {
    ROWS_AT_ONCE = 8,
    MOST_VECTORS = 4,
    LINE_FLOATS = 16,
};

/* The address may lie past the array, so it is worked out as a number. */
static inline void prefetch(const float *array, size_t index) {
    uintptr_t address = (uintptr_t)array + index * sizeof *array;
    __builtin_prefetch((const void *)address); // NOLINT(performance-no-int-to-ptr)
}

typedef struct {
    size_t count;
    const float *deltas[ROWS_AT_ONCE];
    float weights[ROWS_AT_ONCE][MP_ROW_FRAMES];
} active_rows;

/* Inlined so that `frames` is a constant and the sums stay in registers. */
__attribute__((always_inline)) static inline void
add_active_rows(float *shapes, const float *from, const active_rows *rows, size_t length, size_t frames) {
    size_t vectors = frames == 1 || MP_VECTOR_BYTES == 64 ? MOST_VECTORS : 2; /* as the registers allow */
    size_t stride = from == shapes ? MP_SHAPE_STRIDE : 0;
    for (size_t column = 0; column < length; column += vectors * MP_F32_LANES) {
        mp_f32v sums[MP_ROW_FRAMES][MOST_VECTORS];
        for (size_t frame = 0; frame < frames; frame++) {
            for (size_t i = 0; i < vectors; i++) {
                sums[frame][i] = mp_f32v_load(from + frame * stride + column + i * MP_F32_LANES);
            }
        }
        for (size_t row = 0; row < rows->count; row++) {
            for (size_t i = 0; i < vectors; i++) {
                mp_f32v deltas = mp_f32v_load(rows->deltas[row] + column + i * MP_F32_LANES);
                if (frames == 1 && i * MP_F32_LANES % LINE_FLOATS == 0) { /* one frame is bound by reading */
                    prefetch(rows->deltas[row], rows->count * length + column + i * MP_F32_LANES);
                }
                for (size_t frame = 0; frame < frames; frame++) {
                    sums[frame][i] += rows->weights[row][frame] * deltas;
                }
            }
        }
        for (size_t frame = 0; frame < frames; frame++) {
            for (size_t i = 0; i < vectors; i++) {
                mp_f32v_store(shapes + frame * MP_SHAPE_STRIDE + column + i * MP_F32_LANES, sums[frame][i]);
            }
        }
    }
}

static void add_rows(float *shapes, const float *from, const mp_block_frames *at, size_t frames) {
    const mp_deformer *deformer = at->deformer;
    const mp_block *block = &deformer->blocks[at->block];
    size_t length = mp_row_length(mp_block_size(deformer, at->block));
    const float *deltas = deformer->rows + block->row_float;
    for (size_t row = block->row; row < block[1].row; from = shapes) {
        active_rows rows;
        for (rows.count = 0; rows.count < ROWS_AT_ONCE && row < block[1].row; row++, deltas += length) {
            bool active = false;
            for (size_t frame = 0; frame < frames; frame++) {
                rows.weights[rows.count][frame] =
                    at->morphs[frame * deformer->targets + deformer->row_targets[row]];
                active |= rows.weights[rows.count][frame] != 0;
            }
            rows.deltas[rows.count] = deltas;
            rows.count += active;
        }
        if (frames == 1) {
            add_active_rows(shapes, from, &rows, length, 1);
        } else {
            add_active_rows(shapes, from, &rows, length, MP_ROW_FRAMES);
        }
    }
}

const mp_dense_kernels MP_SIMD_NAME(mp_dense_kernel) = {add_rows};
