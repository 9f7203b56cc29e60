/* Blends of poses that change from frame to frame, with a mask of joints. */
#ifndef MP_LAYERS_H
#define MP_LAYERS_H

#include "core/blend/blend.h"

/* In each frame, each layer is somewhere in one pool of poses: at one of them, or on its way to the next. */
typedef struct {
    mp_key_poses pool; /* the signs of its `turns` don't matter */
    /* (pool.keys, 4, pool.padded): where each turn heads for the next, as long as the arc, which is at most a
     * quarter of a circle. With NULL, places are whole numbers. */
    const double *arcs;
    size_t count;          /* of layers; at least 1 */
    const double *places;  /* (frames, count) from 0 to pool.keys - 1 */
    const double *weights; /* (frames, count) */

    /* Joints and morphs come in groups. Each multiplies the weights by its mask, and keeps their sum. One
     * that is then left with no weight follows the first layer. With no groups, nothing is masked. */
    size_t group_count;
    const double *masks;   /* (group_count, count) */
    const int32_t *groups; /* (pool.joints + pool.targets) */
} mp_layers;

/* Layers that stand still give what mp_blend gives, and its promises hold. */
mp_status mp_blend_layers(const mp_runtime *runtime, const mp_blended *out, const mp_layers *layers,
                          size_t frames);

#endif
