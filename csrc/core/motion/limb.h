/* Moving the tip of one limb to a goal. Its hinges bend until its length equals the distance to the goal, and
 * then it swings to point there. With one hinge, this is the closed-form solution for two bones. */
#ifndef MP_LIMB_H
#define MP_LIMB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/quaternion.h"

#define MP_LIMB_TOLERANCE 1e-12 /* a fraction of the limb's length */

/* The law of cosines is applied twice, to take up a scale that is uniform only to float32's precision. */
enum { MP_TWO_BONE_PASSES = 2 };

/* One pose, as arrays indexed by node. The caller owns them. */
typedef struct {
    const mp_vec3 *translation, *scale;
    mp_quat *rotation;
    const mp_quat *original; /* the rotations before any limb moved */
} mp_figure;

/* `first` and `last` are indices into `chain`. If they are equal, the limb is rigid. */
typedef struct {
    const int32_t *chain; /* (length) nodes, from a root of the rig down to the tip */
    /* (length): zero for a node that is not a hinge. For a hinge, the axis that it bends about when straight,
     * in its parent's frame. The axis's length is the angle, in radians, that still counts as straight. */
    const mp_vec3 *hinges;
    size_t length;
    size_t first;           /* the node that swings, such as a hip */
    size_t last;            /* the node that the hinges bring to the goal, such as an ankle */
    bool keeps_orientation; /* whether `last` and the tip keep their world orientations, as a planted foot
                               does */
    /* A fraction of the limb's length. Within it of full reach, a limb with one hinge gives up some accuracy
     * so that the hinge moves smoothly. With 0, every goal within reach is met. */
    double softness;
} mp_limb;

typedef struct {
    size_t index;             /* of the hinge, in the chain */
    mp_quat rotation;         /* before bending */
    mp_vec3 upper, lower;     /* the bones into the hinge and out of it, in its parent's frame */
    mp_vec3 opening, closing; /* unit axes for straightening and for folding */
    double angle, room;       /* radians: the current bend, and how much further it may bend */
} mp_bend;

typedef struct {
    mp_vec3 point; /* for the limb's tip */
    mp_vec3 pole;  /* the point that the first hinge aims at; NaN leaves the limb in its plane */
} mp_goal;

/* Solves one limb, changing figure->rotation. `goal` is in the world. `bends` (length) is scratch. */
void mp_limb_reach(const mp_figure *figure, const mp_limb *limb, mp_goal goal, mp_bend *bends);

/* The world position of the limb's tip: the last node of its chain. */
mp_vec3 mp_limb_tip(const mp_figure *figure, const mp_limb *limb);

#endif
