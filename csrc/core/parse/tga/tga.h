/* Truevision TGA images, versions 1 and 2. */
#ifndef MP_TGA_H
#define MP_TGA_H

#include <stdint.h>

#include "core/base/runtime.h"

typedef enum { MP_TGA_MAPPED = 1, MP_TGA_COLOR = 2, MP_TGA_GREY = 3 } mp_tga_kind;
typedef enum { MP_TGA_OPAQUE, MP_TGA_STRAIGHT, MP_TGA_PREMULTIPLIED } mp_tga_alpha;

/* A parsed header. It borrows the file's bytes. */
typedef struct {
    size_t width, height;

    const uint8_t *bytes;
    size_t size;
    mp_tga_kind kind;
    mp_tga_alpha alpha;
    bool compressed, top_first, right_first;
    unsigned pixel_bits, entry_bits;
    size_t first_entry, entries; /* of the colour map */
    size_t map_offset, pixel_offset;
} mp_tga;

/* Parses the header, and checks it against the size limit and the file's length. Allocates nothing. */
mp_status mp_tga_open(mp_tga *image, const uint8_t *bytes, size_t size, mp_error *error);

/* Fills `rgba` (height, width, 4), top row first, with straight alpha. */
mp_status mp_tga_decode(const mp_runtime *runtime, uint8_t *rgba, const mp_tga *image, mp_error *error);

#endif
