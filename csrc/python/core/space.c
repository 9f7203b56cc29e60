/* Opening a compiled space, and its functions of whole batches. */
#include "python/core/space.h"

#include "python/core/module.h"

static const char CAPSULE_NAME[] = "morphpose.space";

/* A capsule's context is the tuple of tables, which its space borrows. Python must not change them. */
static void close_space(PyObject *capsule) {
    mp_space_close(PyCapsule_GetPointer(capsule, CAPSULE_NAME));
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}

static mp_space_table table_of(mpy_call *call, PyObject *object) {
    PyArrayObject *array = (PyArrayObject *)object;
    const bool is_bytes =
        PyArray_Check(object) && PyArray_TYPE(array) == NPY_UINT8 && PyArray_ISCARRAY_RO(array);
    return mpy_require(call, is_bytes, "a table must be a contiguous array of bytes")
               ? (mp_space_table){PyArray_DATA(array), (size_t)PyArray_SIZE(array)}
               : (mp_space_table){0};
}

static PyObject *open_space(PyObject *module, PyObject *arguments) {
    PyObject *arrays;
    if (!PyArg_ParseTuple(arguments, "O!", &PyTuple_Type, &arrays)) {
        return NULL;
    }
    const size_t count = (size_t)PyTuple_Size(arrays);
    mp_space_table *tables = PyMem_Calloc(count + 1, sizeof *tables);
    if (!tables) {
        return PyErr_NoMemory();
    }
    mpy_call call = {0};
    mp_space *space = NULL;
    for (size_t i = 0; i < count; i++) {
        tables[i] = table_of(&call, PyTuple_GetItem(arrays, (Py_ssize_t)i));
    }
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_space_open(&space, tables, count, &call.error));
    }
    PyMem_Free(tables);
    PyObject *capsule = call.failed ? NULL : PyCapsule_New(space, CAPSULE_NAME, close_space);
    if (capsule) {
        PyCapsule_SetContext(capsule, Py_NewRef(arrays));
    } else {
        mp_space_close(space);
    }
    return capsule;
}

void mpy_set_space_sizes(mpy_call *call, const mp_space *space) {
    const mp_sizes sizes = mp_space_sizes(space);
    mpy_set_size(call, 'D', sizes.dims);
    mpy_set_size(call, 'K', sizes.keys);
    mpy_set_size(call, 'J', sizes.joints);
    mpy_set_size(call, 'M', sizes.morphs);
}

const mp_space *mpy_input_space(mpy_call *call, PyObject *capsule) {
    const mp_space *space = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    if (space) {
        mpy_set_space_sizes(call, space);
    }
    call->failed |= !space;
    return space;
}

/* Ends a batch. `cause` is the message of the ValueError that MP_BAD_FORMAT becomes. */
static void leave(mpy_call *call, mp_status status, const char *cause) {
    mpy_leave(call, status == MP_BAD_FORMAT ? MP_OK : status);
    mpy_require(call, status != MP_BAD_FORMAT, cause);
}

static PyObject *weigh(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *points_arg;
    int differentiates = false;
    if (!PyArg_ParseTuple(arguments, "OO|p", &capsule, &points_arg, &differentiates)) {
        return NULL;
    }
    mpy_call call = {0};
    const mp_space *space = mpy_input_space(&call, capsule);
    const double *points = mpy_input(&call, points_arg, "points", NPY_FLOAT64, "ND");
    double *out = mpy_output(&call, NULL, NPY_FLOAT64, differentiates ? "NKD" : "NK");
    if (mpy_enter(&call, module)) {
        leave(&call,
              (differentiates ? mp_batch_gradients : mp_batch_weights)(&call.runtime, out, space, points,
                                                                       mpy_size(&call, 'N')),
              differentiates ? "the scheme has no exact gradients"
                             : "points must be finite, with no NaN or infinity");
    }
    return mpy_finish(&call);
}

