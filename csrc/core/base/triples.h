/* For *.simd.c files: 3D vectors with one SIMD lane for each triangle or vertex. */
#ifndef MP_TRIPLES_H
#define MP_TRIPLES_H

#include "core/base/vector.h"

typedef struct {
    mp_f32v x, y, z;
} mp_triple;

static inline mp_triple mp_triple_add(mp_triple a, mp_triple b) {
    return (mp_triple){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline mp_triple mp_triple_sub(mp_triple a, mp_triple b) {
    return (mp_triple){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline mp_triple mp_triple_scale(mp_triple a, mp_f32v factor) {
    return (mp_triple){a.x * factor, a.y * factor, a.z * factor};
}

static inline mp_f32v mp_triple_dot(mp_triple a, mp_triple b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline mp_triple mp_triple_cross(mp_triple a, mp_triple b) {
    return (mp_triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* `point` (3) transformed by the affine matrix with these columns. */
static inline mp_f32x4 mp_transformed(const mp_f32x4 columns[4], const float *point) {
    return (columns[0] * point[0] + columns[1] * point[1]) + (columns[2] * point[2] + columns[3]);
}

/* Loads `rows` (MP_F32_LANES, 4), a row to a lane. Returns columns 0 to 2, and `last` gets column 3. */
static inline mp_triple mp_load_rows(const float *rows, mp_f32v *last) {
    mp_f32v quads[4];
    for (size_t i = 0; i < 4; i++) {
        quads[i] = mp_f32v_load(rows + i * MP_F32_LANES);
    }
    mp_f32v_transpose_quads(quads);
    *last = quads[3];
    return (mp_triple){quads[0], quads[1], quads[2]};
}

/* The inverse of mp_load_rows. */
static inline void mp_store_rows(float *rows, mp_triple values, mp_f32v last) {
    mp_f32v quads[4] = {values.x, values.y, values.z, last};
    mp_f32v_transpose_quads(quads);
    for (size_t i = 0; i < 4; i++) {
        mp_f32v_store(rows + i * MP_F32_LANES, quads[i]);
    }
}

/* The offset of a lane's four floats in four vectors that mp_f32v_transpose_quads has transposed. */
static inline size_t mp_transposed_offset(size_t lane) {
    return lane % 4 * MP_F32_LANES + lane / 4 * 4;
}

/* Adds each lane's three values to the rows of `sums` (.., 4) that `corners` (lanes, 3) gives for that lane.
 * Lanes are added in order, so the sums are the same at every vector width. */
static inline void mp_add_at_corners(float *sums, const int32_t *corners, const mp_triple values[3]) {
    mp_f32v rows[3][4];
    for (int corner = 0; corner < 3; corner++) {
        rows[corner][0] = values[corner].x;
        rows[corner][1] = values[corner].y;
        rows[corner][2] = values[corner].z;
        rows[corner][3] = (mp_f32v){0};
        mp_f32v_transpose_quads(rows[corner]);
    }
#pragma GCC unroll 16
    for (size_t lane = 0; lane < MP_F32_LANES; lane++) {
        for (size_t corner = 0; corner < 3; corner++) {
            float *sum = sums + 4 * (size_t)corners[3 * lane + corner];
            mp_f32x4_store(sum, mp_f32x4_load(sum) +
                                    mp_f32x4_load((const float *)rows[corner] + mp_transposed_offset(lane)));
        }
    }
}

/* Evaluates a polynomial, constant coefficient first, as two independent chains to hide latency. */
static inline mp_f32v mp_f32v_polynomial(const float *coefficients, int count, mp_f32v x) {
    mp_f32v square = x * x,
            sums[2] = {mp_f32v_splat(coefficients[count - 1]), mp_f32v_splat(coefficients[count - 2])};
    for (int i = count - 3; i >= 0; i--) {
        sums[(count - 1 - i) % 2] = sums[(count - 1 - i) % 2] * square + coefficients[i];
    }
    return sums[(count - 1) % 2] + x * sums[count % 2];
}

#endif
