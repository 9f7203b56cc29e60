/* Vectors as wide as the level being compiled, for *.simd.c files.
 *
 * Every operation here rounds as its scalar form does, so results don't depend on the width.
 * Comparing two vectors gives a mask: an integer vector with all bits of a lane set, or none. */
#ifndef MP_VECTOR_H
#define MP_VECTOR_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#define MP_VECTOR_BYTES 64
#define MP_X86(operation) _mm512_##operation
#elif defined(__AVX2__)
#define MP_VECTOR_BYTES 32
#define MP_X86(operation) _mm256_##operation
#elif defined(__SSE2__)
#define MP_VECTOR_BYTES 16
#define MP_X86(operation) _mm_##operation
#else
#define MP_VECTOR_BYTES 16
#endif

#ifdef MP_X86
#include <immintrin.h>
#endif

enum { MP_F32_LANES = MP_VECTOR_BYTES / 4, MP_F64_LANES = MP_VECTOR_BYTES / 8 };

typedef float mp_f32v __attribute__((vector_size(MP_VECTOR_BYTES)));
typedef double mp_f64v __attribute__((vector_size(MP_VECTOR_BYTES)));
typedef int32_t mp_i32v __attribute__((vector_size(MP_VECTOR_BYTES)));
typedef uint32_t mp_u32v __attribute__((vector_size(MP_VECTOR_BYTES)));
typedef __typeof__((mp_f64v){0} < (mp_f64v){0}) mp_i64v;

typedef float mp_f32x4 __attribute__((vector_size(16)));

/* Loads and stores need no alignment. */
static inline mp_f32x4 mp_f32x4_load(const float *from) {
    mp_f32x4 value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void mp_f32x4_store(float *to, mp_f32x4 value) {
    memcpy(to, &value, sizeof value);
}

static inline void mp_f32x4_store_xyz(float *to, mp_f32x4 value) {
    to[2] = value[2];
    memcpy(to, &value, 2 * sizeof *to);
}

static inline mp_f32v mp_f32v_load(const float *from) {
    mp_f32v value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* Loads four floats from each of MP_F32_LANES / 4 addresses. */
static inline mp_f32v mp_f32v_load_quads(const float *const *from) {
#if defined(__AVX512F__)
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu2_m128(from[1], from[0])),
                              _mm256_loadu2_m128(from[3], from[2]), 1);
#elif defined(__AVX2__)
    return _mm256_loadu2_m128(from[1], from[0]);
#else
    return mp_f32v_load(from[0]);
#endif
}

