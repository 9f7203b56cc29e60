#include "python/core/module.h"

#include "core/video/yuv.h"
#include "python/common/call.h"

static PyObject *rgba_to_yuv(PyObject *module, PyObject *picture) {
    mpy_call call = {0};
    const uint8_t *rgba = mpy_input(&call, picture, "picture", NPY_UINT8, "HW4");
    size_t height = mpy_size(&call, 'H'), width = mpy_size(&call, 'W');
    mpy_require(&call, width && height, "picture must not be empty");
    mpy_set_size(&call, 'R', mp_chunks(height, 2));
    mpy_set_size(&call, 'C', mp_chunks(width, 2));
    mpy_set_size(&call, 'Y', height + height % 2);
    mpy_set_size(&call, 'X', width + width % 2);
    mp_yuv_planes planes;
    planes.luma = mpy_output(&call, NULL, NPY_UINT8, "YX");
    planes.blue = mpy_output(&call, NULL, NPY_UINT8, "RC");
    planes.red = mpy_output(&call, NULL, NPY_UINT8, "RC");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_rgba_to_yuv(&call.runtime, planes, rgba, width, height));
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_video_methods[] = {
    {"rgba_to_yuv", rgba_to_yuv, METH_O, "rgba_to_yuv(picture, /)\n--\n\n"},
    {0},
};
