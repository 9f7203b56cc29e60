#include "python/core/module.h"

PyMethodDef mpy_weights_methods[] = {
    {0},
};
