#include "python/gl/module.h"

#include "gl/window/overlay.h"
#include "python/common/state.h"

static int add_constants(PyObject *module) {
    return PyModule_AddIntConstant(module, "ATLAS_SIDE", MP_ATLAS_SIDE);
}

static int set_up(PyObject *module) {
    PyMethodDef *tables[] = {mpy_painter_methods, mpy_headless_methods, mpy_window_methods, mpy_pick_methods,
                             NULL};
    return mpy_set_up_module(module, tables);
}

static PyModuleDef_Slot slots[] = {
    {Py_mod_exec, add_constants},
    {Py_mod_exec, set_up},
    {0},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "morphpose._gl",
    .m_doc = "OpenGL drawing, the window and picking. Importing it needs no graphics library.",
    .m_size = sizeof(mpy_state),
    .m_slots = slots,
    .m_free = mpy_state_free,
};

PyMODINIT_FUNC PyInit__gl(void) { // NOLINT(bugprone-reserved-identifier): CPython fixes this name
    return PyModuleDef_Init(&definition);
}
