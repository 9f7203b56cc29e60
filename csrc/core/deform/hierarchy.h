/* From parent-relative poses to world and bone matrices. The caller owns every array. */
#ifndef MP_HIERARCHY_H
#define MP_HIERARCHY_H

#include <stdint.h>

#include "core/base/runtime.h"

typedef struct {
    size_t frames, nodes;
    const int32_t *parents;    /* (nodes): -1 for a root; parents come before their children */
    const double *translation; /* (frames, nodes, 3) */
    const double *rotation;    /* (frames, nodes, 4) unit xyzw */
    const double *scale;       /* (frames, nodes, 3) */
    /* The doubles from one frame of each array to the next: 0 if every frame shares the first. */
    size_t translation_step, rotation_step, scale_step;
    const double *root; /* (4, 4) row-major: the world matrix of the roots' parent; NULL for the identity */
} mp_poses;

/* The same poses from `frame` on, so that each array starts with that frame's values. */
static inline mp_poses mp_poses_from(const mp_poses *poses, size_t frame) {
    mp_poses later = *poses;
    later.frames -= frame;
    later.translation += frame * poses->translation_step;
    later.rotation += frame * poses->rotation_step;
    later.scale += frame * poses->scale_step;
    return later;
}

typedef struct {
    size_t count;
    const int32_t *nodes;  /* (count): each bone's node, or -1 for the world */
    const double *offsets; /* (count, 4, 4) row-major, from bind space to the node's space */
} mp_bones;

/* Fills `world` (frames, nodes, 4, 4) with row-major matrices for column vectors. */
mp_status mp_world_matrices(const mp_runtime *runtime, double *world, const mp_poses *poses);

/* Fills `positions` (frames, nodes, 3) with the last columns of those matrices. */
mp_status mp_world_positions(const mp_runtime *runtime, double *positions, const mp_poses *poses);

/* Fills `matrices` (frames, bones, 4, 4), column-major as in OpenGL. With `for_normals`, each is the inverse
 * transpose, scaled to the norm of a rotation and with no translation. Its last element is then -1 if the
 * bone is mirrored, and otherwise 1. */
mp_status mp_bone_matrices(const mp_runtime *runtime, float *matrices, const mp_poses *poses,
                           const mp_bones *bones, bool for_normals);

/* Fills `rows` (bones, 3, 4) with the first three rows of each bone's matrix, for a single pose. `scratch` is
 * (nodes, 4, 4). */
void mp_bone_rows(float *rows, const mp_poses *pose, const mp_bones *bones, double *scratch);

typedef struct {
    size_t count;
    const int32_t *nodes; /* (count): the node that each point is attached to */
    const double *points; /* (count, 4): homogeneous coordinates in that node's frame */
} mp_attachments;

/* Fills `points` (frames, attachments->count, 3) with the attached points' world coordinates. */
mp_status mp_attached_points(const mp_runtime *runtime, double *points, const mp_poses *poses,
                             const mp_attachments *attachments);

#endif
