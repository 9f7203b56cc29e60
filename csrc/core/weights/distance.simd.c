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

/* Fills `row` with inverse squared distances, and `totals` with their sum, lane by lane. Division is what
 * limits this, so two keys share one: 1 / a = b / (a b). They are MP_SUM_LANES apart at every vector width.
 */
MP_SPECIALISED void fill_inverse_squares(double *row, mp_f64v *totals, const mp_pad *pad,
                                         const double *point) {
    const double never_zero = 1e-150; /* as MP_NEVER_ZERO, for a product of two */
    mp_f64v sums[MP_SUM_VECTORS] = {{0}};
    for (size_t k = 0; k < pad->padded; k += 2 * (size_t)MP_SUM_LANES) {
        for (size_t v = 0; v < MP_SUM_VECTORS; v++) {
            const size_t first = k + v * MP_F64_LANES, second = first + MP_SUM_LANES;
            const mp_f64v a = mp_squared_distances(pad, point, first) + never_zero,
                          b = mp_squared_distances(pad, point, second) + never_zero, shared = 1 / (a * b);
            mp_f64v of_first = b * shared, of_second = a * shared;
            if (k + 2 * (size_t)MP_SUM_LANES > pad->keys) {
                of_first = mp_f64v_select(mp_lanes_below(first, pad->keys), of_first, (mp_f64v){0});
                of_second = mp_f64v_select(mp_lanes_below(second, pad->keys), of_second, (mp_f64v){0});
            }
            mp_f64v_store(row + first, of_first);
            mp_f64v_store(row + second, of_second);
            sums[v] += of_first + of_second;
        }
    }
    memcpy(totals, sums, sizeof sums);
}

/* Each stage runs for several points before the next, so that no point waits for its own divisions. */
MP_SPECIALISED void inverse_squares(const mp_block *block, size_t rank) {
    enum { GROUP = 16 };
    const mp_block batch = *block;
    mp_pad pad = *block->pad;
    pad.rank = rank;
    for (size_t first = 0; first < batch.count; first += GROUP) {
        const size_t count = mp_min_size(GROUP, batch.count - first);
        double *rows = batch.weights + first * pad.padded, reciprocals[GROUP];
        mp_f64v totals[GROUP][MP_SUM_VECTORS];
        for (size_t i = 0; i < count; i++) {
            fill_inverse_squares(rows + i * pad.padded, totals[i], &pad, batch.points + (first + i) * rank);
        }
        for (size_t i = 0; i < count; i++) {
            reciprocals[i] = 1 / mp_sum_lanes(totals[i]);
        }
        for (size_t i = 0; i < count; i++) {
            mp_scale_row(rows + i * pad.padded, &pad, reciprocals[i]);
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
