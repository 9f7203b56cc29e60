/* Dual-quaternion skinning of one block; see dual.h. */
#include "core/deform/blocks.h"

#include "core/base/triples.h"

typedef int32_t quad_mask __attribute__((vector_size(16)));

#ifdef __clang__
#define SWIZZLE(quad, ...) __builtin_shufflevector(quad, quad, __VA_ARGS__)
#else
#define SWIZZLE(quad, ...) __builtin_shuffle(quad, (quad_mask){__VA_ARGS__})
#endif

/* `weight` in every lane, times the sign of the dot product. */
static inline mp_f32x4 signed_as_dot(float weight, mp_f32x4 a, mp_f32x4 b) {
    mp_f32x4 products = a * b, pairs = products + SWIZZLE(products, 1, 0, 3, 2);
    quad_mask signs = (quad_mask)(pairs + SWIZZLE(pairs, 2, 3, 0, 1)) & INT32_MIN;
    return (mp_f32x4)(signs ^ (quad_mask)(weight - (mp_f32x4){0}));
}

/* Fills `columns`, and returns the blended rotation. Each bone's sign is aligned with that of the first,
 * which should be the heaviest. */
static inline mp_f32x4 blend(mp_f32x4 columns[4], const mp_dual_bone *bones, const mp_influence *influences,
                             size_t count) {
    enum { VECTORS = 16 / MP_F32_LANES };
    const mp_dual_bone *bone = &bones[influences[0].bone];
    mp_f32x4 first = mp_f32x4_load(bone->rotation), rotation = influences[0].weight * first;
    mp_f32v sums[VECTORS];
    for (size_t i = 0; i < VECTORS; i++) {
        sums[i] = influences[0].weight * mp_f32v_load(bone->columns + i * MP_F32_LANES);
    }
    for (size_t next = 1; next < count; next++) {
        bone = &bones[influences[next].bone];
        mp_f32x4 next_rotation = mp_f32x4_load(bone->rotation),
                 weight = signed_as_dot(influences[next].weight, next_rotation, first);
        rotation += weight * next_rotation;
        for (size_t i = 0; i < VECTORS; i++) {
            sums[i] += weight[0] * mp_f32v_load(bone->columns + i * MP_F32_LANES);
        }
    }
    for (size_t i = 0; i < 4; i++) {
        columns[i] = mp_f32x4_load((const float *)sums + 4 * i);
    }
    return rotation;
}

/* Divides each quaternion in `duals` by the one at the same index in `rotations`. */
static void divide(float *duals, const float *rotations, size_t floats) {
    for (size_t first = 0; first < floats; first += 4 * (size_t)MP_F32_LANES) {
        mp_f32v dual_real, real;
        mp_triple dual = mp_load_rows(duals + first, &dual_real),
                  rotation = mp_load_rows(rotations + first, &real);
        mp_triple product =
            mp_triple_add(mp_triple_sub(mp_triple_scale(dual, real), mp_triple_scale(rotation, dual_real)),
                          mp_triple_cross(rotation, dual));
        mp_f32v square = mp_triple_dot(rotation, rotation) + real * real + 1e-30f;
        mp_store_rows(duals + first, mp_triple_scale(product, 1 / square), square);
    }
}

static void skin(float *out, const mp_block_frames *at, const float *shape) {
    const mp_deformer *deformer = at->deformer;
    const mp_block *block = &deformer->blocks[at->block];
    const mp_influence *influences = deformer->influences + block->influence;
    _Alignas(64) float duals[4 * MP_BLOCK_VERTICES], rotations[4 * MP_BLOCK_VERTICES];
    const mp_run *first = deformer->runs + block->run, *last = deformer->runs + block[1].run;
    const mp_dual_bone *bones = at->dual_bones;
    size_t floats = 0;
    for (const mp_run *run = first; run < last; influences += run++->influences) {
        const float *end = shape + 3 * (size_t)run->vertices;
        if (run->dual > 0) {
            mp_f32x4 columns[4], rotation = blend(columns, bones, influences, run->influences);
            do {
                mp_f32x4_store(duals + floats, mp_transformed(columns, shape));
                mp_f32x4_store(rotations + floats, rotation);
                floats += 4;
            } while ((shape += 3) < end);
        }
        shape = end;
    }
    for (size_t spare = floats; spare % (4 * (size_t)MP_F32_LANES); spare++) {
        duals[spare] = rotations[spare] = 0;
    }
    divide(duals, rotations, floats);
    const float *found = duals;
    for (const mp_run *run = first; run < last; run++) {
        float *end = out + 3 * (size_t)run->vertices, fraction = run->dual;
        for (; fraction > 0 && out < end; out += 3, found += 4) {
            mp_f32x4 moved = mp_f32x4_load(found);
            if (fraction < 1) {
                moved += (1 - fraction) * ((mp_f32x4){out[0], out[1], out[2], 0} - moved);
            }
            mp_f32x4_store_xyz(out, moved);
        }
        out = end;
    }
}

const mp_dual_kernels MP_SIMD_NAME(mp_dual_kernel) = {skin};
