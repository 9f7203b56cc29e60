/* Projects world-space vertices onto the screen. */
#ifndef MP_PROJECT_H
#define MP_PROJECT_H

#include "core/raster/frame.h"

typedef struct {
    /* Fills the view and screen vertices from `first`, the start of a group, up to `end`. */
    void (*project)(const mp_frame *frame, size_t first, size_t end);
} mp_project_kernels;

MP_SIMD_DECLARE(mp_project_kernels, mp_project);

#endif
