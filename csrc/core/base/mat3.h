/* 3x3 matrices of doubles, as three rows, passed by value. */
#ifndef MP_MAT3_H
#define MP_MAT3_H

#include "core/base/vec3.h"

typedef struct {
    mp_vec3 x, y, z;
} mp_mat3;

static inline mp_mat3 mp_mat3_diagonal(double value) {
    return (mp_mat3){{value, 0, 0}, {0, value, 0}, {0, 0, value}};
}

/* The outer product of `a` with itself. */
static inline mp_mat3 mp_mat3_outer(mp_vec3 a) {
    return (mp_mat3){mp_vec3_scale(a, a.x), mp_vec3_scale(a, a.y), mp_vec3_scale(a, a.z)};
}

static inline mp_mat3 mp_mat3_add(mp_mat3 a, mp_mat3 b) {
    return (mp_mat3){mp_vec3_add(a.x, b.x), mp_vec3_add(a.y, b.y), mp_vec3_add(a.z, b.z)};
}

static inline mp_mat3 mp_mat3_sub(mp_mat3 a, mp_mat3 b) {
    return (mp_mat3){mp_vec3_sub(a.x, b.x), mp_vec3_sub(a.y, b.y), mp_vec3_sub(a.z, b.z)};
}

static inline mp_mat3 mp_mat3_transposed(mp_mat3 a) {
    return (mp_mat3){{a.x.x, a.y.x, a.z.x}, {a.x.y, a.y.y, a.z.y}, {a.x.z, a.y.z, a.z.z}};
}

/* The matrix times a column vector. */
static inline mp_vec3 mp_mat3_apply(mp_mat3 a, mp_vec3 column) {
    return (mp_vec3){mp_vec3_dot(a.x, column), mp_vec3_dot(a.y, column), mp_vec3_dot(a.z, column)};
}

/* A row vector times the matrix, which is its transpose times a column vector. */
static inline mp_vec3 mp_mat3_apply_transposed(mp_mat3 a, mp_vec3 row) {
    return mp_vec3_add(mp_vec3_add(mp_vec3_scale(a.x, row.x), mp_vec3_scale(a.y, row.y)),
                       mp_vec3_scale(a.z, row.z));
}

static inline mp_mat3 mp_mat3_multiply(mp_mat3 a, mp_mat3 b) {
    return (mp_mat3){mp_mat3_apply_transposed(b, a.x), mp_mat3_apply_transposed(b, a.y),
                     mp_mat3_apply_transposed(b, a.z)};
}

/* The cross product of `a` with each row of `rows`. */
static inline mp_mat3 mp_mat3_cross_rows(mp_vec3 a, mp_mat3 rows) {
    return (mp_mat3){mp_vec3_cross(a, rows.x), mp_vec3_cross(a, rows.y), mp_vec3_cross(a, rows.z)};
}

/* The inverse of a symmetric matrix, or 0 if its determinant isn't positive. */
static inline mp_mat3 mp_mat3_symmetric_inverse(mp_mat3 a) {
    const mp_vec3 first = mp_vec3_cross(a.y, a.z);
    const double determinant = mp_vec3_dot(a.x, first), scale = determinant > 0 ? 1 / determinant : 0;
    return (mp_mat3){mp_vec3_scale(first, scale), mp_vec3_scale(mp_vec3_cross(a.z, a.x), scale),
                     mp_vec3_scale(mp_vec3_cross(a.x, a.y), scale)};
}

#endif
