/* Conversion to the format that video encoders take: Y'CbCr 4:2:0 in the limited range of ITU-R BT.709. */
#ifndef MP_YUV_H
#define MP_YUV_H

#include <stddef.h>
#include <stdint.h>

#include "core/base/runtime.h"

/* The planes of a picture that has `rows` by `columns` blocks of 2x2 pixels. The caller owns them. */
typedef struct {
    uint8_t *luma; /* (2 * rows, 2 * columns) */
    uint8_t *blue; /* (rows, columns) */
    uint8_t *red;  /* (rows, columns) */
} mp_yuv_planes;

/* Converts `rgba` (height, width, 4), ignoring alpha. An odd size repeats the last row or column. */
mp_status mp_rgba_to_yuv(const mp_runtime *runtime, mp_yuv_planes out, const uint8_t *rgba, size_t width,
                         size_t height);

typedef struct {
    /* Each writes `count` values: one per pixel of `row`, or per 2x2 block of `upper` and `lower`. */
    void (*luma)(uint8_t *out, const uint8_t *row, size_t count);
    void (*chroma)(uint8_t *blue, uint8_t *red, const uint8_t *upper, const uint8_t *lower, size_t count);
} mp_yuv_kernels;

MP_SIMD_DECLARE(mp_yuv_kernels, mp_yuv);

#endif
