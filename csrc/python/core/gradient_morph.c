#include "python/core/module.h"

#include "core/deform/gradient_morph.h"
#include "core/deform/unwrap.h"
#include "python/common/call.h"

static const char CAPSULE_NAME[] = "morphpose.gradient_morph";

static PyObject *unwrap_rotations(PyObject *module, PyObject *arguments) {
    PyObject *rotations_arg, *parents_arg;
    if (!PyArg_ParseTuple(arguments, "OO", &rotations_arg, &parents_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    const double *rotations = mpy_input(&call, rotations_arg, "rotations", NPY_FLOAT64, "N4");
    const int32_t *parents = mpy_input(&call, parents_arg, "parents", NPY_INT32, "N");
    size_t count = mpy_size(&call, 'N');
    for (size_t i = 0; !call.failed && i < count; i++) {
        mpy_check_indices(&call, "parents", parents + i, 1, -1, i);
    }
    double *vectors = mpy_output(&call, NULL, NPY_FLOAT64, "N3");
    if (mpy_enter(&call, module)) {
        mp_unwrap_rotations(vectors, rotations, parents, count);
        mpy_leave(&call, MP_OK);
    }
    return mpy_finish(&call);
}

/* A capsule's contents. The arrays are checked once and then borrowed, so Python must not change them. */
typedef struct {
    mp_gradient_morph tables;
    mpy_call arrays;
} held_morph;

static void release(held_morph *held) {
    Py_XDECREF(mpy_finish(&held->arrays));
    PyMem_Free(held);
}

static void free_capsule(PyObject *capsule) {
    release(PyCapsule_GetPointer(capsule, CAPSULE_NAME));
}

static void check_tables(mpy_call *call, const mp_gradient_morph *tables) {
    size_t entries = mpy_size(call, 'E'), below = mpy_size(call, 'Z'), slots = tables->unknowns + 1;
    mpy_check_indices(call, "corners", tables->corners, tables->block_count * 3 * MP_GRADIENT_LANES, 0,
                      slots);
    mpy_require(call,
                mpy_size(call, 'S') == tables->block_count + 1 &&
                    4 * mpy_size(call, 'C') == tables->unknowns + 4,
                "each block and each panel needs a start");
    mpy_check_starts(call, "entry_starts", tables->entry_starts, mpy_size(call, 'S'), entries);
    mpy_check_indices(call, "entry_morphs", tables->entry_morphs, entries, 0, tables->morphs);
    mpy_check_starts(call, "panel_starts", tables->panel_starts, mpy_size(call, 'C'), below);
    mpy_check_indices(call, "rows", tables->rows, below, 0, tables->unknowns);
    mpy_check_indices(call, "vertex_unknowns", tables->vertex_unknowns, tables->vertices, 0, slots);
}

static PyObject *new_gradient_morph(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *table[5], *factor[4], *unknowns, *to_local;
    Py_ssize_t morphs;
    if (!PyArg_ParseTuple(arguments, "n(OOOOO)(OOOO)OO", &morphs, &table[0], &table[1], &table[2], &table[3],
                          &table[4], &factor[0], &factor[1], &factor[2], &factor[3], &unknowns, &to_local)) {
        return NULL;
    }
    held_morph *held = PyMem_Calloc(1, sizeof *held);
    if (!held) {
        return PyErr_NoMemory();
    }
    mpy_call *call = &held->arrays;
    mp_gradient_morph *tables = &held->tables;
    mpy_require(call, morphs >= 0, "morph_count must not be negative");
    mpy_set_size(call, 'L', MP_GRADIENT_LANES);
    tables->blocks = mpy_input(call, table[0], "blocks", NPY_FLOAT32, "B33L");
    tables->corners = mpy_input(call, table[1], "corners", NPY_INT32, "BL3");
    tables->entry_starts = mpy_input(call, table[2], "entry_starts", NPY_INT32, "S");
    tables->entry_morphs = mpy_input(call, table[3], "entry_morphs", NPY_INT32, "E");
    tables->entries = mpy_input(call, table[4], "entries", NPY_FLOAT32, "E53L");
    tables->panel_starts = mpy_input(call, factor[0], "panel_starts", NPY_INT32, "C");
    tables->rows = mpy_input(call, factor[1], "rows", NPY_INT32, "Z");
    tables->lower = mpy_input(call, factor[2], "lower", NPY_FLOAT32, "Z4");
    tables->inverse_diagonal = mpy_input(call, factor[3], "inverse_diagonal", NPY_FLOAT32, "U4");
    tables->vertex_unknowns = mpy_input(call, unknowns, "vertex_unknowns", NPY_INT32, "V");
    tables->to_local = mpy_input(call, to_local, "to_local", NPY_FLOAT32, "V34");
    tables->unknowns = mpy_size(call, 'U');
    tables->block_count = mpy_size(call, 'B');
    tables->morphs = morphs;
    tables->vertices = mpy_size(call, 'V');
    check_tables(call, tables);
    PyObject *capsule = call->failed ? NULL : PyCapsule_New(held, CAPSULE_NAME, free_capsule);
    if (!capsule) {
        release(held);
    }
    return capsule;
}

static PyObject *gradient_offsets(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *morphs_arg;
    if (!PyArg_ParseTuple(arguments, "OO", &capsule, &morphs_arg)) {
        return NULL;
    }
    const held_morph *held = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    if (!held) {
        return NULL;
    }
    mpy_call call = {0};
    mpy_set_size(&call, 'M', held->tables.morphs);
    mpy_set_size(&call, 'V', held->tables.vertices);
    const float *morphs = mpy_input(&call, morphs_arg, "morphs", NPY_FLOAT32, "NM");
    float *out = mpy_output(&call, NULL, NPY_FLOAT32, "NV3");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call,
                  mp_gradient_offsets(&call.runtime, out, &held->tables, mpy_size(&call, 'N'), morphs));
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_gradient_morph_methods[] = {
    {"unwrap_rotations", unwrap_rotations, METH_VARARGS, "unwrap_rotations(rotations, parents, /)\n--\n\n"},
    {"new_gradient_morph", new_gradient_morph, METH_VARARGS,
     "new_gradient_morph(morph_count, table, factor, vertex_unknowns, to_local, /)\n--\n\n"},
    {"gradient_offsets", gradient_offsets, METH_VARARGS,
     "gradient_offsets(gradient_morph, morphs, /)\n--\n\n"},
    {0},
};
