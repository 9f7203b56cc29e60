/* Trilinear texture filtering, with one pixel in each lane. */
#ifndef MP_FILTER_H
#define MP_FILTER_H

#include "core/raster/shading/mipmap.h"
#include "core/raster/simd/records.h"

typedef uint16_t mp_u16v __attribute__((vector_size(MP_VECTOR_BYTES)));

/* RGBA8 colours widened to 16 bits a channel for multiplying: red and blue, then green and alpha. */
typedef struct {
    mp_u16v even, odd;
} mp_texels;

/* The 2×2 texels around a point. */
typedef struct {
    mp_offsets rows[2];
    mp_i32v across, down; /* in 256ths */
} mp_footprint;

/* The texels that one lookup reads. Locating them is a separate step from reading them, so that the loads
 * don't stall on the arithmetic. */
typedef struct {
    mp_footprint fine, coarse;
    mp_i32v weight; /* of the coarse level, in 256ths; `coarse` is unset if all lanes are 0 */
} mp_lookup;

MP_INLINE mp_texels mp_spread_texels(mp_f32v colors) {
    return (mp_texels){(mp_u16v)colors & 255, (mp_u16v)colors >> 8};
}

/* `weight` is in 256ths. The products may wrap around, which is harmless since the true result fits. */
MP_INLINE mp_texels mp_mix_texels(mp_texels from, mp_texels to, mp_i32v weight) {
    mp_u16v both = (mp_u16v)(weight | weight << 16);
    return (mp_texels){(from.even + (((to.even - from.even) * both + 128) >> 8)) & 255,
                       (from.odd + (((to.odd - from.odd) * both + 128) >> 8)) & 255};
}

MP_INLINE mp_f32v mp_fraction(mp_f32v value) {
    mp_f32v bounded = mp_clamp(value, -0x1p30f, 0x1p30f), part = bounded - mp_to_floats(mp_to_ints(bounded));
    return part + (mp_f32v)((part < 0) & (mp_i32v)mp_f32v_splat(1));
}

/* Wraps any texture coordinate into [0, 1]. */
MP_INLINE mp_f32v mp_wrapped(mp_f32v coordinate, mp_wrap wrap) {
    if (wrap == MP_CLAMP) {
        return mp_clamp(coordinate, 0, 1);
    }
    return wrap == MP_REPEAT ? mp_fraction(coordinate)
                             : 1 - mp_magnitude(2 * mp_fraction(coordinate * 0.5f) - 1);
}

/* A position in 256ths of a texel from the centre of the border texel. Lanes in `snap` move to the nearest
 * texel's centre. */
MP_INLINE mp_i32v mp_texel_position(mp_f32v coordinate, mp_i32v size, mp_i32v snap) {
    mp_i32v from_edge = mp_to_ints(coordinate * mp_to_floats(size << 8));
    return mp_ints_select(snap, mp_ints_min(from_edge + 256, size << 8) & ~255, from_edge + 128);
}

MP_INLINE mp_records mp_load_levels(const mp_mipmap *mipmap, mp_i32v levels) {
    if (!mp_i32v_bits(levels != levels[0])) {
        const mp_mip_level *level = &mipmap->levels[levels[0]];
        return (mp_records){{(mp_f32v)mp_ints_splat(level->start), (mp_f32v)mp_ints_splat(level->pitch),
                             (mp_f32v)mp_ints_splat(level->width), (mp_f32v)mp_ints_splat(level->height)}};
    }
    return mp_gather(mipmap->levels, sizeof *mipmap->levels, levels);
}

/* The mipmap level, in 256ths. `steps` is the change in u and v per pixel along x, and then along y. */
MP_INLINE mp_i32v mp_level_of_detail(const mp_mipmap *mipmap, const mp_f32v steps[2][2]) {
    mp_f32v squared[2];
    for (int axis = 0; axis < 2; axis++) {
        mp_f32v across = steps[axis][0] * (float)mipmap->levels[0].width;
        mp_f32v down = steps[axis][1] * (float)mipmap->levels[0].height;
        squared[axis] = across * across + down * down;
    }
    /* A float's bits are its logarithm to within 0.09, and the square root halves that. */
    mp_f32v longest = mp_clamp(mp_f32v_max(squared[0], squared[1]), 1, (float)(1 << 2 * mipmap->last_level));
    return ((mp_i32v)longest - (mp_i32v)mp_f32v_splat(1)) >> 16;
}

MP_INLINE void mp_locate_footprint(mp_footprint *out, const mp_mipmap *mipmap, mp_i32v levels,
                                   const mp_f32v uv[2], mp_i32v snap) {
    mp_records level = mp_load_levels(mipmap, levels);
    mp_i32v start = (mp_i32v)level.field[0], pitch = (mp_i32v)level.field[1];
    mp_i32v x = mp_texel_position(uv[0], (mp_i32v)level.field[2], snap);
    mp_i32v y = mp_texel_position(uv[1], (mp_i32v)level.field[3], snap);
    mp_i32v top_left = start + (y >> 8) * pitch + (x >> 8);
    mp_ints_store(out->rows[0].words, top_left);
    mp_ints_store(out->rows[1].words, top_left + pitch);
    out->across = x & 255;
    out->down = y & 255;
}

MP_INLINE void mp_locate_texels(mp_lookup *out, const mp_mipmap *mipmap, const mp_f32v at[2],
                                const mp_f32v steps[2][2]) {
    const mp_f32v uv[2] = {mp_wrapped(at[0], mipmap->wrap[0]), mp_wrapped(at[1], mipmap->wrap[1])};
    mp_i32v detail = mp_level_of_detail(mipmap, steps), none = {0};
    mp_locate_footprint(&out->fine, mipmap, detail >> 8, uv, mipmap->nearest ? detail == 0 : none);
    out->weight = detail & 255;
    if (mp_i32v_bits(out->weight != 0)) {
        mp_i32v coarser = mp_ints_min((detail >> 8) + 1, mp_ints_splat(mipmap->last_level));
        mp_locate_footprint(&out->coarse, mipmap, coarser, uv, none);
    }
}

MP_INLINE mp_texels mp_bilinear(const mp_mipmap *mipmap, const mp_footprint *footprint) {
    mp_texels rows[2];
    for (int row = 0; row < 2; row++) {
        mp_records pair = mp_gather_at(mipmap->texels, &footprint->rows[row]);
        rows[row] = mp_mix_texels(mp_spread_texels(pair.field[0]), mp_spread_texels(pair.field[1]),
                                  footprint->across);
    }
    return mp_mix_texels(rows[0], rows[1], footprint->down);
}

/* Returns RGBA8 colours. */
MP_INLINE mp_i32v mp_trilinear(const mp_mipmap *mipmap, const mp_lookup *lookup) {
    mp_texels color = mp_bilinear(mipmap, &lookup->fine);
    if (mp_i32v_bits(lookup->weight != 0)) {
        color = mp_mix_texels(color, mp_bilinear(mipmap, &lookup->coarse), lookup->weight);
    }
    return (mp_i32v)(color.even | color.odd << 8);
}

#endif
