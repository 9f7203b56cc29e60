/* Conversions between records in memory and vectors that hold one field of a record in each lane. Whole
 * records are loaded and then transposed, which is faster than a hardware gather for each field. */
#ifndef MP_RECORDS_H
#define MP_RECORDS_H

#include "core/raster/simd/lanes.h"

/* The four fields of 16-byte records. */
typedef struct {
    mp_f32v field[4];
} mp_records;

/* The offset of each lane's record, in 4-byte words, which x86 addressing scales at no cost. */
typedef struct {
    uint32_t words[MP_LANES];
} mp_offsets;

MP_INLINE void mp_set_offsets(mp_offsets *to, mp_i32v indices, size_t stride) {
    mp_u32v words = (mp_u32v)indices * (uint32_t)(stride / 4);
#if MP_VECTOR_BYTES == 64 /* in halves, since loads can't be forwarded from all of a store this wide */
    _mm256_storeu_si256((__m256i *)to->words, _mm512_castsi512_si256((__m512i)words));
    _mm256_storeu_si256((__m256i *)to->words + 1, _mm512_extracti64x4_epi64((__m512i)words, 1));
#else
    mp_ints_store(to->words, (mp_i32v)words);
#endif
    __asm__("" : "+m"(*to)); /* stops the compiler from extracting each lane, which is slower */
}

/* The address of a lane's record. If `offsets` is NULL, the records are consecutive, `stride` bytes apart. */
MP_INLINE const float *mp_record_at(const void *base, const mp_offsets *offsets, size_t stride, size_t lane) {
    return (const float *)base + (offsets ? offsets->words[lane] : lane * stride / 4);
}

/* The records of lanes `lane`, `lane` + 4 and so on, side by side. */
MP_INLINE mp_f32v mp_load_quads(const void *base, const mp_offsets *offsets, size_t stride, size_t lane) {
    const float *first = mp_record_at(base, offsets, stride, lane);
#if MP_VECTOR_BYTES == 64
    __m512 quads = _mm512_castps128_ps512(_mm_loadu_ps(first));
    quads = _mm512_insertf32x4(quads, _mm_loadu_ps(mp_record_at(base, offsets, stride, lane + 4)), 1);
    quads = _mm512_insertf32x4(quads, _mm_loadu_ps(mp_record_at(base, offsets, stride, lane + 8)), 2);
    return _mm512_insertf32x4(quads, _mm_loadu_ps(mp_record_at(base, offsets, stride, lane + 12)), 3);
#elif MP_VECTOR_BYTES == 32
    return _mm256_loadu2_m128(mp_record_at(base, offsets, stride, lane + 4), first);
#else
    return mp_f32v_load(first);
#endif
}

MP_INLINE mp_records mp_load_any(const void *base, const mp_offsets *offsets, size_t stride) {
    mp_records records = {{mp_load_quads(base, offsets, stride, 0), mp_load_quads(base, offsets, stride, 1),
                           mp_load_quads(base, offsets, stride, 2), mp_load_quads(base, offsets, stride, 3)}};
    mp_f32v_transpose_quads(records.field);
    return records;
}

MP_INLINE mp_records mp_load_records(const void *base, size_t stride) {
    return mp_load_any(base, NULL, stride);
}

MP_INLINE mp_records mp_gather_at(const void *base, const mp_offsets *offsets) {
    return mp_load_any(base, offsets, 0);
}

MP_INLINE mp_records mp_gather(const void *base, size_t stride, mp_i32v indices) {
    mp_offsets offsets;
    mp_set_offsets(&offsets, indices, stride);
    return mp_gather_at(base, &offsets);
}

/* The two halves of 32-byte records. */
MP_INLINE void mp_gather_halves(mp_records *low, mp_records *high, const void *base,
                                const mp_offsets *offsets) {
#if MP_VECTOR_BYTES == 64
    mp_f32v pairs[8];
    for (size_t i = 0; i < 8; i++) {
        size_t lane = i < 4 ? i : i + 4;
        __m512 first = _mm512_castps256_ps512(_mm256_loadu_ps(mp_record_at(base, offsets, 0, lane)));
        pairs[i] = _mm512_insertf32x8(first, _mm256_loadu_ps(mp_record_at(base, offsets, 0, lane + 4)), 1);
    }
    mp_f32v_transpose_quads(pairs);
    mp_f32v_transpose_quads(pairs + 4);
    for (int i = 0; i < 4; i++) {
        low->field[i] = _mm512_shuffle_f32x4(pairs[i], pairs[i + 4], 0x88);
        high->field[i] = _mm512_shuffle_f32x4(pairs[i], pairs[i + 4], 0xdd);
    }
#else
    *low = mp_gather_at(base, offsets);
    *high = mp_gather_at((const float *)base + 4, offsets);
#endif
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
    mp_f32v quads[4] = {a, b, c, d};
    mp_f32v_transpose_quads(quads);
    for (size_t lane = 0; lane < MP_LANES; lane++) {
        memcpy((char *)base + stride * lane, (const char *)&quads[lane % 4] + 16 * (lane / 4), 16);
    }
}

#endif
