/* From parent-relative poses to world and bone matrices. */
#ifndef MP_HIERARCHY_H
#define MP_HIERARCHY_H

#include <stdint.h>

#include "core/base/runtime.h"

typedef struct {
    size_t frames, nodes;
    const int32_t *parents;    /* (nodes), each below its child, or -1 */
    const double *translation; /* (frames, nodes, 3) */
    const double *rotation;    /* (frames, nodes, 4) unit xyzw */
    const double *scale;       /* (frames, nodes, 3) */
} mp_poses;

typedef struct {
    size_t count;
    const int32_t *nodes;  /* (count); -1 is the world */
    const double *offsets; /* (count, 4, 4) row-major, from bind space to the node's */
} mp_bones;

/* world: (frames, nodes, 4, 4), row-major, for column vectors. */
mp_status mp_world_matrices(const mp_runtime *runtime, double *world, const mp_poses *poses);

/* matrices: (frames, bones, 4, 4), column-major as OpenGL has them.
 * With `for_normals` each is the inverse transpose, scaled to the size of a rotation and with no
 * translation; its last element is -1 if the bone mirrors and 1 if not. */
mp_status mp_bone_matrices(const mp_runtime *runtime, float *matrices, const mp_poses *poses,
                           const mp_bones *bones, bool for_normals);

typedef struct {
    size_t count;
    const int32_t *nodes; /* (count) */
    const double *points; /* (count, 4) in their nodes' frames; the last number multiplies the translation */
} mp_marks;

/* points: (frames, marks, 3), in the world. */
mp_status mp_carried_points(const mp_runtime *runtime, double *points, const mp_poses *poses,
                            const mp_marks *marks);

#endif
