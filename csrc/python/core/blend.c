#include "python/core/module.h"

PyMethodDef mpy_blend_methods[] = {
    {0},
};
