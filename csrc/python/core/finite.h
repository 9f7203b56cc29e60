/* A check of users' numbers that costs a single point nothing, as NumPy's would. */
#ifndef MPY_FINITE_H
#define MPY_FINITE_H

#include "python/common/call.h"

#include <math.h>

static inline void mpy_require_finite(mpy_call *call, const double *values, size_t count,
                                      const char *message) {
    bool finite = true;
    for (size_t i = 0; !call->failed && i < count; i++) {
        finite &= isfinite(values[i]) != 0;
    }
    mpy_require(call, finite, message);
}

#endif