static inline mp_f64v mp_f64v_load(const double *from) {
    mp_f64v value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void mp_f32v_store(float *to, mp_f32v value) {
    memcpy(to, &value, sizeof value);
}

static inline void mp_f64v_store(double *to, mp_f64v value) {
    memcpy(to, &value, sizeof value);
}

static inline mp_f32v mp_f32v_splat(float value) {
    return value - (mp_f32v){0};
}

static inline mp_f64v mp_f64v_splat(double value) {
    return value - (mp_f64v){0};
}

static inline mp_f32v mp_f32v_select(mp_i32v mask, mp_f32v yes, mp_f32v no) {
    return (mp_f32v)((mask & (mp_i32v)yes) | (~mask & (mp_i32v)no));
}

static inline mp_f64v mp_f64v_select(mp_i64v mask, mp_f64v yes, mp_f64v no) {
    return (mp_f64v)((mask & (mp_i64v)yes) | (~mask & (mp_i64v)no));
}

/* Minimum and maximum give `b` where either is NaN. */
static inline mp_f32v mp_f32v_min(mp_f32v a, mp_f32v b) {
#ifdef MP_X86
    return MP_X86(min_ps)(a, b);
#else
    return mp_f32v_select(a < b, a, b);
#endif
}

static inline mp_f32v mp_f32v_max(mp_f32v a, mp_f32v b) {
#ifdef MP_X86
    return MP_X86(max_ps)(a, b);
#else
    return mp_f32v_select(a > b, a, b);
#endif
}

static inline mp_f64v mp_f64v_min(mp_f64v a, mp_f64v b) {
#ifdef MP_X86
    return MP_X86(min_pd)(a, b);
#else
    return mp_f64v_select(a < b, a, b);
#endif
}

static inline mp_f64v mp_f64v_max(mp_f64v a, mp_f64v b) {
#ifdef MP_X86
    return MP_X86(max_pd)(a, b);
#else
    return mp_f64v_select(a > b, a, b);
#endif
}

static inline mp_f32v mp_f32v_sqrt(mp_f32v value) {
#ifdef MP_X86
    return MP_X86(sqrt_ps)(value);
#else
    for (int lane = 0; lane < MP_F32_LANES; lane++) {
        value[lane] = sqrtf(value[lane]);
    }
    return value;
#endif
}

static inline mp_f64v mp_f64v_sqrt(mp_f64v value) {
#ifdef MP_X86
    return MP_X86(sqrt_pd)(value);
#else
    for (int lane = 0; lane < MP_F64_LANES; lane++) {
        value[lane] = sqrt(value[lane]);
    }
    return value;
#endif
}

/* Transposes 4×4 blocks in place. Each block is the same quad (group of four lanes) of all four vectors. */
static inline void mp_f32v_transpose_quads(mp_f32v rows[4]) {
    mp_f32v a = rows[0], b = rows[1], c = rows[2], d = rows[3];
#ifdef MP_X86
    mp_f32v low_ab = MP_X86(unpacklo_ps)(a, b), high_ab = MP_X86(unpackhi_ps)(a, b);
    mp_f32v low_cd = MP_X86(unpacklo_ps)(c, d), high_cd = MP_X86(unpackhi_ps)(c, d);
    rows[0] = MP_X86(shuffle_ps)(low_ab, low_cd, 0x44);
    rows[1] = MP_X86(shuffle_ps)(low_ab, low_cd, 0xee);
    rows[2] = MP_X86(shuffle_ps)(high_ab, high_cd, 0x44);
    rows[3] = MP_X86(shuffle_ps)(high_ab, high_cd, 0xee);
#else
    for (int lane = 0; lane < 4; lane++) {
        rows[lane] = (mp_f32v){a[lane], b[lane], c[lane], d[lane]};
    }
#endif
}

#ifdef MP_X86
static inline void mp_stream_float(float *to, const float *from) {
    int bits;
    memcpy(&bits, from, sizeof bits);
    _mm_stream_si32((int *)to, bits);
}
#endif

/* Copies with non-temporal stores, which bypass the cache. Call mp_finish_streaming after the last copy. */
static inline void mp_stream_floats(float *to, const float *from, size_t count) {
    size_t done = 0;
#ifdef MP_X86
    for (; done < count && (uintptr_t)(to + done) % MP_VECTOR_BYTES; done++) {
        mp_stream_float(to + done, from + done);
    }
    for (; done + MP_F32_LANES <= count; done += MP_F32_LANES) {
        MP_X86(stream_ps)(to + done, mp_f32v_load(from + done));
    }
    for (; done < count; done++) {
        mp_stream_float(to + done, from + done);
    }
#endif
    memcpy(to + done, from + done, (count - done) * sizeof *to);
}

static inline void mp_finish_streaming(void) {
#ifdef MP_X86
    _mm_sfence();
#endif
}

/* Bit i of the result is set where lane i of the mask is. */
static inline unsigned mp_i32v_bits(mp_i32v mask) {
#if defined(__AVX512F__)
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(MP_X86)
    return (unsigned)MP_X86(movemask_ps)((mp_f32v)mask);
#else
    unsigned bits = 0;
    for (int lane = 0; lane < MP_F32_LANES; lane++) {
        bits |= (unsigned)(mask[lane] < 0) << lane;
    }
    return bits;
#endif
}

static inline unsigned mp_i64v_bits(mp_i64v mask) {
#if defined(__AVX512F__)
    return _mm512_movepi64_mask((__m512i)mask);
#elif defined(MP_X86)
    return (unsigned)MP_X86(movemask_pd)((mp_f64v)mask);
#else
    return (unsigned)(mask[0] < 0) | (unsigned)(mask[1] < 0) << 1;
#endif
}

#endif
