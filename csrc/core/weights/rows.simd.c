#include "core/weights/rows.h"

#include "core/weights/lanes.h"

/* A point beyond this many times the keys' extent is scaled down, so that its cubed distance stays finite. */
static const double FARTHEST = 1e60;

/* Whether every value is finite, and below `limit` in magnitude. */
static bool all_within(const double *values, size_t count, double limit) {
    mp_i64v lanes = mp_f64v_splat(0) < limit;
    size_t i = 0;
    for (; i + MP_F64_LANES <= count; i += MP_F64_LANES) {
        lanes &= mp_f64v_abs(mp_f64v_load(values + i)) < limit;
    }
    bool within = !mp_i64v_bits(~lanes);
    for (; i < count; i++) {
        within &= fabs(values[i]) < limit;
    }
    return within;
}

static void project(double *local, const mp_pad *pad, const double *point) {
    double largest = 0;
    for (size_t d = 0; d < pad->dims; d++) {
        largest = fabs(point[d]) > largest ? fabs(point[d]) : largest;
    }
    double scale = largest * pad->scale > FARTHEST ? FARTHEST / largest : pad->scale;
    for (size_t r = 0; r < pad->rank; r++) {
        double sum = 0;
        for (size_t d = 0; d < pad->dims; d++) {
            sum += pad->axes[r * pad->dims + d] * (scale * point[d] - pad->origin[d]);
        }
        local[r] = sum;
    }
}

/* Like `project`, for many points of a 2D pad that are within FARTHEST, in a loop that vectorises. */
static void project_in_plane(double *restrict local, const mp_pad *pad, const double *points, size_t count) {
    for (size_t i = 0; i < 2 * count; i += 2) {
        double x = pad->scale * points[i] - pad->origin[0], y = pad->scale * points[i + 1] - pad->origin[1];
        local[i] = 0 + pad->axes[0] * x + pad->axes[1] * y;
        local[i + 1] = 0 + pad->axes[2] * x + pad->axes[3] * y;
    }
}

static bool to_frame(double *local, const mp_pad *pad, const double *points, size_t count) {
    if (pad->dims == 2 && pad->rank == 2 && all_within(points, 2 * count, FARTHEST / pad->scale)) {
        project_in_plane(local, pad, points, count);
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        project(local + i * pad->rank, pad, points + i * pad->dims);
    }
    return all_within(points, count * pad->dims, INFINITY);
}

/* A branch-free test that rules out most blocks: whether any point has a key's first coordinate. */
static bool any_shares_first_coordinate(const mp_pad *pad, const double *points, size_t count) {
    unsigned same = 0;
    for (const double *sites = pad->sites; sites < pad->sites + pad->padded; sites += MP_KEY_PADDING) {
        mp_i64v lanes = (mp_i64v)mp_f64v_splat(0);
        for (size_t i = 0; i < count; i++) {
            for (size_t k = 0; k < MP_KEY_PADDING; k += MP_F64_LANES) {
                lanes |= mp_f64v_load(sites + k) == points[i * pad->dims];
            }
        }
        same |= mp_i64v_bits(lanes);
    }
    return same;
}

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
    if (!any_shares_first_coordinate(pad, points, count)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        size_t key = key_at(pad, points + i * pad->dims);
        if (key < pad->keys) {
            memset(weights + i * pad->keys, 0, pad->keys * sizeof *weights);
            weights[i * pad->keys + key] = 1;
        }
    }
}

const mp_row_kernels MP_SIMD_NAME(mp_rows) = {to_frame, pin_keys};
