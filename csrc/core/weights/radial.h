/* Radial basis functions with a linear term (Igarashi, Moscovich and Hughes, SCA 2005). */
#ifndef MP_RADIAL_H
#define MP_RADIAL_H

#include "core/weights/weights.h"

/* With r the distance times `sharpness`, these are r, -r^2 ln r, -r^3, -exp(-r^2) and sqrt(1 + r^2). */
typedef enum { MP_LINEAR_KERNEL, MP_THIN_PLATE, MP_CUBIC_KERNEL, MP_GAUSSIAN, MP_MULTIQUADRIC } mp_kernel;

typedef struct {
    mp_kernel kernel;
    double sharpness;
    const double *centers; /* (rank, padded): the keys, sorted, so that their order can't change a sum */
    /* The matrix that takes the terms [kernel at each centre; 1; point] to weights, in panels of columns:
     * (padded / MP_KEY_PADDING, keys + 1 + rank, MP_KEY_PADDING). */
    const double *panels;
} mp_radial_fit;

typedef struct {
    /* Needs a padded row of scratch for each point. */
    void (*weigh)(const mp_block *block, const void *fit);
} mp_radial_kernels;

MP_SIMD_DECLARE(mp_radial_kernels, mp_radial);

#endif
