#include "core/motion/viterbi.h"

#include "core/base/vector.h"

static void relax(float *best, float total, const float *transitions, size_t count) {
    size_t i = 0;
    for (; i + MP_F32_LANES <= count; i += MP_F32_LANES) {
        mp_f32v_store(best + i, mp_f32v_min(total + mp_f32v_load(transitions + i), mp_f32v_load(best + i)));
    }
    for (; i < count; i++) {
        best[i] = total + transitions[i] < best[i] ? total + transitions[i] : best[i];
    }
}

const mp_viterbi_kernels MP_SIMD_NAME(mp_viterbi) = {relax};
