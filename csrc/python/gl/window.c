#include "python/gl/module.h"

PyMethodDef mpy_window_methods[] = {
    {0},
};
