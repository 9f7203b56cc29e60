/* A compiled space's player. These calls keep the GIL, which stops two threads from using one player at once.
 * A step is too short to gain from releasing it, and Python passes the other calls a few frames at a time. */
#include "python/core/module.h"

#include "python/common/state.h"
#include "python/core/space.h"

static const char CAPSULE_NAME[] = "morphpose.player";

/* A capsule's context is the capsule of its player's space. */
static void free_player(PyObject *capsule) {
    mp_player_free(PyCapsule_GetPointer(capsule, CAPSULE_NAME));
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}

static PyObject *new_player(PyObject *module, PyObject *arguments) {
    PyObject *space_capsule;
    mp_progress progress;
    mp_runtime runtime;
    mpy_call call = {0};
    if (!PyArg_ParseTuple(arguments, "O(dddd)", &space_capsule, &progress.phase, &progress.root.ahead,
                          &progress.root.aside, &progress.root.heading)) {
        return NULL;
    }
    const mp_space *space = mpy_input_space(&call, space_capsule);
    if (!space || !mpy_state_runtime(module, &runtime)) {
        return NULL;
    }
    mp_player *player = mp_player_new(space, runtime.simd);
    PyObject *capsule = player ? PyCapsule_New(player, CAPSULE_NAME, free_player) : PyErr_NoMemory();
    if (!capsule) {
        mp_player_free(player);
        return NULL;
    }
    mp_player_seek(player, progress);
    PyCapsule_SetContext(capsule, Py_NewRef(space_capsule));
    return capsule;
}

/* Sets the shape letters as mpy_input_space does. */
static mp_player *input_player(mpy_call *call, PyObject *capsule) {
    mp_player *player = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    if (player) {
        mpy_set_space_sizes(call, mp_player_space(player));
    }
    call->failed |= !player;
    return player;
}

static PyObject *player_progress(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const mp_player *player = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    if (!player) {
        return NULL;
    }
    const mp_progress progress = mp_player_progress(player);
    return Py_BuildValue("dddd", progress.phase, progress.root.ahead, progress.root.aside,
                         progress.root.heading);
}

static PyObject *ease_cursor(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule, *point_arg;
    if (!PyArg_ParseTuple(arguments, "OO", &capsule, &point_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_player *player = input_player(&call, capsule);
    const double *point = mpy_input(&call, point_arg, "point", NPY_FLOAT64, "D");
    double *eased = mpy_output(&call, NULL, NPY_FLOAT64, "D");
    if (!call.failed) {
        mp_ease_cursor(player, memcpy(eased, point, mpy_size(&call, 'D') * sizeof *eased));
    }
    return mpy_finish(&call);
}

static PyObject *step_player(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule, *cursor;
    int is_weights;
    mp_step step = {.travels = true};
    if (!PyArg_ParseTuple(arguments, "OOpdd", &capsule, &cursor, &is_weights, &step.seconds, &step.turn)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_player *player = input_player(&call, capsule);
    *(is_weights ? &step.weights : &step.point) =
        mpy_input(&call, cursor, "point", NPY_FLOAT64, is_weights ? "K" : "D");
    const mp_blended pose = mpy_output_channels(&call, false);
    if (!call.failed && mpy_require(&call, mp_player_step(player, &pose, &step), "a step must be finite")) {
        for (size_t i = 0; i < call.output_count; i++) { /* as a Pose needs, and far faster than in Python */
            PyArray_CLEARFLAGS((PyArrayObject *)call.outputs[i], NPY_ARRAY_WRITEABLE);
        }
    }
    return mpy_finish(&call);
}

static PyObject *advance_phases(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule, *weights_arg, *seconds_arg;
    if (!PyArg_ParseTuple(arguments, "OOO", &capsule, &weights_arg, &seconds_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_player *player = input_player(&call, capsule);
    const double *weights = mpy_input_weights(&call, weights_arg);
    const double *seconds = mpy_input(&call, seconds_arg, "seconds", NPY_FLOAT64, "N");
    double *phases = mpy_output(&call, NULL, NPY_FLOAT64, "N");
    for (size_t i = 0; !call.failed && i < mpy_size(&call, 'N'); i++) {
        phases[i] = mp_advance_phase(player, weights + i * mpy_size(&call, 'K'), seconds[i]);
    }
    return mpy_finish(&call);
}

static PyObject *advance_roots(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule, *arrays[4], *weights_arg, *phases_arg, *seconds_arg;
    double turn;
    if (!PyArg_ParseTuple(arguments, "O(OOOO)OOOd", &capsule, &arrays[0], &arrays[1], &arrays[2], &arrays[3],
                          &weights_arg, &phases_arg, &seconds_arg, &turn)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_player *player = input_player(&call, capsule);
    const mp_blended poses = mpy_input_channels(&call, arrays, 'N');
    const double *weights = mpy_input_weights(&call, weights_arg);
    const double *phases = mpy_input(&call, phases_arg, "phases", NPY_FLOAT64, "N");
    const double *seconds = mpy_input(&call, seconds_arg, "seconds", NPY_FLOAT64, "N");
    mp_root *roots = mpy_output(&call, NULL, NPY_FLOAT64, "N3");
    for (size_t i = 0; !call.failed && i < mpy_size(&call, 'N'); i++) {
        const mp_blended pose = mp_blended_at(&poses, mpy_size(&call, 'J'), mpy_size(&call, 'M'), i);
        roots[i] =
            mp_advance_root(player, &pose, weights + i * mpy_size(&call, 'K'), phases[i], seconds[i], turn);
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_player_methods[] = {
    {"new_player", new_player, METH_VARARGS, "new_player(space, progress, /)\n--\n\n"},
    {"player_progress", player_progress, METH_O, "player_progress(player, /)\n--\n\n"},
    {"ease_cursor", ease_cursor, METH_VARARGS, "ease_cursor(player, point, /)\n--\n\n"},
    {"step_player", step_player, METH_VARARGS,
     "step_player(player, cursor, is_weights, seconds, turn, /)\n--\n\n"},
    {"advance_phases", advance_phases, METH_VARARGS, "advance_phases(player, weights, seconds, /)\n--\n\n"},
    {"advance_roots", advance_roots, METH_VARARGS,
     "advance_roots(player, poses, weights, phases, seconds, turn, /)\n--\n\n"},
    {0},
};
