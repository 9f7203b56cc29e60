/* For *.simd.c files: logarithms and exponentials, accurate to about 1 ulp and the same on every machine. */
#ifndef MP_ELEMENTARY_H
#define MP_ELEMENTARY_H

#include "core/base/vector.h"

typedef uint64_t mp_u64v __attribute__((vector_size(MP_VECTOR_BYTES)));

/* ln 2 as the sum of two parts. The first has few enough bits that its product with any exponent is exact. */
#define MP_LN2_HIGH 0x1.62e42feep-1
#define MP_LN2_LOW 0x1.a39ef35793c76p-33

/* Evaluates a polynomial, constant coefficient first, as two independent chains. `count` must be even. */
static inline mp_f64v mp_polynomial(const double *coefficients, int count, mp_f64v x) {
    mp_f64v square = x * x, even = mp_f64v_splat(coefficients[count - 2]);
    mp_f64v odd = mp_f64v_splat(coefficients[count - 1]);
    for (int i = count - 4; i >= 0; i -= 2) {
        even = even * square + coefficients[i];
        odd = odd * square + coefficients[i + 1];
    }
    return even + x * odd;
}

/* The natural logarithm of a finite x ≥ 0. Below 1e-308 it gives about -709.
 * With x = 2^n (1 + f) and s = f / (2 + f), it is n ln 2 + 2 artanh s. */
static inline mp_f64v mp_f64v_log(mp_f64v x) {
    static const double SERIES[] = {2. / 3,  2. / 5,  2. / 7,  2. / 9,  2. / 11,
                                    2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21};
    const mp_u64v one = (mp_u64v)mp_f64v_splat(1), root_half = (mp_u64v)mp_f64v_splat(0.7071067811865476);
    mp_u64v exponent = ((mp_u64v)x + (one - root_half)) >> 52;
    mp_f64v n = (mp_f64v)(exponent | (mp_u64v)mp_f64v_splat(0x1p52)) - (0x1p52 + 1023);
    mp_f64v f = (mp_f64v)((mp_u64v)x - (exponent << 52) + one) - 1, s = f / (2 + f);
    mp_f64v rest = s * (f - s * s * mp_polynomial(SERIES, 10, s * s));
    return n * MP_LN2_HIGH + (f - (rest - n * MP_LN2_LOW));
}

/* e^x for x ≤ 0. Below -700 it gives 0. With x = n ln 2 + r, it is 2^n times a Taylor series in r. */
static inline mp_f64v mp_f64v_exp(mp_f64v x) {
    static const double SERIES[] = {1. / 2,       1. / 6,        1. / 24,        1. / 120,
                                    1. / 720,     1. / 5040,     1. / 40320,     1. / 362880,
                                    1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800};
    const double rounder = 0x1.8p52 + 1023; /* leaves n + 1023 in the lowest bits */
    mp_f64v biased = x * 1.4426950408889634 + rounder, n = biased - rounder;
    mp_f64v r = (x - n * MP_LN2_HIGH) - n * MP_LN2_LOW;
    mp_f64v value = (1 + (r + r * r * mp_polynomial(SERIES, 12, r))) * (mp_f64v)((mp_u64v)biased << 52);
    return mp_f64v_select(x > -700, value, (mp_f64v){0});
}

#endif
