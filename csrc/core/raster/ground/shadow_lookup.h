/* Shadow map lookups. Each gives the fraction of the sunlight that is blocked at a point. */
#ifndef MP_SHADOW_LOOKUP_H
#define MP_SHADOW_LOOKUP_H

#include "core/raster/ground/ground.h"
#include "core/raster/simd/records.h"

/* A square filter window: its first texel, and its fractional offset towards the next along u and v. */
typedef struct {
    mp_offsets first;
    mp_f32v fraction[2];
} mp_window;

MP_INLINE void mp_set_window(mp_window *out, const mp_f32v at[2], int side, int32_t width, int32_t height) {
    mp_i32v whole[2];
    for (int axis = 0; axis < 2; axis++) {
        mp_f32v corner =
            mp_clamp(at[axis] - (float)(side - 1) / 2, 0, (float)((axis ? height : width) - side));
        whole[axis] = mp_to_ints(corner);
        out->fraction[axis] = corner - mp_to_floats(whole[axis]);
    }
    mp_set_offsets(&out->first, whole[1] * width + whole[0], sizeof(float));
}

MP_INLINE mp_f32v mp_floor_shadow(const mp_shadow_map *map, const mp_f32v at[2]) {
    mp_window window;
    mp_set_window(&window, (const mp_f32v[]){at[0] / 2, at[1] / 2}, 2, map->width / 2, map->height / 2);
    mp_f32v rows[2];
    for (ptrdiff_t y = 0; y < 2; y++) {
        mp_records texels = mp_gather_at(map->soft + y * (map->width / 2), &window.first);
        rows[y] = texels.field[0] + window.fraction[0] * (texels.field[1] - texels.field[0]);
    }
    return rows[0] + window.fraction[1] * (rows[1] - rows[0]);
}

/* The sum over a window three texels wide, which starts `fraction` of the way into the first of four. */
MP_INLINE mp_f32v mp_window_sum(const mp_f32v taps[4], mp_f32v fraction) {
    return taps[0] + taps[1] + taps[2] + fraction * (taps[3] - taps[0]);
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
        if (map->translucent) {
            mp_records translucent = mp_gather_at(map->translucent + y * map->width, &window.first);
            mp_records opacity = mp_gather_at(map->opacity + y * map->width, &window.first);
            for (int x = 0; x < 4; x++) {
                mp_f32v dimmed = (mp_f32v)((translucent.field[x] > height) & (mp_i32v)opacity.field[x]);
                taps.field[x] = mp_f32v_max(taps.field[x], dimmed);
            }
        }
        rows[y] = mp_window_sum(taps.field, window.fraction[0]);
    }
    return mp_window_sum(rows, window.fraction[1]) * (1.0f / 9);
}

#endif
