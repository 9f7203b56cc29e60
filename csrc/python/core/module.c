#include "python/core/module.h"

#include "python/common/state.h"

static PyObject *runtime(PyObject *module, PyObject *Py_UNUSED(arguments)) {
    mp_runtime chosen;
    if (!mpy_state_runtime(module, &chosen)) {
        return NULL;
    }
    return Py_BuildValue("sn", mp_simd_name(chosen.simd), (Py_ssize_t)mp_worker_count(&chosen));
}

static PyMethodDef methods[] = {
    {"runtime", runtime, METH_NOARGS, "runtime()\n--\n\nThe SIMD level and thread count now in force."},
    {0},
};

static int set_up(PyObject *module) {
    PyMethodDef *tables[] = {mpy_deform_methods,
                             mpy_player_methods,
                             mpy_motion_methods,
                             mpy_mesh_methods,
                             mpy_numbers_methods,
                             mpy_tracks_methods,
                             mpy_space_methods,
                             mpy_blend_methods,
                             mpy_parse_methods,
                             mpy_fbx_methods,
                             mpy_fbx_record_methods,
                             mpy_collada_methods,
                             mpy_gltf_methods,
                             mpy_checks_methods,
                             mpy_raster_methods,
                             mpy_video_methods,
                             NULL};
    return mpy_set_up_module(module, tables);
}

static PyModuleDef_Slot slots[] = {
    {Py_mod_exec, mpy_add_constants},
    {Py_mod_exec, mpy_add_field_type},
    {Py_mod_exec, set_up},
    {0},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "morphpose._core",
    .m_doc = "Parsing, weights, blending, deformation and rasterising.",
    .m_size = sizeof(mpy_state),
    .m_methods = methods,
    .m_slots = slots,
    .m_free = mpy_state_free,
};

PyMODINIT_FUNC PyInit__core(void) { // NOLINT(bugprone-reserved-identifier): CPython fixes this name
    return PyModuleDef_Init(&definition);
}
