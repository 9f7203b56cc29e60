#include "python/core/module.h"

#include "core/base/limits.h"
#include "core/parse/text/numbers.h"
#include "core/parse/triangulate/triangulate.h"
#include "python/common/call.h"

static PyObject *scan_list(PyObject *module, PyObject *text_arg, mp_list_type type, int array_type) {
    mpy_call call = {0};
    const char *text = mpy_input(&call, text_arg, "text", NPY_UINT8, "S");
    size_t size = mpy_size(&call, 'S'), count = call.failed ? 0 : mp_count_words(text, size);
    mpy_set_size(&call, 'N', count);
    void *values = mpy_output(&call, NULL, array_type, "N");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_scan_list(&call.runtime, values, type, count, text, size, &call.error));
    }
    return mpy_finish(&call);
}

static PyObject *scan_doubles(PyObject *module, PyObject *text) {
    return scan_list(module, text, MP_LIST_F64, NPY_FLOAT64);
}

static PyObject *scan_integers(PyObject *module, PyObject *text) {
    return scan_list(module, text, MP_LIST_I32, NPY_INT32);
}

/* How many triangles the rings give, after checking that they make polygons. */
static size_t count_triangles(mpy_call *call, const int32_t *starts, const uint8_t *holes,
                              size_t ring_count) {
    size_t count = 0;
    for (size_t ring = 0; ring < ring_count && !call->failed; ring++) {
        size_t corners = (size_t)(starts[ring + 1] - starts[ring]);
        mpy_require(call, corners >= 3, "a ring needs at least 3 corners");
        mpy_require(call, ring > 0 || !holes[ring], "a hole must follow an outline");
        count += holes[ring] ? corners + 2 : corners - 2;
    }
    mpy_require(call, count <= MP_MAX_TRIANGLES, "too many triangles");
    return count;
}

static PyObject *triangulate(PyObject *module, PyObject *arguments) {
    PyObject *positions_arg, *vertices_arg, *starts_arg, *holes_arg;
    if (!PyArg_ParseTuple(arguments, "OOOO", &positions_arg, &vertices_arg, &starts_arg, &holes_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    const float *positions = mpy_input(&call, positions_arg, "positions", NPY_FLOAT32, "V3");
    const int32_t *vertices = mpy_input(&call, vertices_arg, "vertices", NPY_INT32, "C");
    const uint8_t *holes = mpy_input(&call, holes_arg, "holes", NPY_BOOL, "R");
    size_t ring_count = mpy_size(&call, 'R');
    mpy_set_size(&call, 'S', ring_count + 1);
    const int32_t *starts = mpy_input(&call, starts_arg, "starts", NPY_INT32, "S");
    mpy_check_indices(&call, "vertices", vertices, mpy_size(&call, 'C'), 0, mpy_size(&call, 'V'));
    mpy_check_starts(&call, "starts", starts, ring_count + 1, mpy_size(&call, 'C'));
    mpy_set_size(&call, 'T', count_triangles(&call, starts, holes, ring_count));
    int32_t *triangles = mpy_output(&call, NULL, NPY_INT32, "T3");
    if (mpy_enter(&call, module)) {
        mp_polygon all = {positions, vertices, starts, ring_count};
        mpy_leave(&call, mp_triangulate_all(&call.runtime, triangles, all, holes));
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_numbers_methods[] = {
    {"scan_doubles", scan_doubles, METH_O, "scan_doubles(text, /)\n--\n\n"},
    {"scan_integers", scan_integers, METH_O, "scan_integers(text, /)\n--\n\n"},
    {"triangulate", triangulate, METH_VARARGS, "triangulate(positions, vertices, starts, holes, /)\n--\n\n"},
    {0},
};
