/* The cheapest path through states, a state for each frame (Viterbi, 1967). */
#ifndef MP_VITERBI_H
#define MP_VITERBI_H

#include <stdint.h>

#include "core/base/runtime.h"

typedef struct {
    size_t frames, states;  /* at least 1 state */
    const double *costs;    /* (frames, states) */
    const int32_t *follows; /* (frames) 0 where a frame may start afresh, at no cost */
    /* (states, states), symmetric, and infinite for a move that isn't allowed. The work is least if each
     * state's finite moves are near each other. */
    const float *moves;
    float beam; /* a path that is this much dearer than the cheapest so far is given up */
} mp_trellis;

/* path: (frames). The result is the same for any SIMD level. */
mp_status mp_cheapest_path(const mp_runtime *runtime, int32_t *path, const mp_trellis *trellis);

typedef struct {
    /* Lowers each of `best` (count) to total + its move, if that is less. */
    void (*offer)(float *best, float total, const float *moves, size_t count);
} mp_viterbi_kernels;

MP_SIMD_DECLARE(mp_viterbi_kernels, mp_viterbi);

#endif
