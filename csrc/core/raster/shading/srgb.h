/* Conversions between sRGB levels and linear light, both from 0 to 1.
 *
 * powf is slow and differs between C libraries, and frames must not. So each curve is a minimax polynomial,
 * whose error is less than a tenth of an 8-bit sRGB level. */
#ifndef MP_SRGB_H
#define MP_SRGB_H

#include "core/raster/simd/lanes.h"

/* `coefficients` start with the highest power. */
MP_INLINE mp_f32v mp_polynomial(mp_f32v x, const float *coefficients, int count) {
    mp_f32v sum = mp_f32v_splat(coefficients[0]);
    for (int i = 1; i < count; i++) {
        sum = sum * x + coefficients[i];
    }
    return sum;
}

MP_INLINE mp_f32v mp_to_linear(mp_f32v level) {
    static const float CURVE[] = {-0.11680092f, 0.52652994f, 0.56036113f, 0.028406235f, 0.001046168f};
    return mp_f32v_select(level <= 0.04045f, level * (1 / 12.92f), mp_polynomial(level, CURVE, 5));
}

/* Light outside the range is clamped. */
MP_INLINE mp_f32v mp_to_srgb(mp_f32v light) {
    static const float CURVE[] = {0.51737421f, -1.6238777f, 2.0318192f,
                                  -1.402857f,  1.5179761f,  -0.040111293f};
    light = mp_clamp(light, 0, 1);
    return mp_f32v_select(light <= 0.0031308f, light * 12.92f, mp_polynomial(mp_f32v_sqrt(light), CURVE, 6));
}

#endif
