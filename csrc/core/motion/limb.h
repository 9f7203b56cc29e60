/* Putting the end of one limb on a point: its hinges bend until it is long enough, and then it swings.
 * With one hinge, that is the closed form for two bones. */
#ifndef MP_LIMB_H
#define MP_LIMB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/quaternion.h"

/* One pose, by node. */
typedef struct {
    const mp_vec3 *translation, *scale;
    mp_quat *rotation;
    const mp_quat *original; /* the rotations before any limb moved */
} mp_figure;

/* `first` and `last` are places in `line`. If they are equal the limb is rigid. */
typedef struct {
    const int32_t *line; /* (length) nodes, from a root of the rig down to the goal's */
    /* (length) zero, or at a hinge the axis that it bends about when it is straight, in its parent's frame.
     * The axis is as long as the angle, in radians, that still counts as straight. */
    const mp_vec3 *hinges;
    size_t length;
    size_t first; /* swings */
    size_t last;  /* keeps its orientation in the world, as the goal's node does */
} mp_limb;

typedef struct {
    size_t place;
    mp_quat rotation;
    mp_vec3 opening, closing; /* unit axes */
    double angle, room;       /* from straight, and how much further it may bend */
} mp_bend;

/* Changes the figure's rotations. `goal` is in the frame of the rig's roots. `bends` is scratch (length). */
void mp_limb_reach(const mp_figure *figure, const mp_limb *limb, mp_vec3 goal, mp_bend *bends);

/* Where the goal's node is. */
mp_vec3 mp_limb_tip(const mp_figure *figure, const mp_limb *limb);

#endif
