/* Packs selected lanes of a vector into a list, and expands a list back into lanes. */
#ifndef MP_COMPRESS_H
#define MP_COMPRESS_H

#include "core/raster/simd/lanes.h"

#if MP_VECTOR_BYTES == 32
/* AVX2 has no instruction for either, so a table gives a permutation for each set of lanes, in nibbles. */
#define MP_RANK(bits, lane) ((unsigned)__builtin_popcount((bits) & ((1U << (lane)) - 1)))
#define MP_PACKS(bits, lane) ((((bits) >> (lane)) & 1U) * (lane) << 4 * MP_RANK(bits, lane))
#define MP_UNPACKS(bits, lane) (MP_RANK(bits, lane) << 4 * (lane))
#define MP_ROW(f, n) (f(n, 1) | f(n, 2) | f(n, 3) | f(n, 4) | f(n, 5) | f(n, 6) | f(n, 7))
#define MP_4_ROWS(f, n) MP_ROW(f, n), MP_ROW(f, (n) + 1), MP_ROW(f, (n) + 2), MP_ROW(f, (n) + 3)
#define MP_16_ROWS(f, n) MP_4_ROWS(f, n), MP_4_ROWS(f, (n) + 4), MP_4_ROWS(f, (n) + 8), MP_4_ROWS(f, (n) + 12)
#define MP_64_ROWS(f, n)                                                                                     \
    MP_16_ROWS(f, n), MP_16_ROWS(f, (n) + 16), MP_16_ROWS(f, (n) + 32), MP_16_ROWS(f, (n) + 48)
#define MP_256_ROWS(f) MP_64_ROWS(f, 0U), MP_64_ROWS(f, 64U), MP_64_ROWS(f, 128U), MP_64_ROWS(f, 192U)

MP_INLINE mp_i32v mp_permute(mp_i32v values, uint32_t nibbles) {
    mp_u32v lanes = nibbles >> (mp_u32v)(4 * mp_lane_numbers());
    return (mp_i32v)_mm256_permutevar8x32_epi32((__m256i)values, (__m256i)lanes);
}
#endif

/* Packs the lanes in the bit mask `bits` into `to`, which must have room for a whole vector. Returns their
 * count. */
MP_INLINE size_t mp_compress(void *to, mp_i32v values, unsigned bits) {
#if MP_VECTOR_BYTES == 64
    mp_ints_store(to, (mp_i32v)_mm512_maskz_compress_epi32((__mmask16)bits, (__m512i)values));
    return (size_t)__builtin_popcount(bits);
#elif MP_VECTOR_BYTES == 32
    static const uint32_t PACKING[] = {MP_256_ROWS(MP_PACKS)};
    mp_ints_store(to, mp_permute(values, PACKING[bits]));
    return (size_t)__builtin_popcount(bits);
#else
    size_t count = 0;
    for (int lane = 0; lane < MP_LANES; lane++) {
        int32_t value = values[lane];
        memcpy((int32_t *)to + count, &value, sizeof value);
        count += bits >> lane & 1;
    }
    return count;
#endif
}

/* The inverse of mp_compress. Advances `*from` past the values that it read. Lanes outside `mask` come from
 * `rest`. */
MP_INLINE mp_i32v mp_expand(const int32_t **from, mp_i32v mask, mp_i32v rest) {
    unsigned bits = mp_i32v_bits(mask);
    mp_i32v values = mp_ints_load(*from);
#if MP_VECTOR_BYTES == 64
    *from += __builtin_popcount(bits);
    return (mp_i32v)_mm512_mask_expand_epi32((__m512i)rest, (__mmask16)bits, (__m512i)values);
#elif MP_VECTOR_BYTES == 32
    static const uint32_t UNPACKING[] = {MP_256_ROWS(MP_UNPACKS)};
    *from += __builtin_popcount(bits);
    return mp_ints_select(mask, mp_permute(values, UNPACKING[bits]), rest);
#else
    for (int lane = 0; lane < MP_LANES; lane++) {
        values[lane] = **from;
        *from += bits >> lane & 1;
    }
    return mp_ints_select(mask, values, rest);
#endif
}

#endif
