/* For *.simd.c files: a * b + c with one rounding, whether or not the processor has an instruction for it. */
#ifndef MP_FUSED_H
#define MP_FUSED_H

#include "core/base/vector.h"

#if defined(__FMA__)

static inline mp_f64v mp_f64v_fma(mp_f64v a, mp_f64v b, mp_f64v c) {
    return MP_X86(fmadd_pd)(a, b, c);
}

#elif !defined(__SSE2__)

static inline mp_f64v mp_f64v_fma(mp_f64v a, mp_f64v b, mp_f64v c) {
    return (mp_f64v){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
}

#else /* SSE2 without FMA: this is far faster than the C library's fma (Boldo and Melquiond, 2008). */

/* A number that is exactly high + low. */
typedef struct {
    mp_f64v high, low;
} mp_f64v_pair;

static inline mp_f64v_pair mp_halves(mp_f64v value) {
    mp_f64v scaled = value * (0x1p27 + 1), high = scaled - (scaled - value);
    return (mp_f64v_pair){high, value - high};
}

static inline mp_f64v_pair mp_exact_product(mp_f64v a, mp_f64v b) {
    mp_f64v_pair x = mp_halves(a), y = mp_halves(b);
    mp_f64v product = a * b;
    return (mp_f64v_pair){product,
                          x.high * y.high - product + x.high * y.low + x.low * y.high + x.low * y.low};
}

static inline mp_f64v_pair mp_exact_sum(mp_f64v a, mp_f64v b) {
    mp_f64v sum = a + b, from_b = sum - a;
    return (mp_f64v_pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

/* Rounds toward 0, and sets the last bit if that lost anything, so that a second rounding does no harm. */
static inline mp_f64v mp_rounded_to_odd(mp_f64v_pair value) {
    __m128i high = (__m128i)value.high, inexact = _mm_srli_epi64((__m128i)(value.low != 0), 63);
    __m128i too_far = _mm_srli_epi64(high ^ (__m128i)value.low, 63) & inexact;
    return (mp_f64v)((high - too_far) | inexact);
}

static inline mp_f64v mp_f64v_fma(mp_f64v a, mp_f64v b, mp_f64v c) {
    mp_f64v_pair product = mp_exact_product(a, b), sum = mp_exact_sum(c, product.high);
    return sum.high + mp_rounded_to_odd(mp_exact_sum(sum.low, product.low));
}

#endif

#endif
