/* The exact gradients of the smooth schemes' weights. */
#ifndef MP_GRADIENTS_H
#define MP_GRADIENTS_H

#include "core/weights/radial.h"

/* Each fills `gradients` (count, keys, dims) for finite `points` (count, dims). Where a term has the tip of a
 * cone at a key, its gradient there counts as 0, as central differences would give. */
mp_status mp_inverse_distance_gradients(const mp_runtime *runtime, double *gradients, const mp_pad *pad,
                                        double power, const double *points, size_t count);
mp_status mp_radial_gradients(const mp_runtime *runtime, double *gradients, const mp_pad *pad,
                              const mp_radial_fit *fit, const double *points, size_t count);

#endif
