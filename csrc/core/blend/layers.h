/* Blends of poses that may change from frame to frame, optionally masked joint by joint. The caller owns
 * every array. */
#ifndef MP_LAYERS_H
#define MP_LAYERS_H

#include "core/blend/blend.h"

typedef struct {
    mp_key_poses pool; /* every layer's poses; its `quaternions` aren't read */
    size_t count;      /* the number of layers; at least 1 */
    const int32_t
        *poses; /* (frames, count): each layer's pose in the pool; NULL if the pool is just the layers */
    const double *weights; /* (frames, count) */

    /* Joints and morphs that have the same mask form a group. A group multiplies the layers' weights by its
     * mask, and rescales them to their original sum. If they then sum to 0, it takes the first layer. With no
     * groups, nothing is masked. */
    size_t group_count;
    const double *masks;   /* (group_count, count) */
    const int32_t *groups; /* (pool.joints + pool.targets): the group of each joint, then each morph */
} mp_layers;

/* Whether every frame's scales are those of the pool's first pose, as they nearly always are. */
bool mp_blend_keeps_scale(const mp_layers *layers, size_t frames);

/* Fills `frames` poses, each as mp_mix_pose does. out->scale may be NULL if mp_blend_keeps_scale. */
mp_status mp_blend_layers(const mp_runtime *runtime, const mp_blended *out, const mp_layers *layers,
                          size_t frames);

#endif
