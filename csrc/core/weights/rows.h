/* What is done to rows of points before any scheme weighs them, and to their weights afterwards. */
#ifndef MP_ROWS_H
#define MP_ROWS_H

#include "core/weights/weights.h"

typedef struct {
    /* Fills `local` (count, rank) from `points` (count, dims). False if they are not all finite. */
    bool (*to_frame)(double *local, const mp_pad *pad, const double *points, size_t count);
    /* Where one of `points` (count, dims) is exactly at a key, makes its row of `weights` (count, keys) that
     * key alone. */
    void (*pin_keys)(double *weights, const mp_pad *pad, const double *points, size_t count);
} mp_row_kernels;

MP_SIMD_DECLARE(mp_row_kernels, mp_rows);

#endif
