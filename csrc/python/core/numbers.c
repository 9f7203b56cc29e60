#include "python/core/module.h"

PyMethodDef mpy_numbers_methods[] = {
    {0},
};
