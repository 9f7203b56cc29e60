/* A ground as both renderers' bindings take it: None, or its numbers and the size of its shadow map. */
#ifndef MPY_GROUND_H
#define MPY_GROUND_H

#include "python/common/call.h"

#include <string.h>

#include "core/raster/ground/ground.h"

/* Returns `out`, or NULL if `fields` is None. */
static inline const mp_ground *mpy_input_ground(mpy_call *call, mp_ground *out, PyObject *fields) {
    PyObject *numbers;
    if (call->failed || fields == Py_None) {
        return NULL;
    }
    if (!PyArg_Parse(fields, "(O(ii))", &numbers, &out->width, &out->height)) {
        call->failed = true;
        return NULL;
    }
    mpy_set_size(call, 'G', MP_GROUND_FLOATS);
    const float *floor = mpy_input(call, numbers, "ground", NPY_FLOAT32, "G");
    if (mpy_require(call, mp_is_shadow_side(out->width) && mp_is_shadow_side(out->height),
                    "the shadow map's size is wrong")) {
        memcpy(&out->floor, floor, sizeof out->floor);
    }
    return out;
}

#endif
