/* The slopes at the keys of an interpolating cubic spline. The caller owns every array. */
#ifndef MP_SPLINES_H
#define MP_SPLINES_H

#include <stddef.h>

/* Many curves that share their key times. */
typedef struct {
    size_t keys, curves; /* there are at least 2 keys */
    const double *gaps;  /* (keys - 1): the positive time from each key to the next */
    const double *rates; /* (keys - 1, curves): each curve's mean rate of change in each gap */
} mp_spline;

/* Fills `slopes` (keys, curves) so that the second derivative is continuous, and 0 at both ends.
 * `scratch` has room for `keys` numbers. */
void mp_natural_slopes(double *slopes, double *scratch, const mp_spline *spline);

/* Fills `slopes` (keys, curves) so that a curve never leaves the range of the two keys around it. This is
 * PCHIP: Fritsch and Butland's harmonic means, with Moler's rule at the ends. */
void mp_monotone_slopes(double *slopes, const mp_spline *spline);

#endif
