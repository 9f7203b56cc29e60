#include "core/raster/max_along.h"

#include "core/base/vec3.h"
#include "core/raster/simd/records.h"

static bool is_finite(const float *point) {
    return isfinite(point[0]) && isfinite(point[1]) && isfinite(point[2]);
}

/* Measures from the first finite point, so that floats stay precise for a small model far from the origin. */
static void extend(double *maxima, const mp_max_along_query *query, size_t first, size_t end) {
    while (first < end && !is_finite(query->points + 3 * first)) {
        first++;
    }
    if (first == end) {
        return;
    }
    const float *origin = query->points + 3 * first;
    size_t count = query->direction_count;
    float directions[MP_MAX_DIRECTIONS][3];
    mp_f32v farthest[MP_MAX_DIRECTIONS] = {{0}};
    for (size_t i = 0; i < 3 * count; i++) {
        directions[i / 3][i % 3] = (float)query->directions[i];
    }
    for (; first < end; first += MP_LANES) {
        mp_records points = mp_load_triples(query->points, first, end);
        mp_i32v finite = mp_all_finite(points.field);
        mp_f32v relative[3];
        for (int axis = 0; axis < 3; axis++) {
            relative[axis] = mp_f32v_select(finite, points.field[axis] - origin[axis], (mp_f32v){0});
        }
        for (size_t i = 0; i < count; i++) {
            farthest[i] = mp_f32v_max(mp_dot(relative, directions[i]), farthest[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const double *direction = query->directions + 3 * i;
        double base = mp_vec3_dot(mp_vec3_load(origin), (mp_vec3){direction[0], direction[1], direction[2]});
        for (int lane = 0; lane < MP_LANES; lane++) {
            maxima[i] = base + farthest[i][lane] > maxima[i] ? base + farthest[i][lane] : maxima[i];
        }
    }
}

const mp_max_along_kernels MP_SIMD_NAME(mp_max_along_kernel) = {extend};
