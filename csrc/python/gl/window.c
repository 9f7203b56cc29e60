#include "python/gl/module.h"

#include "core/base/limits.h"
#include "gl/window/window.h"
#include "python/common/call.h"

/* The capsule's pointer is only a type tag. Its context is the window, or NULL once the window is closed. */
static const char CAPSULE[] = "morphpose._gl.window";

static void release_window(PyObject *capsule) {
    mp_window *window = PyCapsule_GetContext(capsule);
    if (window && mp_window_is_ours(window)) {
        mp_window_close(window);
    }
}

/* Returns NULL if the call fails. Call it after converting the other arguments, because conversion can run
 * Python code that closes the window. */
static mp_window *window_of(mpy_call *call, PyObject *capsule) {
    mp_window *window = PyCapsule_IsValid(capsule, CAPSULE) ? PyCapsule_GetContext(capsule) : NULL;
    bool usable = window && mp_window_is_ours(window);
    return mpy_require(call, usable, "expected an open window of this thread") ? window : NULL;
}

static bool is_frame_side(int pixels) {
    return pixels > 0 && pixels <= MP_MAX_FRAME_SIDE;
}

static PyObject *open_window(PyObject *module, PyObject *arguments) {
    mp_window_options options;
    int scaled;
    if (!PyArg_ParseTuple(arguments, "ys(ii)p", &options.library, &options.title, &options.width,
                          &options.height, &scaled)) {
        return NULL;
    }
    options.scaled = scaled;
    mpy_call call = {0};
    mpy_require(&call, is_frame_side(options.width) && is_frame_side(options.height), "size is out of range");
    PyObject *capsule = call.failed ? NULL : PyCapsule_New((void *)CAPSULE, CAPSULE, release_window);
    mpy_result(&call, capsule);
    if (mpy_enter(&call, module)) {
        mp_window *window = NULL;
        mpy_leave(&call, mp_window_open(&window, &options, &call.error));
        PyCapsule_SetContext(capsule, window);
    }
    return mpy_finish(&call);
}

static PyObject *close_window(PyObject *Py_UNUSED(module), PyObject *capsule) {
    mpy_call call = {0};
    mp_window *window = window_of(&call, capsule);
    if (window) {
        PyCapsule_SetContext(capsule, NULL);
        mp_window_close(window);
    }
    return mpy_finish(&call);
}

