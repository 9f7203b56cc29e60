/* Fitting a skeleton to its joints' positions over time, so that what they leave open changes smoothly. */
#ifndef MP_MOTION_FIT_H
#define MP_MOTION_FIT_H

#include "core/base/runtime.h"
#include "core/motion/joint_fit.h"

/* Lengths are in units of the skeleton's size. */
typedef struct {
    mp_joint_tree tree;
    size_t frames;
    const mp_vec3 *goals;   /* (frames, joints): all three coordinates are NaN where a joint has none */
    const int32_t *follows; /* (frames): whether each frame continues the motion of the one before it */
    /* (frames, joints): whether the goals that determine a joint's rotation are there. Where they aren't, it
     * is interpolated from the frames where they are, and changed only as far as the other goals need. */
    const uint8_t *is_determined;
    double noise; /* the goals' standard deviation; positive */
} mp_motion_goals;

/* Fills the root's `positions` (frames) and the joints' `rotations` (frames, joints); see joint_fit.h. */
mp_status mp_fit_motion(const mp_runtime *runtime, mp_vec3 *positions, mp_quat *rotations,
                        const mp_motion_goals *motion);

#endif
