/* Linear blend skinning of one block. Vertices with dual quaternions are finished in dual.simd.c. */
#include "core/deform/blocks.h"

#include "core/base/triples.h"

/* The vertices of one run that fit in a vector, packed xyz. A later store overwrites the spare lanes. */
enum { PACKED = MP_F32_LANES / 3 };

enum { FRAMES_TOGETHER = MP_VECTOR_BYTES > 16 ? 4 : 2 }; /* so that their matrices stay in registers */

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

/* The arrays of one frame that is skinned. */
typedef struct {
    float *out;
    const float *shape, *matrices;
} frame_arrays;

MP_SPECIALISED void blend_matrices(mp_f32x4 columns[][4], const frame_arrays *frames, size_t count,
                                   const mp_influence *influences, size_t influence_count) {
    enum { VECTORS = 16 / MP_F32_LANES };
    mp_f32v sums[FRAMES_TOGETHER][VECTORS] = {{{0}}};
    for (const mp_influence *by = influences; by < influences + influence_count; by++) {
        for (size_t i = 0; i < count; i++) {
            for (size_t v = 0; v < VECTORS; v++) {
                sums[i][v] +=
                    by->weight * mp_f32v_load(frames[i].matrices + 16 * (size_t)by->bone + v * MP_F32_LANES);
            }
        }
    }
    memcpy(columns, sums, count * sizeof *sums);
}

/* Most runs of a real skin are one vertex long, so reading them costs as much as the arithmetic. Skinning
 * several frames together shares that cost. */
MP_SPECIALISED void transform(const frame_arrays *frames, size_t count, const mp_block_frames *at) {
    const mp_deformer *deformer = at->deformer;
    const mp_block *block = &deformer->blocks[at->block];
    const mp_influence *influences = deformer->influences + block->influence;
    size_t first = 0;
    for (const mp_run *run = deformer->runs + block->run, *last = deformer->runs + block[1].run; run < last;
         first += (size_t)run->vertices, influences += run++->influences) {
        if (run->dual >= 1) {
            continue;
        }
        mp_f32x4 columns[FRAMES_TOGETHER][4];
        blend_matrices(columns, frames, count, influences, (size_t)run->influences);
        const size_t end = first + (size_t)run->vertices;
        size_t vertex = first;
        for (size_t i = 0; end - first > (size_t)4 * PACKED && i < count; i++) {
            vertex = transform_packed(frames[i].out, frames[i].shape, columns[i], first, end);
        }
        for (; vertex < end; vertex++) {
            for (size_t i = 0; i < count; i++) {
                mp_f32x4_store_xyz(frames[i].out + 3 * vertex,
                                   mp_transformed(columns[i], frames[i].shape + 3 * vertex));
            }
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

static void copy_out(const mp_block_frames *at, const float *result) {
    const size_t count = 3 * mp_block_size(at->deformer, at->block);
    if (at->stream) {
        mp_stream_floats(at->out, result, count);
    } else if (result != at->out) {
        memcpy(at->out, result, count * sizeof *result);
    }
}

MP_SPECIALISED void skin_together(const mp_block_frames *at, const float *const *shapes, size_t count) {
    _Alignas(64) float moved[FRAMES_TOGETHER][MP_BLOCK_FLOATS];
    frame_arrays frames[FRAMES_TOGETHER];
    for (size_t i = 0; i < count; i++) {
        frames[i] = (frame_arrays){at[i].stream ? moved[i] : at[i].out, shapes[i], at[i].matrices};
    }
    transform(frames, count, at);
    for (size_t i = 0; i < count; i++) {
        if (at[i].dual_bones) {
            MP_SIMD_NAME(mp_dual_kernel).skin(frames[i].out, &at[i], shapes[i]);
        }
        copy_out(&at[i], frames[i].out);
    }
}

static void skin(const mp_block_frames *at, const float *const *shapes, size_t count) {
    const mp_block *block = &at->deformer->blocks[at->block];
    const bool has_many_runs = at->matrices && block[1].run - block->run > 1;
    size_t frame = 0;
    for (; has_many_runs && frame + FRAMES_TOGETHER <= count; frame += FRAMES_TOGETHER) {
        skin_together(at + frame, shapes + frame, FRAMES_TOGETHER);
    }
    for (; frame < count; frame++) {
        if (at->matrices && !is_identity(at + frame)) {
            skin_together(at + frame, shapes + frame, 1);
        } else {
            copy_out(at + frame, shapes[frame]);
        }
    }
}

const mp_skin_kernels MP_SIMD_NAME(mp_skin_kernel) = {skin};
