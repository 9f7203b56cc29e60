/* Reading and writing numbers in binary files, whatever their alignment and the machine's byte order. */
#ifndef MP_BYTES_H
#define MP_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t mp_load_bits(const uint8_t *at, size_t size, bool big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++) {
        bits |= (uint64_t)at[i] << 8 * (big_endian ? size - 1 - i : i);
    }
    return bits;
}

static inline void mp_store_little(uint8_t *at, size_t size, uint64_t bits) {
    for (size_t i = 0; i < size; i++) {
        at[i] = (uint8_t)(bits >> 8 * i);
    }
}

/* The two's complement number in the low `size` bytes, from 1 to 8. */
static inline int64_t mp_bits_as_signed(uint64_t bits, size_t size) {
    uint64_t sign = (uint64_t)1 << (8 * size - 1) % 64;
    return (int64_t)((bits ^ sign) - sign);
}

/* The IEEE floating-point number of `size` bytes, 4 or 8, that has these bits. */
static inline double mp_bits_as_real(uint64_t bits, size_t size) {
    uint32_t low = (uint32_t)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &low, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return size == sizeof narrow ? narrow : wide;
}

#endif
