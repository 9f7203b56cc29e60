/* The steps of blending one pose. */
#ifndef MP_MIX_H
#define MP_MIX_H

#include "core/blend/blend.h"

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
    /* out (width) = a share of the way from the first row of values (2, width) to the second, which isn't
     * read if the share is 0 */
    void (*along_line)(double *out, const double *values, size_t width, double share);
    /* The same for quaternions; all (4, padded). See mp_layers for the arcs. */
    void (*along_arc)(double *out, const double *turns, const double *arcs, size_t padded, double share);
} mp_mix_kernels;

MP_SIMD_DECLARE(mp_mix_kernels, mp_mixing);

/* What one thread needs to blend. */
typedef struct {
    const mp_mix_kernels *kernels;
    mp_term *terms;    /* (keys) */
    double (*logs)[3]; /* (keys) */
    bool scales_agree; /* all keys are known to have the same, as they nearly always do */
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

/* The first of the largest. */
static inline size_t mp_heaviest(const double *weights, size_t count) {
    size_t heaviest = 0;
    for (size_t key = 1; key < count; key++) {
        heaviest = weights[key] > weights[heaviest] ? key : heaviest;
    }
    return heaviest;
}

/* Blends one pose. Of the keys whose weight is 0, it reads only the heaviest. */
void mp_mix_pose(const mp_blended *out, const mp_key_poses *keys, const double *weights,
                 const mp_mixer *mixer);

/* Roughly the operations that it takes, for `count` keys. */
static inline size_t mp_mix_cost(const mp_key_poses *keys, size_t count) {
    return (count + 16) * (16 + 18 * keys->joints + 3 * keys->targets + keys->method->cost * keys->turning);
}

/* Moves the turning joints of `out` from their matrix mean to their Karcher mean. */
void mp_geodesic_mean(double *out, const mp_key_poses *keys, const mp_mix *mix, double (*scratch)[3]);

/* The unit eigenvector of the largest eigenvalue of a symmetric matrix, which it overwrites. Where several
 * share that eigenvalue, it picks one in a way that rounding doesn't change. */
void mp_top_eigenvector(double vector[4], double matrix[4][4]);

#endif
