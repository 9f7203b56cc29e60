#include "python/core/module.h"

#include "core/base/limits.h"
#include "core/deform/normals.h"
#include "core/deform/weld.h"
#include "python/common/call.h"

static PyObject *normal_sums(PyObject *module, PyObject *arguments) {
    PyObject *positions_arg, *faces_arg, *clusters_arg;
    Py_ssize_t count;
    if (!PyArg_ParseTuple(arguments, "OOOn", &positions_arg, &faces_arg, &clusters_arg, &count)) {
        return NULL;
    }
    mpy_call call = {0};
    mpy_set_size(&call, 'C', count);
    const float *positions = mpy_input(&call, positions_arg, "positions", NPY_FLOAT32, "V3");
    const int32_t *faces = mpy_input(&call, faces_arg, "faces", NPY_INT32, "F3");
    const int32_t *clusters = mpy_input(&call, clusters_arg, "clusters", NPY_INT32, "F3");
    size_t face_count = mpy_size(&call, 'F');
    mpy_check_indices(&call, "faces", faces, 3 * face_count, 0, mpy_size(&call, 'V'));
    mpy_check_indices(&call, "clusters", clusters, 3 * face_count, 0, count);
    double *sums = mpy_output(&call, NULL, NPY_FLOAT64, "C3");
    if (mpy_enter(&call, module)) {
        memset(sums, 0, 3 * sizeof *sums * count);
        mp_add_corner_normals(sums, positions, faces, clusters, face_count);
        mpy_leave(&call, MP_OK);
    }
    return mpy_finish(&call);
}

static PyObject *join_smoothing_groups(PyObject *module, PyObject *arguments) {
    PyObject *faces_arg, *masks_arg;
    Py_ssize_t vertex_count;
    if (!PyArg_ParseTuple(arguments, "OOn", &faces_arg, &masks_arg, &vertex_count)) {
        return NULL;
    }
    mpy_call call = {0};
    const int32_t *faces = mpy_input(&call, faces_arg, "faces", NPY_INT32, "F3");
    const uint32_t *masks = mpy_input(&call, masks_arg, "masks", NPY_UINT32, "F");
    size_t face_count = mpy_size(&call, 'F');
    mpy_require(&call, (size_t)vertex_count <= MP_MAX_VERTICES && face_count <= MP_MAX_TRIANGLES,
                "too many vertices or faces");
    mpy_check_indices(&call, "faces", faces, 3 * face_count, 0, vertex_count);
    uint32_t *joined = mpy_output(&call, NULL, NPY_UINT32, "F3");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_join_smoothing_groups(joined, faces, masks, face_count, vertex_count));
    }
    return mpy_finish(&call);
}

static PyObject *weld(PyObject *module, PyObject *rows_arg) {
    mpy_call call = {0};
    const uint32_t *rows = mpy_input(&call, rows_arg, "rows", NPY_UINT32, "NW");
    size_t count = mpy_size(&call, 'N'), distinct = 0;
    mpy_require(&call, count <= INT32_MAX, "too many rows");
    int32_t *labels = mpy_output(&call, NULL, NPY_INT32, "N");
    int32_t *firsts = mpy_output(&call, NULL, NPY_INT32, "N");
    if (mpy_enter(&call, module) && mpy_leave(&call, mp_weld(&call.runtime, labels, firsts, &distinct, rows,
                                                             count, mpy_size(&call, 'W')))) {
        mpy_result(&call, PyLong_FromSize_t(distinct));
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_mesh_methods[] = {
    {"normal_sums", normal_sums, METH_VARARGS, "normal_sums(positions, faces, clusters, count, /)\n--\n\n"},
    {"join_smoothing_groups", join_smoothing_groups, METH_VARARGS,
     "join_smoothing_groups(faces, masks, vertex_count, /)\n--\n\n"},
    {"weld", weld, METH_O, "weld(rows, /)\n--\n\n"},
    {0},
};
