/* The cheapest sequence of states, one for each frame (Viterbi, 1967). The caller owns every array. */
#ifndef MP_VITERBI_H
#define MP_VITERBI_H

#include <stdint.h>

#include "core/base/runtime.h"

typedef struct {
    size_t frames, states;  /* at least 1 state */
    const double *costs;    /* (frames, states): the cost of being in each state */
    const int32_t *follows; /* (frames): 0 where a frame may start in any state, with no transition cost */
    /* (states, states): the cost of going from each state to each, infinite where that isn't allowed. The
     * search is fastest if the finite entries of each row are close together. */
    const float *transitions;
    float beam; /* a path that costs this much more than the cheapest so far is pruned */
} mp_trellis;

/* Fills `path` (frames) with states. The result is the same at any SIMD level. */
mp_status mp_cheapest_path(const mp_runtime *runtime, int32_t *path, const mp_trellis *trellis);

typedef struct {
    /* Sets best[i] to the lesser of itself and total + transitions[i], for each i < count. */
    void (*relax)(float *best, float total, const float *transitions, size_t count);
} mp_viterbi_kernels;

MP_SIMD_DECLARE(mp_viterbi_kernels, mp_viterbi);

#endif
