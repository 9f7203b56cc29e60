#include "python/common/call.h"

#include "core/base/platform.h"
#include "python/common/state.h"

static const double SECONDS_BETWEEN_SIGNAL_CHECKS = 0.05;

static bool is_fixed(char axis) {
    return axis >= '0' && axis <= '9';
}

size_t mpy_size(const mpy_call *call, char axis) {
    return is_fixed(axis) ? (size_t)(axis - '0') : call->sizes[axis - 'A'];
}

void mpy_set_size(mpy_call *call, char axis, size_t size) {
    call->sizes[axis - 'A'] = size;
    call->known[axis - 'A'] = true;
}

bool mpy_match_size(mpy_call *call, const char *name, char axis, size_t size) {
    if (!is_fixed(axis) && !call->known[axis - 'A']) {
        mpy_set_size(call, axis, size);
    }
    if (!call->failed && size != mpy_size(call, axis)) {
        PyErr_Format(PyExc_ValueError, "an axis of %s must have size %zu, not %zu", name,
                     mpy_size(call, axis), size);
        call->failed = true;
    }
    return !call->failed;
}

static bool match_shape(mpy_call *call, PyArrayObject *array, const char *name, const char *shape) {
    int rank = (int)strlen(shape);
    if (PyArray_NDIM(array) != rank) {
        PyErr_Format(PyExc_ValueError, "%s must have %d axes, not %d", name, rank, PyArray_NDIM(array));
        return false;
    }
    for (int i = 0; i < rank; i++) {
        mpy_match_size(call, name, shape[i], (size_t)PyArray_DIM(array, i));
    }
    return !call->failed;
}

static bool keep(mpy_call *call, PyObject **list, size_t *count, PyObject *object) {
    if (object && mpy_require(call, *count < MPY_MAX_ARRAYS, "too many arrays in one call")) {
        list[(*count)++] = object;
        return true;
    }
    Py_XDECREF(object);
    call->failed = true;
    return false;
}

const void *mpy_input(mpy_call *call, PyObject *object, const char *name, int type, const char *shape) {
    if (call->failed) {
        return NULL;
    }
    PyObject *array = PyArray_FROM_OTF(object, type, NPY_ARRAY_IN_ARRAY | NPY_ARRAY_FORCECAST);
    call->failed = !keep(call, call->inputs, &call->input_count, array) ||
                   !match_shape(call, (PyArrayObject *)array, name, shape);
    return call->failed ? NULL : PyArray_DATA((PyArrayObject *)array);
}

static PyObject *new_array(const mpy_call *call, int type, const char *shape) {
    npy_intp sizes[8];
    int rank = 0;
    for (; shape[rank]; rank++) {
        sizes[rank] = (npy_intp)mpy_size(call, shape[rank]);
    }
    return PyArray_SimpleNew(rank, sizes, type);
}

static PyObject *given_array(mpy_call *call, PyObject *out, int type, const char *shape) {
    if (!PyArray_Check(out) || PyArray_TYPE((PyArrayObject *)out) != type) {
        PyErr_SetString(PyExc_TypeError, "out must be a NumPy array of the result's dtype");
        return NULL;
    }
    PyArrayObject *array = (PyArrayObject *)out;
    bool fits =
        mpy_require(call, PyArray_ISCARRAY(array), "out must be writable, aligned and C-contiguous") &&
        match_shape(call, array, "out", shape);
    return fits ? Py_NewRef(out) : NULL;
}

void *mpy_output(mpy_call *call, PyObject *out, int type, const char *shape) {
    if (call->failed) {
        return NULL;
    }
    PyObject *array =
        out && out != Py_None ? given_array(call, out, type, shape) : new_array(call, type, shape);
    return keep(call, call->outputs, &call->output_count, array) ? PyArray_DATA((PyArrayObject *)array)
                                                                 : NULL;
}

void mpy_result(mpy_call *call, PyObject *result) {
    keep(call, call->outputs, &call->output_count, result);
}

bool mpy_require(mpy_call *call, bool condition, const char *message) {
    if (!call->failed && !condition) {
        PyErr_SetString(PyExc_ValueError, message);
        call->failed = true;
    }
    return !call->failed;
}

