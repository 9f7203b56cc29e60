#include "core/parse/checks.h"

#include <float.h>
#include <math.h>

/* Within this distance of the origin, rounding is under 0.0001 units, so a tiny mesh there is deliberate. */
static const double NEAR = 1024;
/* A triangle that spans fewer float32 values than this is visibly distorted by rounding. */
static const double FEWEST_STEPS = 100;

bool mp_all_finite(const float *values, size_t count) {
    int all = 1;
    for (size_t i = 0; i < count; i++) {
        all &= fabsf(values[i]) <= FLT_MAX;
    }
    return all;
}

double mp_coarse_float_spacing(const float *corners, size_t count, const double *matrix, bool stored_single) {
    double sizes[MP_SAMPLED_FACES] = {0}, farthest = 0;
    bool is_exact = stored_single;
    for (size_t i = 0; i < 3 * count; i++) {
        const double *row = matrix + 4 * (i % 3);
        double low = INFINITY, high = -INFINITY;
        for (const float *point = corners + 9 * (i / 3); point < corners + 9 * (i / 3 + 1); point += 3) {
            double placed = row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3];
            if (!(fabs(placed) < FLT_MAX)) {
                return 0;
            }
            is_exact &= placed == (float)placed;
            low = placed < low ? placed : low, high = placed > high ? placed : high;
            farthest = fabs(placed) > farthest ? fabs(placed) : farthest;
        }
        sizes[i / 3] = high - low > sizes[i / 3] ? high - low : sizes[i / 3];
    }
    double step = nextafterf((float)farthest, INFINITY) - (float)farthest;
    size_t small = 0;
    for (size_t face = 0; face < count; face++) {
        small += sizes[face] < FEWEST_STEPS * step;
    }
    return farthest > NEAR && !is_exact && 2 * small > count ? step : 0;
}

size_t mp_json_depth(const char *text, size_t size) {
    size_t depth = 0, deepest = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '"') {
            for (i++; i < size && text[i] != '"'; i++) {
                i += text[i] == '\\';
            }
        } else {
            depth += (size_t)((text[i] | 0x20) == '{') - (size_t)((text[i] | 0x20) == '}'); /* or [ and ] */
            deepest = depth > deepest ? depth : deepest;
        }
    }
    return deepest;
}
