/* Checks that run on each mesh of a file. They are too quick to be worth releasing the GIL for. */
#include "python/core/module.h"

#include "core/parse/checks.h"
#include "python/common/call.h"

static PyObject *all_finite(PyObject *Py_UNUSED(module), PyObject *rows_arg) {
    mpy_call call = {0};
    const float *rows = mpy_input(&call, rows_arg, "rows", NPY_FLOAT32, "NW");
    if (!call.failed) {
        mpy_result(&call, PyBool_FromLong(mp_all_finite(rows, mpy_size(&call, 'N') * mpy_size(&call, 'W'))));
    }
    return mpy_finish(&call);
}

static PyObject *coarse_float_spacing(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *positions_arg, *faces_arg, *matrix_arg;
    int stored_single;
    if (!PyArg_ParseTuple(arguments, "OOOp", &positions_arg, &faces_arg, &matrix_arg, &stored_single)) {
        return NULL;
    }
    mpy_call call = {0};
    const float *positions = mpy_input(&call, positions_arg, "positions", NPY_FLOAT32, "V3");
    const int32_t *faces = mpy_input(&call, faces_arg, "faces", NPY_INT32, "F3");
    const double *matrix = mpy_input(&call, matrix_arg, "matrix", NPY_FLOAT64, "44");
    float corners[MP_SAMPLED_FACES][3][3];
    size_t total = mpy_size(&call, 'F'), count = 0;
    for (size_t face = 0; face < total && !call.failed; face += 1 + total / MP_SAMPLED_FACES, count++) {
        bool in_range = mpy_check_indices(&call, "faces", faces + 3 * face, 3, 0, mpy_size(&call, 'V'));
        for (size_t corner = 0; in_range && corner < 3; corner++) {
            memcpy(corners[count][corner], positions + 3 * (size_t)faces[3 * face + corner],
                   3 * sizeof *positions);
        }
    }
    if (!call.failed) {
        mpy_result(&call, PyFloat_FromDouble(
                              mp_coarse_float_spacing((const float *)corners, count, matrix, stored_single)));
    }
    return mpy_finish(&call);
}

static PyObject *json_depth(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *text;
    Py_ssize_t size;
    return PyArg_ParseTuple(arguments, "y#", &text, &size)
               ? PyLong_FromSize_t(mp_json_depth(text, (size_t)size))
               : NULL;
}

PyMethodDef mpy_checks_methods[] = {
    {"all_finite", all_finite, METH_O, "all_finite(rows, /)\n--\n\n"},
    {"coarse_float_spacing", coarse_float_spacing, METH_VARARGS,
     "coarse_float_spacing(positions, faces, matrix, stored_single, /)\n--\n\n"},
    {"json_depth", json_depth, METH_VARARGS, "json_depth(text, /)\n--\n\n"},
    {0},
};
