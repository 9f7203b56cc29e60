/* Adding weighted targets to one block. */
#include "core/deform/blocks.h"

#include "core/base/vector.h"

enum {
    FRAMES = MP_F32_LANES / 4, /* to scatter, a vector holds x, y, z and a spare lane in each of these */
    ROWS_AT_ONCE = 8,
    VECTORS_AT_ONCE = MP_VECTOR_BYTES == 64 ? 4 : 2,
    STEP = VECTORS_AT_ONCE * MP_F32_LANES,
    LINE_FLOATS = 16,
};

/* Four floats for each frame, from `stride` floats apart. */
static inline mp_f32v load_frames(const float *from, size_t stride) {
#if MP_VECTOR_BYTES == 64
    __m512 all = _mm512_broadcast_f32x4(_mm_loadu_ps(from));
    for (size_t frame = 1; stride && frame < FRAMES; frame++) {
        all = _mm512_mask_broadcast_f32x4(all, 0xF << 4 * frame, _mm_loadu_ps(from + frame * stride));
    }
    return all;
#elif MP_VECTOR_BYTES == 32
    return _mm256_set_m128(_mm_loadu_ps(from + stride), _mm_loadu_ps(from));
#else
    (void)stride;
    return mp_f32v_load(from);
#endif
}

/* Writes the spare lane too, over the start of the next vertex. */
static inline void store_frames(float *to, size_t stride, mp_f32v all) {
#if MP_VECTOR_BYTES == 64
    _mm_storeu_ps(to, _mm512_castps512_ps128(all));
    _mm_storeu_ps(to + stride, _mm512_extractf32x4_ps(all, 1));
    _mm_storeu_ps(to + 2 * stride, _mm512_extractf32x4_ps(all, 2));
    _mm_storeu_ps(to + 3 * stride, _mm512_extractf32x4_ps(all, 3));
#elif MP_VECTOR_BYTES == 32
    _mm256_storeu2_m128(to + stride, to, all);
#else
    (void)stride;
    mp_f32v_store(to, all);
#endif
}

/* The address may lie past the array, so it is worked out as a number. */
static inline void prefetch(const float *array, size_t index) {
    __builtin_prefetch((const void *)((uintptr_t)array + index * sizeof *array), 0,
                       2); // NOLINT(performance-no-int-to-ptr)
}

/* Fetching the result's cache lines during the arithmetic hides most of the time that writing them takes. */
static inline void prefetch_output(const mp_block_frames *at, size_t first, size_t end, size_t frames) {
    for (size_t frame = 0; frame < frames; frame++) {
        for (size_t column = first; column < end; column += LINE_FLOATS) {
            prefetch(at->out, 3 * frame * at->deformer->vertices + column);
        }
    }
}

typedef struct {
    size_t count;
    const float *deltas[ROWS_AT_ONCE];
    float weights[ROWS_AT_ONCE][MP_FRAME_GROUP];
} active_rows;

/* Inlined so that `frames` is a constant and the sums stay in registers. */
__attribute__((always_inline)) static inline void add_active_rows(float *shapes, const float *from,
                                                                  const mp_block_frames *at,
                                                                  const active_rows *rows, size_t length,
                                                                  size_t frames) {
    size_t stride = from == shapes ? MP_SHAPE_STRIDE : 0;
    for (size_t column = 0; column < length; column += STEP) {
        if (!stride) {
            prefetch_output(at, column, column + STEP, frames);
        }
        mp_f32v sums[MP_FRAME_GROUP][VECTORS_AT_ONCE];
        for (size_t frame = 0; frame < frames; frame++) {
            for (size_t i = 0; i < VECTORS_AT_ONCE; i++) {
                sums[frame][i] = mp_f32v_load(from + frame * stride + column + i * MP_F32_LANES);
            }
        }
        for (size_t row = 0; row < rows->count; row++) {
            for (size_t i = 0; i < VECTORS_AT_ONCE; i++) {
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
            for (size_t i = 0; i < VECTORS_AT_ONCE; i++) {
                mp_f32v_store(shapes + frame * MP_SHAPE_STRIDE + column + i * MP_F32_LANES, sums[frame][i]);
            }
        }
    }
}

static void add_rows(float *shapes, const mp_block_frames *at, size_t frames) {
    const mp_deformer *deformer = at->deformer;
    const mp_block *block = &deformer->blocks[at->block];
    size_t length = mp_row_length(mp_block_size(deformer, at->block));
    const float *from = deformer->base + at->block * MP_BLOCK_FLOATS;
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
            add_active_rows(shapes, from, at, &rows, length, 1);
        } else {
            add_active_rows(shapes, from, at, &rows, length, MP_FRAME_GROUP);
        }
    }
}

