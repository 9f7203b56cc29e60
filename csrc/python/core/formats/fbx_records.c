/* Parsing an FBX file, and looking up its records and values. A file has many thousands of both, so the
 * reader's loops over them run here. The lookups are too quick to be worth releasing the GIL for. */
#include "python/core/module.h"

#include <math.h>

#include "core/parse/fbx/index.h"
#include "python/core/formats/tables.h"

static const char INDEX[] = "morphpose.fbx_index";

static const mpy_field RECORD[] = {
    MPY_FIELD(mp_fbx_record, key, "i8"),
    MPY_FIELD(mp_fbx_record, parent, "i4"),
    MPY_FIELD(mp_fbx_record, location, "u4"),
    {0},
};

static void free_index(PyObject *capsule) {
    free(PyCapsule_GetPointer(capsule, INDEX));
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}

/* The capsule's context is a copy of the dict, which keeps alive the two tables that the index borrows. */
static void put_fbx(mpy_call *call, mp_fbx *fbx) {
    mp_fbx_index *index = mp_fbx_index_new(fbx);
    PyObject *capsule = index ? PyCapsule_New(index, INDEX, free_index) : PyErr_NoMemory();
    if (!capsule) {
        free(index);
    }
    PyObject *dict = capsule ? Py_BuildValue("{sL}", "version", (long long)fbx->version) : NULL;
    mpy_result(call, dict);
    mpy_put_records(call, dict, "records", &fbx->records, RECORD, sizeof(mp_fbx_record));
    mpy_put_records(call, dict, "values", &fbx->values, (const mpy_field[]){{0}}, sizeof(mp_fbx_value));
    mpy_put_notes(call, dict, &fbx->notes);
    PyObject *tables = call->failed ? NULL : PyDict_Copy(dict);
    call->failed = !tables || PyCapsule_SetContext(capsule, tables) < 0 ||
                   PyDict_SetItemString(dict, "index", capsule) < 0;
    Py_XDECREF(capsule);
}

MPY_PARSER(fbx)

/* A converter for PyArg_ParseTuple's "O&". */
static int as_index(PyObject *capsule, void *index) {
    return (*(const mp_fbx_index **)index = PyCapsule_GetPointer(capsule, INDEX)) != NULL;
}

static int as_key(PyObject *name, void *key) {
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(name, &size);
    *(int64_t *)key = text ? mp_fbx_key(text, text + size) : 0;
    return text != NULL;
}

/* The value at `position` in a record. If either is missing, one of no kind, which is 0 or NaN as a number.
 */
static const mp_fbx_value *value_at(const mp_fbx_index *index, int64_t record, int64_t position) {
    static const mp_fbx_value NONE = {.real = NAN};
    const bool exists =
        (uint64_t)record < index->count && (uint64_t)position < (uint64_t)index->records[record].value_count;
    return exists ? index->values + index->records[record].first_value + position : &NONE;
}

static PyObject *fbx_key(PyObject *Py_UNUSED(module), PyObject *name) {
    int64_t key;
    return as_key(name, &key) ? PyLong_FromLongLong(key) : NULL;
}

static PyObject *fbx_find(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const mp_fbx_index *index;
    long long owner;
    int64_t key;
    int is_property;
    return PyArg_ParseTuple(arguments, "O&LO&p", as_index, &index, &owner, as_key, &key, &is_property)
               ? PyLong_FromLong(mp_fbx_find(index, is_property ? MP_FBX_PROPERTY : MP_FBX_CHILD, owner, key))
               : NULL;
}

static PyObject *fbx_find_each(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const mp_fbx_index *index;
    PyObject *owners_arg;
    int64_t key;
    int is_property;
    if (!PyArg_ParseTuple(arguments, "O&OO&p", as_index, &index, &owners_arg, as_key, &key, &is_property)) {
        return NULL;
    }
    mpy_call call = {0};
    const int64_t *owners = mpy_input(&call, owners_arg, "owners", NPY_INT64, "N");
    int64_t *found = mpy_output(&call, NULL, NPY_INT64, "N");
    for (size_t i = 0; found && i < mpy_size(&call, 'N'); i++) {
        found[i] = mp_fbx_find(index, is_property ? MP_FBX_PROPERTY : MP_FBX_CHILD, owners[i], key);
    }
    return mpy_finish(&call);
}

static PyObject *fbx_children(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const mp_fbx_index *index;
    long long parent;
    int64_t key;
    if (!PyArg_ParseTuple(arguments, "O&LO&", as_index, &index, &parent, as_key, &key)) {
        return NULL;
    }
    PyObject *children = PyList_New(0);
    for (int32_t row = mp_fbx_find(index, MP_FBX_CHILD, parent, key); children && row >= 0;
         row = index->following[row]) {
        PyObject *child = PyLong_FromLong(row);
        if (!child || PyList_Append(children, child) < 0) {
            Py_CLEAR(children);
        }
        Py_XDECREF(child);
    }
    return children;
}

static PyObject *fbx_value(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const mp_fbx_index *index;
    long long record, position;
    if (!PyArg_ParseTuple(arguments, "O&LL", as_index, &index, &record, &position)) {
        return NULL;
    }
    const mp_fbx_value *value = value_at(index, record, position);
    return Py_BuildValue("CLdIIN", value->kind, (long long)value->whole, value->real, value->start,
                         value->stop, PyBool_FromLong(value->deflated));
}

