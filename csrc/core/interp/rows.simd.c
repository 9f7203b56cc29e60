#include "core/interp/rows.h"

#include "core/interp/lanes.h"

static size_t key_at(const mp_pad *pad, const double *point) {
    for (size_t k = 0; k < pad->padded; k += MP_F64_LANES) {
        unsigned same = mp_i64v_bits(mp_f64v_load(pad->sites + k) == point[0]);
        for (size_t d = 1; same && d < pad->dims; d++) {
            same &= mp_i64v_bits(mp_f64v_load(pad->sites + d * pad->padded + k) == point[d]);
        }
        if (same) {
            return k + (size_t)__builtin_ctz(same);
        }
    }
    return pad->keys;
}

static void pin_keys(double *weights, const mp_pad *pad, const double *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t key = key_at(pad, points + i * pad->dims);
        if (key < pad->keys) {
            memset(weights + i * pad->keys, 0, pad->keys * sizeof *weights);
            weights[i * pad->keys + key] = 1;
        }
    }
}

const mp_row_kernels MP_SIMD_NAME(mp_rows) = {pin_keys};
