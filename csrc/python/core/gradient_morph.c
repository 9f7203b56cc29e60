#include "python/core/module.h"

#include "core/deform/gradient_morph.h"
#include "core/deform/unwrap.h"
#include "python/common/call.h"

static const char BENDER[] = "morphpose.bender";

static PyObject *unwrap_turns(PyObject *module, PyObject *arguments) {
    PyObject *turns_arg, *parents_arg;
    if (!PyArg_ParseTuple(arguments, "OO", &turns_arg, &parents_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    const double *turns = mpy_input(&call, turns_arg, "turns", NPY_FLOAT64, "N4");
    const int32_t *parents = mpy_input(&call, parents_arg, "parents", NPY_INT32, "N");
    size_t count = mpy_size(&call, 'N');
    for (size_t i = 0; !call.failed && i < count; i++) {
        mpy_check_indices(&call, "parents", parents + i, 1, -1, i);
    }
    double *vectors = mpy_output(&call, NULL, NPY_FLOAT64, "N3");
    if (mpy_enter(&call, module)) {
        mp_unwrap_turns(vectors, turns, parents, count);
        mpy_leave(&call, MP_OK);
    }
    return mpy_finish(&call);
}

/* The arrays are checked once, and then kept: their owner must not change them. */
typedef struct {
    mp_bender bender;
    mpy_call arrays;
} held_bender;

static void release(held_bender *held) {
    Py_XDECREF(mpy_finish(&held->arrays));
    PyMem_Free(held);
}

static void free_bender(PyObject *capsule) {
    release(PyCapsule_GetPointer(capsule, BENDER));
}

static void check_bender(mpy_call *call, const mp_bender *bender) {
    size_t entries = mpy_size(call, 'E'), below = mpy_size(call, 'Z'), places = bender->unknowns + 1;
    mpy_check_indices(call, "corners", bender->corners, bender->block_count * 3 * MP_BEND_LANES, 0, places);
    mpy_require(call,
                mpy_size(call, 'S') == bender->block_count + 1 &&
                    4 * mpy_size(call, 'C') == bender->unknowns + 4,
                "each block and each panel needs a start");
    mpy_check_starts(call, "entry_starts", bender->entry_starts, mpy_size(call, 'S'), entries);
    mpy_check_indices(call, "entry_morphs", bender->entry_morphs, entries, 0, bender->morphs);
    mpy_check_starts(call, "panel_starts", bender->panel_starts, mpy_size(call, 'C'), below);
    mpy_check_indices(call, "rows", bender->rows, below, 0, bender->unknowns);
    mpy_check_indices(call, "vertex_unknowns", bender->vertex_unknowns, bender->vertices, 0, places);
}

static PyObject *new_bender(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *table[5], *factor[4], *unknowns, *to_local;
    Py_ssize_t morphs;
    if (!PyArg_ParseTuple(arguments, "n(OOOOO)(OOOO)OO", &morphs, &table[0], &table[1], &table[2], &table[3],
                          &table[4], &factor[0], &factor[1], &factor[2], &factor[3], &unknowns, &to_local)) {
        return NULL;
    }
    held_bender *held = PyMem_Calloc(1, sizeof *held);
    if (!held) {
        return PyErr_NoMemory();
    }
    mpy_call *call = &held->arrays;
    mp_bender *bender = &held->bender;
    mpy_require(call, morphs >= 0, "morph_count must not be negative");
    mpy_set_size(call, 'L', MP_BEND_LANES);
    bender->blocks = mpy_input(call, table[0], "blocks", NPY_FLOAT32, "B33L");
    bender->corners = mpy_input(call, table[1], "corners", NPY_INT32, "BL3");
    bender->entry_starts = mpy_input(call, table[2], "entry_starts", NPY_INT32, "S");
    bender->entry_morphs = mpy_input(call, table[3], "entry_morphs", NPY_INT32, "E");
    bender->entries = mpy_input(call, table[4], "entries", NPY_FLOAT32, "E53L");
    bender->panel_starts = mpy_input(call, factor[0], "panel_starts", NPY_INT32, "C");
    bender->rows = mpy_input(call, factor[1], "rows", NPY_INT32, "Z");
    bender->lower = mpy_input(call, factor[2], "lower", NPY_FLOAT32, "Z4");
    bender->inverse_diagonal = mpy_input(call, factor[3], "inverse_diagonal", NPY_FLOAT32, "U4");
    bender->vertex_unknowns = mpy_input(call, unknowns, "vertex_unknowns", NPY_INT32, "V");
    bender->to_local = mpy_input(call, to_local, "to_local", NPY_FLOAT32, "V34");
    bender->unknowns = mpy_size(call, 'U');
    bender->block_count = mpy_size(call, 'B');
    bender->morphs = morphs;
    bender->vertices = mpy_size(call, 'V');
    check_bender(call, bender);
    PyObject *capsule = call->failed ? NULL : PyCapsule_New(held, BENDER, free_bender);
    if (!capsule) {
        release(held);
    }
    return capsule;
}

static PyObject *bend(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *morphs_arg;
    if (!PyArg_ParseTuple(arguments, "OO", &capsule, &morphs_arg)) {
        return NULL;
    }
    const held_bender *held = PyCapsule_GetPointer(capsule, BENDER);
    if (!held) {
        return NULL;
    }
    mpy_call call = {0};
    mpy_set_size(&call, 'M', held->bender.morphs);
    mpy_set_size(&call, 'V', held->bender.vertices);
    const float *morphs = mpy_input(&call, morphs_arg, "morphs", NPY_FLOAT32, "NM");
    float *out = mpy_output(&call, NULL, NPY_FLOAT32, "NV3");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_bend_offsets(&call.runtime, out, &held->bender, mpy_size(&call, 'N'), morphs));
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_gradient_morph_methods[] = {
    {"unwrap_turns", unwrap_turns, METH_VARARGS, "unwrap_turns(turns, parents, /)\n--\n\n"},
    {"new_bender", new_bender, METH_VARARGS,
     "new_bender(morph_count, table, factor, vertex_unknowns, to_local, /)\n--\n\n"},
    {"bend", bend, METH_VARARGS, "bend(bender, morphs, /)\n--\n\n"},
    {0},
};
