#include "python/core/formats/tables.h"

#include "core/parse/text/text.h"

static void free_rows(PyObject *capsule) {
    free(PyCapsule_GetPointer(capsule, NULL));
}

PyObject *mpy_adopt(void *values, PyArray_Descr *type, int axes, const npy_intp *shape) {
    PyObject *array = PyArray_NewFromDescr(&PyArray_Type, type, axes, shape, NULL, values,
                                           values ? NPY_ARRAY_CARRAY : 0, NULL);
    if (!values) {
        return array;
    }
    PyObject *owner = array ? PyCapsule_New(values, NULL, free_rows) : NULL;
    if (!owner) {
        free(values);
    }
    if (!owner || PyArray_SetBaseObject((PyArrayObject *)array, owner) < 0) {
        Py_CLEAR(array);
    }
    return array;
}

static PyObject *array_of(mp_table *table, PyObject *description) {
    PyArray_Descr *type = NULL;
    if (!description || !PyArray_DescrConverter(description, &type)) {
        return NULL;
    }
    PyObject *array = mpy_adopt(table->rows, type, 1, &(npy_intp){(npy_intp)table->count});
    *table = (mp_table){0};
    return array;
}

/* Steals the reference to `description`: anything that numpy.dtype accepts, or NULL after a failure. */
static void put(mpy_call *call, PyObject *dict, const char *name, mp_table *table, PyObject *description) {
    PyObject *array = array_of(table, description);
    call->failed = !array || PyDict_SetItemString(dict, name, array) < 0;
    Py_XDECREF(array);
    Py_XDECREF(description);
}

void mpy_put_rows(mpy_call *call, PyObject *dict, const char *name, mp_table *table, const char *row_type) {
    if (!call->failed) {
        put(call, dict, name, table, PyUnicode_FromString(row_type));
    }
}

static bool append(PyObject *dict, const char *key, PyObject *item) {
    bool added = item && PyList_Append(PyDict_GetItemString(dict, key), item) == 0;
    Py_XDECREF(item);
    return added;
}

void mpy_put_records(mpy_call *call, PyObject *dict, const char *name, mp_table *table,
                     const mpy_field *fields, size_t record_bytes) {
    if (call->failed) {
        return;
    }
    PyObject *layout =
        Py_BuildValue("{s[]s[]s[]sn}", "names", "formats", "offsets", "itemsize", (Py_ssize_t)record_bytes);
    for (const mpy_field *field = fields; layout && field->name; field++) {
        if (!append(layout, "names", PyUnicode_FromString(field->name)) ||
            !append(layout, "formats", PyUnicode_FromString(field->type)) ||
            !append(layout, "offsets", PyLong_FromSize_t(field->offset))) {
            Py_CLEAR(layout);
        }
    }
    put(call, dict, name, table, layout);
}

void mpy_put_notes(mpy_call *call, PyObject *dict, mp_table *notes) {
    static const mpy_field NOTE[] = {
        MPY_FIELD(mp_note, line, "i8"), MPY_FIELD(mp_note, message, "S200"), {0}};
    _Static_assert(sizeof((mp_note){0}.message) == 200, "NOTE has the message's size");

    mpy_put_records(call, dict, "notes", notes, NOTE, sizeof(mp_note));
}
