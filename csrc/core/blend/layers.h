/* Blends of animated layers, optionally masked joint by joint. The caller owns every array. */
#ifndef MP_LAYERS_H
#define MP_LAYERS_H

#include "core/blend/blend.h"

/* All layers draw their poses from one pool. A layer's position in a frame is a fractional index into the
 * pool: 2.5 is halfway from pose 2 to pose 3. */
typedef struct {
    mp_key_poses pool; /* the signs of its quaternions don't matter */
    /* (pool.keys, 4, pool.padded): for each of the pool's quaternions, the tangent of the great arc to the
     * next pose's. Its length is the arc's, at most π/2. NULL if all positions are whole numbers. */
    const double *arcs;
    size_t count;            /* the number of layers; at least 1 */
    const double *positions; /* (frames, count) from 0 to pool.keys - 1 */
    const double *weights;   /* (frames, count) */

    /* Joints and morphs that have the same mask form a group. A group multiplies the layers' weights by its
     * mask, and rescales them to their original sum. If they then sum to 0, it takes the first layer. With no
     * groups, nothing is masked. */
    size_t group_count;
    const double *masks;   /* (group_count, count) */
    const int32_t *groups; /* (pool.joints + pool.targets): the group of each joint, then each morph */
} mp_layers;

/* Fills `frames` poses, with the guarantees of mp_blend. Layers at whole positions give what it gives. */
mp_status mp_blend_layers(const mp_runtime *runtime, const mp_blended *out, const mp_layers *layers,
                          size_t frames);

#endif
