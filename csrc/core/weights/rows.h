/* The steps before and after every scheme: moving points into the frame, and making weights exact at keys. */
#ifndef MP_ROWS_H
#define MP_ROWS_H

#include "core/weights/weights.h"

typedef struct {
    /* Fills `local` (count, rank) from `points` (count, dims). Returns false unless they are all finite. */
    bool (*to_frame)(double *local, const mp_pad *pad, const double *points, size_t count);
    /* For each of `points` (count, dims) that is exactly at a key, sets its row of `weights` (count, keys) to
     * 1 for that key and 0 for the others. */
    void (*pin_keys)(double *weights, const mp_pad *pad, const double *points, size_t count);
} mp_row_kernels;

MP_SIMD_DECLARE(mp_row_kernels, mp_rows);

#endif
