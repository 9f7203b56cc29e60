/* From a glTF document's bufferViews and accessors to arrays. */
#include "python/core/module.h"

#include "core/parse/gltf/rows.h"
#include "python/common/call.h"
#include "python/core/formats/field.h"

enum { LONGEST_STRIDE = 252, MOST_COLUMNS = 16 };

/* A field's path, for an error message about another field. The caller releases the reference in `kept`. */
static PyObject *path_of(PyObject *field, PyObject **kept) {
    return *kept = PyObject_GetAttrString(field, "path");
}

static PyObject *gltf_view(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *view, *buffer, *content, *path = NULL;
    if (!PyArg_ParseTuple(arguments, "OOO!", &view, &buffer, &PyMemoryView_Type, &content) ||
        !mpy_check_field(view) || !mpy_check_field(buffer)) {
        return NULL;
    }
    Py_ssize_t size = PyObject_Length(content);
    long long declared = mpy_field_whole(buffer, "byteLength", -1);
    if (declared > size) {
        return mpy_refuse(buffer, "it is cut off: byteLength is %lld, but there are %zd bytes", declared,
                          size);
    }
    long long start = mpy_field_whole(view, "byteOffset", 0),
              length = mpy_field_whole(view, "byteLength", -1);
    if (length >= 0 && length > declared - start && path_of(buffer, &path)) {
        mpy_refuse(view, "it ends at byte %llu, but %U has %lld", (unsigned long long)start + length, path,
                   declared);
    }
    Py_XDECREF(path);
    return PyErr_Occurred() ? NULL : PySequence_GetSlice(content, start, start + length);
}

/* Sets the stride and bytes of `rows`, whose count, width and component are already set. */
static bool find_rows(mp_gltf_rows *rows, PyObject *owner, PyObject *view, const Py_buffer *content) {
    size_t size = rows->width * mp_gltf_component_bytes(rows->component);
    long long stride = mpy_field_whole(view, "byteStride", 0),
              start = mpy_field_whole(owner, "byteOffset", 0);
    if (start < 0) {
        return false;
    }
    PyObject *path = NULL;
    rows->stride = stride ? (size_t)stride : size;
    /* In double precision this can't overflow, and is exact for any size that could fit. */
    double end =
        (double)start + (rows->count ? (double)rows->stride * (double)(rows->count - 1) + (double)size : 0);
    if (rows->stride < size || rows->stride > LONGEST_STRIDE) {
        if (path_of(owner, &path)) {
            mpy_refuse(view, "byteStride is %zu, but %U needs one from %zu to %d", rows->stride, path, size,
                       LONGEST_STRIDE);
        }
    } else if (end <= (double)content->len) {
        rows->bytes = (const uint8_t *)content->buf + start;
    } else if (path_of(view, &path)) {
        mpy_refuse(owner, "its %zu elements end at byte %lld, but %U has %zd", rows->count,
                   (long long)(end < 0x1p62 ? end : 0x1p62), path, content->len);
    }
    Py_XDECREF(path);
    return !PyErr_Occurred();
}

static PyObject *gltf_rows(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *owner, *view;
    Py_buffer content;
    mp_gltf_rows rows = {0};
    int component, as_floats, normalized;
    if (!PyArg_ParseTuple(arguments, "OOy*innpp", &owner, &view, &content, &component, &rows.count,
                          &rows.width, &as_floats, &normalized)) {
        return NULL;
    }
    rows.component = (mp_gltf_component)component;
    mpy_call call = {0};
    mpy_require(&call, rows.width - 1 < MOST_COLUMNS, "the width must be from 1 to 16");
    call.failed = call.failed || !mpy_check_field(owner) || !mpy_check_field(view) ||
                  !find_rows(&rows, owner, view, &content);
    mpy_set_size(&call, 'N', rows.count);
    mpy_set_size(&call, 'W', rows.width);
    void *values = mpy_output(&call, NULL, as_floats ? NPY_FLOAT32 : NPY_UINT32, "NW");
    if (values && as_floats) {
        mp_gltf_floats(values, rows, normalized);
    } else if (values) {
        mp_gltf_unsigned(values, rows);
    }
    PyBuffer_Release(&content);
    return mpy_finish(&call);
}

PyMethodDef mpy_gltf_methods[] = {
    {"gltf_view", gltf_view, METH_VARARGS, "gltf_view(view, buffer, content, /)\n--\n\n"},
    {"gltf_rows", gltf_rows, METH_VARARGS,
     "gltf_rows(owner, view, content, component, count, width, as_floats, normalized, /)\n--\n\n"},
    {0},
};
