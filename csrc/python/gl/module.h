/* The functions of morphpose._gl: a table for each area. */
#ifndef MPY_GL_MODULE_H
#define MPY_GL_MODULE_H

#include "python/common/api.h"

extern PyMethodDef mpy_painter_methods[];
extern PyMethodDef mpy_headless_methods[];
extern PyMethodDef mpy_window_methods[];
extern PyMethodDef mpy_pick_methods[];

#endif
