/* The steps of blending one pose. */
#ifndef MP_MIX_H
#define MP_MIX_H

#include "core/interp/blend.h"

typedef struct {
    size_t key;
    double weight;
    double share; /* the weight divided by the largest in size, so that sums can't overflow */
} mp_term;

/* The keys whose weight isn't 0. */
typedef struct {
    const mp_term *terms;
    size_t count;
    size_t heaviest; /* a key */
    double total;
} mp_mix;

typedef struct {
    /* out (width) = the weighted sum of the rows of values (keys, width) */
    void (*linear)(double *out, const double *values, size_t width, const mp_mix *mix);
    /* Each writes the turning joints of one pose's rotations (joints, 4). */
    void (*matrix_mean)(double *out, const mp_key_poses *keys, const mp_mix *mix);
    void (*nlerp)(double *out, const mp_key_poses *keys, const mp_mix *mix);
} mp_mix_kernels;

MP_SIMD_DECLARE(mp_mix_kernels, mp_mixing);

/* Moves the turning joints of `out` from their matrix mean to their Karcher mean. */
void mp_geodesic_mean(double *out, const mp_key_poses *keys, const mp_mix *mix, double (*scratch)[3]);

/* The unit eigenvector of the largest eigenvalue of a symmetric matrix, which it overwrites. Where several
 * share that eigenvalue, it picks one in a way that rounding doesn't change. */
void mp_top_eigenvector(double vector[4], double matrix[4][4]);

#endif
