/* Reading a shadow map: how much of the sun a point is denied, from 0 to 1. */
#ifndef MP_SHADOW_LOOKUP_H
#define MP_SHADOW_LOOKUP_H

#include "core/raster/ground/ground.h"
#include "core/raster/simd/records.h"

/* The first texel of a square of them, and how far the square has slid towards the next. */
typedef struct {
    mp_offsets first;
    mp_f32v slid[2];
} mp_window;

MP_INLINE void mp_set_window(mp_window *out, const mp_f32v at[2], int side, int32_t width, int32_t height) {
    mp_i32v whole[2];
    for (int axis = 0; axis < 2; axis++) {
        mp_f32v corner =
            mp_clamp(at[axis] - (float)(side - 1) / 2, 0, (float)((axis ? height : width) - side));
        whole[axis] = mp_to_ints(corner);
        out->slid[axis] = corner - mp_to_floats(whole[axis]);
    }
    mp_set_offsets(&out->first, whole[1] * width + whole[0], sizeof(float));
}

MP_INLINE mp_f32v mp_floor_shadow(const mp_shadow_map *map, const mp_f32v at[2]) {
    mp_window window;
    mp_set_window(&window, (const mp_f32v[]){at[0] / 2, at[1] / 2}, 2, map->width / 2, map->height / 2);
    mp_f32v rows[2];
    for (ptrdiff_t y = 0; y < 2; y++) {
        mp_records texels = mp_gather_at(map->soft + y * (map->width / 2), &window.first);
        rows[y] = texels.field[0] + window.slid[0] * (texels.field[1] - texels.field[0]);
    }
    return rows[0] + window.slid[1] * (rows[1] - rows[0]);
}

/* The sum over a window three texels wide, which has slid along four. */
MP_INLINE mp_f32v mp_window_sum(const mp_f32v taps[4], mp_f32v slid) {
    return taps[0] + taps[1] + taps[2] + slid * (taps[3] - taps[0]);
}

MP_INLINE mp_f32v mp_surface_shadow(const mp_shadow_map *map, const mp_f32v at[3]) {
    mp_window window;
    mp_set_window(&window, at, 4, map->width, map->height);
    mp_f32v rows[4], height = mp_f32v_max(at[2], (mp_f32v){0});
#pragma GCC unroll 4
    for (ptrdiff_t y = 0; y < 4; y++) {
        mp_records solid = mp_gather_at(map->solid + y * map->width, &window.first), taps;
        for (int x = 0; x < 4; x++) {
            taps.field[x] = (mp_f32v)((solid.field[x] > height) & (mp_i32v)mp_f32v_splat(1));
        }
        if (map->veil) {
            mp_records veil = mp_gather_at(map->veil + y * map->width, &window.first);
            mp_records opacity = mp_gather_at(map->opacity + y * map->width, &window.first);
            for (int x = 0; x < 4; x++) {
                mp_f32v veiled = (mp_f32v)((veil.field[x] > height) & (mp_i32v)opacity.field[x]);
                taps.field[x] = mp_f32v_max(taps.field[x], veiled);
            }
        }
        rows[y] = mp_window_sum(taps.field, window.slid[0]);
    }
    return mp_window_sum(rows, window.slid[1]) * (1.0f / 9);
}

#endif
