#include "python/gl/module.h"

#include "gl/pick.h"
#include "python/common/call.h"

static PyObject *pick(PyObject *module, PyObject *arguments) {
    PyObject *vertices_arg, *faces_arg;
    mp_ray ray;
    if (!PyArg_ParseTuple(arguments, "OO(ddd)(ddd)", &vertices_arg, &faces_arg, &ray.origin.x, &ray.origin.y,
                          &ray.origin.z, &ray.direction.x, &ray.direction.y, &ray.direction.z)) {
        return NULL;
    }
    mpy_call call = {0};
    const float *vertices = mpy_input(&call, vertices_arg, "vertices", NPY_FLOAT32, "V3");
    const int32_t *faces = mpy_input(&call, faces_arg, "faces", NPY_INT32, "F3");
    mpy_check_indices(&call, "faces", faces, 3 * mpy_size(&call, 'F'), 0, mpy_size(&call, 'V'));
    if (mpy_enter(&call, module)) {
        mp_hit hit = mp_pick(ray, vertices, faces, mpy_size(&call, 'F'));
        if (mpy_leave(&call, MP_OK) && hit.face >= 0) {
            mpy_result(&call, Py_BuildValue("nddd", (Py_ssize_t)hit.face, hit.distance, hit.u, hit.v));
        }
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_pick_methods[] = {
    {"pick", pick, METH_VARARGS, "pick(vertices, faces, origin, direction, /)\n--\n\n"},
    {0},
};
