#include "python/core/module.h"

#include <math.h>

#include "core/interp/blend.h"
#include "python/common/call.h"

/* A check that costs a single pose nothing, as NumPy's would. */
static bool all_finite(const double *values, size_t count) {
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        finite &= isfinite(values[i]) != 0;
    }
    return finite;
}

static void read_turns(mpy_call *call, mp_key_poses *keys, PyObject *joints, PyObject *turns, int method) {
    keys->turning_joints = mpy_input(call, joints, "turning", NPY_INT32, "T");
    keys->turning = mpy_size(call, 'T');
    keys->padded = MP_JOINT_PADDING * mp_chunks(keys->turning, MP_JOINT_PADDING);
    mpy_set_size(call, 'P', keys->padded);
    keys->turns = mpy_input(call, turns, "turns", NPY_FLOAT64, "K4P");
    mpy_check_indices(call, "turning", keys->turning_joints, keys->turning, 0, keys->joints);
    mpy_require(call, method >= MP_MATRIX_MEAN && method <= MP_GEODESIC_MEAN, "no such rotation method");
    keys->method = (mp_rotation_method)method;
}

static PyObject *blend(PyObject *module, PyObject *arguments) {
    PyObject *packed, *translation, *rotation, *scale, *morphs, *joints, *turns, *weights_arg;
    int method, batched;
    if (!PyArg_ParseTuple(arguments, "O!Op", &PyTuple_Type, &packed, &weights_arg, &batched) ||
        !PyArg_ParseTuple(packed, "OOOOOOi", &translation, &rotation, &scale, &morphs, &joints, &turns,
                          &method)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_key_poses keys;
    keys.translation = mpy_input(&call, translation, "translation", NPY_FLOAT64, "KJ3");
    keys.rotation = mpy_input(&call, rotation, "rotation", NPY_FLOAT64, "KJ4");
    keys.scale = mpy_input(&call, scale, "scale", NPY_FLOAT64, "KJ3");
    keys.morphs = mpy_input(&call, morphs, "morphs", NPY_FLOAT64, "KM");
    keys.keys = mpy_size(&call, 'K');
    keys.joints = mpy_size(&call, 'J');
    keys.targets = mpy_size(&call, 'M');
    mpy_require(&call, keys.keys > 0, "there must be at least one key");
    read_turns(&call, &keys, joints, turns, method);

    const double *weights = mpy_input(&call, weights_arg, "weights", NPY_FLOAT64, "NK");
    size_t count = mpy_size(&call, 'N');
    mpy_require(&call, batched || count == 1, "a single pose needs one row of weights");
    mpy_require(&call, !weights || all_finite(weights, count * keys.keys),
                "weights must be finite, with no NaN or infinity");
    mp_poses out;
    out.translation = mpy_output(&call, NULL, NPY_FLOAT64, batched ? "NJ3" : "J3");
    out.rotation = mpy_output(&call, NULL, NPY_FLOAT64, batched ? "NJ4" : "J4");
    out.scale = mpy_output(&call, NULL, NPY_FLOAT64, batched ? "NJ3" : "J3");
    out.morphs = mpy_output(&call, NULL, NPY_FLOAT64, batched ? "NM" : "M");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_blend(&call.runtime, &out, &keys, weights, count));
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_blend_methods[] = {
    {"blend", blend, METH_VARARGS, "blend(keys, weights, batched, /)\n--\n\n"},
    {0},
};
