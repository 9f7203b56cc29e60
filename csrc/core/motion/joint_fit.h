/* Fitting one frame of a skeleton's rotations to its joints' positions.
 *
 * A rotation here is relative to the neutral pose, in which every joint's axes count as the world's. The cost
 * is the squared distance of each joint from its goal, plus springs on the rotations. The springs choose
 * among the many poses that fit equally well, and are weak beside the goals unless those are noisy. Each step
 * is Gauss-Newton's, solved in time linear in the joints by eliminating them from the leaves to the root, as
 * the articulated-body algorithm does (Featherstone, 1983). */
#ifndef MP_JOINT_FIT_H
#define MP_JOINT_FIT_H

#include <stddef.h>
#include <stdint.h>

#include "core/base/quaternion.h"

/* A joint's bone and springs. All members are doubles, so that it is a row of a NumPy array. A spring's
 * vector is an axis times the square root of its stiffness, or 0 for no spring. */
typedef struct {
    mp_vec3 offset;   /* from the parent; for a root, from the origin */
    mp_vec3 bone;     /* the unit direction in which the joint's own bone points */
    mp_vec3 twist;    /* resists rotation about this axis */
    mp_vec3 sideways; /* resists the bone's pointing along or against this axis */
    mp_vec3 backward; /* resists the bone's pointing along this axis */
    double stiffness; /* resists any rotation */
} mp_joint;

typedef struct {
    size_t count;           /* at least 1 */
    const int32_t *parents; /* (count): -1 for the first joint, and an earlier joint for the others */
    const mp_joint *joints;
} mp_joint_tree;

/* What one frame is fitted to. */
typedef struct {
    const mp_vec3 *goals;    /* (joints): NaN where a joint has none */
    const mp_quat *anchors;  /* (joints): the rotations that neighbouring frames suggest */
    double anchor_stiffness; /* of a spring to each of those; 0 if the frame has no neighbours */
    double noise;            /* the goals' standard deviation; its square scales every spring */
    /* (joints), or NULL for all: whether a joint has its own springs, or only that to its anchor */
    const uint8_t *has_springs;
} mp_frame_goals;

/* The bytes of scratch that mp_fit_frame needs. */
size_t mp_fit_scratch_size(size_t joints);

/* Sets the root's `position` and rotation to those that best align the neutral pose with `goals`, and the
 * other `rotations` to the identity. */
void mp_align_frame(mp_vec3 *position, mp_quat *rotations, const mp_joint_tree *tree, const mp_vec3 *goals,
                    void *scratch);

/* Improves the root's `position` and the joints' parent-relative `rotations`, by at most `steps` steps. */
void mp_fit_frame(mp_vec3 *position, mp_quat *rotations, const mp_joint_tree *tree,
                  const mp_frame_goals *frame, int steps, void *scratch);

#endif
