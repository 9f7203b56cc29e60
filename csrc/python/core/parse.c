#include "python/core/module.h"

#include "core/parse/tga.h"
#include "python/common/call.h"

static PyObject *decode_tga(PyObject *module, PyObject *arguments) {
    const char *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "y#", &bytes, &size)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_tga image = {0};
    mpy_check(&call, mp_tga_open(&image, (const uint8_t *)bytes, size, &call.error));
    mpy_set_size(&call, 'H', image.height);
    mpy_set_size(&call, 'W', image.width);
    uint8_t *rgba = mpy_output(&call, NULL, NPY_UINT8, "HW4");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_tga_decode(&call.runtime, rgba, &image, &call.error));
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_parse_methods[] = {
    {"decode_tga", decode_tga, METH_VARARGS, "decode_tga(content, /)\n--\n\n"},
    {0},
};
