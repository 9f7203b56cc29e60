/* Arguments that the bindings of both renderers take. */
#ifndef MPY_DRAWING_H
#define MPY_DRAWING_H

#include "python/common/call.h"

#include <string.h>

#include "core/raster/ground/ground.h"
#include "core/raster/material.h"

/* Reads an array of material records, whose count becomes the size 'P', and checks their texture indices. */
static inline const mp_material *mpy_input_materials(mpy_call *call, PyObject *words, size_t texture_count) {
    mpy_set_size(call, 'M', MP_MATERIAL_WORDS);
    const mp_material *materials = mpy_input(call, words, "materials", NPY_INT32, "PM");
    for (size_t i = 0; !call->failed && i < mpy_size(call, 'P'); i++) {
        mpy_check_indices(call, "texture", &materials[i].texture, 1, -1, texture_count);
        mpy_check_indices(call, "emission_texture", &materials[i].emission_texture, 1, -1, texture_count);
    }
    return materials;
}

/* `fields` is None, or an mp_floor's floats and the shadow map's size. Returns `out`, or NULL for None. */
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
