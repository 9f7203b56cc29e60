/* Adding the morph targets that move less than half of a block. For one frame a vector holds x, y and z; for
 * many, each lane is a frame. Both add in the same order, so their results are bit-identical. */
#include "core/deform/blocks.h"

#include "core/base/vector.h"

enum { FRAMES = MP_F32_LANES };

/* The last delta is loaded together with the float before it, since the bytes after it are not a float. */
static inline mp_f32x4 delta_of(const mp_step *step, size_t vertex) {
    if (vertex + 1 < MP_SLICE_VERTICES) {
        return mp_f32x4_load(step->deltas + 3 * vertex);
    }
    mp_f32x4 early = mp_f32x4_load(step->deltas + 3 * vertex - 1);
    return (mp_f32x4){early[1], early[2], early[3], early[0]};
}

static void add_one(float *shape, const mp_block_frames *at) {
    const mp_deformer *deformer = at->deformer;
    const mp_block *block = &deformer->blocks[at->block];
    const float *base = deformer->base + at->block * MP_BLOCK_FLOATS, *weights = at->morphs;
    const mp_step *step = deformer->steps + block->step;
    const mp_slice *slices_end = deformer->slices + block[1].slice;
    if (block[1].slice - block->slice < MP_BLOCK_VERTICES / MP_SLICE_VERTICES) {
        memcpy(shape, base, MP_BLOCK_FLOATS * sizeof *base);
    }
    for (const mp_slice *slice = deformer->slices + block->slice; slice < slices_end; slice++) {
        mp_f32x4 sums[MP_SLICE_VERTICES];
        size_t offsets[MP_SLICE_VERTICES];
        for (size_t i = 0; i < MP_SLICE_VERTICES; i++) {
            offsets[i] = 3 * (size_t)slice->vertices[i];
            sums[i] = mp_f32x4_load(base + offsets[i]);
        }
        for (const mp_step *end = step + slice->steps; step < end; step++) {
            for (size_t i = 0; i < MP_SLICE_VERTICES; i++) {
                sums[i] += weights[step->targets[i]] * delta_of(step, i);
            }
        }
        for (size_t i = 0; i < MP_SLICE_VERTICES; i++) {
            mp_f32x4_store_xyz(shape + offsets[i], sums[i]);
        }
    }
}

/* Transposes a square of FRAMES vectors: within each quad first, and then the quads themselves. */
static inline void transpose(mp_f32v square[FRAMES]) {
    for (size_t row = 0; row < FRAMES; row += 4) {
        mp_f32v_transpose_quads(square + row);
    }
    for (size_t row = 0; row < 4; row++) {
#if MP_VECTOR_BYTES == 64
        mp_f32v a = square[row], b = square[row + 4], c = square[row + 8], d = square[row + 12];
        mp_f32v even_ab = _mm512_shuffle_f32x4(a, b, 0x88), odd_ab = _mm512_shuffle_f32x4(a, b, 0xdd);
        mp_f32v even_cd = _mm512_shuffle_f32x4(c, d, 0x88), odd_cd = _mm512_shuffle_f32x4(c, d, 0xdd);
        square[row] = _mm512_shuffle_f32x4(even_ab, even_cd, 0x88);
        square[row + 4] = _mm512_shuffle_f32x4(odd_ab, odd_cd, 0x88);
        square[row + 8] = _mm512_shuffle_f32x4(even_ab, even_cd, 0xdd);
        square[row + 12] = _mm512_shuffle_f32x4(odd_ab, odd_cd, 0xdd);
#elif MP_VECTOR_BYTES == 32
        mp_f32v a = square[row], b = square[row + 4];
        square[row] = _mm256_permute2f128_ps(a, b, 0x20);
        square[row + 4] = _mm256_permute2f128_ps(a, b, 0x31);
#endif
    }
}

static void sum_slices(mp_f32v *numbers, const mp_block_frames *at, const float *weights) {
    const mp_deformer *deformer = at->deformer;
    const mp_block *block = &deformer->blocks[at->block];
    const float *base = deformer->base + at->block * MP_BLOCK_FLOATS;
    const mp_step *step = deformer->steps + block->step;
    const mp_slice *slices_end = deformer->slices + block[1].slice;
    if (block[1].slice - block->slice < MP_BLOCK_VERTICES / MP_SLICE_VERTICES) {
        for (size_t i = 0; i < MP_BLOCK_FLOATS; i++) {
            numbers[i] = mp_f32v_splat(base[i]);
        }
    }
    for (const mp_slice *slice = deformer->slices + block->slice; slice < slices_end; slice++) {
        mp_f32v sums[MP_SLICE_VERTICES][3];
        for (size_t i = 0; i < MP_SLICE_VERTICES; i++) {
            for (size_t axis = 0; axis < 3; axis++) {
                sums[i][axis] = mp_f32v_splat(base[3 * (size_t)slice->vertices[i] + axis]);
            }
        }
        for (const mp_step *end = step + slice->steps; step < end; step++) {
            for (size_t i = 0; i < MP_SLICE_VERTICES; i++) {
                mp_f32v weight = mp_f32v_load(weights + (size_t)step->targets[i] * FRAMES);
                for (size_t axis = 0; axis < 3; axis++) {
                    sums[i][axis] += weight * step->deltas[3 * i + axis];
                }
            }
        }
        for (size_t i = 0; i < MP_SLICE_VERTICES; i++) {
            for (size_t axis = 0; axis < 3; axis++) {
                numbers[3 * (size_t)slice->vertices[i] + axis] = sums[i][axis];
            }
        }
    }
}

static void add_many(float *shapes, const mp_block_frames *at, const float *weights) {
    mp_f32v numbers[MP_BLOCK_FLOATS];
    sum_slices(numbers, at, weights);
    for (size_t column = 0; column < MP_BLOCK_FLOATS; column += FRAMES) {
        mp_f32v square[FRAMES];
        for (size_t i = 0; i < FRAMES; i++) {
            square[i] = numbers[column + i];
        }
        transpose(square);
        for (size_t frame = 0; frame < FRAMES; frame++) {
            mp_f32v_store(shapes + frame * MP_SHAPE_STRIDE + column, square[frame]);
        }
    }
}

const mp_sparse_kernels MP_SIMD_NAME(mp_sparse_kernel) = {add_one, add_many, FRAMES};
