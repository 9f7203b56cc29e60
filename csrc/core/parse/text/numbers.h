/* Numbers in text, whatever the locale.
 *
 * A scanner reads from `at`, which it expects to be past any spaces, and never at or beyond `end`; the text
 * needs no terminator. It returns where the number stops, or NULL if none starts at `at`. What may follow a
 * number is the caller's business: "1.5x" scans as 1.5 and stops at the x. */
#ifndef MP_NUMBERS_H
#define MP_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "core/base/runtime.h"

/* Any number of this many digits fits 64 bits. */
enum { MP_SAFE_DIGITS = 19 };

static inline bool mp_is_digit(char letter) {
    return (unsigned char)(letter - '0') < 10;
}

/* The value of eight digits, one in each byte with the first in the lowest. Each multiplication joins
 * neighbours: into pairs, then fours, then all eight. */
static inline uint64_t mp_join_digits(uint64_t bytes) {
    uint64_t pairs = (bytes * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    uint64_t fours = (pairs * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return fours * (1 + (10000ULL << 32)) >> 32;
}

/* Appends the digits at `at` to `*digits`, which wraps around if they are too many. */
static inline const char *mp_scan_digits(const char *at, const char *end, uint64_t *digits) {
    static const uint32_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    const uint64_t each_byte = 0x0101010101010101;
    uint64_t value = *digits, bytes;
    /* Numbers vary in length, so the end of a loop over their digits would often be mispredicted. */
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && end - at >= 8) {
        memcpy(&bytes, at, sizeof bytes);
        bytes ^= '0' * each_byte;
        uint64_t not_digits = ((bytes + (0x80 - 10) * each_byte) | bytes) & 0x80 * each_byte;
        if (not_digits) {
            unsigned count = (unsigned)__builtin_ctzll(not_digits) / 8;
            *digits = value * tens[count] + mp_join_digits(bytes << 8 << (56 - 8 * count));
            return at + count;
        }
    }
    for (; at < end && mp_is_digit(*at); at++) {
        value = 10 * value + (uint64_t)(*at - '0');
    }
    *digits = value;
    return at;
}

static inline const char *mp_scan_sign(const char *at, const char *end, bool *negative) {
    int sign = at < end ? *at : 0;
    *negative = sign == '-';
    return at + ((sign == '-') | (sign == '+'));
}

/* Scans an optional sign and digits. A value too large for 64 bits becomes ±INT64_MAX. */
static inline const char *mp_scan_integer(const char *at, const char *end, int64_t *value) {
    bool negative;
    uint64_t digits = 0;
    const char *first = mp_scan_sign(at, end, &negative);
    const char *stop = mp_scan_digits(first, end, &digits);
    if (stop == first) {
        return NULL;
    }
    while (stop - first > MP_SAFE_DIGITS && *first == '0') {
        first++;
    }
    int64_t size = stop - first > MP_SAFE_DIGITS || digits > INT64_MAX ? INT64_MAX : (int64_t)digits;
    *value = negative ? -size : size;
    return stop;
}

/* Whether `at` is a decimal point. With `comma`, a comma before a digit counts too. */
static inline bool mp_is_decimal_point(const char *at, const char *end, bool comma) {
    return at < end &&
           (*at == '.' || (comma && *at == ',' && end - at > 1 && (mp_is_digit(at[1]) || at[1] == '#')));
}

/* The slow path of mp_scan_double, which handles every form. */
const char *mp_scan_any_double(const char *at, const char *end, bool comma, double *value);

/* Scans a decimal number, such as "-1.5e3", ".5" or "2.", and rounds it correctly. One too large becomes
 * infinite. It also accepts "nan", "nan(ind)", "inf" and "infinity" in any case, and MSVC's "-1.#IND00",
 * "1.#QNAN" and "1.#INF". */
static inline const char *mp_scan_double(const char *at, const char *end, bool comma, double *value) {
    static const double tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    bool negative;
    uint64_t digits = 0;
    const char *first = mp_scan_sign(at, end, &negative);
    const char *stop = mp_scan_digits(first, end, &digits);
    ptrdiff_t whole = stop - first, decimals = 0;
    if (mp_is_decimal_point(stop, end, comma)) {
        const char *fraction = stop + 1;
        stop = mp_scan_digits(fraction, end, &digits);
        decimals = stop - fraction;
    }
    /* Up to 15 digits and their power of ten are exact as doubles, so one division rounds correctly. */
    if ((size_t)(whole + decimals - 1) >= 15 || (stop < end && ((*stop | 0x20) == 'e' || *stop == '#'))) {
        return mp_scan_any_double(at, end, comma, value);
    }
    static const double signs[] = {1, -1}; /* a branch on the sign would be mispredicted half the time */
    *value = (double)(int64_t)digits / tens[decimals] * signs[negative];
    return stop;
}

/* The same, rounded again to single precision. */
static inline const char *mp_scan_float(const char *at, const char *end, bool comma, float *value) {
    double wide = 0;
    const char *stop = mp_scan_double(at, end, comma, &wide);
    *value = (float)wide;
    return stop;
}

typedef enum { MP_LIST_F32, MP_LIST_F64, MP_LIST_I32 } mp_list_type;

/* How many words the text has. Spaces and control characters separate them. */
size_t mp_count_words(const char *text, size_t size);

/* Reads each of the `count` words that mp_count_words found as one number; decimal commas are allowed.
 * MP_BAD_FORMAT quotes the first word that is anything else, with its line within the text. */
mp_status mp_scan_list(const mp_runtime *runtime, void *values, mp_list_type type, size_t count,
                       const char *text, size_t size, mp_error *error);

#endif
