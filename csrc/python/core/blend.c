#include "python/core/module.h"

#include "core/blend/layers.h"
#include "core/blend/mix.h"
#include "python/core/poses.h"

static mp_key_poses input_pool(mpy_call *call, PyObject *const arrays[4], PyObject *rotating, int method) {
    const mp_blended poses = mpy_input_channels(call, arrays, 'P');
    mp_key_poses pool = {mpy_size(call, 'P'), mpy_size(call, 'J'), mpy_size(call, 'M'),   poses.translation,
                         poses.rotation,      poses.scale,         .morphs = poses.morphs};
    pool.rotating_joints = mpy_input(call, rotating, "rotating", NPY_INT32, "T");
    pool.rotating = mpy_size(call, 'T');
    pool.padded = MP_JOINT_PADDING * mp_chunks(pool.rotating, MP_JOINT_PADDING);
    mpy_check_indices(call, "rotating", pool.rotating_joints, pool.rotating, 0, pool.joints);
    bool is_known = mpy_require(call, (size_t)method < mp_rotation_method_count, "no such rotation method");
    pool.method = is_known ? &mp_rotation_methods[method] : NULL;
    return pool;
}

static PyObject *blend_layers(PyObject *module, PyObject *arguments) {
    PyObject *arrays[4], *rotating, *poses, *weights, *masks, *groups;
    int method;
    if (!PyArg_ParseTuple(arguments, "(OOOO)OiOO(OO)", &arrays[0], &arrays[1], &arrays[2], &arrays[3],
                          &rotating, &method, &poses, &weights, &masks, &groups)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_layers layers = {.pool = input_pool(&call, arrays, rotating, method)};
    layers.weights = mpy_input_weights(&call, weights);
    layers.poses = poses == Py_None ? NULL : mpy_input(&call, poses, "poses", NPY_INT32, "NK");
    layers.count = mpy_size(&call, 'K');
    mpy_require(&call, layers.count > 0, "there must be at least one layer");
    const size_t frames = mpy_size(&call, 'N');
    mpy_require(&call, layers.poses || layers.count == layers.pool.keys, "each pose needs a weight");
    mpy_check_indices(&call, "poses", layers.poses, layers.poses ? frames * layers.count : 0, 0,
                      layers.pool.keys);
    layers.masks = mpy_input(&call, masks, "masks", NPY_FLOAT64, "GK");
    layers.group_count = mpy_size(&call, 'G');
    mpy_set_size(&call, 'E', layers.group_count ? layers.pool.joints + layers.pool.targets : 0);
    layers.groups = mpy_input(&call, groups, "groups", NPY_INT32, "E");
    mpy_check_indices(&call, "groups", layers.groups, mpy_size(&call, 'E'), 0, layers.group_count);
    /* Scales are nearly a third of a result, so if they don't change, Python broadcasts the first pose's. */
    const bool keeps_scale = !call.failed && mp_blend_keeps_scale(&layers, frames);
    mp_blended out = {0};
    out.translation = mpy_output(&call, NULL, NPY_FLOAT64, "NJ3");
    out.rotation = mpy_output(&call, NULL, NPY_FLOAT64, "NJ4");
    if (keeps_scale) {
        mpy_result(&call, Py_NewRef(Py_None));
    } else {
        out.scale = mpy_output(&call, NULL, NPY_FLOAT64, "NJ3");
    }
    out.morphs = mpy_output(&call, NULL, NPY_FLOAT64, "NM");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_blend_layers(&call.runtime, &out, &layers, frames));
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_blend_methods[] = {
    {"blend_layers", blend_layers, METH_VARARGS,
     "blend_layers(pool, rotating, method, poses, weights, mask, /)\n--\n\n"},
    {0},
};
