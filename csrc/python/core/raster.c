#include "python/core/module.h"

PyMethodDef mpy_raster_methods[] = {
    {0},
};
