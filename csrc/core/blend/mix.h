/* The steps of blending one pose, shared by layers.c and the runtime. */
#ifndef MP_MIX_H
#define MP_MIX_H

#include "core/blend/blend.h"

typedef struct {
    size_t key;
    double weight;
    double relative_weight; /* the weight over the largest absolute weight, so that sums can't overflow */
} mp_term;

/* One pose's weights. `terms` (count) lists the keys whose weight isn't 0. */
typedef struct {
    const mp_term *terms;
    size_t count;
    size_t heaviest; /* the key with the largest weight */
    double total;    /* the sum of the weights */
} mp_mix;

typedef struct {
    /* out (width) = the weighted sum of the rows of values (keys, width) */
    void (*linear)(double *out, const double *values, size_t width, const mp_mix *mix);
    /* Each overwrites the rotating joints of one pose's rotations, `out` (joints, 4). */
    void (*matrix_mean)(double *out, const mp_key_poses *keys, const mp_mix *mix);
    void (*nlerp)(double *out, const mp_key_poses *keys, const mp_mix *mix);
    /* out (width) = the polynomials in `at` whose coefficients are (degree + 1, width), the constants first
     */
    void (*polynomial)(double *out, const double *coefficients, size_t width, size_t degree, double at);
    /* Likewise for quaternions (4, padded), but the terms after the constant sum to a tangent, and the result
     * is that far from the constant along a great arc. The tangent's length must be at most π/2. */
    void (*arcs)(double *out, const double *coefficients, size_t padded, size_t degree, double at);
} mp_mix_kernels;

MP_SIMD_DECLARE(mp_mix_kernels, mp_mixing);

/* One thread's kernels and scratch. */
typedef struct {
    const mp_mix_kernels *kernels;
    mp_term *terms;    /* (keys) */
    double (*logs)[3]; /* (keys) */
    bool scales_agree; /* all keys are known to have the same scales, as they nearly always do */
} mp_mixer;

/* A built-in way to average rotations. Python reads the first four members as `_core.ROTATION_METHODS`. */
struct mp_rotation_method {
    const char *name;    /* the value of the `rotation` argument */
    const char *summary; /* one line for the editor's menu */
    double max_degrees;  /* a larger rotation between neighbouring keys draws a warning */
    bool aligns_signs;   /* each quaternion must be given the sign that is nearer to its joint's mean */
    size_t cost;         /* roughly, the operations for each key and rotating joint */
    /* Overwrites the rotating joints of `out` (joints, 4), which holds the heaviest key's rotations. */
    void (*blend)(double *out, const mp_key_poses *keys, const mp_mix *mix, const mp_mixer *mixer);
};

/* Every built-in method. The first is the matrix mean. */
extern const mp_rotation_method mp_rotation_methods[];
extern const size_t mp_rotation_method_count;

/* The index of the largest weight; the first if there is a tie. */
static inline size_t mp_heaviest(const double *weights, size_t count) {
    size_t heaviest = 0;
    for (size_t key = 1; key < count; key++) {
        heaviest = weights[key] > weights[heaviest] ? key : heaviest;
    }
    return heaviest;
}

/* The sum of the weights: exactly 1 if it is that but for rounding. */
double mp_total_weight(const double *weights, size_t keys);

/* Copies one key's rotating joints from keys->rotation to `quaternions`, which is keys->quaternions. */
void mp_pack_quaternions(double *quaternions, const mp_key_poses *keys, size_t key);

/* The doubles of scratch that mp_align_signs needs. */
static inline size_t mp_alignment_scratch(const mp_key_poses *keys) {
    return 4 * keys->joints;
}

/* If the keys' method needs it, gives each of `quaternions`, which is keys->quaternions, the sign that is
 * nearer to the unweighted mean of its joint. */
void mp_align_signs(double *quaternions, const mp_key_poses *keys, const mp_mixer *mixer, double *scratch);

/* Blends one pose. Of the keys whose weight is 0, it reads only the heaviest. A weight of 1 on a single key
 * gives exactly that key. If the weights sum to 1, a value that all keys share is kept exactly.
 * out->scale may be NULL. */
void mp_mix_pose(const mp_blended *out, const mp_key_poses *keys, const double *weights,
                 const mp_mixer *mixer);

/* Roughly how many operations mp_mix_pose takes for `count` keys. */
static inline size_t mp_mix_cost(const mp_key_poses *keys, size_t count) {
    return (count + 16) * (16 + 18 * keys->joints + 3 * keys->targets + keys->method->cost * keys->rotating);
}

/* Refines the rotating joints of `out` from their matrix mean to their Karcher mean. `scratch`: (keys). */
void mp_geodesic_mean(double *out, const mp_key_poses *keys, const mp_mix *mix, double (*scratch)[3]);

/* Finds the unit eigenvector for the largest eigenvalue of a symmetric matrix, and overwrites the matrix. If
 * that eigenvalue is repeated, the choice of vector doesn't depend on rounding. */
void mp_top_eigenvector(double vector[4], double matrix[4][4]);

#endif
