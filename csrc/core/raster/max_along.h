/* How far a set of points extends along given directions: its support function, used for bounds. */
#ifndef MP_MAX_ALONG_H
#define MP_MAX_ALONG_H

#include "core/base/runtime.h"

enum { MP_MAX_DIRECTIONS = 32 };

typedef struct {
    size_t point_count, direction_count;
    const float *points;      /* (point_count, 3) */
    const double *directions; /* (direction_count, 3), up to MP_MAX_DIRECTIONS */
} mp_max_along_query;

/* maxima: (direction_count), the greatest dot product with a finite point, or -∞ if there is none. */
mp_status mp_max_along(const mp_runtime *runtime, double *maxima, const mp_max_along_query *query);

typedef struct {
    /* Raises `maxima` to include the points from `first` up to `end`. */
    void (*extend)(double *maxima, const mp_max_along_query *query, size_t first, size_t end);
} mp_max_along_kernels;

MP_SIMD_DECLARE(mp_max_along_kernels, mp_max_along_kernel);

#endif
