#include "core/interp/distance.h"

#include "core/interp/lanes.h"

/* Added to squared distances: too small to change one, but its reciprocal is finite. */
static const double NEVER_ZERO = 1e-300;

enum { LARGEST_MULTIPLIED_POWER = 16 };

/* `squared` to the power of half of `power`. */
static inline mp_f64v half_power(mp_f64v squared, double power) {
    int whole = power >= 1 && power <= LARGEST_MULTIPLIED_POWER ? (int)power : 0;
    if (whole != power) {
        for (int lane = 0; lane < MP_F64_LANES; lane++) {
            squared[lane] = pow(squared[lane], power / 2);
        }
        return squared;
    }
    mp_f64v result = whole % 2 ? mp_f64v_sqrt(squared) : mp_f64v_splat(1);
    for (int pairs = whole / 2; pairs > 0; pairs--) {
        result *= squared;
    }
    return result;
}

/* Distances are measured against the shortest, so that no power of them overflows. */
static void any_power(double *row, const mp_pad *pad, const double *point, double power) {
    mp_f64v least = mp_f64v_splat(INFINITY);
    for (size_t k = 0; k < pad->padded; k += MP_F64_LANES) {
        mp_f64v squared = mp_squared_distances(pad, point, k) + NEVER_ZERO;
        mp_f64v_store(row + k, squared);
        least = mp_f64v_min(least, squared);
    }
    double shortest = mp_f64v_least(least);
    for (size_t k = 0; k < pad->keys; k += MP_F64_LANES) {
        mp_f64v_store(row + k, half_power(shortest / mp_f64v_load(row + k), power));
    }
}

static void inverse(const mp_block *block, const void *fit) {
    const mp_pad pad = *block->pad;
    const double power = *(const double *)fit;
    for (size_t i = 0; i < block->count; i++) {
        const double *point = block->points + i * pad.rank;
        double *row = block->weights + i * pad.padded;
        if (power == 2) {
            for (size_t k = 0; k < pad.keys; k += MP_F64_LANES) {
                mp_f64v_store(row + k, 1 / (mp_squared_distances(&pad, point, k) + NEVER_ZERO));
            }
        } else {
            any_power(row, &pad, point, power);
        }
        mp_normalise(row, &pad);
    }
}

const mp_distance_kernels MP_SIMD_NAME(mp_distance) = {inverse};
