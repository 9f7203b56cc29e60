/* Linear blend skinning of one block. Vertices with dual quaternions are finished in dual.simd.c. */
#include "core/deform/blocks.h"

#include "core/base/triples.h"

/* The vertices of one run that fit in a vector, packed xyz. A later store overwrites the spare lanes. */
enum { PACKED = MP_F32_LANES / 3 };

#if MP_VECTOR_BYTES == 64
#define EACH_LANE(f)                                                                                         \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(0)
#elif MP_VECTOR_BYTES == 32
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(0), f(0)
#else
#define EACH_LANE(f) f(0), f(1), f(2), f(0)
#endif
#define AXIS_OF(lane) ((lane) % 3)
#define X_OF(lane) ((lane) / 3 * 3)
#define Y_OF(lane) (X_OF(lane) + 1)
#define Z_OF(lane) (X_OF(lane) + 2)

#ifdef __clang__
#define PICK(vector, source_of) __builtin_shufflevector(vector, vector, EACH_LANE(source_of))
#else
#define PICK(vector, source_of) __builtin_shuffle(vector, (mp_i32v){EACH_LANE(source_of)})
#endif

static inline void blend_matrices(mp_f32x4 columns[4], const float *matrices, const mp_influence *influences,
                                  size_t count) {
    memset(columns, 0, 4 * sizeof *columns);
    for (size_t i = 0; i < count; i++) {
        for (size_t column = 0; column < 4; column++) {
            columns[column] +=
                influences[i].weight * mp_f32x4_load(matrices + 16 * (size_t)influences[i].bone + 4 * column);
        }
    }
}

/* Transforms whole vectors of vertices from `vertex` towards `end`. Returns the first vertex not yet done. */
static inline size_t transform_packed(float *out, const float *shape, const mp_f32x4 columns[4],
                                      size_t vertex, size_t end) {
    mp_f32v wide[4];
    for (size_t column = 0; column < 4; column++) {
        mp_f32v padded = {columns[column][0], columns[column][1], columns[column][2]};
        wide[column] = PICK(padded, AXIS_OF);
    }
    for (; vertex + PACKED < end; vertex += PACKED) {
        mp_f32v points = mp_f32v_load(shape + 3 * vertex);
        mp_f32v_store(out + 3 * vertex, (wide[0] * PICK(points, X_OF) + wide[1] * PICK(points, Y_OF)) +
                                            (wide[2] * PICK(points, Z_OF) + wide[3]));
    }
    return vertex;
}

static void transform(float *out, const mp_block_frames *at, const float *shape) {
    const mp_deformer *deformer = at->deformer;
    const mp_block *block = &deformer->blocks[at->block];
    const mp_influence *influences = deformer->influences + block->influence;
    for (size_t index = block->run, vertex = 0; index < block[1].run; index++) {
        mp_run run = deformer->runs[index];
        size_t end = vertex + run.vertices;
        if (run.dual >= 1) {
            influences += run.influences;
            vertex = end;
            continue;
        }
        mp_f32x4 columns[4];
        blend_matrices(columns, at->matrices, influences, run.influences);
        influences += run.influences;
        if (run.vertices > 4 * PACKED) {
            vertex = transform_packed(out, shape, columns, vertex, end);
        }
        for (; vertex < end; vertex++) {
            mp_f32x4_store_xyz(out + 3 * vertex, mp_transformed(columns, shape + 3 * vertex));
        }
    }
}

/* Whether the block has a single bone whose matrix is the identity, as most meshes with morphs do. */
static bool is_identity(const mp_block_frames *at) {
    const mp_block *block = &at->deformer->blocks[at->block];
    const mp_influence *only = at->deformer->influences + block->influence;
    bool same =
        block[1].influence - block->influence == 1 && block[1].run - block->run == 1 && only->weight == 1;
    for (size_t i = 0; same && i < 16; i++) {
        same = i % 4 == 3 || at->matrices[16 * (size_t)only->bone + i] == (float)(i % 5 == 0);
    }
    return same;
}

static void skin(const mp_block_frames *at, const float *shape) {
    _Alignas(64) float moved[MP_BLOCK_FLOATS];
    size_t count = 3 * mp_block_size(at->deformer, at->block);
    bool moves = at->matrices && !is_identity(at);
    if (moves) {
        transform(at->stream ? moved : at->out, at, shape);
    }
    if (moves && at->dual_bones) {
        MP_SIMD_NAME(mp_dual_kernel).skin(at->stream ? moved : at->out, at, shape);
    }
    if (at->stream) {
        mp_stream_floats(at->out, moves ? moved : shape, count);
    } else if (!moves) {
        memcpy(at->out, shape, count * sizeof *shape);
    }
}

const mp_skin_kernels MP_SIMD_NAME(mp_skin_kernel) = {skin};
