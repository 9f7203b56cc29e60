/* Reading a batch of poses from a call's arguments. */
#ifndef MPY_POSES_H
#define MPY_POSES_H

#include "python/common/call.h"

#include "core/deform/hierarchy.h"

/* `arrays` has the parents, translations, rotations and scales. `frames` and `nodes` are shape letters. */
static inline mp_poses mpy_input_poses(mpy_call *call, PyObject *const arrays[4], char frames, char nodes) {
    const char triples[] = {frames, nodes, '3', 0};
    mp_poses poses;
    poses.parents = mpy_input(call, arrays[0], "parents", NPY_INT32, (const char[]){nodes, 0});
    poses.translation = mpy_input(call, arrays[1], "translation", NPY_FLOAT64, triples);
    poses.rotation =
        mpy_input(call, arrays[2], "rotation", NPY_FLOAT64, (const char[]){frames, nodes, '4', 0});
    poses.scale = mpy_input(call, arrays[3], "scale", NPY_FLOAT64, triples);
    poses.frames = mpy_size(call, frames);
    poses.nodes = mpy_size(call, nodes);
    for (size_t node = 0; !call->failed && node < poses.nodes; node++) {
        mpy_check_indices(call, "parents", poses.parents + node, 1, -1, node);
    }
    return poses;
}

#endif
