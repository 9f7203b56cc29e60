/* Plain integer loops, which compilers vectorise for each level. */
#include "core/video/yuv.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "red must be a pixel's lowest byte");

static uint32_t pixel_at(const uint8_t *row, size_t index) {
    uint32_t pixel;
    memcpy(&pixel, row + 4 * index, sizeof pixel);
    return pixel;
}

/* The coefficients are BT.709's, scaled to 219 and 224 levels, in units of 2^-16. Greys have no chroma. */
static void luma(uint8_t *restrict out, const uint8_t *restrict row, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t pixel = pixel_at(row, i);
        uint32_t r = pixel & 255, g = pixel >> 8 & 255, b = pixel >> 16 & 255;
        out[i] = (uint8_t)((11966 * r + 40254 * g + 4064 * b + (16 << 16) + (1 << 15)) >> 16);
    }
}

static void chroma(uint8_t *restrict blue, uint8_t *restrict red, const uint8_t *restrict upper,
                   const uint8_t *restrict lower, size_t count) {
    const uint32_t red_blue = 0xFF00FF, green = 0xFF00, middle = (128 << 18) + (1 << 17);
    for (size_t i = 0; i < count; i++) {
        uint32_t p = pixel_at(upper, 2 * i), q = pixel_at(upper, 2 * i + 1);
        uint32_t s = pixel_at(lower, 2 * i), t = pixel_at(lower, 2 * i + 1);
        uint32_t outer = (p & red_blue) + (q & red_blue) + (s & red_blue) + (t & red_blue);
        uint32_t g = ((p & green) + (q & green) + (s & green) + (t & green)) >> 8;
        uint32_t r = outer & 0xFFFF, b = outer >> 16;
        blue[i] = (uint8_t)((middle + 28784 * b - 6596 * r - 22188 * g) >> 18);
        red[i] = (uint8_t)((middle + 28784 * r - 26145 * g - 2639 * b) >> 18);
    }
}

const mp_yuv_kernels MP_SIMD_NAME(mp_yuv) = {luma, chroma};