static PyObject *fbx_column(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const mp_fbx_index *index;
    PyObject *records_arg;
    long long position;
    if (!PyArg_ParseTuple(arguments, "O&OL", as_index, &index, &records_arg, &position)) {
        return NULL;
    }
    mpy_call call = {0};
    const int64_t *records = mpy_input(&call, records_arg, "records", NPY_INT64, "N");
    uint8_t *kinds = mpy_output(&call, NULL, NPY_UINT8, "N");
    int64_t *wholes = mpy_output(&call, NULL, NPY_INT64, "N");
    for (size_t i = 0; wholes && i < mpy_size(&call, 'N'); i++) {
        const mp_fbx_value *value = value_at(index, records[i], position);
        kinds[i] = (uint8_t)value->kind, wholes[i] = value->whole;
    }
    return mpy_finish(&call);
}

static PyObject *fbx_numbers(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const mp_fbx_index *index;
    PyObject *records_arg, *defaults_arg;
    int first;
    if (!PyArg_ParseTuple(arguments, "O&OiO", as_index, &index, &records_arg, &first, &defaults_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    const int64_t *records = mpy_input(&call, records_arg, "records", NPY_INT64, "N");
    const double *defaults = mpy_input(&call, defaults_arg, "defaults", NPY_FLOAT64, "W");
    double *numbers = mpy_output(&call, NULL, NPY_FLOAT64, "NW");
    for (size_t i = 0; numbers && i < mpy_size(&call, 'N'); i++) {
        for (size_t column = 0; column < mpy_size(&call, 'W'); column++) {
            const mp_fbx_value *value = value_at(index, records[i], first + (int64_t)column);
            *numbers++ = value->kind ? value->real : defaults[column];
        }
    }
    return mpy_finish(&call);
}

/* Copies one record's array to `to`, which has `room` bytes left. Returns the bytes that it took, or -1. */
static Py_ssize_t copy_array(char *to, Py_ssize_t room, const mp_fbx_value *value, const Py_buffer *content,
                             PyObject *inflate, int64_t record) {
    PyObject *inflated = value->deflated ? PyObject_CallFunction(inflate, "L", (long long)record) : NULL;
    if (value->deflated && !inflated) {
        return -1;
    }
    PyArrayObject *array = inflated && PyArray_Check(inflated) ? (PyArrayObject *)inflated : NULL;
    const Py_ssize_t size = array ? PyArray_NBYTES(array) : (Py_ssize_t)value->stop - value->start;
    const bool fits =
        size <= room && (inflated ? array && PyArray_IS_C_CONTIGUOUS(array) : value->stop <= content->len);
    if (fits) {
        memcpy(to, array ? PyArray_BYTES(array) : (char *)content->buf + value->start, (size_t)size);
    } else {
        PyErr_SetString(PyExc_ValueError, "an array is outside the content, or doesn't fit the result");
    }
    Py_XDECREF(inflated);
    return fits ? size : -1;
}

static PyObject *fbx_join(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const mp_fbx_index *index;
    Py_buffer content;
    PyObject *records_arg, *inflate, *out_arg;
    if (!PyArg_ParseTuple(arguments, "O&y*OOO!", as_index, &index, &content, &records_arg, &inflate,
                          &PyArray_Type, &out_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    const int64_t *records = mpy_input(&call, records_arg, "records", NPY_INT64, "N");
    char *out = mpy_output(&call, out_arg, NPY_UINT8, "B");
    Py_ssize_t done = 0;
    for (size_t i = 0; !call.failed && i < mpy_size(&call, 'N'); i++) {
        const Py_ssize_t size = copy_array(out + done, (Py_ssize_t)mpy_size(&call, 'B') - done,
                                           value_at(index, records[i], 0), &content, inflate, records[i]);
        call.failed = size < 0;
        done += size;
    }
    PyBuffer_Release(&content);
    return mpy_finish(&call);
}

PyMethodDef mpy_fbx_record_methods[] = {
    {"parse_fbx", parse_fbx, METH_O, "parse_fbx(content, /)\n--\n\n"},
    {"fbx_key", fbx_key, METH_O, "fbx_key(name, /)\n--\n\n"},
    {"fbx_find", fbx_find, METH_VARARGS, "fbx_find(index, owner, name, is_property, /)\n--\n\n"},
    {"fbx_find_each", fbx_find_each, METH_VARARGS,
     "fbx_find_each(index, owners, name, is_property, /)\n--\n\n"},
    {"fbx_children", fbx_children, METH_VARARGS, "fbx_children(index, parent, name, /)\n--\n\n"},
    {"fbx_value", fbx_value, METH_VARARGS, "fbx_value(index, record, position, /)\n--\n\n"},
    {"fbx_column", fbx_column, METH_VARARGS, "fbx_column(index, records, position, /)\n--\n\n"},
    {"fbx_numbers", fbx_numbers, METH_VARARGS, "fbx_numbers(index, records, first, defaults, /)\n--\n\n"},
    {"fbx_join", fbx_join, METH_VARARGS, "fbx_join(index, content, records, inflate, out, /)\n--\n\n"},
    {0},
};
