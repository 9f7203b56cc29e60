#include "core/weights/band.h"

#include "core/weights/distance.h"
#include "core/weights/lanes.h"

/* A band this low counts as 0, so that rounding leaves a key no weight at the edge of its support. */
static const double EDGE = 1e-13;
static const double HALF_TURN = 3.141592653589793;

typedef enum { CARTESIAN, POLAR, MASKED } form;

typedef struct {
    mp_pad pad;
    const mp_band_fit *fit;
    double *offsets; /* (rank, padded): from each key to the point */
} query;

/* Wraps an angle to the range from -π to π. */
static inline mp_f64v wrapped(mp_f64v angle) {
    angle = mp_f64v_select(angle > HALF_TURN, angle - 2 * HALF_TURN, angle);
    return mp_f64v_select(angle < -HALF_TURN, angle + 2 * HALF_TURN, angle);
}

MP_SPECIALISED void find_offsets(const query *at, const double *point, form kind) {
    const size_t padded = at->pad.padded;
    if (kind == POLAR) {
        double radius = sqrt(point[0] * point[0] + point[1] * point[1]), angle = atan2(point[1], point[0]);
        for (size_t k = 0; k < padded; k += MP_F64_LANES) {
            mp_f64v angle_offset = wrapped(angle - mp_f64v_load(at->fit->polar + padded + k));
            mp_f64v_store(at->offsets + k, radius - mp_f64v_load(at->fit->polar + k));
            mp_f64v_store(at->offsets + padded + k, radius > 0 ? angle_offset : (mp_f64v){0});
        }
        return;
    }
    for (size_t r = 0; r < at->pad.rank; r++) {
        for (size_t k = r * padded; k < (r + 1) * padded; k += MP_F64_LANES) {
            mp_f64v_store(at->offsets + k, point[r] - mp_f64v_load(at->pad.local + k));
        }
    }
}

/* A bit for each of up to 64 keys from `first` on, set unless the key's guards rule it out. */
MP_SPECIALISED uint64_t candidates(const query *at, size_t first) {
    const size_t padded = at->pad.padded, count = mp_min_size(64, at->pad.keys - first);
    uint64_t bits = 0;
    for (size_t k = 0; k < count; k += MP_F64_LANES) {
        const double *guard = at->fit->guards + first + k;
        mp_f64v farthest = {0};
        for (size_t g = 0; g < at->fit->guard_count; g++) {
            mp_f64v along = mp_f64v_load(at->offsets + first + k) * mp_f64v_load(guard);
            guard += padded;
            for (size_t r = 1; r < at->pad.rank; r++, guard += padded) {
                along += mp_f64v_load(at->offsets + r * padded + first + k) * mp_f64v_load(guard);
            }
            farthest = mp_f64v_max(farthest, along);
        }
        bits |= (uint64_t)mp_i64v_bits(farthest < 1) << k;
    }
    return bits & UINT64_MAX >> (64 - count);
}

/* The bands of `key` toward the keys from `first` on. Its band toward itself is 1. */
MP_SPECIALISED mp_f64v cartesian_bands(const query *at, size_t key, size_t first) {
    mp_f64v along = {0}, squared = mp_f64v_splat(MP_NEVER_ZERO);
    for (size_t row = 0; row < at->pad.rank * at->pad.padded; row += at->pad.padded) {
        mp_f64v apart = mp_f64v_load(at->pad.local + row + first) - at->pad.local[row + key];
        along += at->offsets[row + key] * apart;
        squared += apart * apart;
    }
    return 1 - along / squared;
}

/* The same in polar form. The origin has no direction, and the arc to a key directly opposite goes round the
 * side that the point is on. */
MP_SPECIALISED mp_f64v polar_bands(const query *at, size_t key, size_t first) {
    const double *radii = at->fit->polar, *angles = radii + at->pad.padded;
    const double radius_offset = at->offsets[key], angle_offset = at->offsets[at->pad.padded + key];
    mp_f64v others = mp_f64v_load(radii + first), out = others - radii[key];
    mp_f64v round = wrapped(mp_f64v_load(angles + first) - angles[key]);
    round = mp_f64v_select(mp_f64v_abs(round) > HALF_TURN - 1e-9,
                           mp_f64v_splat(copysign(HALF_TURN, angle_offset)), round);
    mp_f64v arc = 0.5 * at->fit->angle_weight * (others + radii[key]);
    arc = mp_f64v_select(others * radii[key] > 0, arc * arc * round, (mp_f64v){0});
    return 1 - (radius_offset * out + angle_offset * arc) / (out * out + round * arc + MP_NEVER_ZERO);
}

