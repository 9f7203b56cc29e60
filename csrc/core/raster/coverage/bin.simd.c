#include "core/raster/coverage/bin.h"

#include "core/raster/coverage/clip.h"
#include "core/raster/coverage/corners.h"
#include "core/raster/simd/compress.h"

enum { GROUPS = MP_CHUNK / MP_GROUP };

/* Clips a triangle and stores its bounding box in a lane of `corners`. Returns false if nothing is left. */
static bool bound_clipped(mp_corners *corners, int lane, const mp_frame *frame, int32_t triangle) {
    mp_screen_vertex polygon[MP_MAX_CLIPPED];
    size_t count = mp_clip_triangle(polygon, frame, triangle);
    int32_t left = INT32_MAX, top = INT32_MAX, right = INT32_MIN, bottom = INT32_MIN;
    for (size_t i = 0; i < count; i++) {
        left = polygon[i].x < left ? polygon[i].x : left;
        top = polygon[i].y < top ? polygon[i].y : top;
        right = polygon[i].x > right ? polygon[i].x : right;
        bottom = polygon[i].y > bottom ? polygon[i].y : bottom;
    }
    for (int i = 0; i < 3 && count; i++) {
        corners->x[i][lane] = i ? right : left;
        corners->y[i][lane] = i ? bottom : top;
    }
    return count > 0;
}

MP_INLINE mp_i32v boxes_of(const mp_picture *picture, const mp_corners *corners, mp_i32v visible) {
    mp_pixel_bounds bounds = mp_bounds_of(corners, picture->antialias);
    visible &= mp_holds_samples(&bounds);
    for (int axis = 0; axis < 2; axis++) {
        mp_i32v last_pixel = mp_ints_splat((axis ? picture->height : picture->width) - 1);
        bounds.first[axis] = mp_ints_max(bounds.first[axis] - picture->outline, (mp_i32v){0});
        bounds.last[axis] = mp_ints_min(bounds.last[axis] + picture->outline, last_pixel);
    }
    mp_u32v box = MP_TILE_BOX((mp_u32v)bounds.first[0] / MP_TILE, (mp_u32v)bounds.first[1] / MP_TILE,
                              (mp_u32v)bounds.last[0] / MP_TILE, (mp_u32v)bounds.last[1] / MP_TILE);
    return mp_ints_select(visible & mp_holds_samples(&bounds), (mp_i32v)box, mp_ints_splat(MP_NO_TILES));
}

static mp_i32v bin_vector(const mp_frame *frame, size_t first) {
    mp_records triangles = mp_load_records(frame->drawable->triangles + first, sizeof(mp_triangle));
    mp_corners corners;
    mp_load_corners(&corners, frame->screen_vertices, triangles);
    mp_i32v visible = mp_survives_culling(&corners, mp_signed_area(&corners));
    if (!mp_i32v_bits(mp_any_flag(&corners, MP_OUTSIDE | MP_NOT_FINITE))) {
        return boxes_of(&frame->picture, &corners, visible);
    }
    mp_corners bounded = corners;
    mp_i32v dropped = mp_any_flag(&corners, MP_NOT_FINITE) |
                      ((corners.flags[0] & corners.flags[1] & corners.flags[2] & MP_OUTSIDE) != 0);
    for (unsigned bits = mp_i32v_bits(mp_any_flag(&corners, MP_OUTSIDE) & ~dropped); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        visible[lane] = -(int32_t)bound_clipped(&bounded, lane, frame, (int32_t)first + lane);
    }
    return boxes_of(&frame->picture, &bounded, visible & ~dropped);
}

/* The union of each run of MP_GROUP boxes, in loops that compilers turn into a few byte-wise minima. */
static void unite(mp_tile_box *unions, const mp_tile_box *boxes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[MP_GROUP * sizeof *boxes];
        memcpy(bytes, boxes + i * MP_GROUP, sizeof bytes);
#pragma GCC unroll 4
        for (size_t half = sizeof bytes / 2; half >= sizeof *boxes; half /= 2) {
            for (size_t k = 0; k < half; k++) {
                bytes[k] = bytes[k + half] < bytes[k] ? bytes[k + half] : bytes[k];
            }
        }
        memcpy(unions + i, bytes, sizeof *boxes);
    }
}

static void bin_chunk(const mp_frame *frame, size_t chunk) {
    mp_tile_box *boxes = frame->triangle_boxes + chunk * MP_CHUNK,
                *groups = frame->group_boxes + chunk * GROUPS;
    for (size_t i = 0; i < MP_CHUNK; i += MP_LANES) {
        mp_ints_store(boxes + i, bin_vector(frame, chunk * MP_CHUNK + i));
    }
    mp_tile_box parts[MP_GROUP];
    for (size_t i = 0; i < MP_GROUP; i++) {
        parts[i] = MP_NO_TILES;
    }
    unite(groups, boxes, GROUPS);
    unite(parts, groups, GROUPS / MP_GROUP);
    unite(frame->chunk_boxes + chunk, parts, 1);
}

static unsigned containing(const mp_tile_box *boxes, mp_tile_box tile) {
    return mp_i32v_bits(MP_BOX_CONTAINS((mp_u32v)mp_ints_load(boxes), tile));
}

static size_t find(int32_t *out, const mp_frame *frame, size_t chunk, mp_tile_box tile) {
    uint64_t groups = 0;
    for (size_t i = 0; i < GROUPS; i += MP_LANES) {
        groups |= (uint64_t)containing(frame->group_boxes + chunk * GROUPS + i, tile) << i;
    }
    size_t count = 0;
    for (; groups; groups &= groups - 1) {
        size_t group = chunk * GROUPS + (size_t)__builtin_ctzll(groups);
        for (size_t first = group * MP_GROUP; first < (group + 1) * MP_GROUP; first += MP_LANES) {
            unsigned bits = containing(frame->triangle_boxes + first, tile);
            for (size_t i = 0; i < MP_LANES; i += 4) { /* coverage is about to read them */
                __builtin_prefetch(frame->drawable->triangles + first + i);
            }
            count += mp_compress(out + count, mp_lane_numbers() + (int32_t)first, bits);
        }
    }
    return count;
}

const mp_bin_kernels MP_SIMD_NAME(mp_bin) = {bin_chunk, find};
