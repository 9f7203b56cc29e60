#include "python/core/module.h"

PyMethodDef mpy_parse_methods[] = {
    {0},
};
