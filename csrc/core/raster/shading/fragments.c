#include "core/raster/shading/fragments.h"

#include <string.h>

#include "core/raster/shading/over.h"
#include "core/raster/shading/shade.h"

/* Fills the shade list with each pixel once per triangle, and stores each fragment's list index in `next`. */
static size_t list_pixels(const mp_tile *tile) {
    const mp_fragments fragments = tile->fragments;
    const mp_shade_list list = tile->list;
    const uint32_t pitch = (uint32_t)tile->pitch;
    const int shared_bits = tile->cell_height == 1 ? 2 : 0; /* log₂ of the samples in a pixel */
    size_t count = 0;
    for (size_t i = 0; i < fragments.count; i++) {
        uint32_t sample = (uint32_t)fragments.samples[i];
        if (i == 0 || fragments.owners[i] != fragments.owners[i - 1] ||
            sample >> shared_bits != (uint32_t)fragments.samples[i - 1] >> shared_bits) {
            uint32_t row = sample / pitch, y = shared_bits ? row : 4 * row + sample % 4;
            list.owners[count] = fragments.owners[i];
            list.positions[count++] = (int32_t)(y << 16 | sample % pitch / 4);
        }
        fragments.next[i] = (int32_t)count - 1;
    }
    return count;
}

static uint32_t color_of(const mp_tile *tile, size_t fragment) {
    return (uint32_t)tile->list.colors[tile->fragments.next[fragment]];
}

static void cut_out(const mp_tile *tile) {
    const mp_fragments fragments = tile->fragments;
    for (size_t i = 0; i < fragments.count; i++) {
        int32_t sample = fragments.samples[i];
        if (color_of(tile, i) >> 24 && fragments.inverse_depth[i] > tile->inverse_depth[sample]) {
            tile->inverse_depth[sample] = fragments.inverse_depth[i];
            tile->owners[sample] = fragments.owners[i];
        }
        if (tile->ink && color_of(tile, i) >> 24 && fragments.ink[i] > tile->ink[sample]) {
            tile->ink[sample] = fragments.ink[i];
        }
    }
}

/* Links each sample's fragments from far to near, and replaces their owners with their colours. The triangles
 * came roughly from far to near, so in reverse order most fragments are inserted at the head. */
static void order_by_depth(const mp_tile *tile) {
    const mp_fragments fragments = tile->fragments;
    size_t samples = (size_t)mp_cell_start(tile, 0, tile->height / tile->cell_height);
    memset(fragments.farthest, MP_NOTHING, samples * sizeof *fragments.farthest);
    for (size_t i = fragments.count; i-- > 0;) {
        fragments.owners[i] = (int32_t)color_of(tile, i);
        int32_t *link = &fragments.farthest[fragments.samples[i]];
        while (*link != MP_NOTHING && fragments.inverse_depth[*link] < fragments.inverse_depth[i]) {
            link = &fragments.next[*link];
        }
        fragments.next[i] = *link;
        *link = (int32_t)i;
    }
}

static void blend(const mp_tile *tile) {
    const mp_fragments fragments = tile->fragments;
    order_by_depth(tile);
    for (int32_t row = 0; row < tile->height / tile->cell_height; row++) {
        const int32_t *firsts = fragments.farthest + mp_cell_start(tile, 0, row);
        for (int32_t sample = 0; sample < 4 * tile->width; sample++) {
            int32_t *color = &tile->planes[sample % 4 * MP_PLANE_STRIDE + row * MP_TILE + sample / 4];
            for (int32_t i = firsts[sample]; i != MP_NOTHING; i = fragments.next[i]) {
                *color = (int32_t)MP_OVER((uint32_t)fragments.owners[i], (uint32_t)*color);
            }
        }
    }
}

/* Fragments with less alpha than this cast no shadow, such as the clear parts of a card of hair. */
enum { MIN_SHADOW_ALPHA = 16 };

static void cast_translucent_shadows(const mp_tile *tile) {
    const mp_fragments fragments = tile->fragments;
    const mp_shadow_map map = tile->frame->shadows;
    for (size_t i = 0; i < fragments.count; i++) {
        uint32_t alpha = color_of(tile, i) >> 24,
                 position = (uint32_t)tile->list.positions[fragments.next[i]];
        size_t at = (tile->top + (position >> 16)) * (size_t)map.width + tile->left + (position & 0xffff);
        float height = fragments.inverse_depth[i], opacity = (float)alpha / 255;
        if (alpha >= MIN_SHADOW_ALPHA) {
            map.translucent[at] = height > map.translucent[at] ? height : map.translucent[at];
            map.opacity[at] = opacity > map.opacity[at] ? opacity : map.opacity[at];
        }
    }
}

void mp_flush_fragments(mp_tile *tile, mp_alpha_mode mode) {
    if (tile->fragments.count == 0) {
        return;
    }
    MP_SIMD_SELECT(mp_shade, tile->frame->runtime->simd)->shade(tile, list_pixels(tile));
    if (mode == MP_CUTOUT) {
        cut_out(tile);
    } else if (tile->frame->shadow_pass) {
        cast_translucent_shadows(tile);
    } else {
        blend(tile);
    }
    tile->fragments.count = 0;
}
