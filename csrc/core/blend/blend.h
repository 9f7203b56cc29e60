/* Key poses, and the poses that are blended from them. The caller owns every array. */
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

    /* The rotating joints are those whose rotation differs between keys. The other rotations are copied. */
    size_t rotating, padded;        /* their count, and that rounded up to a multiple of MP_JOINT_PADDING */
    const int32_t *rotating_joints; /* (rotating) joint indices */
    const double *quaternions;      /* (keys, 4, padded), with aligned signs if the method needs them */
    const mp_rotation_method *method;
} mp_key_poses;

/* A batch of output poses. Each array has the layout of its counterpart in mp_key_poses. */
typedef struct {
    double *translation, *rotation, *scale, *morphs;
} mp_blended;

static inline mp_blended mp_blended_at(const mp_blended *poses, size_t joints, size_t morphs, size_t index) {
    return (mp_blended){poses->translation + index * 3 * joints, poses->rotation + index * 4 * joints,
                        poses->scale ? poses->scale + index * 3 * joints : NULL,
                        poses->morphs + index * morphs};
}

#endif
