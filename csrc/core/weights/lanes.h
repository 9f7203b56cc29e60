/* For *.simd.c files: padded rows with one lane for each key. Sums add in the same order at every width. */
#ifndef MP_KEY_LANES_H
#define MP_KEY_LANES_H

#include "core/base/vector.h"
#include "core/weights/weights.h"

enum { MP_SUM_LANES = 8, MP_SUM_VECTORS = MP_SUM_LANES / MP_F64_LANES };

/* Added to a squared distance: too small to change it, but its reciprocal is finite. */
#define MP_NEVER_ZERO 1e-300

/* A mask of the lanes whose index, counting from `first`, is below `end`. */
static inline mp_i64v mp_lanes_below(size_t first, size_t end) {
    static const double LANES[] = {0, 1, 2, 3, 4, 5, 6, 7};
    return mp_f64v_load(LANES) < (double)((int64_t)end - (int64_t)first);
}

static inline mp_f64v mp_f64v_abs(mp_f64v value) {
    return (mp_f64v)((mp_i64v)value & INT64_MAX);
}

static inline double mp_f64v_min_lane(mp_f64v value) {
    double least = value[0];
    for (int lane = 1; lane < MP_F64_LANES; lane++) {
        least = value[lane] < least ? value[lane] : least;
    }
    return least;
}

/* The squared distances from `point`, in the pad's frame, to one vector of keys from `first` on. */
MP_SPECIALISED mp_f64v mp_squared_distances(const mp_pad *pad, const double *point, size_t first) {
    mp_f64v sum = {0};
    for (size_t r = 0; r < pad->rank; r++) {
        mp_f64v offset = point[r] - mp_f64v_load(pad->local + r * pad->padded + first);
        sum = r == 0 ? offset * offset : sum + offset * offset;
    }
    return sum;
}

static inline double mp_sum_lanes(const mp_f64v sums[MP_SUM_VECTORS]) {
    double part[MP_SUM_LANES];
    memcpy(part, sums, sizeof part);
    return ((part[0] + part[4]) + (part[2] + part[6])) + ((part[1] + part[5]) + (part[3] + part[7]));
}

/* Zeroes the row's padding, and returns the sum of its entries. */
static inline double mp_row_sum(double *row, const mp_pad *pad) {
    const size_t padded = pad->padded;
    for (size_t k = pad->keys; k < padded; k++) {
        row[k] = 0;
    }
    mp_f64v sums[MP_SUM_VECTORS] = {{0}};
    for (size_t k = 0; k < padded; k += MP_SUM_LANES) {
        for (size_t v = 0; v < MP_SUM_VECTORS; v++) {
            sums[v] += mp_f64v_load(row + k + v * MP_F64_LANES);
        }
    }
    return mp_sum_lanes(sums);
}

static inline void mp_scale_row(double *row, const mp_pad *pad, double factor) {
    for (size_t k = 0, padded = pad->padded; k < padded; k += MP_SUM_LANES) {
        for (size_t v = 0; v < MP_SUM_LANES; v += MP_F64_LANES) {
            mp_f64v_store(row + k + v, mp_f64v_load(row + k + v) * factor);
        }
    }
}

/* Divides the keys' entries by their sum, which it returns. */
static inline double mp_normalise(double *row, const mp_pad *pad) {
    double sum = mp_row_sum(row, pad);
    mp_scale_row(row, pad, 1 / sum);
    return sum;
}

#endif
