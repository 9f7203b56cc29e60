#include "core/parse/text/numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DECISIVE_DIGITS = 767,  /* beyond these, only whether any digit isn't 0 can change a double's rounding */
    LARGEST_FIVE_POWER = 27 /* the largest n for which 5^n fits 64 bits */
};

#define EXPONENT_BOUND (INT64_MAX / 4)

/* If the text at `at` matches the lower-case `word`, ignoring case, returns its end. Otherwise NULL. */
static const char *scan_word(const char *at, const char *end, const char *word) {
    for (; *word; at++, word++) {
        if (at == end || (*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) != *word) {
            return NULL;
        }
    }
    return at;
}

/* Longer spellings come before their prefixes. */
static const char *scan_non_finite(const char *at, const char *end, double *value) {
    static const struct {
        char word[12];
        double value;
    } spellings[] = {
        {"infinity", INFINITY}, {"inf", INFINITY}, {"nan(ind)", NAN}, {"nan(snan)", NAN}, {"nan", NAN}};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        const char *stop = scan_word(at, end, spellings[i].word);
        if (stop) {
            *value = spellings[i].value;
            return stop;
        }
    }
    return NULL;
}

static const char *scan_exponent(const char *at, const char *end, int64_t *exponent) {
    const char *stop = at < end && (*at | 0x20) == 'e' ? mp_scan_integer(at + 1, end, exponent) : NULL;
    return stop ? stop : at;
}

/* Scans what follows "1.#". MSVC pads the word with zeros, or rounds it like digits: "1.#IO", "1.#J". */
static const char *scan_msvc_tail(const char *at, const char *end, double *value) {
    bool infinite = scan_word(at, end, "inf");
    while (at < end && (mp_is_digit(*at) || (*at >= 'A' && *at <= 'Z'))) {
        at++;
    }
    int64_t ignored = 0;
    *value = infinite ? INFINITY : NAN;
    return scan_exponent(at, end, &ignored);
}

/* digits / 10^power, correctly rounded: a nonzero remainder sets the quotient's last bit, as a sticky bit. */
static double divide_exactly(uint64_t digits, int power) {
    uint64_t divisor = 1;
    for (int i = 0; i < power; i++) {
        divisor *= 5;
    }
    int digits_shift = __builtin_clzll(digits), divisor_shift = __builtin_clzll(divisor);
    __uint128_t dividend = (__uint128_t)(digits << digits_shift) << 63;
    divisor <<= divisor_shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= (__uint128_t)quotient * divisor != dividend;
    return ldexp((double)quotient, divisor_shift - digits_shift - 63 - power);
}

/* strtod rounds correctly. It is given no decimal point, so the locale can't affect it. */
static double convert_with_library(const char *at, const char *end, int64_t exponent) {
    char text[DECISIVE_DIGITS + 32];
    size_t length = 0;
    bool inexact = false;
    for (; at < end; at++) {
        if (mp_is_digit(*at) && length < DECISIVE_DIGITS) {
            text[length++] = *at;
        } else if (mp_is_digit(*at)) {
            inexact |= *at != '0';
            exponent++;
        }
    }
    snprintf(text + length, sizeof text - length, "%de%lld", inexact, (long long)exponent - 1);
    return strtod(text, NULL);
}

/* The digits from `at` to `end`, ignoring a point among them, times 10^exponent. `digits` is their value. */
static double convert(const char *at, const char *end, uint64_t digits, int64_t exponent) {
    while (at < end && (*at == '0' || !mp_is_digit(*at))) {
        at++;
    }
    if (at == end) {
        return 0;
    }
    if (end - at <= MP_SAFE_DIGITS && exponent <= 0 && exponent >= -LARGEST_FIVE_POWER) {
        return divide_exactly(digits, (int)-exponent);
    }
    return convert_with_library(at, end, exponent);
}

static const char *scan_unsigned(const char *first, const char *end, bool comma, double *value) {
    uint64_t digits = 0;
    const char *point = mp_scan_digits(first, end, &digits), *last = point;
    if (end - point > 1 && point > first && point[1] == '#' && mp_is_decimal_point(point, end, comma)) {
        return scan_msvc_tail(point + 2, end, value);
    }
    int64_t decimals = 0, exponent = 0;
    if (mp_is_decimal_point(point, end, comma)) {
        last = mp_scan_digits(point + 1, end, &digits);
        decimals = last - point - 1;
    }
    if (point == first && decimals == 0) {
        return scan_non_finite(first, end, value);
    }
    const char *stop = scan_exponent(last, end, &exponent);
    if (llabs(exponent) > EXPONENT_BOUND) {
        exponent = exponent < 0 ? -EXPONENT_BOUND : EXPONENT_BOUND;
    }
    *value = convert(first, last, digits, exponent - decimals);
    return stop;
}

const char *mp_scan_any_double(const char *at, const char *end, bool comma, double *value) {
    bool negative;
    double size = 0;
    const char *stop = scan_unsigned(mp_scan_sign(at, end, &negative), end, comma, &size);
    *value = negative ? -size : size;
    return stop;
}
