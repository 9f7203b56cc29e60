/* Operations on the lanes of vectors, for the renderer's *.simd.c files. */
#ifndef MP_LANES_H
#define MP_LANES_H

#include <stdbool.h>
#include <stddef.h>

#include "core/base/vector.h"

#define MP_INLINE static inline __attribute__((always_inline))

enum { MP_LANES = MP_F32_LANES, MP_QUADS = MP_LANES / 4, MP_ALL_LANES = (1 << MP_LANES) - 1 };

typedef long long mp_x86_ints __attribute__((vector_size(MP_VECTOR_BYTES))); /* as intrinsics take them */

MP_INLINE mp_i32v mp_lane_numbers(void) {
    static const int32_t NUMBERS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (mp_i32v)mp_f32v_load((const void *)NUMBERS);
}

MP_INLINE mp_i32v mp_ints_load(const void *from) {
    return (mp_i32v)mp_f32v_load(from);
}

MP_INLINE void mp_ints_store(void *to, mp_i32v value) {
    mp_f32v_store(to, (mp_f32v)value);
}

MP_INLINE mp_i32v mp_ints_splat(int32_t value) {
    return value + (mp_i32v){0};
}

MP_INLINE mp_i32v mp_ints_select(mp_i32v mask, mp_i32v yes, mp_i32v no) {
    return (mask & yes) | (~mask & no);
}

MP_INLINE mp_i32v mp_ints_min(mp_i32v a, mp_i32v b) {
#if MP_VECTOR_BYTES > 16
    return (mp_i32v)MP_X86(min_epi32)((mp_x86_ints)a, (mp_x86_ints)b);
#else
    return mp_ints_select(a < b, a, b);
#endif
}

MP_INLINE mp_i32v mp_ints_max(mp_i32v a, mp_i32v b) {
#if MP_VECTOR_BYTES > 16
    return (mp_i32v)MP_X86(max_epi32)((mp_x86_ints)a, (mp_x86_ints)b);
#else
    return mp_ints_select(a > b, a, b);
#endif
}

MP_INLINE mp_f32v mp_to_floats(mp_i32v value) {
    return __builtin_convertvector(value, mp_f32v);
}

/* Rounds towards 0. The value must fit. */
MP_INLINE mp_i32v mp_to_ints(mp_f32v value) {
    return __builtin_convertvector(value, mp_i32v);
}

/* Rounds to the nearest integer, for values below 2²². */
MP_INLINE mp_f32v mp_rounded(mp_f32v value) {
    const float rounder = 0x1.8p23f; /* adding it leaves no bits for a fraction */
    return value + rounder - rounder;
}

MP_INLINE mp_f32v mp_magnitude(mp_f32v value) {
    return (mp_f32v)((mp_i32v)value & INT32_MAX);
}

/* NaN becomes `low`. */
MP_INLINE mp_f32v mp_clamp(mp_f32v value, float low, float high) {
    return mp_f32v_min(mp_f32v_max(value, mp_f32v_splat(low)), mp_f32v_splat(high));
}

MP_INLINE mp_f32v mp_dot(const mp_f32v a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

MP_INLINE mp_i32v mp_all_finite(const mp_f32v a[3]) {
    return (a[0] * 0 + a[1] * 0 + a[2] * 0) == 0;
}

/* One channel of RGBA8 colours, from 0 to 255. */
MP_INLINE mp_f32v mp_channel(mp_i32v colors, int channel) {
    return mp_to_floats(colors >> (8 * channel) & 255);
}

/* RGBA8 colours from channels that lie between 0 and 255. */
MP_INLINE mp_i32v mp_pack_channels(const mp_f32v channels[4]) {
    mp_u32v colors = {0};
    for (int channel = 0; channel < 4; channel++) {
        colors |= (mp_u32v)mp_to_ints(channels[channel] + 0.5f) << (8 * channel);
    }
    return (mp_i32v)colors;
}

#endif
