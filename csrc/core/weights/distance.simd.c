#include "core/weights/distance.h"

#include "core/weights/elementary.h"
#include "core/weights/lanes.h"

/* Past this squared distance, the differences between keys start to be lost in rounding. */
static const double FAR = 1e4;

enum { LARGEST_MULTIPLIED_POWER = 16 };

/* Raises `squared`, which is at most 1, to `power` / 2. */
static inline mp_f64v half_power(mp_f64v squared, double power) {
    int whole = power >= 1 && power <= LARGEST_MULTIPLIED_POWER ? (int)power : 0;
    if (whole != power) {
        return mp_f64v_exp(0.5 * power * mp_f64v_log(squared));
    }
    mp_f64v result = whole % 2 ? mp_f64v_sqrt(squared) : mp_f64v_splat(1);
    for (int pairs = whole / 2; pairs > 0; pairs--) {
        result *= squared;
    }
    return result;
}

/* Fills `row` with squared distances, and returns the least. */
MP_SPECIALISED double measure(double *row, const mp_pad *pad, const double *point) {
    mp_f64v least = mp_f64v_splat(INFINITY);
    for (size_t k = 0; k < pad->padded; k += MP_F64_LANES) {
        mp_f64v squared = mp_squared_distances(pad, point, k) + MP_NEVER_ZERO;
        mp_f64v_store(row + k, squared);
        least = mp_f64v_min(least, squared);
    }
    return mp_f64v_min_lane(least);
}

/* Distances are taken relative to the shortest, so that no power of them overflows. */
static void any_power(double *row, const mp_pad *pad, const double *point, double power) {
    double shortest = measure(row, pad, point);
    for (size_t k = 0; k < pad->keys; k += MP_F64_LANES) {
        mp_f64v_store(row + k, half_power(shortest / mp_f64v_load(row + k), power));
    }
}

/* The loop is pipelined to keep the divider busy: a row is summed LAG rows after it is filled, and scaled LAG
 * rows after that. */
MP_SPECIALISED void inverse_squares(const mp_block *block, size_t rank) {
    enum { LAG = 2 };
    const mp_block batch = *block;
    mp_pad pad = *block->pad;
    pad.rank = rank;
    double reciprocals[MP_BLOCK_POINTS] = {0};
    for (size_t i = 0; i < batch.count + 2 * (size_t)LAG; i++) {
        size_t summed = i - LAG, scaled = summed - LAG; /* out of range at first, by wrapping */
        for (size_t k = 0; i < batch.count && k < pad.keys; k += MP_F64_LANES) {
            mp_f64v squared = mp_squared_distances(&pad, batch.points + i * rank, k) + MP_NEVER_ZERO;
            mp_f64v_store(batch.weights + i * pad.padded + k, 1 / squared);
        }
        if (summed < batch.count) {
            reciprocals[summed] = 1 / mp_row_sum(batch.weights + summed * pad.padded, &pad);
        }
        if (scaled < batch.count) {
            mp_scale_row(batch.weights + scaled * pad.padded, &pad, reciprocals[scaled]);
        }
    }
}

static void inverse(const mp_block *block, const void *fit) {
    const mp_pad pad = *block->pad;
    const double power = *(const double *)fit;
    if (power != 2) {
        for (size_t i = 0; i < block->count; i++) {
            any_power(block->weights + i * pad.padded, &pad, block->points + i * pad.rank, power);
            mp_normalise(block->weights + i * pad.padded, &pad);
        }
    } else if (pad.rank == 2) {
        inverse_squares(block, 2);
    } else {
        inverse_squares(block, pad.rank);
    }
}

static bool comes_before(const mp_pad *pad, size_t key, size_t other) {
    const double *sites = pad->sites;
    for (size_t d = 1; d < pad->dims && sites[key] == sites[other]; d++) {
        sites += pad->padded;
    }
    return sites[key] < sites[other];
}

static inline size_t first_key_at(const double *row, const mp_pad *pad, double value) {
    size_t best = pad->keys;
    for (size_t k = 0; k < pad->keys; k += MP_SUM_LANES) {
        unsigned equal = 0;
        for (size_t v = 0; v < MP_SUM_LANES; v += MP_F64_LANES) {
            equal |= mp_i64v_bits(mp_f64v_load(row + k + v) == value) << v;
        }
        for (; equal; equal &= equal - 1) {
            size_t key = k + (size_t)__builtin_ctz(equal);
            best = key < pad->keys && (best == pad->keys || comes_before(pad, key, best)) ? key : best;
        }
    }
    return best < pad->keys ? best : 0;
}

/* Like `measure`, but subtracts the squared distance to `key`, in a form that avoids cancellation. */
static double measure_against(double *row, const mp_pad *pad, const double *point, size_t key) {
    mp_f64v least = {0};
    for (size_t k = 0; k < pad->padded; k += MP_F64_LANES) {
        mp_f64v excess = {0};
        for (size_t r = 0; r < pad->rank; r++) {
            const double *local = pad->local + r * pad->padded;
            mp_f64v others = mp_f64v_load(local + k);
            excess += (others - local[key]) * ((others - point[r]) + (local[key] - point[r]));
        }
        mp_f64v_store(row + k, excess);
        least = mp_f64v_min(least, excess);
    }
    return mp_f64v_min_lane(least);
}

static void nearest(const mp_block *block, const void *unused) {
    (void)unused;
    const mp_pad pad = *block->pad;
    for (size_t i = 0; i < block->count; i++) {
        const double *point = block->points + i * pad.rank;
        double *row = block->weights + i * pad.padded, least = measure(row, &pad, point);
        size_t key = first_key_at(row, &pad, least);
        if (least > FAR) {
            key = first_key_at(row, &pad, measure_against(row, &pad, point, key));
        }
        memset(row, 0, pad.padded * sizeof *row);
        row[key] = 1;
    }
}

const mp_distance_kernels MP_SIMD_NAME(mp_distance) = {inverse, nearest};
