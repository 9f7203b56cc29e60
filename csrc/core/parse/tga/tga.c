#include "core/parse/tga/tga.h"

#include <string.h>

#include "core/base/limits.h"

enum { HEADER_BYTES = 18, FOOTER_BYTES = 26, EXTENSION_BYTES = 495, COMPRESSED = 8, LONGEST_PACKET = 128 };
enum { ALPHA_BITS = 0x0f, RIGHT_FIRST = 0x10, TOP_FIRST = 0x20 };
enum { ATTRIBUTE_ALPHA = 3, ATTRIBUTE_PREMULTIPLIED = 4 };

typedef struct {
    uint8_t red, green, blue, alpha;
} color;

/* The decoder's position. A run-length packet may continue into the next row. */
typedef struct {
    size_t offset, left_in_packet;
    bool repeating;
} stream;

static size_t read_u16(const uint8_t *bytes) {
    return bytes[0] | (size_t)bytes[1] << 8;
}

static size_t bytes_for(unsigned bits) {
    return (bits + 7) / 8;
}

static bool is_color_depth(unsigned bits) {
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

static mp_status fail_at(mp_error *error, size_t offset, const char *cause, size_t value) {
    return mp_fail_at(error, offset, MP_BAD_FORMAT, "%s %zu", cause, value);
}

static mp_status cut_off(const mp_tga *image, mp_error *error) {
    return mp_fail_at(error, image->size, MP_BAD_FORMAT, "the TGA file ends before its %zu x %zu pixels do",
                      image->width, image->height);
}

/* The last byte of a version 2 file's extension area, or -1 where there is none. */
static int attribute_type(const uint8_t *bytes, size_t size) {
    static const char signature[] = "TRUEVISION-XFILE.";
    if (size < HEADER_BYTES + EXTENSION_BYTES + FOOTER_BYTES ||
        memcmp(bytes + size - sizeof signature, signature, sizeof signature) != 0) {
        return -1;
    }
    const uint8_t *footer = bytes + size - FOOTER_BYTES;
    size_t start = read_u16(footer) | read_u16(footer + 2) << 16;
    bool present = start >= HEADER_BYTES && start <= size - FOOTER_BYTES - EXTENSION_BYTES &&
                   read_u16(bytes + start) >= EXTENSION_BYTES;
    return present ? bytes[start + EXTENSION_BYTES - 1] : -1;
}

static mp_tga_alpha alpha_of(const mp_tga *image) {
    int attribute = attribute_type(image->bytes, image->size);
    /* The descriptor's alpha bits describe a pixel, so they say nothing about a colour map's entries. */
    bool declared = (image->bytes[17] & ALPHA_BITS) != 0 || image->kind == MP_TGA_GREY ||
                    (image->kind == MP_TGA_MAPPED && image->entry_bits == 32);
    if (!declared || (attribute >= 0 && attribute < ATTRIBUTE_ALPHA)) {
        return MP_TGA_OPAQUE;
    }
    return attribute == ATTRIBUTE_PREMULTIPLIED ? MP_TGA_PREMULTIPLIED : MP_TGA_STRAIGHT;
}

static mp_status check_header(const mp_tga *image, mp_error *error) {
    if (image->kind < MP_TGA_MAPPED || image->kind > MP_TGA_GREY) {
        return fail_at(error, 2, "unsupported TGA image type", image->bytes[2]);
    }
    if (image->bytes[1] > 1) {
        return fail_at(error, 1, "unsupported TGA colour map type", image->bytes[1]);
    }
    if (image->kind == MP_TGA_MAPPED && !is_color_depth(image->entry_bits)) {
        return fail_at(error, 7, "unsupported number of bits in a TGA colour map:", image->entry_bits);
    }
    unsigned bits = image->pixel_bits;
    if (image->kind == MP_TGA_COLOR ? !is_color_depth(bits) : bits != 8 && bits != 16) {
        return fail_at(error, 16, "unsupported number of bits in a TGA pixel:", bits);
    }
    if (!image->width || !image->height) {
        return fail_at(error, 12, "the TGA image has a side of", 0);
    }
    if (image->width > MP_MAX_TEXTURE_SIDE || image->height > MP_MAX_TEXTURE_SIDE) {
        return mp_fail(error, MP_OVER_LIMIT, "%zu x %zu pixels is past the limit of %d a side", image->width,
                       image->height, MP_MAX_TEXTURE_SIDE);
    }
    size_t pixels = image->width * image->height;
    size_t least = image->compressed ? mp_chunks(pixels, LONGEST_PACKET) * (1 + bytes_for(bits))
                                     : pixels * bytes_for(bits);
    return image->pixel_offset + least > image->size ? cut_off(image, error) : MP_OK;
}

mp_status mp_tga_open(mp_tga *image, const uint8_t *bytes, size_t size, mp_error *error) {
    if (size < HEADER_BYTES) {
        return fail_at(error, size, "the TGA file ends inside its header, after byte", size);
    }
    *image = (mp_tga){
        .width = read_u16(bytes + 12),
        .height = read_u16(bytes + 14),
        .bytes = bytes,
        .size = size,
        .kind = (mp_tga_kind)(bytes[2] & ~COMPRESSED),
        .compressed = bytes[2] & COMPRESSED,
        .top_first = bytes[17] & TOP_FIRST,
        .right_first = bytes[17] & RIGHT_FIRST,
        .pixel_bits = bytes[16],
        .entry_bits = bytes[7],
        .first_entry = read_u16(bytes + 3),
        .entries = bytes[1] ? read_u16(bytes + 5) : 0,
        .map_offset = HEADER_BYTES + bytes[0],
    };
    image->pixel_offset = image->map_offset + image->entries * bytes_for(image->entry_bits);
    image->alpha = alpha_of(image);
    return check_header(image, error);
}

static uint8_t from_five_bits(size_t bits) {
    return (uint8_t)((bits & 31) * 255 / 31);
}

static color read_color(const uint8_t *bytes, unsigned bits) {
    if (bits > 16) {
        return (color){bytes[2], bytes[1], bytes[0], bits == 32 ? bytes[3] : 255};
    }
    size_t packed = read_u16(bytes);
    return (color){from_five_bits(packed >> 10), from_five_bits(packed >> 5), from_five_bits(packed),
                   bits == 15 || packed >> 15 ? 255 : 0};
}

static uint8_t divided(uint8_t value, uint8_t alpha) {
    return (uint8_t)mp_min_size(255, (value * 255U + alpha / 2U) / alpha);
}

static color with_straight_alpha(color stored, mp_tga_alpha alpha) {
    if (alpha == MP_TGA_OPAQUE) {
        stored.alpha = 255;
    } else if (alpha == MP_TGA_PREMULTIPLIED && stored.alpha) {
        stored.red = divided(stored.red, stored.alpha);
        stored.green = divided(stored.green, stored.alpha);
        stored.blue = divided(stored.blue, stored.alpha);
    }
    return stored;
}

static mp_status read_pixel(color *pixel, const mp_tga *image, size_t offset, mp_error *error) {
    const uint8_t *bytes = image->bytes + offset;
    bool wide = image->pixel_bits == 16;
    if (image->kind == MP_TGA_COLOR) {
        *pixel = read_color(bytes, image->pixel_bits);
    } else if (image->kind == MP_TGA_GREY) {
        *pixel = (color){bytes[0], bytes[0], bytes[0], wide ? bytes[1] : 255};
    } else {
        size_t index = wide ? read_u16(bytes) : bytes[0], entry = index - image->first_entry;
        if (entry >= image->entries) {
            return fail_at(error, offset, "the TGA colour map has no entry", index);
        }
        *pixel = read_color(image->bytes + image->map_offset + entry * bytes_for(image->entry_bits),
                            image->entry_bits);
    }
    *pixel = with_straight_alpha(*pixel, image->alpha);
    return MP_OK;
}

static mp_status read_row(color *row, const mp_tga *image, stream *from, mp_error *error) {
    size_t step = bytes_for(image->pixel_bits);
    for (size_t x = 0; x < image->width; x++) {
        if (!from->left_in_packet && from->offset < image->size) {
            uint8_t packet = image->bytes[from->offset++];
            from->repeating = packet >= LONGEST_PACKET;
            from->left_in_packet = packet % LONGEST_PACKET + 1;
        }
        if (from->offset + step > image->size) {
            return cut_off(image, error);
        }
        color *pixel = &row[image->right_first ? image->width - 1 - x : x];
        mp_status status = read_pixel(pixel, image, from->offset, error);
        if (status != MP_OK) {
            return status;
        }
        if (--from->left_in_packet == 0 || !from->repeating) {
            from->offset += step;
        }
    }
    return MP_OK;
}

/* Makes a fully transparent image opaque. Many programs declare a 16-bit pixel's spare bit as alpha, but
 * never set it. */
static void show_if_all_clear(color *pixels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (pixels[i].alpha) {
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        pixels[i].alpha = 255;
    }
}

mp_status mp_tga_decode(const mp_runtime *runtime, uint8_t *rgba, const mp_tga *image, mp_error *error) {
    color *pixels = (color *)rgba;
    size_t count = image->width * image->height;
    stream from = {.offset = image->pixel_offset, .left_in_packet = image->compressed ? 0 : count};
    for (size_t y = 0; y < image->height; y++) {
        color *row = pixels + (image->top_first ? y : image->height - 1 - y) * image->width;
        mp_status status = mp_interrupted(runtime) ? MP_INTERRUPTED : read_row(row, image, &from, error);
        if (status != MP_OK) {
            return status;
        }
    }
    unsigned color_bits = image->kind == MP_TGA_MAPPED ? image->entry_bits : image->pixel_bits;
    if (image->kind != MP_TGA_GREY && color_bits == 16) {
        show_if_all_clear(pixels, count);
    }
    return MP_OK;
}
