/* Least squares within bounds, for many right-hand sides. */
#ifndef MP_BOUNDED_H
#define MP_BOUNDED_H

#include "core/base/runtime.h"

typedef struct {
    size_t size;
    const double *gram;       /* (size, size) positive definite, with a diagonal of about 1 */
    const double *low, *high; /* (size): the bounds, which may be infinite */
} mp_bounded_problem;

/* For each row b of `all_rhs` (count, size), writes to `out` (count, size) the x within the bounds that
 * minimises xᵀ gram x / 2 - bᵀ x. */
mp_status mp_solve_bounded(const mp_runtime *runtime, double *out, const mp_bounded_problem *problem,
                           size_t count, const double *all_rhs);

#endif