bool mpy_check_indices(mpy_call *call, const char *name, const int32_t *indices, size_t count, int32_t low,
                       size_t end) {
    int32_t least = INT32_MAX, most = INT32_MIN;
    for (size_t i = 0, stop = call->failed ? 0 : count; i < stop;
         i++) { /* no early exit, so that it vectorises */
        least = indices[i] < least ? indices[i] : least;
        most = indices[i] > most ? indices[i] : most;
    }
    if (least < low || (most >= 0 && (size_t)most >= end)) {
        PyErr_Format(PyExc_ValueError, "%s holds index %d of %zu", name, least < low ? least : most, end);
        call->failed = true;
    }
    return !call->failed;
}

bool mpy_check_starts(mpy_call *call, const char *name, const int32_t *starts, size_t count, size_t total) {
    if (call->failed) {
        return false;
    }
    bool rising = count > 0 && starts[0] == 0 && (size_t)starts[count - 1] == total;
    for (size_t i = 1; rising && i < count; i++) {
        rising = starts[i - 1] <= starts[i];
    }
    if (!rising) {
        PyErr_Format(PyExc_ValueError, "%s must rise from 0 to %zu", name, total);
        call->failed = true;
    }
    return rising;
}

static bool signal_raised(void *context) {
    mpy_call *call = context;
    if (!call->failed && mp_seconds() >= call->next_poll) {
        PyEval_RestoreThread(call->thread);
        call->failed = PyErr_CheckSignals() < 0;
        call->thread = PyEval_SaveThread();
        call->next_poll = mp_seconds() + SECONDS_BETWEEN_SIGNAL_CHECKS;
    }
    return call->failed;
}

bool mpy_enter(mpy_call *call, PyObject *module) {
    call->failed = call->failed || !mpy_state_runtime(module, &call->runtime);
    if (call->failed) {
        return false;
    }
    call->runtime.interrupted = signal_raised;
    call->runtime.context = call;
    call->next_poll = mp_seconds() + SECONDS_BETWEEN_SIGNAL_CHECKS;
    call->thread = PyEval_SaveThread();
    return true;
}

bool mpy_leave(mpy_call *call, mp_status status) {
    PyEval_RestoreThread(call->thread);
    return mpy_check(call, status);
}

static void raise_morphpose_error(mp_status status, const mp_error *error) {
    const char *name = status == MP_NO_GRAPHICS  ? "GraphicsError"
                       : status == MP_OVER_LIMIT ? "LimitError"
                                                 : "FormatError";
    PyObject *errors = PyImport_ImportModule("morphpose._base.errors");
    if (!errors) {
        return;
    }
    /* Py_BuildValue's "N" takes over each reference, and passes on the failure to make one. */
    PyObject *cause = PyUnicode_DecodeUTF8(error->cause, (Py_ssize_t)strlen(error->cause), "replace");
    PyObject *line = error->line ? PyLong_FromSize_t(error->line) : Py_NewRef(Py_None);
    PyObject *offset = error->offset ? PyLong_FromSize_t(error->offset - 1) : Py_NewRef(Py_None);
    PyObject *arguments = Py_BuildValue("NONN", cause, Py_None, line, offset);
    PyObject *type = arguments ? PyObject_GetAttrString(errors, name) : NULL;
    if (type) {
        PyErr_SetObject(type, status == MP_NO_GRAPHICS ? cause : arguments);
    }
    Py_XDECREF(type);
    Py_XDECREF(arguments);
    Py_DECREF(errors);
}

bool mpy_check(mpy_call *call, mp_status status) {
    if (!call->failed && status != MP_OK) {
        if (status == MP_NO_MEMORY) {
            PyErr_NoMemory();
        } else {
            raise_morphpose_error(status, &call->error);
        }
        call->failed = true;
    }
    return !call->failed;
}

static PyObject *collect_results(const mpy_call *call) {
    if (call->output_count <= 1) {
        return Py_NewRef(call->output_count ? call->outputs[0] : Py_None);
    }
    PyObject *results = PyTuple_New((Py_ssize_t)call->output_count);
    for (size_t i = 0; results && i < call->output_count; i++) {
        PyTuple_SetItem(results, (Py_ssize_t)i, Py_NewRef(call->outputs[i]));
    }
    return results;
}

PyObject *mpy_finish(mpy_call *call) {
    PyObject *results = call->failed ? NULL : collect_results(call);
    for (size_t i = 0; i < call->input_count; i++) {
        Py_DECREF(call->inputs[i]);
    }
    for (size_t i = 0; i < call->output_count; i++) {
        Py_DECREF(call->outputs[i]);
    }
    return results;
}
