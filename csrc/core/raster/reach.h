/* How far a set of points extends in given directions, for framing it. */
#ifndef MP_REACH_H
#define MP_REACH_H

#include "core/base/runtime.h"

enum { MP_MAX_DIRECTIONS = 32 };

typedef struct {
    size_t point_count, direction_count;
    const float *points;      /* (point_count, 3) */
    const double *directions; /* (direction_count, 3), up to MP_MAX_DIRECTIONS */
} mp_reach_query;

/* reach: (direction_count), the greatest dot product with a finite point, or -∞ if there is none. */
mp_status mp_reach(const mp_runtime *runtime, double *reach, const mp_reach_query *query);

typedef struct {
    /* Raises `reach` to take in the points from `first` up to `end`. */
    void (*extend)(double *reach, const mp_reach_query *query, size_t first, size_t end);
} mp_reach_kernels;

MP_SIMD_DECLARE(mp_reach_kernels, mp_reach_kernel);

#endif
