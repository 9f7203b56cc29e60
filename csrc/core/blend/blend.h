/* Weighted blends of key poses. */
#ifndef MP_BLEND_H
#define MP_BLEND_H

#include <stdint.h>

#include "core/base/runtime.h"

enum { MP_JOINT_PADDING = 8 };

typedef struct mp_rotation_method mp_rotation_method; /* see mix.h */

typedef struct {
    size_t keys, joints, targets;
    const double *translation; /* (keys, joints, 3) */
    const double *rotation;    /* (keys, joints, 4) */
    const double *scale;       /* (keys, joints, 3) */
    const double *morphs;      /* (keys, targets) */

    /* The joints whose rotation differs between keys; the others are copied. */
    size_t turning, padded; /* padded is a multiple of MP_JOINT_PADDING */
    const int32_t *turning_joints;
    const double *turns; /* (keys, 4, padded): their quaternions, with the signs that the method needs */
    const mp_rotation_method *method;
} mp_key_poses;

/* Poses laid out as the keys are. */
typedef struct {
    double *translation, *rotation, *scale, *morphs;
} mp_blended;

static inline mp_blended mp_blended_at(const mp_blended *poses, const mp_key_poses *keys, size_t index) {
    const size_t joints = index * keys->joints;
    return (mp_blended){poses->translation + 3 * joints, poses->rotation + 4 * joints,
                        poses->scale + 3 * joints, poses->morphs + index * keys->targets};
}

/* Fills `count` poses from `weights` (count, keys). One key alone gives exactly that key, and weights that
 * sum to 1 keep exactly whatever is the same in all keys. The result is the same to the bit for any SIMD
 * level, number of threads and division into batches. */
mp_status mp_blend(const mp_runtime *runtime, const mp_blended *out, const mp_key_poses *keys,
                   const double *weights, size_t count);

#endif
