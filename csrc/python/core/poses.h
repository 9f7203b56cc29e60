/* Batches of poses and weights, as a call's arguments and results. */
#ifndef MPY_POSES_H
#define MPY_POSES_H

#include "python/common/call.h"

#include <math.h>

#include "core/blend/blend.h"
#include "core/deform/hierarchy.h"

/* Whether each frame of an array (frames, rows, columns) is a C-ordered block of doubles. */
static inline bool mpy_has_whole_frames(PyArrayObject *array) {
    return PyArray_NDIM(array) == 3 && PyArray_DIM(array, 0) > 1 && PyArray_TYPE(array) == NPY_FLOAT64 &&
           PyArray_ISBEHAVED_RO(array) && PyArray_STRIDE(array, 0) >= 0 &&
           PyArray_STRIDE(array, 2) == sizeof(double) &&
           PyArray_STRIDE(array, 1) == PyArray_DIM(array, 2) * PyArray_STRIDE(array, 2);
}

/* An array of `shape`, whose first axis is the frames. `step` gets the doubles from one frame to the next.
 * Whole frames are read in place, whether NumPy has broadcast one to all, or they are slices of a clip's
 * samples. */
static inline const double *mpy_input_frames(mpy_call *call, PyObject *object, const char *name,
                                             const char *shape, size_t *step) {
    if (call->failed || !PyArray_Check(object) || !mpy_has_whole_frames((PyArrayObject *)object)) {
        const double *frames = mpy_input(call, object, name, NPY_FLOAT64, shape);
        *step = mpy_size(call, shape[1]) * mpy_size(call, shape[2]);
        return frames;
    }
    PyArrayObject *array = (PyArrayObject *)object;
    mpy_match_size(call, name, shape[0], (size_t)PyArray_DIM(array, 0));
    PyObject *first = call->failed ? NULL : PySequence_GetItem(object, 0);
    call->failed = !first;
    const double *frame = mpy_input(call, first, name, NPY_FLOAT64, shape + 1);
    Py_XDECREF(first);
    *step = (size_t)PyArray_STRIDE(array, 0) / sizeof(double);
    return frame;
}

/* `arrays` has the parents, translations, rotations and scales. `frames` and `nodes` are shape letters. */
static inline mp_poses mpy_input_poses(mpy_call *call, PyObject *const arrays[4], char frames, char nodes) {
    const char triples[] = {frames, nodes, '3', 0}, quaternions[] = {frames, nodes, '4', 0};
    mp_poses poses = {.parents = mpy_input(call, arrays[0], "parents", NPY_INT32, (const char[]){nodes, 0})};
    poses.translation = mpy_input_frames(call, arrays[1], "translation", triples, &poses.translation_step);
    poses.rotation = mpy_input_frames(call, arrays[2], "rotation", quaternions, &poses.rotation_step);
    poses.scale = mpy_input_frames(call, arrays[3], "scale", triples, &poses.scale_step);
    poses.frames = mpy_size(call, frames);
    poses.nodes = mpy_size(call, nodes);
    for (size_t node = 0; !call->failed && node < poses.nodes; node++) {
        mpy_check_indices(call, "parents", poses.parents + node, 1, -1, node);
    }
    return poses;
}

/* `arrays` has the translations, rotations, scales and morphs, which must not be written through the result.
 * `frames` is a shape letter, and J and M are those of the joints and the morphs. */
static inline mp_blended mpy_input_channels(mpy_call *call, PyObject *const arrays[4], char frames) {
    const char triples[] = {frames, 'J', '3', 0}, quaternions[] = {frames, 'J', '4', 0};
    mp_blended poses;
    poses.translation = (double *)mpy_input(call, arrays[0], "translation", NPY_FLOAT64, triples);
    poses.rotation = (double *)mpy_input(call, arrays[1], "rotation", NPY_FLOAT64, quaternions);
    poses.scale = (double *)mpy_input(call, arrays[2], "scale", NPY_FLOAT64, triples);
    poses.morphs =
        (double *)mpy_input(call, arrays[3], "morphs", NPY_FLOAT64, (const char[]){frames, 'M', 0});
    return poses;
}

/* A batch of N poses, or a single one. */
static inline mp_blended mpy_output_channels(mpy_call *call, bool batched) {
    mp_blended out;
    out.translation = mpy_output(call, NULL, NPY_FLOAT64, batched ? "NJ3" : "J3");
    out.rotation = mpy_output(call, NULL, NPY_FLOAT64, batched ? "NJ4" : "J4");
    out.scale = mpy_output(call, NULL, NPY_FLOAT64, batched ? "NJ3" : "J3");
    out.morphs = mpy_output(call, NULL, NPY_FLOAT64, batched ? "NM" : "M");
    return out;
}

/* Weights (N, K), which must be finite. They are checked here because NumPy's overhead would dominate the
 * time for a single pose. */
static inline const double *mpy_input_weights(mpy_call *call, PyObject *array) {
    const double *weights = mpy_input(call, array, "weights", NPY_FLOAT64, "NK");
    bool are_finite = true;
    for (size_t i = 0, count = weights ? mpy_size(call, 'N') * mpy_size(call, 'K') : 0; i < count; i++) {
        are_finite &= isfinite(weights[i]) != 0;
    }
    mpy_require(call, are_finite, "weights must be finite, with no NaN or infinity");
    return weights;
}

#endif