static PyObject *blended_periods(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *weights_arg;
    if (!PyArg_ParseTuple(arguments, "OO", &capsule, &weights_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    const mp_space *space = mpy_input_space(&call, capsule);
    const double *weights = mpy_input_weights(&call, weights_arg);
    double *periods = mpy_output(&call, NULL, NPY_FLOAT64, "N");
    if (mpy_enter(&call, module)) {
        for (size_t i = 0; i < mpy_size(&call, 'N'); i++) {
            periods[i] = mp_blended_period(space, weights + i * mpy_size(&call, 'K'));
        }
        mpy_leave(&call, MP_OK);
    }
    return mpy_finish(&call);
}

static PyObject *blend_keys(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *weights, *phases, *rotations;
    int batched;
    if (!PyArg_ParseTuple(arguments, "OOOOp", &capsule, &weights, &phases, &rotations, &batched)) {
        return NULL;
    }
    mpy_call call = {0};
    const mp_space *space = mpy_input_space(&call, capsule);
    mp_frames frames = {.weights = mpy_input_weights(&call, weights)};
    frames.count = mpy_size(&call, 'N');
    frames.phases = phases == Py_None ? NULL : mpy_input(&call, phases, "phases", NPY_FLOAT64, "N");
    frames.rotations =
        rotations == Py_None ? NULL : mpy_input(&call, rotations, "rotations", NPY_FLOAT64, "NJ4");
    mpy_require(&call, batched || frames.count == 1, "a single pose needs one row of weights");
    const mp_blended poses = mpy_output_channels(&call, batched);
    if (mpy_enter(&call, module)) {
        leave(&call, mp_batch_poses(&call.runtime, &poses, space, &frames), "the space has no keys");
    }
    return mpy_finish(&call);
}

static PyObject *place_poses(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *translation_arg, *rotation_arg, *roots_arg;
    if (!PyArg_ParseTuple(arguments, "OOOO", &capsule, &translation_arg, &rotation_arg, &roots_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    const mp_space *space = mpy_input_space(&call, capsule);
    const double *translation = mpy_input(&call, translation_arg, "translation", NPY_FLOAT64, "NJ3");
    const double *rotation = mpy_input(&call, rotation_arg, "rotation", NPY_FLOAT64, "NJ4");
    const mp_root *roots = mpy_input(&call, roots_arg, "roots", NPY_FLOAT64, "N3");
    double *translations = mpy_output(&call, NULL, NPY_FLOAT64, "NJ3");
    double *rotations = mpy_output(&call, NULL, NPY_FLOAT64, "NJ4");
    if (mpy_enter(&call, module)) {
        const size_t frames = mpy_size(&call, 'N'), joints = mpy_size(&call, 'J');
        memcpy(translations, translation, frames * joints * 3 * sizeof *translation);
        memcpy(rotations, rotation, frames * joints * 4 * sizeof *rotation);
        for (size_t i = 0; i < frames; i++) {
            const mp_blended pose = {translations + i * joints * 3, .rotation = rotations + i * joints * 4};
            mp_place(space, &pose, roots[i]);
        }
        mpy_leave(&call, MP_OK);
    }
    return mpy_finish(&call);
}

static PyObject *weigh_targets(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *arrays[4];
    if (!PyArg_ParseTuple(arguments, "O(OOOO)", &capsule, &arrays[0], &arrays[1], &arrays[2], &arrays[3])) {
        return NULL;
    }
    mpy_call call = {0};
    const mp_space *space = mpy_input_space(&call, capsule);
    const mp_blended poses = mpy_input_channels(&call, arrays, 'N');
    mpy_set_size(&call, 'T', space ? mp_space_sizes(space).targets : 0);
    double *weights = mpy_output(&call, NULL, NPY_FLOAT64, "NT");
    if (mpy_enter(&call, module)) {
        leave(&call, mp_batch_targets(&call.runtime, weights, space, &poses, mpy_size(&call, 'N')),
              "the space has no targets");
    }
    return mpy_finish(&call);
}

static PyObject *gradient_offsets(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *morphs_arg;
    if (!PyArg_ParseTuple(arguments, "OO", &capsule, &morphs_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    const mp_space *space = mpy_input_space(&call, capsule);
    const mp_sizes sizes = space ? mp_space_sizes(space) : (mp_sizes){0};
    mpy_set_size(&call, 'G', sizes.gradient_morphs);
    mpy_set_size(&call, 'V', sizes.gradient_vertices);
    const float *morphs = mpy_input(&call, morphs_arg, "morphs", NPY_FLOAT32, "NG");
    float *offsets = mpy_output(&call, NULL, NPY_FLOAT32, "NV3");
    if (mpy_enter(&call, module)) {
        leave(&call, mp_batch_offsets(&call.runtime, offsets, space, morphs, mpy_size(&call, 'N')),
              "the space must have one gradient table");
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_space_methods[] = {
    {"open_space", open_space, METH_VARARGS, "open_space(tables, /)\n--\n\n"},
    {"weigh", weigh, METH_VARARGS, "weigh(space, points, differentiates=False, /)\n--\n\n"},
    {"blended_periods", blended_periods, METH_VARARGS, "blended_periods(space, weights, /)\n--\n\n"},
    {"blend_keys", blend_keys, METH_VARARGS,
     "blend_keys(space, weights, phases, rotations, batched, /)\n--\n\n"},
    {"place_poses", place_poses, METH_VARARGS, "place_poses(space, translation, rotation, roots, /)\n--\n\n"},
    {"weigh_targets", weigh_targets, METH_VARARGS, "weigh_targets(space, poses, /)\n--\n\n"},
    {"gradient_offsets", gradient_offsets, METH_VARARGS, "gradient_offsets(space, morphs, /)\n--\n\n"},
    {0},
};
