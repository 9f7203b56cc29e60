/* The "over" operator: a straight-alpha RGBA8 colour over a premultiplied one, rounded, two channels at a
 * time. The macros work on one unsigned colour or on a vector of them. */
#ifndef MP_OVER_H
#define MP_OVER_H

#define MP_TWO_CHANNELS(color) (0x00ff00ffU & (color))
#define MP_MIXED(above, below, alpha)                                                                        \
    (MP_TWO_CHANNELS(above) * (alpha) + MP_TWO_CHANNELS(below) * (255 - (alpha)) + 0x00800080U)
#define MP_BY_255(sum) MP_TWO_CHANNELS(((sum) + MP_TWO_CHANNELS((sum) >> 8)) >> 8)
#define MP_OVER(color, below)                                                                                \
    (MP_BY_255(MP_MIXED(color, below, (color) >> 24)) |                                                      \
     MP_BY_255(MP_MIXED((color) >> 8 | 0x00ff0000U, (below) >> 8, (color) >> 24)) << 8)

#endif
