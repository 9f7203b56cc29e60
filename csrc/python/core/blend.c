#include "python/core/module.h"

#include <math.h>

#include "core/blend/layers.h"
#include "core/blend/mix.h"
#include "python/common/call.h"

/* Checked here because NumPy's overhead would dominate the time for a single pose. */
static bool all_finite(const double *values, size_t count) {
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        finite &= isfinite(values[i]) != 0;
    }
    return finite;
}

static void read_rotations(mpy_call *call, mp_key_poses *keys, PyObject *joints, PyObject *quaternions,
                           int method) {
    keys->rotating_joints = mpy_input(call, joints, "rotating", NPY_INT32, "T");
    keys->rotating = mpy_size(call, 'T');
    keys->padded = MP_JOINT_PADDING * mp_chunks(keys->rotating, MP_JOINT_PADDING);
    mpy_set_size(call, 'P', keys->padded);
    keys->quaternions = mpy_input(call, quaternions, "quaternions", NPY_FLOAT64, "K4P");
    mpy_check_indices(call, "rotating", keys->rotating_joints, keys->rotating, 0, keys->joints);
    bool is_known = mpy_require(call, (size_t)method < mp_rotation_method_count, "no such rotation method");
    keys->method = is_known ? &mp_rotation_methods[method] : NULL;
}

static mp_key_poses input_keys(mpy_call *call, PyObject *const arrays[6], int method) {
    mp_key_poses keys;
    keys.translation = mpy_input(call, arrays[0], "translation", NPY_FLOAT64, "KJ3");
    keys.rotation = mpy_input(call, arrays[1], "rotation", NPY_FLOAT64, "KJ4");
    keys.scale = mpy_input(call, arrays[2], "scale", NPY_FLOAT64, "KJ3");
    keys.morphs = mpy_input(call, arrays[3], "morphs", NPY_FLOAT64, "KM");
    keys.keys = mpy_size(call, 'K');
    keys.joints = mpy_size(call, 'J');
    keys.targets = mpy_size(call, 'M');
    mpy_require(call, keys.keys > 0, "there must be at least one key");
    read_rotations(call, &keys, arrays[4], arrays[5], method);
    return keys;
}

/* `shape` is "NK" for the weights of keys, or "NL" for those of layers. */
static const double *input_weights(mpy_call *call, PyObject *array, const char *shape) {
    const double *weights = mpy_input(call, array, "weights", NPY_FLOAT64, shape);
    mpy_require(call, !weights || all_finite(weights, mpy_size(call, 'N') * mpy_size(call, shape[1])),
                "weights must be finite, with no NaN or infinity");
    return weights;
}

static mp_blended output_poses(mpy_call *call, bool batched) {
    mp_blended out;
    out.translation = mpy_output(call, NULL, NPY_FLOAT64, batched ? "NJ3" : "J3");
    out.rotation = mpy_output(call, NULL, NPY_FLOAT64, batched ? "NJ4" : "J4");
    out.scale = mpy_output(call, NULL, NPY_FLOAT64, batched ? "NJ3" : "J3");
    out.morphs = mpy_output(call, NULL, NPY_FLOAT64, batched ? "NM" : "M");
    return out;
}

static PyObject *blend(PyObject *module, PyObject *arguments) {
    PyObject *arrays[6], *weights_arg;
    int method, batched;
    if (!PyArg_ParseTuple(arguments, "(OOOOOOi)Op", &arrays[0], &arrays[1], &arrays[2], &arrays[3],
                          &arrays[4], &arrays[5], &method, &weights_arg, &batched)) {
        return NULL;
    }
    mpy_call call = {0};
    const mp_key_poses keys = input_keys(&call, arrays, method);
    const double *weights = input_weights(&call, weights_arg, "NK");
    size_t count = mpy_size(&call, 'N');
    mpy_require(&call, batched || count == 1, "a single pose needs one row of weights");
    const mp_blended out = output_poses(&call, batched);
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_blend(&call.runtime, &out, &keys, weights, count));
    }
    return mpy_finish(&call);
}

static PyObject *blend_layers(PyObject *module, PyObject *arguments) {
    PyObject *arrays[6], *arcs, *positions, *weights, *masks, *groups;
    int method;
    if (!PyArg_ParseTuple(arguments, "(OOOOOOi)OOO(OO)", &arrays[0], &arrays[1], &arrays[2], &arrays[3],
                          &arrays[4], &arrays[5], &method, &arcs, &positions, &weights, &masks, &groups)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_layers layers = {.pool = input_keys(&call, arrays, method)};
    layers.arcs = arcs == Py_None ? NULL : mpy_input(&call, arcs, "arcs", NPY_FLOAT64, "K4P");
    layers.weights = input_weights(&call, weights, "NL");
    layers.positions = mpy_input(&call, positions, "positions", NPY_FLOAT64, "NL");
    layers.count = mpy_size(&call, 'L');
    mpy_require(&call, layers.count > 0, "there must be at least one layer");
    const size_t frames = mpy_size(&call, 'N');
    for (size_t i = 0; !call.failed && i < frames * layers.count; i++) {
        const double position = layers.positions[i];
        mpy_require(&call, position >= 0 && position <= (double)(layers.pool.keys - 1),
                    "a position is outside the pool");
    }
    layers.masks = mpy_input(&call, masks, "masks", NPY_FLOAT64, "GL");
    layers.group_count = mpy_size(&call, 'G');
    mpy_set_size(&call, 'E', layers.group_count ? layers.pool.joints + layers.pool.targets : 0);
    layers.groups = mpy_input(&call, groups, "groups", NPY_INT32, "E");
    mpy_check_indices(&call, "groups", layers.groups, mpy_size(&call, 'E'), 0, layers.group_count);
    const mp_blended out = output_poses(&call, true);
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_blend_layers(&call.runtime, &out, &layers, frames));
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_blend_methods[] = {
    {"blend", blend, METH_VARARGS, "blend(keys, weights, batched, /)\n--\n\n"},
    {"blend_layers", blend_layers, METH_VARARGS,
     "blend_layers(pool, arcs, positions, weights, mask, /)\n--\n\n"},
    {0},
};
