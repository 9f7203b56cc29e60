/* The exact slopes of the smooth schemes' weights. */
#ifndef MP_GRADIENTS_H
#define MP_GRADIENTS_H

#include "core/weights/radial.h"

/* Each fills `gradients` (count, keys, dims) for finite `points` (count, dims). On a key where the weights
 * have the tip of a cone, that cone counts as flat, as it does in central differences. */
mp_status mp_inverse_distance_gradients(const mp_runtime *runtime, double *gradients, const mp_pad *pad,
                                        double power, const double *points, size_t count);
mp_status mp_radial_gradients(const mp_runtime *runtime, double *gradients, const mp_pad *pad,
                              const mp_radial_fit *fit, const double *points, size_t count);

#endif
