#include "python/gl/module.h"

#include "core/base/limits.h"
#include "gl/egl.h"
#include "gl/offscreen.h"
#include "python/common/call.h"

static const char HEADLESS[] = "morphpose.headless";

typedef struct {
    mp_egl_context *context;
    mp_offscreen target;
} headless;

static PyObject *claim_process(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    mpy_call call = {0};
    mpy_check(&call, mp_gl_claim_process(&call.error));
    return mpy_finish(&call);
}

static PyObject *egl_devices(PyObject *module, PyObject *Py_UNUSED(arguments)) {
    char names[MP_EGL_MAX_DEVICES][MP_EGL_NAME_SIZE];
    size_t count = 0;
    mpy_call call = {0};
    if (mpy_enter(&call, module) && mpy_leave(&call, mp_egl_devices(names, &count, &call.error))) {
        PyObject *list = PyList_New((Py_ssize_t)count);
        mpy_result(&call, list);
        for (size_t i = 0; !call.failed && i < count; i++) {
            PyObject *name = PyUnicode_DecodeUTF8(names[i], (Py_ssize_t)strlen(names[i]), "replace");
            call.failed = !name || PyList_SetItem(list, (Py_ssize_t)i, name) < 0;
        }
    }
    return mpy_finish(&call);
}

static void free_capsule(PyObject *capsule) {
    headless *self = PyCapsule_GetPointer(capsule, HEADLESS);
    mp_egl_close(self->context);
    free(self);
}

static PyObject *open_headless(PyObject *module, PyObject *arguments) {
    Py_ssize_t device;
    if (!PyArg_ParseTuple(arguments, "n", &device)) {
        return NULL;
    }
    headless *self = calloc(1, sizeof *self);
    if (!self) {
        return PyErr_NoMemory();
    }
    mpy_call call = {0};
    PyObject *capsule = PyCapsule_New(self, HEADLESS, free_capsule);
    mpy_result(&call, capsule);
    if (!capsule) {
        free(self);
    } else if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_egl_open(&self->context, device, &call.error));
    }
    return mpy_finish(&call);
}

/* Fails unless the context is current on this thread, so no two threads share its state. */
static headless *current_headless(mpy_call *call, PyObject *capsule) {
    headless *self = PyCapsule_GetPointer(capsule, HEADLESS);
    call->failed = !self;
    return self && mpy_check(call, mp_egl_require_current(self->context, &call->error)) ? self : NULL;
}

static PyObject *begin_offscreen(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *background_arg;
    int width, height, antialias;
    if (!PyArg_ParseTuple(arguments, "OiipO", &capsule, &width, &height, &antialias, &background_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    headless *self = current_headless(&call, capsule);
    const float *background = mpy_input(&call, background_arg, "background", NPY_FLOAT32, "4");
    mpy_require(&call, width > 0 && height > 0 && width <= MP_MAX_FRAME_SIDE && height <= MP_MAX_FRAME_SIDE,
                "the frame's size is out of range");
    if (self && mpy_enter(&call, module)) {
        mpy_leave(&call,
                  mp_offscreen_begin(&self->target, width, height, antialias, background, &call.error));
    }
    return mpy_finish(&call);
}

static PyObject *read_offscreen(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *out;
    if (!PyArg_ParseTuple(arguments, "OO", &capsule, &out)) {
        return NULL;
    }
    mpy_call call = {0};
    const headless *self = current_headless(&call, capsule);
    if (self) {
        mpy_set_size(&call, 'W', self->target.width);
        mpy_set_size(&call, 'H', self->target.height);
    }
    uint8_t *pixels = mpy_output(&call, out, NPY_UINT8, "HW4");
    if (self && mpy_enter(&call, module)) {
        mpy_leave(&call, mp_offscreen_read(&self->target, pixels, &call.error));
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_headless_methods[] = {
    {"claim_process", claim_process, METH_NOARGS, "claim_process()\n--\n\n"},
    {"egl_devices", egl_devices, METH_NOARGS, "egl_devices()\n--\n\n"},
    {"open_headless", open_headless, METH_VARARGS, "open_headless(device, /)\n--\n\n"},
    {"begin_offscreen", begin_offscreen, METH_VARARGS,
     "begin_offscreen(headless, width, height, antialias, background, /)\n--\n\n"},
    {"read_offscreen", read_offscreen, METH_VARARGS, "read_offscreen(headless, out, /)\n--\n\n"},
    {0},
};
