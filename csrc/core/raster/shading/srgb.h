/* Between sRGB levels and linear light, both from 0 to 1.
 *
 * powf differs between C libraries, and frames must not. So each power is a polynomial in the fourth root,
 * fitted at Chebyshev's points. Both are within 1e-5 of the true curve. */
#ifndef MP_SRGB_H
#define MP_SRGB_H

#include "core/raster/simd/lanes.h"

/* `coefficients` start with the highest power. */
MP_INLINE mp_f32v mp_of_fourth_root(mp_f32v value, const float *coefficients, int count) {
    mp_f32v root = mp_f32v_sqrt(mp_f32v_sqrt(value)), sum = {0};
    for (int i = 0; i < count; i++) {
        sum = sum * root + coefficients[i];
    }
    return sum;
}

MP_INLINE mp_f32v mp_to_linear(mp_f32v level) {
    static const float POWER_0_4[] = {0.042639372f, -0.22530945f, 0.90168409f, 0.30209525f, -0.021108415f};
    mp_f32v base = (level + 0.055f) * (1 / 1.055f);
    mp_f32v curved = base * base * mp_of_fourth_root(base, POWER_0_4, 5);
    return mp_f32v_select(level <= 0.04045f, level * (1 / 12.92f), curved);
}

/* Light outside the range is clamped. */
MP_INLINE mp_f32v mp_to_srgb(mp_f32v light) {
    static const float ROOT_2_4[] = {-0.059487196f, 0.25853293f, -0.52848877f,
                                     1.1793498f,    0.15637346f, -0.0062840812f};
    light = mp_clamp(light, 0, 1);
    mp_f32v curved = 1.055f * mp_of_fourth_root(light, ROOT_2_4, 6) - 0.055f;
    return mp_f32v_select(light <= 0.0031308f, light * 12.92f, curved);
}

#endif