/* The minimum of a key's bands. For MASKED, `mask` gets the product of their smoothsteps. */
MP_SPECIALISED double least_band(const query *at, size_t key, form kind, double *mask) {
    const mp_f64v one = mp_f64v_splat(1);
    mp_f64v least = one, products[MP_SUM_VECTORS];
    for (size_t v = 0; v < MP_SUM_VECTORS; v++) {
        products[v] = one;
    }
    for (size_t k = 0; k < at->pad.keys; k += MP_SUM_LANES) {
        for (size_t v = 0; v < MP_SUM_VECTORS; v++) {
            size_t first = k + v * MP_F64_LANES;
            mp_f64v bands = kind == POLAR ? polar_bands(at, key, first) : cartesian_bands(at, key, first);
            least = mp_f64v_min(bands, least);
            if (kind == MASKED) {
                mp_f64v t =
                    mp_f64v_select(mp_lanes_below(first, at->pad.keys), mp_f64v_min(2 * bands, one), one);
                products[v] *= t * t * (3 - 2 * t);
            }
        }
    }
    if (kind == MASKED) {
        double part[MP_SUM_LANES];
        memcpy(part, products, sizeof part);
        *mask = ((part[0] * part[4]) * (part[2] * part[6])) * ((part[1] * part[5]) * (part[3] * part[7]));
    }
    return mp_f64v_min_lane(least);
}

/* Fills one point's `row`, which for MASKED arrives holding the height field's weights. Returns false if no
 * key has any weight. */
MP_SPECIALISED bool weigh_point(double *row, const query *at, form kind) {
    const size_t padded = at->pad.padded;
    double *bands = at->offsets + at->pad.rank * padded, *kept = bands + padded, total = 0, left = 1;
    memset(bands, 0, (kind == MASKED ? 2 : 1) * padded * sizeof *bands);
    for (size_t first = 0; first < at->pad.keys; first += 64) {
        for (uint64_t bits = candidates(at, first); bits; bits &= bits - 1) {
            size_t key = first + (size_t)__builtin_ctzll(bits);
            double mask = 0, band = least_band(at, key, kind, &mask);
            total += bands[key] = band > EDGE ? band : 0;
            if (kind == MASKED) {
                left -= kept[key] = band > EDGE ? mask * row[key] : 0;
            }
        }
    }
    const double scale = left / total;
    for (size_t k = 0; k < padded; k += MP_F64_LANES) {
        mp_f64v weights = scale * mp_f64v_load(bands + k);
        mp_f64v_store(row + k, kind == MASKED ? weights + mp_f64v_load(kept + k) : weights);
    }
    return total > 0;
}

MP_SPECIALISED void weigh_points(const mp_block *block, const mp_band_fit *fit, form kind, size_t rank) {
    query at = {*block->pad, fit, block->scratch};
    at.pad.rank = rank;
    for (size_t i = 0; i < block->count; i++) {
        mp_block one = {block->pad, 1, block->points + i * rank, block->weights + i * at.pad.padded, NULL};
        find_offsets(&at, one.points, kind);
        /* Use the nearest key in the gaps that polar bands leave, or that rounding leaves far away. */
        if (rank == 0 || !weigh_point(one.weights, &at, kind)) {
            MP_SIMD_NAME(mp_distance).nearest(&one, NULL);
        }
    }
}

/* A pad is usually a plane, and a constant rank lets the compiler unroll the inner loops. */
MP_SPECIALISED void weigh_any_rank(const mp_block *block, const mp_band_fit *fit, form kind) {
    if (block->pad->rank == 2) {
        weigh_points(block, fit, kind, 2);
    } else {
        weigh_points(block, fit, kind, block->pad->rank);
    }
}

static void cartesian(const mp_block *block, const void *fit) {
    weigh_any_rank(block, fit, CARTESIAN);
}

static void polar(const mp_block *block, const void *fit) {
    weigh_points(block, fit, POLAR, 2);
}

static void local_field(const mp_block *block, const void *fit) {
    MP_SIMD_NAME(mp_radial).weigh(block, &((const mp_band_fit *)fit)->field);
    weigh_any_rank(block, fit, MASKED);
}

const mp_band_kernels MP_SIMD_NAME(mp_band) = {cartesian, polar, local_field};
