/* Moving data into, out of and between the lanes of vectors, for the renderer's *.simd.c files. */
#ifndef MP_LANES_H
#define MP_LANES_H

#include <stdbool.h>
#include <stddef.h>

#include "core/base/vector.h"

#define MP_INLINE static inline __attribute__((always_inline))

enum { MP_LANES = MP_F32_LANES, MP_QUADS = MP_LANES / 4, MP_ALL_LANES = (1 << MP_LANES) - 1 };

typedef long long mp_x86_ints __attribute__((vector_size(MP_VECTOR_BYTES))); /* as intrinsics take them */

/* The four fields of a 16-byte record, for one record in each lane. */
typedef struct {
    mp_f32v field[4];
} mp_records;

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

/* For mp_gather. Left to itself, a compiler would pick each lane out of the register, which is far slower. */
MP_INLINE void mp_store_indices(int32_t to[MP_LANES], mp_i32v value) {
    mp_ints_store(to, value);
    __asm__("" : "+m"(*(int32_t(*)[MP_LANES])to));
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

/* Transposes each 4×4 block that is made of the same quad of all four vectors. */
MP_INLINE mp_records mp_transpose_quads(mp_f32v a, mp_f32v b, mp_f32v c, mp_f32v d) {
#ifdef MP_X86
    mp_f32v low_ab = MP_X86(unpacklo_ps)(a, b), high_ab = MP_X86(unpackhi_ps)(a, b);
    mp_f32v low_cd = MP_X86(unpacklo_ps)(c, d), high_cd = MP_X86(unpackhi_ps)(c, d);
    return (mp_records){{MP_X86(shuffle_ps)(low_ab, low_cd, 0x44), MP_X86(shuffle_ps)(low_ab, low_cd, 0xee),
                         MP_X86(shuffle_ps)(high_ab, high_cd, 0x44),
                         MP_X86(shuffle_ps)(high_ab, high_cd, 0xee)}};
#else
    return (mp_records){{{a[0], b[0], c[0], d[0]},
                         {a[1], b[1], c[1], d[1]},
                         {a[2], b[2], c[2], d[2]},
                         {a[3], b[3], c[3], d[3]}}};
#endif
}

/* The records of lanes `lane`, `lane` + 4 and so on, side by side. With no `indices` they are consecutive. */
MP_INLINE mp_f32v mp_load_quads(const char *base, size_t stride, const int32_t *indices, int lane) {
#define MP_QUAD(n)                                                                                           \
    (const void *)(base + stride * (uint32_t)(indices ? indices[lane + 4 * (n)] : lane + 4 * (n)))
#if MP_VECTOR_BYTES == 64
    __m512 quads = _mm512_castps128_ps512(_mm_loadu_ps(MP_QUAD(0)));
    quads = _mm512_insertf32x4(quads, _mm_loadu_ps(MP_QUAD(1)), 1);
    quads = _mm512_insertf32x4(quads, _mm_loadu_ps(MP_QUAD(2)), 2);
    return _mm512_insertf32x4(quads, _mm_loadu_ps(MP_QUAD(3)), 3);
#elif MP_VECTOR_BYTES == 32
    return _mm256_loadu2_m128(MP_QUAD(1), MP_QUAD(0));
#else
    return mp_f32v_load(MP_QUAD(0));
#endif
#undef MP_QUAD
}

/* Reads 16 bytes at base + stride * indices[lane] for each lane. This beats four hardware gathers. */
MP_INLINE mp_records mp_gather(const void *base, size_t stride, const int32_t *indices) {
    return mp_transpose_quads(
        mp_load_quads(base, stride, indices, 0), mp_load_quads(base, stride, indices, 1),
        mp_load_quads(base, stride, indices, 2), mp_load_quads(base, stride, indices, 3));
}

MP_INLINE mp_records mp_load_records(const void *base, size_t stride) {
    return mp_gather(base, stride, NULL);
}

/* The rows of a (count, 3) array from `first` on. Lanes past the end repeat row `first`. */
MP_INLINE mp_records mp_load_triples(const float *rows, size_t first, size_t count) {
    if (first + MP_LANES < count) {
        return mp_load_records(rows + 3 * first, 3 * sizeof *rows);
    }
    float padded[MP_LANES][4] = {{0}};
    for (size_t lane = 0; lane < MP_LANES; lane++) {
        memcpy(padded[lane], rows + 3 * (first + lane < count ? first + lane : first), 3 * sizeof *rows);
    }
    return mp_load_records(padded, sizeof *padded);
}

MP_INLINE void mp_store_records(void *base, size_t stride, mp_f32v a, mp_f32v b, mp_f32v c, mp_f32v d) {
    mp_records quads = mp_transpose_quads(a, b, c, d);
    for (size_t lane = 0; lane < MP_LANES; lane++) {
        memcpy((char *)base + stride * lane, (const char *)&quads.field[lane % 4] + 16 * (lane / 4), 16);
    }
}

/* Packs the lanes that `bits` names into `to`, which must have room for a whole vector. Returns how many. */
MP_INLINE size_t mp_compress(void *to, mp_i32v values, unsigned bits) {
#if MP_VECTOR_BYTES == 64
    mp_ints_store(to, (mp_i32v)_mm512_maskz_compress_epi32((__mmask16)bits, (__m512i)values));
    return (size_t)__builtin_popcount(bits);
#else
    if (bits == 0 || bits == MP_ALL_LANES) {
        mp_ints_store(to, values);
        return bits ? MP_LANES : 0;
    }
    size_t count = 0;
    for (int lane = 0; lane < MP_LANES; lane++) {
        int32_t value = values[lane];
        memcpy((int32_t *)to + count, &value, sizeof value);
        count += bits >> lane & 1;
    }
    return count;
#endif
}

/* Undoes mp_compress, and moves `*from` past what it took. Other lanes come from `rest`. */
MP_INLINE mp_i32v mp_expand(const int32_t **from, mp_i32v mask, mp_i32v rest) {
    unsigned bits = mp_i32v_bits(mask);
    mp_i32v values = mp_ints_load(*from);
#if MP_VECTOR_BYTES == 64
    *from += __builtin_popcount(bits);
    return (mp_i32v)_mm512_mask_expand_epi32((__m512i)rest, (__mmask16)bits, (__m512i)values);
#else
    if (bits == MP_ALL_LANES) {
        *from += MP_LANES;
    } else if (bits) {
        for (int lane = 0; lane < MP_LANES; lane++) {
            values[lane] = **from;
            *from += bits >> lane & 1;
        }
    }
    return mp_ints_select(mask, values, rest);
#endif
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