static PyObject *event_list(const mp_event *events, size_t count) {
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        const mp_event *event = &events[i];
        PyObject *key =
            event->letter ? PyUnicode_FromOrdinal(event->letter) : PyUnicode_FromString(event->key);
        PyObject *item =
            Py_BuildValue("sddiNNNd", event->kind, event->x, event->y, event->button, key,
                          PyBool_FromLong(event->shift), PyBool_FromLong(event->ctrl), event->amount);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *window_events(PyObject *module, PyObject *arguments) {
    PyObject *capsule;
    double seconds;
    if (!PyArg_ParseTuple(arguments, "Od", &capsule, &seconds)) {
        return NULL;
    }
    mpy_call call = {0};
    mpy_require(&call, seconds >= 0 && seconds <= 1, "the wait must be from 0 to 1 second");
    mp_window *window = window_of(&call, capsule);
    if (mpy_enter(&call, module)) {
        const mp_event *events;
        size_t count;
        if (mpy_leave(&call, mp_window_wait(window, seconds, &events, &count))) {
            mpy_result(&call, event_list(events, count));
        }
    }
    return mpy_finish(&call);
}

static PyObject *window_metrics(PyObject *Py_UNUSED(module), PyObject *capsule) {
    mpy_call call = {0};
    mp_window *window = window_of(&call, capsule);
    if (window) {
        mp_window_metrics metrics = mp_window_measure(window);
        mpy_result(&call, Py_BuildValue("(ii)(ii)d", metrics.width, metrics.height, metrics.pixel_width,
                                        metrics.pixel_height, (double)metrics.scale));
    }
    return mpy_finish(&call);
}

static PyObject *set_window_title(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    const char *title;
    if (!PyArg_ParseTuple(arguments, "Os", &capsule, &title)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_window *window = window_of(&call, capsule);
    if (window) {
        mp_window_set_title(window, title);
    }
    return mpy_finish(&call);
}

static PyObject *window_clipboard(PyObject *module, PyObject *capsule) {
    mpy_call call = {0};
    mp_window *window = window_of(&call, capsule);
    if (mpy_enter(&call, module)) {
        const char *text = mp_window_clipboard(window);
        if (mpy_leave(&call, MP_OK)) {
            mpy_result(&call, PyBytes_FromString(text));
        }
    }
    return mpy_finish(&call);
}

static PyObject *set_window_clipboard(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    const char *text;
    if (!PyArg_ParseTuple(arguments, "Oy", &capsule, &text)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_window *window = window_of(&call, capsule);
    if (window) {
        mp_window_set_clipboard(window, text);
    }
    return mpy_finish(&call);
}

static PyObject *window_renderer(PyObject *Py_UNUSED(module), PyObject *capsule) {
    mpy_call call = {0};
    mp_window *window = window_of(&call, capsule);
    if (window) {
        mpy_result(&call, PyBytes_FromString(mp_window_renderer(window)));
    }
    return mpy_finish(&call);
}

static PyObject *begin_frame(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *background_arg;
    int width, height;
    if (!PyArg_ParseTuple(arguments, "O(ii)O", &capsule, &width, &height, &background_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    const float *background = mpy_input(&call, background_arg, "background", NPY_FLOAT32, "4");
    mpy_require(&call, width > 0 && height > 0, "size is out of range");
    mp_window *window = window_of(&call, capsule);
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_window_begin(window, width, height, background, &call.error));
    }
    return mpy_finish(&call);
}

static PyObject *load_frame(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *pixels_arg;
    if (!PyArg_ParseTuple(arguments, "OO", &capsule, &pixels_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    const uint8_t *pixels = mpy_input(&call, pixels_arg, "pixels", NPY_UINT8, "HW4");
    size_t width = mpy_size(&call, 'W'), height = mpy_size(&call, 'H');
    mpy_require(&call, width > 0 && height > 0 && width <= INT_MAX && height <= INT_MAX,
                "size is out of range");
    mp_window *window = window_of(&call, capsule);
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_window_load(window, (int)width, (int)height, pixels, &call.error));
    }
    return mpy_finish(&call);
}

static PyObject *frame_step(PyObject *module, PyObject *capsule, mp_status (*step)(mp_window *, mp_error *)) {
    mpy_call call = {0};
    mp_window *window = window_of(&call, capsule);
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, step(window, &call.error));
    }
    return mpy_finish(&call);
}

static PyObject *show_frame(PyObject *module, PyObject *capsule) {
    return frame_step(module, capsule, mp_window_show);
}

static PyObject *present_frame(PyObject *module, PyObject *capsule) {
    return frame_step(module, capsule, mp_window_present);
}

static PyObject *write_atlas(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule, *pixels_arg;
    int x, y;
    if (!PyArg_ParseTuple(arguments, "O(ii)O", &capsule, &x, &y, &pixels_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    const uint8_t *pixels = mpy_input(&call, pixels_arg, "pixels", NPY_UINT8, "HW4");
    size_t width = mpy_size(&call, 'W'), height = mpy_size(&call, 'H');
    mpy_require(&call, x >= 0 && y >= 0 && x + width <= MP_ATLAS_SIDE && y + height <= MP_ATLAS_SIDE,
                "the pixels reach outside the atlas");
    mp_window *window = window_of(&call, capsule);
    if (window) {
        mp_overlay_write(mp_window_overlay(window), x, y, (int)width, (int)height, pixels);
    }
    return mpy_finish(&call);
}

static PyObject *draw_quads(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *quads_arg;
    int width, height;
    if (!PyArg_ParseTuple(arguments, "OO(ii)", &capsule, &quads_arg, &width, &height)) {
        return NULL;
    }
    mpy_call call = {0};
    const mp_quad *quads = mpy_input(&call, quads_arg, "quads", NPY_FLOAT32, "N44");
    mpy_require(&call, mpy_size(&call, 'N') <= INT_MAX / sizeof *quads, "there are too many quads");
    mp_window *window = window_of(&call, capsule);
    if (mpy_enter(&call, module)) {
        mp_overlay_draw(mp_window_overlay(window), quads, (int)mpy_size(&call, 'N'), width, height);
        mpy_leave(&call, MP_OK);
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_window_methods[] = {
    {"open_window", open_window, METH_VARARGS, "open_window(library, title, size, scaled, /)\n--\n\n"},
    {"close_window", close_window, METH_O, "close_window(window, /)\n--\n\n"},
    {"window_events", window_events, METH_VARARGS, "window_events(window, seconds, /)\n--\n\n"},
    {"window_metrics", window_metrics, METH_O, "window_metrics(window, /)\n--\n\n"},
    {"set_window_title", set_window_title, METH_VARARGS, "set_window_title(window, title, /)\n--\n\n"},
    {"window_clipboard", window_clipboard, METH_O, "window_clipboard(window, /)\n--\n\n"},
    {"set_window_clipboard", set_window_clipboard, METH_VARARGS,
     "set_window_clipboard(window, text, /)\n--\n\n"},
    {"window_renderer", window_renderer, METH_O, "window_renderer(window, /)\n--\n\n"},
    {"begin_frame", begin_frame, METH_VARARGS, "begin_frame(window, size, background, /)\n--\n\n"},
    {"load_frame", load_frame, METH_VARARGS, "load_frame(window, pixels, /)\n--\n\n"},
    {"show_frame", show_frame, METH_O, "show_frame(window, /)\n--\n\n"},
    {"present_frame", present_frame, METH_O, "present_frame(window, /)\n--\n\n"},
    {"write_atlas", write_atlas, METH_VARARGS, "write_atlas(window, place, pixels, /)\n--\n\n"},
    {"draw_quads", draw_quads, METH_VARARGS, "draw_quads(window, quads, size, /)\n--\n\n"},
    {0},
};
