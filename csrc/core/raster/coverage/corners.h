/* Screen-space triangles, one in each lane, for binning and coverage. */
#ifndef MP_CORNERS_H
#define MP_CORNERS_H

#include "core/raster/frame.h"
#include "core/raster/simd/records.h"

typedef struct {
    mp_i32v x[3], y[3], flags[3];
    mp_f32v inverse_depth[3];
    mp_i32v two_sided; /* a mask */
} mp_corners;

/* Inclusive ranges of pixels, for x and y. A range that holds no sample ends before it starts. */
typedef struct {
    mp_i32v first[2], last[2];
} mp_pixel_bounds;

/* `triangles` holds the fields of an mp_triangle, whose corners are indices into `vertices`. */
MP_INLINE void mp_load_corners(mp_corners *out, const mp_screen_vertex *vertices, mp_records triangles) {
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        mp_records vertex = mp_gather(vertices, sizeof *vertices, (mp_i32v)triangles.field[i]);
        out->x[i] = (mp_i32v)vertex.field[0];
        out->y[i] = (mp_i32v)vertex.field[1];
        out->inverse_depth[i] = vertex.field[2];
        out->flags[i] = (mp_i32v)vertex.field[3];
    }
    out->two_sided = (((mp_i32v)triangles.field[3] & 1) | (out->flags[0] & MP_SHADOW_PASS)) != 0;
}

MP_INLINE mp_i32v mp_any_flag(const mp_corners *corners, int32_t flags) {
    return ((corners->flags[0] | corners->flags[1] | corners->flags[2]) & flags) != 0;
}

/* a·b + c·d, exact up to about ±2³⁰ and saturated beyond that. It needs no 64-bit lanes, because the same sum
 * in floats shows whether the integer one overflowed. `*as_float` receives the sum without saturation. */
MP_INLINE mp_i32v mp_saturated_products(mp_i32v a, mp_i32v b, mp_i32v c, mp_i32v d, mp_f32v *as_float) {
    const int32_t limit = 1 << 30;
    mp_i32v wrapped = (mp_i32v)((mp_u32v)a * (mp_u32v)b + (mp_u32v)c * (mp_u32v)d);
    mp_f32v sum = mp_to_floats(a) * mp_to_floats(b) + mp_to_floats(c) * mp_to_floats(d);
    mp_i32v fits = mp_magnitude(sum) < (float)limit;
    *as_float = mp_f32v_select(fits, mp_to_floats(wrapped), sum);
    return mp_ints_select(fits, wrapped, limit ^ ((mp_i32v)sum >> 31));
}

/* Twice the area, in subpixels, positive if clockwise. Its sign is exact. */
MP_INLINE mp_f32v mp_signed_area(const mp_corners *corners) {
    const mp_i32v *x = corners->x, *y = corners->y;
    mp_f32v area;
    mp_saturated_products(x[1] - x[0], y[2] - y[0], y[0] - y[1], x[2] - x[0], &area);
    return area;
}

MP_INLINE mp_i32v mp_faces_away(const mp_corners *corners, mp_f32v area) {
    return (area > 0) ^ ((corners->flags[0] & MP_MIRRORED) != 0);
}

MP_INLINE mp_i32v mp_survives_culling(const mp_corners *corners, mp_f32v area) {
    return (area != 0) & (corners->two_sided | ~mp_faces_away(corners, area));
}

MP_INLINE mp_pixel_bounds mp_bounds_of(const mp_corners *corners, bool antialias) {
    int32_t inset = antialias ? MP_SUBPIXELS / 8 : MP_SUBPIXELS / 2; /* from a pixel's edge to a sample */
    mp_pixel_bounds bounds;
    for (int axis = 0; axis < 2; axis++) {
        const mp_i32v *at = axis ? corners->y : corners->x;
        bounds.first[axis] =
            (mp_ints_min(mp_ints_min(at[0], at[1]), at[2]) + (inset - 1)) >> MP_SUBPIXEL_BITS;
        bounds.last[axis] = (mp_ints_max(mp_ints_max(at[0], at[1]), at[2]) - inset) >> MP_SUBPIXEL_BITS;
    }
    return bounds;
}

MP_INLINE mp_i32v mp_holds_samples(const mp_pixel_bounds *bounds) {
    return (bounds->first[0] <= bounds->last[0]) & (bounds->first[1] <= bounds->last[1]);
}

#endif
