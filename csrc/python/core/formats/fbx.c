/* The numbers of an FBX file: its text arrays, its rest transforms and its sampled animation. */
#include "python/core/module.h"

#include "core/parse/fbx/fbx.h"
#include "core/parse/fbx/motion.h"
#include "python/core/formats/tables.h"

static PyObject *scan_fbx_array(PyObject *module, PyObject *arguments) {
    Py_buffer text;
    Py_ssize_t count;
    if (!PyArg_ParseTuple(arguments, "y*n", &text, &count)) {
        return NULL;
    }
    mpy_call call = {0};
    mpy_require(&call, count >= 0 && count <= text.len, "count must be from 0 to the length of the text");
    mpy_set_size(&call, 'N', count);
    double *values = mpy_output(&call, NULL, NPY_FLOAT64, "N");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_fbx_scan_array(&call.runtime, values, count, text.buf, text.len, &call.error));
    }
    PyBuffer_Release(&text);
    return mpy_finish(&call);
}

static const mp_fbx_node *nodes_of(mpy_call *call, PyObject *nodes) {
    mpy_set_size(call, 'W', sizeof(mp_fbx_node) / sizeof(double));
    return mpy_input(call, nodes, "nodes", NPY_FLOAT64, "NW");
}

static PyObject *fbx_rest(PyObject *module, PyObject *nodes_arg) {
    mpy_call call = {0};
    const mp_fbx_node *nodes = nodes_of(&call, nodes_arg);
    mpy_set_size(&call, 'P', sizeof(mp_fbx_transform) / sizeof(double));
    mp_fbx_transform *transforms = mpy_output(&call, NULL, NPY_FLOAT64, "NP");
    if (mpy_enter(&call, module)) {
        for (size_t node = 0; node < mpy_size(&call, 'N'); node++) {
            transforms[node] = mp_fbx_rest(&nodes[node]);
        }
        mpy_leave(&call, MP_OK);
    }
    return mpy_finish(&call);
}

/* Only the curves that the stack uses are checked, since a file's stacks all share one table of keys. */
static void check_curves(mpy_call *call, const mp_fbx_stack *stack, const int32_t *curves, size_t count) {
    mpy_check_indices(call, "curves", curves, count, -1, mpy_size(call, 'C'));
    for (size_t i = 0; i < count && !call->failed; i++) {
        const int32_t *span = curves[i] < 0 ? NULL : stack->curve_starts + curves[i];
        if (span &&
            mpy_require(call, span[0] >= 0 && span[0] < span[1] && (size_t)span[1] <= mpy_size(call, 'K'),
                        "a curve must have keys")) {
            mpy_check_indices(call, "attributes", stack->keys.attributes + span[0], span[1] - span[0], 0,
                              mpy_size(call, 'A'));
        }
    }
}

static PyObject *sample_fbx(PyObject *module, PyObject *arguments) {
    PyObject *times, *values, *attributes, *flags, *data, *starts, *extrapolations;
    PyObject *nodes, *layers, *weight_curves, *curves, *constants;
    mp_fbx_stack stack = {0};
    if (!PyArg_ParseTuple(arguments, "(OOOOOOO)(dd)OOOOO", &times, &values, &attributes, &flags, &data,
                          &starts, &extrapolations, &stack.span[0], &stack.span[1], &nodes, &layers,
                          &weight_curves, &curves, &constants)) {
        return NULL;
    }
    mpy_call call = {0};
    stack.keys.times = mpy_input(&call, times, "times", NPY_FLOAT64, "K");
    stack.keys.values = mpy_input(&call, values, "values", NPY_FLOAT32, "K");
    stack.keys.attributes = mpy_input(&call, attributes, "attributes", NPY_INT32, "K");
    stack.keys.flags = mpy_input(&call, flags, "flags", NPY_UINT32, "A");
    stack.keys.data = mpy_input(&call, data, "data", NPY_UINT32, "A4");
    stack.extrapolations = mpy_input(&call, extrapolations, "extrapolations", NPY_INT32, "C22");
    mpy_set_size(&call, 'S', mpy_size(&call, 'C') + 1);
    stack.curve_starts = mpy_input(&call, starts, "curve_starts", NPY_INT32, "S");
    stack.nodes = nodes_of(&call, nodes);
    stack.layers = mpy_input(&call, layers, "layers", NPY_FLOAT64, "L4");
    stack.weight_curves = mpy_input(&call, weight_curves, "weight_curves", NPY_INT32, "L");
    stack.curves = mpy_input(&call, curves, "curves", NPY_INT32, "NL9");
    stack.constants = mpy_input(&call, constants, "constants", NPY_FLOAT64, "NL9");
    stack.node_count = mpy_size(&call, 'N');
    stack.layer_count = mpy_size(&call, 'L');
    mpy_require(&call, stack.layer_count >= 1 && stack.layer_count <= MP_FBX_MOST_LAYERS,
                "too many layers, or none");
    check_curves(&call, &stack, stack.curves, stack.node_count * stack.layer_count * MP_FBX_CHANNELS);
    check_curves(&call, &stack, stack.weight_curves, stack.layer_count);
    mp_fbx_motion motion = {0};
    if (mpy_enter(&call, module) &&
        mpy_leave(&call, mp_fbx_sample(&call.runtime, &motion, &stack, &call.error))) {
        PyObject *dict = PyDict_New();
        mpy_result(&call, dict);
        mpy_put_rows(&call, dict, "tracks", &motion.tracks, "(5,)i8");
        mpy_put_rows(&call, dict, "times", &motion.times, "f8");
        mpy_put_rows(&call, dict, "values", &motion.values, "f8");
    }
    mp_fbx_motion_free(&motion);
    return mpy_finish(&call);
}

PyMethodDef mpy_fbx_methods[] = {
    {"scan_fbx_array", scan_fbx_array, METH_VARARGS, "scan_fbx_array(text, count, /)\n--\n\n"},
    {"fbx_rest", fbx_rest, METH_O, "fbx_rest(nodes, /)\n--\n\n"},
    {"sample_fbx", sample_fbx, METH_VARARGS,
     "sample_fbx(keys, span, nodes, layers, weight_curves, curves, constants, /)\n--\n\n"},
    {0},
};
