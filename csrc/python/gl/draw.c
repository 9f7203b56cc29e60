#include "python/gl/module.h"

PyMethodDef mpy_draw_methods[] = {
    {0},
};
