/* Vector operations on rows that have an entry for each key. */
#ifndef MP_ROWS_H
#define MP_ROWS_H

#include "core/interp/weights.h"

typedef struct {
    /* Where one of `points` (count, dims) is exactly at a key, makes its row of `weights` (count, keys) that
     * key alone. */
    void (*pin_keys)(double *weights, const mp_pad *pad, const double *points, size_t count);
} mp_row_kernels;

MP_SIMD_DECLARE(mp_row_kernels, mp_rows);

#endif
