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

/* Where a document's bytes are: see `Storage` in morphpose/_formats/gltf/document.py. */
typedef struct {
    PyObject *views, *buffers, *contents, *decompress;
} storage;

/* A bufferView's bytes are those from `start` up to `stop` of `content`, a memoryview. */
typedef struct {
    PyObject *content;
    Py_ssize_t start, stop;
} view_bytes;

static void check_span(view_bytes *found, PyObject *view, PyObject *buffer) {
    const long long declared = mpy_field_whole(buffer, "byteLength", -1);
    if (declared > found->stop) {
        mpy_refuse(buffer, "it is cut off: byteLength is %lld, but there are %zd bytes", declared,
                   found->stop);
    }
    const long long start = mpy_field_whole(view, "byteOffset", 0),
                    length = mpy_field_whole(view, "byteLength", -1);
    PyObject *path = NULL;
    if (length >= 0 && length <= declared - start) {
        found->start = (Py_ssize_t)start, found->stop = (Py_ssize_t)(start + length);
    } else if (length >= 0 && path_of(buffer, &path)) {
        mpy_refuse(view, "it ends at byte %llu, but %U has %lld", (unsigned long long)start + length, path,
                   declared);
    }
    Py_XDECREF(path);
}

/* `content` is a new reference, or NULL on failure. */
static view_bytes find_view(PyObject *view, const storage *from) {
    const bool may_be_compressed = mpy_field_has(view, "extensions");
    PyObject *content = PyErr_Occurred()    ? NULL
                        : may_be_compressed ? PyObject_CallFunctionObjArgs(from->decompress, view, NULL)
                                            : Py_NewRef(Py_None);
    PyObject *buffer = NULL;
    if (content == Py_None) {
        Py_DECREF(content);
        buffer = mpy_field_link(view, "buffer", from->buffers);
        content = buffer ? PyObject_GetItem(from->contents, buffer) : NULL;
    }
    if (content && !PyMemoryView_Check(content)) {
        PyErr_SetString(PyExc_TypeError, "a buffer's content must be a memoryview");
    }
    view_bytes found = {content, 0, PyErr_Occurred() ? 0 : PyObject_Length(content)};
    if (buffer && !PyErr_Occurred()) {
        check_span(&found, view, buffer);
    }
    Py_XDECREF(buffer);
    if (PyErr_Occurred()) {
        Py_CLEAR(found.content);
    }
    return found;
}

static PyObject *gltf_view(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *view;
    storage from;
    if (!PyArg_ParseTuple(arguments, "(OOOO)O", &from.views, &from.buffers, &from.contents, &from.decompress,
                          &view) ||
        !mpy_check_field(view)) {
        return NULL;
    }
    const view_bytes found = find_view(view, &from);
    PyObject *bytes = found.content ? PySequence_GetSlice(found.content, found.start, found.stop) : NULL;
    Py_XDECREF(found.content);
    return bytes;
}

/* Sets the stride and bytes of `rows`, whose count, width and component are already set. */
static bool find_rows(mp_gltf_rows *rows, PyObject *owner, PyObject *view, const uint8_t *bytes,
                      Py_ssize_t length) {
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
    } else if (end <= (double)length) {
        rows->bytes = bytes + start;
    } else if (path_of(view, &path)) {
        mpy_refuse(owner, "its %zu elements end at byte %lld, but %U has %zd", rows->count,
                   (long long)(end < 0x1p62 ? end : 0x1p62), path, length);
    }
    Py_XDECREF(path);
    return !PyErr_Occurred();
}

static PyObject *gltf_rows(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *owner;
    storage from;
    mp_gltf_rows rows = {0};
    int component, as_floats, normalized;
    if (!PyArg_ParseTuple(arguments, "(OOOO)O(nn)(ipp)", &from.views, &from.buffers, &from.contents,
                          &from.decompress, &owner, &rows.count, &rows.width, &component, &as_floats,
                          &normalized) ||
        !mpy_check_field(owner)) {
        return NULL;
    }
    rows.component = (mp_gltf_component)component;
    PyObject *view = mpy_field_link(owner, "bufferView", from.views);
    const view_bytes found = view ? find_view(view, &from) : (view_bytes){0};
    Py_buffer content = {0};
    mpy_call call = {.failed =
                         !found.content || PyObject_GetBuffer(found.content, &content, PyBUF_SIMPLE) < 0};
    mpy_require(&call, rows.width - 1 < MOST_COLUMNS, "the width must be from 1 to 16");
    call.failed = call.failed || !find_rows(&rows, owner, view, (const uint8_t *)content.buf + found.start,
                                            found.stop - found.start);
    mpy_set_size(&call, 'N', rows.count);
    mpy_set_size(&call, 'W', rows.width);
    void *values = mpy_output(&call, NULL, as_floats ? NPY_FLOAT32 : NPY_UINT32, "NW");
    if (values && as_floats) {
        mp_gltf_floats(values, rows, normalized);
    } else if (values) {
        mp_gltf_unsigned(values, rows);
    }
    PyBuffer_Release(&content);
    Py_XDECREF(found.content);
    Py_XDECREF(view);
    return mpy_finish(&call);
}

PyMethodDef mpy_gltf_methods[] = {
    {"gltf_view", gltf_view, METH_VARARGS, "gltf_view(storage, view, /)\n--\n\n"},
    {"gltf_rows", gltf_rows, METH_VARARGS, "gltf_rows(storage, owner, shape, components, /)\n--\n\n"},
    {0},
};
