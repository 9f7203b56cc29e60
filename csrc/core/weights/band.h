/* Gradient bands (Johansen, 2009), and a height field confined to them.
 *
 * The band h_ij falls from 1 at key i to 0 at key j, and key i's weight is the minimum of its bands. At any
 * point, only a few keys have all their bands positive. So each key's bands towards a few neighbours, its
 * guards, are tested first, which cheaply rules out most keys. */
#ifndef MP_BAND_H
#define MP_BAND_H

#include "core/weights/radial.h"

typedef struct {
    /* (guard_count, rank, padded): for each guard j of key i, the vector whose dot product with the offset
     * from key i is 1 - h_ij. */
    const double *guards;
    size_t guard_count;
    /* For the polar form, whose rank is 2 and whose offsets are in radius and angle: */
    const double *polar; /* (2, padded): each key's radius and angle */
    double angle_weight;
    /* For the local height field: */
    mp_radial_fit field;
} mp_band_fit;

/* The doubles of scratch that a block needs. The local height field also needs mp_radial's scratch. */
static inline size_t mp_band_scratch(const mp_pad *pad) {
    return (pad->rank + 2) * pad->padded;
}

typedef struct {
    void (*cartesian)(const mp_block *block, const void *fit);
    void (*polar)(const mp_block *block, const void *fit);
    void (*local_field)(const mp_block *block, const void *fit);
} mp_band_kernels;

MP_SIMD_DECLARE(mp_band_kernels, mp_band);

#endif
