#include "core/raster/tile.h"

#include <string.h>

#include "core/raster/coverage/bin.h"
#include "core/raster/ground/floor.h"
#include "core/raster/ground/shadow.h"
#include "core/raster/passes.h"
#include "core/raster/shading/resolve.h"

/* Pushes solid surfaces back a little, so that a layer that coincides with one still shows. */
static const float SOLID_DEPTH_BIAS = 1 - 0x1p-18f;

static int32_t side_within(int32_t room, size_t multiple) {
    return (int32_t)(mp_chunks(mp_min_size(room, MP_TILE), multiple) * multiple);
}

static void move_to(mp_tile *tile, int32_t column, int32_t row) {
    const mp_picture *picture = &tile->frame->picture;
    tile->box = MP_TILE_BOX(column, row, column, row);
    tile->left = column * MP_TILE;
    tile->top = row * MP_TILE;
    tile->width = side_within(picture->width - tile->left, MP_GROUP);
    tile->height = side_within(picture->height - tile->top, 4);
    tile->cleared = false;
}

static bool touches_any_layer(const mp_tile *tile) {
    for (int32_t layer = 1; layer < tile->frame->drawable->layer_count; layer++) {
        if (mp_touches_tile(tile, layer)) {
            return true;
        }
    }
    return false;
}

static void save_solids(const mp_tile *tile) {
    memcpy(tile->solid_inverse_depth, tile->inverse_depth,
           mp_region_samples(tile) * sizeof *tile->inverse_depth);
    memcpy(tile->solid_owners, tile->owners, mp_region_samples(tile) * sizeof *tile->owners);
}

/* Clears the samples' owners, and sets their depths to those of the surfaces that may hide the layer. */
static void begin_layer(const mp_tile *tile, int32_t layer) {
    const mp_drawable *drawable = tile->frame->drawable;
    const size_t count = mp_region_samples(tile);
    const int32_t figure = drawable->bones_figure[layer];
    for (size_t i = 0; i < count; i++) {
        tile->inverse_depth[i] = tile->solid_inverse_depth[i] * SOLID_DEPTH_BIAS;
    }
    memset(tile->owners, MP_NOTHING, count * sizeof *tile->owners);
    for (size_t i = 0; figure != MP_NO_FIGURE && i < count; i++) {
        int32_t owner = tile->solid_owners[i];
        if (owner != MP_NOTHING &&
            drawable->materials[drawable->triangles[owner / 2].surface / 2].figure == figure) {
            tile->inverse_depth[i] = 0;
        }
    }
    if (tile->frame->ground) {
        MP_SIMD_SELECT(mp_floor, tile->frame->runtime->simd)->write_depth(tile);
    }
}

static void draw_layers(mp_tile *tile) {
    const mp_frame *frame = tile->frame;
    for (int32_t i = 0; i < frame->drawable->layer_count - 1; i++) {
        int32_t layer = frame->posed.layers[i];
        if (mp_touches_tile(tile, layer)) {
            begin_layer(tile, layer);
            mp_cover_layer(tile, layer);
            MP_SIMD_SELECT(mp_resolve, frame->runtime->simd)->blend_layer(tile);
        }
    }
}

static void draw_surfaces(mp_tile *tile, size_t blended, bool layered) {
    const mp_frame *frame = tile->frame;
    const mp_resolve_kernels *resolve = MP_SIMD_SELECT(mp_resolve, frame->runtime->simd);
    const mp_floor_kernels *floor = MP_SIMD_SELECT(mp_floor, frame->runtime->simd);
    mp_clear_once(tile);
    if (layered) {
        save_solids(tile);
    }
    resolve->color_samples(tile);
    if (frame->picture.outline > 0) {
        resolve->outline(tile);
    }
    if (frame->ground) {
        floor->write_colors(tile);
    }
    if (frame->ground && blended > 0) {
        floor->write_depth(tile);
    }
    mp_blend_in_order(tile, blended);
    if (layered) {
        draw_layers(tile);
    }
}

void mp_draw_tile(mp_tile *tile, int32_t column, int32_t row) {
    const mp_frame *frame = tile->frame;
    move_to(tile, column, row);
    if (frame->ground) {
        MP_SIMD_SELECT(mp_floor, frame->runtime->simd)->paint(tile);
    }
    mp_cover_layer(tile, 0);
    size_t blended = mp_order_blended(tile);
    bool layered = touches_any_layer(tile);
    if (tile->cleared || blended > 0 || layered) {
        draw_surfaces(tile, blended, layered);
    }
    MP_SIMD_SELECT(mp_resolve, frame->runtime->simd)->write_pixels(tile);
}

void mp_draw_shadow_tile(mp_tile *tile, int32_t column, int32_t row) {
    move_to(tile, column, row);
    mp_cover_layer(tile, 0);
    mp_cover_translucent(tile);
    if (tile->cleared) {
        MP_SIMD_SELECT(mp_shadow, tile->frame->runtime->simd)->store_tile(tile);
    }
}
