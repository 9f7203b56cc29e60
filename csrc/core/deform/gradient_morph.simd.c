#include "core/deform/gradient_morph.h"

#include "core/base/triples.h"

static inline mp_triple load(const float rows[3][MP_GRADIENT_LANES], size_t lane) {
    return (mp_triple){mp_f32v_load(rows[0] + lane), mp_f32v_load(rows[1] + lane),
                       mp_f32v_load(rows[2] + lane)};
}

static inline void add_weighted(mp_triple *sum, const float rows[3][MP_GRADIENT_LANES], size_t lane,
                                float weight) {
    *sum = mp_triple_add(*sum, mp_triple_scale(load(rows, lane), mp_f32v_splat(weight)));
}

/* Converts a rotation vector, in place, to a quaternion of either sign. `real` gets its scalar part. */
static inline void to_quaternion(mp_triple *vector, mp_f32v *real) {
    static const float SINE[] = {1, -1.f / 6, 1.f / 120, -1.f / 5040, 1.f / 362880, -1.f / 39916800.f};
    static const float COSINE[] = {1,           -1.f / 2,       1.f / 24,         -1.f / 720,
                                   1.f / 40320, -1.f / 3628800, 1.f / 479001600.f};
    const float rounder = 0x1.8p23f, pi = 3.14159265f;
    mp_f32v angle = mp_f32v_sqrt(mp_triple_dot(*vector, *vector) + 1e-20f);
    mp_f32v half = angle / 2 - pi * ((angle * (0.5f / pi) + rounder) - rounder);
    *vector = mp_triple_scale(*vector, half * mp_f32v_polynomial(SINE, 6, half * half) / angle);
    *real = mp_f32v_polynomial(COSINE, 7, half * half);
}

static void add_triangles(float *rhs, const mp_gradient_morph *tables, const float *morphs, size_t block,
                          size_t lane) {
    const mp_gradient_block *rest = &tables->blocks[block];
    mp_triple rotation = {0}, edges[2] = {load(rest->edges[0], lane), load(rest->edges[1], lane)},
              gaps[2] = {0};
    for (int32_t at = tables->entry_starts[block]; at < tables->entry_starts[block + 1]; at++) {
        const mp_gradient_entry *entry = &tables->entries[at];
        float weight = morphs[tables->entry_morphs[at]];
        if (weight != 0) {
            add_weighted(&rotation, entry->rotation, lane, weight);
            for (int edge = 0; edge < 2; edge++) {
                add_weighted(&edges[edge], entry->stretches[edge], lane, weight);
                add_weighted(&gaps[edge], entry->corrections[edge], lane, weight);
            }
        }
    }
    mp_f32v real;
    to_quaternion(&rotation, &real);
    for (int edge = 0; edge < 2; edge++) {
        mp_triple twice = mp_triple_cross(rotation, mp_triple_add(edges[edge], edges[edge]));
        gaps[edge] = mp_triple_add(
            gaps[edge], mp_triple_add(mp_triple_scale(twice, real), mp_triple_cross(rotation, twice)));
    }
    mp_triple stiffness = load(rest->stiffness, lane), at_corners[3];
    mp_triple between = mp_triple_scale(mp_triple_sub(gaps[1], gaps[0]), stiffness.z);
    at_corners[1] = mp_triple_sub(mp_triple_scale(gaps[0], stiffness.x), between);
    at_corners[2] = mp_triple_add(mp_triple_scale(gaps[1], stiffness.y), between);
    at_corners[0] = mp_triple_sub((mp_triple){0}, mp_triple_add(at_corners[1], at_corners[2]));
    mp_add_at_corners(rhs, tables->corners + 3 * (block * MP_GRADIENT_LANES + lane), at_corners);
}

/* A block at rest, or exactly at one target, would add only rounding error. Skipping it keeps those exact. */
static bool is_between_targets(const mp_gradient_morph *tables, const float *morphs, size_t block) {
    int whole = 0;
    for (int32_t at = tables->entry_starts[block]; at < tables->entry_starts[block + 1]; at++) {
        float weight = morphs[tables->entry_morphs[at]];
        if (weight != 0 && (weight != 1 || whole++)) {
            return true;
        }
    }
    return false;
}

static bool add_rhs(float *rhs, const mp_gradient_morph *tables, const float *morphs) {
    bool any = false;
    for (size_t block = 0; block < tables->block_count; block++) {
        if (is_between_targets(tables, morphs, block)) {
            any = true;
            for (size_t lane = 0; lane < MP_GRADIENT_LANES; lane += MP_F32_LANES) {
                add_triangles(rhs, tables, morphs, block, lane);
            }
        }
    }
    return any;
}

static inline mp_f32x4 combined(const mp_f32x4 values[4], const float factors[4]) {
    return (values[0] * factors[0] + values[1] * factors[1]) +
           (values[2] * factors[2] + values[3] * factors[3]);
}

static void solve(float *values, const mp_gradient_morph *tables) {
    const int32_t *starts = tables->panel_starts, *rows = tables->rows;
    const float *lower = tables->lower;
    mp_f32x4 panel_values[4];
    for (size_t panel = 0; panel < tables->unknowns / 4; panel++) {
        memcpy(panel_values, values + 16 * panel, sizeof panel_values);
        for (size_t at = starts[panel], end = starts[panel + 1]; at < end; at++) {
            float *below = values + 4 * (size_t)rows[at];
            mp_f32x4_store(below, mp_f32x4_load(below) - combined(panel_values, lower + 4 * at));
        }
    }
    for (size_t panel = tables->unknowns / 4; panel-- > 0;) {
        mp_f32x4 x = {0}, y = {0}, z = {0}; /* a lane for each column */
        for (size_t at = starts[panel + 1], first = starts[panel]; at-- > first;) {
            const float *below = values + 4 * (size_t)rows[at];
            mp_f32x4 factors = mp_f32x4_load(lower + 4 * at);
            x += factors * below[0];
            y += factors * below[1];
            z += factors * below[2];
        }
        memcpy(panel_values, values + 16 * panel, sizeof panel_values);
        for (size_t i = 0; i < 4; i++) {
            mp_f32x4 scaled = combined(panel_values, tables->inverse_diagonal + 16 * panel + 4 * i);
            mp_f32x4_store(values + 16 * panel + 4 * i, scaled - (mp_f32x4){x[i], y[i], z[i], 0});
        }
    }
}

const mp_gradient_kernels MP_SIMD_NAME(mp_gradient_kernel) = {add_rhs, solve};
