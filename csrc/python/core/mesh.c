#include "python/core/module.h"

#include "core/base/limits.h"
#include "core/mesh/normal_changes.h"
#include "core/mesh/normals.h"
#include "core/mesh/sizes.h"
#include "core/mesh/weld.h"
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

static PyObject *normal_changes(PyObject *module, PyObject *arguments) {
    PyObject *points_arg, *faces, *clusters, *before;
    if (!PyArg_ParseTuple(arguments, "OOOO", &points_arg, &faces, &clusters, &before)) {
        return NULL;
    }
    mpy_call call = {0};
    const float *points = mpy_input(&call, points_arg, "points", NPY_FLOAT32, "NV3");
    mp_clustered_mesh mesh;
    mesh.faces = mpy_input(&call, faces, "faces", NPY_INT32, "F3");
    mesh.clusters = mpy_input(&call, clusters, "clusters", NPY_INT32, "V");
    mesh.before = mpy_input(&call, before, "before", NPY_FLOAT32, "V3");
    mesh.vertices = mpy_size(&call, 'V');
    mesh.face_count = mpy_size(&call, 'F');
    mpy_check_indices(&call, "faces", mesh.faces, 3 * mesh.face_count, 0, mesh.vertices);
    mpy_check_indices(&call, "clusters", mesh.clusters, mesh.vertices, 0, mesh.vertices);
    float *out = mpy_output(&call, NULL, NPY_FLOAT32, "NV3");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_normal_changes(&call.runtime, out, &mesh, mpy_size(&call, 'N'), points));
    }
    return mpy_finish(&call);
}

static PyObject *make_unit(PyObject *module, PyObject *arguments) {
    PyObject *vectors_arg;
    int up;
    if (!PyArg_ParseTuple(arguments, "Oi", &vectors_arg, &up)) {
        return NULL;
    }
    mpy_call call = {0};
    mpy_require(&call, up >= 0 && up < 3, "up must be 0, 1 or 2");
    mpy_input(&call, vectors_arg, "vectors", NPY_FLOAT32, "NV3");
    float *vectors = mpy_output(&call, vectors_arg, NPY_FLOAT32, "NV3");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call,
                  mp_make_unit(&call.runtime, vectors, mpy_size(&call, 'N') * mpy_size(&call, 'V'), up));
    }
    return mpy_finish(&call);
}

static PyObject *mesh_sizes(PyObject *module, PyObject *arguments) {
    PyObject *points_arg, *faces, *edges;
    if (!PyArg_ParseTuple(arguments, "OOO", &points_arg, &faces, &edges)) {
        return NULL;
    }
    mpy_call call = {0};
    const float *points = mpy_input(&call, points_arg, "points", NPY_FLOAT32, "NV3");
    mp_wire_mesh mesh;
    mesh.faces = mpy_input(&call, faces, "faces", NPY_INT32, "F3");
    mesh.edges = mpy_input(&call, edges, "edges", NPY_INT32, "E2");
    mesh.vertices = mpy_size(&call, 'V');
    mesh.face_count = mpy_size(&call, 'F');
    mesh.edge_count = mpy_size(&call, 'E');
    mpy_check_indices(&call, "faces", mesh.faces, 3 * mesh.face_count, 0, mesh.vertices);
    mpy_check_indices(&call, "edges", mesh.edges, 2 * mesh.edge_count, 0, mesh.vertices);
    double *out = mpy_output(&call, NULL, NPY_FLOAT64, "N2");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_mesh_sizes(&call.runtime, out, &mesh, mpy_size(&call, 'N'), points));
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
    {"normal_changes", normal_changes, METH_VARARGS,
     "normal_changes(points, faces, clusters, before, /)\n--\n\n"},
    {"make_unit", make_unit, METH_VARARGS, "make_unit(vectors, up, /)\n--\n\n"},
    {"mesh_sizes", mesh_sizes, METH_VARARGS, "mesh_sizes(points, faces, edges, /)\n--\n\n"},
    {"join_smoothing_groups", join_smoothing_groups, METH_VARARGS,
     "join_smoothing_groups(faces, masks, vertex_count, /)\n--\n\n"},
    {"weld", weld, METH_O, "weld(rows, /)\n--\n\n"},
    {0},
};
