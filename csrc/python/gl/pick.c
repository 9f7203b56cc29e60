#include "python/gl/module.h"

PyMethodDef mpy_pick_methods[] = {
    {0},
};
