/* A texture's mipmap levels, laid out for filtering. */
#ifndef MP_MIPMAP_H
#define MP_MIPMAP_H

#include <stdint.h>

#include "core/base/runtime.h"

typedef enum { MP_REPEAT, MP_CLAMP, MP_MIRROR } mp_wrap;

enum { MP_MAX_MIP_LEVELS = 15 };

typedef struct {
    size_t width, height;  /* each from 1 to MP_MAX_TEXTURE_SIDE */
    const uint8_t *pixels; /* (height, width, 4) */
    mp_wrap wrap[2];       /* along u and v */
    bool nearest;          /* magnify without smoothing */
} mp_texture;

/* A level has a border of one texel, filled according to the wrap mode, so that any 2×2 footprint is two
 * pairs of adjacent texels. */
typedef struct {
    int32_t start, pitch; /* in texels, the border included */
    int32_t width, height;
} mp_mip_level;

/* Immutable after construction. */
typedef struct {
    mp_wrap wrap[2];
    bool nearest;
    int32_t last_level;
    mp_mip_level levels[MP_MAX_MIP_LEVELS];
    uint32_t texels[];
} mp_mipmap;

/* Sets `*result`, which the caller frees with free(), or NULL on failure. */
mp_status mp_mipmap_new(const mp_runtime *runtime, mp_mipmap **result, const mp_texture *texture);

#endif
