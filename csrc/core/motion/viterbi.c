/* Only each frame's total costs are stored. Backtracking recomputes each state's best predecessor. */
#include "core/motion/viterbi.h"

#include <math.h>
#include <stdlib.h>

enum { BAND_STEP = 16, FRAMES_PER_POLL = 64 };

typedef struct {
    size_t first, count;
} band;

/* The range of a state's transitions that holds all the finite ones, widened to suit SIMD. */
static band band_of(const float *transitions, size_t states) {
    size_t first = 0, end = states;
    while (first < end && !isfinite(transitions[first])) {
        first++;
    }
    while (first < end && !isfinite(transitions[end - 1])) {
        end--;
    }
    first -= first % BAND_STEP;
    return (band){first, mp_min_size(BAND_STEP * mp_chunks(end, BAND_STEP), states) - first};
}

/* Totals are kept relative to the least, so that single precision lasts for any number of frames. */
static void advance(float *totals, const float *before, const mp_trellis *trellis, size_t frame,
                    const band *bands, const mp_viterbi_kernels *kernels) {
    const size_t states = trellis->states;
    for (size_t state = 0; state < states; state++) {
        totals[state] = before ? INFINITY : 0;
    }
    for (size_t state = 0; before && state < states; state++) {
        if (before[state] <= trellis->beam) {
            const band range = bands[state];
            kernels->relax(totals + range.first, before[state],
                           trellis->transitions + state * states + range.first, range.count);
        }
    }
    float least = INFINITY;
    for (size_t state = 0; state < states; state++) {
        totals[state] += (float)trellis->costs[frame * states + state];
        least = totals[state] < least ? totals[state] : least;
    }
    for (size_t state = 0; state < states; state++) {
        totals[state] -= least;
    }
}

/* The state with the least total plus transition cost. `transitions` is a column, or NULL for no such cost.
 */
static int32_t best_predecessor(const float *totals, const float *transitions, size_t states) {
    size_t best = 0;
    float least = INFINITY;
    for (size_t state = 0; state < states; state++) {
        /* No cost is negative, so most states are ruled out without reading the column. */
        const float sum =
            totals[state] + (transitions && totals[state] < least ? transitions[state * states] : 0);
        if (sum < least) {
            best = state, least = sum;
        }
    }
    return (int32_t)best;
}

static mp_status search(const mp_runtime *runtime, int32_t *path, const mp_trellis *trellis, float *totals,
                        band *bands) {
    const size_t frames = trellis->frames, states = trellis->states;
    for (size_t state = 0; state < states; state++) {
        bands[state] = band_of(trellis->transitions + state * states, states);
    }
    for (size_t frame = 0; frame < frames; frame++) {
        const float *before = frame && trellis->follows[frame] ? totals + (frame - 1) * states : NULL;
        advance(totals + frame * states, before, trellis, frame, bands,
                MP_SIMD_SELECT(mp_viterbi, runtime->simd));
        if (frame % FRAMES_PER_POLL == 0 && mp_interrupted(runtime)) {
            return MP_INTERRUPTED;
        }
    }
    for (size_t frame = frames; frame-- > 0;) {
        const bool is_followed = frame + 1 < frames && trellis->follows[frame + 1];
        const float *transitions = is_followed ? trellis->transitions + path[frame + 1] : NULL;
        path[frame] = best_predecessor(totals + frame * states, transitions, states);
    }
    return MP_OK;
}

mp_status mp_cheapest_path(const mp_runtime *runtime, int32_t *path, const mp_trellis *trellis) {
    float *totals = calloc(trellis->frames * trellis->states + 1, sizeof *totals);
    band *bands = calloc(trellis->states + 1, sizeof *bands);
    mp_status status = totals && bands ? search(runtime, path, trellis, totals, bands) : MP_NO_MEMORY;
    free(totals);
    free(bands);
    return status;
}