static inline mp_f32v weights_of(const mp_block_frames *at, int32_t target) {
    static const float frame_of_lane[] = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
    mp_f32v weights = mp_f32v_splat(at->morphs[target]);
    for (size_t frame = 1; frame < FRAMES; frame++) {
        mp_f32v own = mp_f32v_splat(at->morphs[frame * at->deformer->targets + target]);
        weights = mp_f32v_select(mp_f32v_load(frame_of_lane) == (float)frame, own, weights);
    }
    return weights;
}

/* All loads come before any store, since a load may have to wait until each earlier store's address is known.
 */
static inline void add_moves(mp_f32v *points, const uint8_t *vertices, const float *deltas, mp_f32v weights) {
    mp_f32v *places[MP_MOVE_GROUP], sums[MP_MOVE_GROUP];
    for (size_t i = 0; i < MP_MOVE_GROUP; i++) {
        places[i] = points + vertices[i];
        sums[i] = *places[i] + weights * load_frames(deltas + 3 * i, 0);
    }
    for (size_t i = MP_MOVE_GROUP; i-- > 0;) { /* backwards, so that padding can't undo the move it repeats */
        *places[i] = sums[i];
    }
}

static void scatter(mp_f32v *points, const mp_block_frames *at) {
    const mp_deformer *deformer = at->deformer;
    const mp_block *block = &deformer->blocks[at->block];
    const uint8_t *vertices = deformer->move_vertices + block->move;
    const float *deltas = deformer->move_deltas + 3 * block->move;
    for (size_t index = block->scatter, column = 0; index < block[1].scatter; index++) {
        size_t count = deformer->scatters[index].count;
        mp_f32v weights = weights_of(at, deformer->scatters[index].target);
        if (column < MP_BLOCK_FLOATS) {
            prefetch_output(at, column, column + LINE_FLOATS, FRAMES);
            column += LINE_FLOATS;
        }
        if (mp_i32v_bits(weights != 0)) {
            for (size_t i = 0; i < count; i += MP_MOVE_GROUP) {
                add_moves(points, vertices + i, deltas + 3 * i, weights);
            }
        }
        vertices += count;
        deltas += 3 * count;
    }
}

static void add_scatters(float *shapes, const float *from, const mp_block_frames *at) {
    size_t size = mp_block_size(at->deformer, at->block);
    mp_f32v points[MP_BLOCK_VERTICES];
#pragma GCC unroll 4
    for (size_t vertex = 0; vertex < size; vertex++) {
        points[vertex] = from == shapes ? load_frames(from + 3 * vertex, MP_SHAPE_STRIDE)
                                        : load_frames(from + 3 * vertex, 0);
    }
    scatter(points, at);
#pragma GCC unroll 4
    for (size_t vertex = 0; vertex < size; vertex++) {
        store_frames(shapes + 3 * vertex, MP_SHAPE_STRIDE, points[vertex]);
    }
}

const mp_morph_kernels MP_SIMD_NAME(mp_morph_kernel) = {add_rows, add_scatters, FRAMES};
