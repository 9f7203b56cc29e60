#include "core/raster/shading/resolve.h"

#include "core/raster/shading/over.h"
#include "core/raster/shading/shade.h"
#include "core/raster/simd/compress.h"
#include "core/raster/simd/records.h"

enum { BAND = 8 }; /* rows of cells shaded together, within the L1 cache */

enum { ROWS_AHEAD = 6 }; /* how far ahead the frame's pixels are prefetched */
static const uint32_t INK = 26 | 26 << 8 | 31 << 16 | 255U << 24;
static const float INK_DEPTH = 10; /* how far behind a surface its ink lies, in outline widths */

static void clear(const mp_tile *tile) {
    size_t count = mp_region_samples(tile);
    memset(tile->inverse_depth, 0, count * sizeof *tile->inverse_depth);
    memset(tile->owners, MP_NOTHING, count * sizeof *tile->owners);
    if (tile->ink) {
        memset(tile->ink, 0, count * sizeof *tile->ink);
    }
}

/* The lanes in which `sample` is covered, and by a triangle that no earlier sample of its pixel has. */
MP_INLINE mp_i32v needs_shading(const mp_i32v owners[4], int sample, bool antialias) {
    mp_i32v needed = owners[sample] != MP_NOTHING;
    for (int earlier = 0; antialias && earlier < sample; earlier++) {
        needed &= owners[sample] != owners[earlier];
    }
    return needed;
}

/* Appends a vector of cells to the shade list, which has `count` entries, and stores their owners in the
 * planes. Returns the new count. */
MP_INLINE size_t list_cells(const mp_tile *tile, size_t count, int32_t column, int32_t row, bool antialias) {
    mp_records cells = mp_load_records(tile->owners + mp_cell_start(tile, column, row), MP_CELL_BYTES);
    mp_i32v owners[4];
#pragma GCC unroll 4
    for (int sample = 0; sample < 4; sample++) {
        owners[sample] = (mp_i32v)cells.field[sample];
        mp_ints_store(mp_plane_at(tile, sample, column, row), owners[sample]);
        unsigned bits = mp_i32v_bits(needs_shading(owners, sample, antialias));
        int32_t y = tile->apron + (antialias ? row : 4 * row + sample);
        mp_compress(tile->list.positions + count, mp_lane_numbers() + (y << 16 | (tile->apron + column)),
                    bits);
        count += mp_compress(tile->list.owners + count, owners[sample], bits);
    }
    return count;
}

/* Replaces the owners that list_cells left with colours, taken from `*next` in the same order. */
MP_INLINE void color_cells(const mp_tile *tile, const int32_t **next, int32_t column, int32_t row,
                           bool antialias, uint32_t empty) {
    mp_i32v owners[4], colors[4];
#pragma GCC unroll 4
    for (int sample = 0; sample < 4; sample++) {
        int32_t *plane = mp_plane_at(tile, sample, column, row);
        mp_i32v known = mp_ints_splat((int32_t)empty);
        owners[sample] = mp_ints_load(plane);
        for (int earlier = 0; antialias && earlier < sample; earlier++) {
            known = mp_ints_select(owners[sample] == owners[earlier], colors[earlier], known);
        }
        colors[sample] = mp_expand(next, needs_shading(owners, sample, antialias), known);
        mp_ints_store(plane, colors[sample]);
    }
}

MP_INLINE void color_band(const mp_tile *tile, int32_t first, int32_t end, bool antialias, uint32_t empty) {
    size_t count = 0;
    for (int32_t column = 0; column < tile->width; column += MP_LANES) {
        for (int32_t row = first; row < end; row++) {
            count = list_cells(tile, count, column, row, antialias);
        }
    }
    MP_SIMD_NAME(mp_shade).shade(tile, count);
    const int32_t *next = tile->list.colors;
    for (int32_t column = 0; column < tile->width; column += MP_LANES) {
        for (int32_t row = first; row < end; row++) {
            color_cells(tile, &next, column, row, antialias, empty);
        }
    }
}

/* The tile is passed by value so that stores can't alias it, and its members stay in registers. */
static void fill_planes(const mp_tile tile, uint32_t empty) {
    int32_t rows = tile.height / tile.cell_height;
    for (int32_t first = 0; first < rows; first += BAND) {
        int32_t end = first + BAND < rows ? first + BAND : rows;
        if (tile.frame->picture.antialias) {
            color_band(&tile, first, end, true, empty);
        } else {
            color_band(&tile, first, end, false, empty);
        }
    }
}

static void color_samples(const mp_tile *tile) {
    fill_planes(*tile, tile->frame->premultiplied_background);
}

static void blend_layer(const mp_tile *tile) {
    mp_tile layer = *tile;
    layer.planes = tile->layer_planes;
    fill_planes(layer, 0);
    for (int32_t line = 0; line < 4 * layer.height / layer.cell_height; line++) {
        const int32_t *above = mp_plane_at(&layer, line % 4, 0, line / 4);
        int32_t *below = mp_plane_at(tile, line % 4, 0, line / 4);
        for (int32_t x = 0; x < layer.width; x += MP_LANES) {
            mp_u32v color = (mp_u32v)mp_ints_load(above + x), under = (mp_u32v)mp_ints_load(below + x);
            mp_ints_store(below + x, (mp_i32v)MP_OVER(color, under));
        }
    }
}

/* The greatest ink depth among the eight neighbours of each sample. `shifts` has the offsets of four. */
MP_INLINE mp_f32v nearest_ink(const float *centre, const ptrdiff_t shifts[4]) {
    mp_f32v ink = {0};
    for (int i = 0; i < 4; i++) {
        ink =
            mp_f32v_max(ink, mp_f32v_max(mp_f32v_load(centre + shifts[i]), mp_f32v_load(centre - shifts[i])));
    }
    return ink;
}

MP_INLINE void ink_sample(const mp_tile *tile, int sample, int32_t column, int32_t row, float depth) {
    *mp_plane_at(tile, sample, column, row) = (int32_t)INK;
    tile->inverse_depth[mp_cell_start(tile, column, row) + sample] = depth;
}

/* With anti-aliasing a cell is one pixel, so a shift on screen is a fixed offset among the samples. */
static void outline_pixel_cells(const mp_tile tile, const ptrdiff_t shifts[4], float scale) {
    for (int32_t row = 0; row < tile.height; row++) {
        ptrdiff_t at = mp_cell_start(&tile, 0, row);
        for (int32_t column = 0; column < tile.width; column += MP_QUADS, at += MP_LANES) {
            mp_f32v ink = nearest_ink(tile.ink + at, shifts) * scale;
            for (unsigned bits = mp_i32v_bits(ink > mp_f32v_load(tile.inverse_depth + at)); bits;
                 bits &= bits - 1) {
                int lane = __builtin_ctz(bits);
                ink_sample(&tile, lane % 4, column + lane / 4, row, ink[lane]);
            }
        }
    }
}

/* Without anti-aliasing a cell is a column of four pixels, so the ink depths are first copied into rows of
 * pixels. */
static void outline_column_cells(const mp_tile tile, const ptrdiff_t shifts[4], float scale) {
    const ptrdiff_t side = tile.pitch / 4;
    for (ptrdiff_t row = 0; row < (tile.height + 2 * tile.apron) / 4; row++) {
        for (ptrdiff_t next = 0; next < side; next += MP_LANES) {
            ptrdiff_t column = next + MP_LANES <= side ? next : side - MP_LANES;
            mp_records cells = mp_load_records(tile.ink + row * tile.pitch + 4 * column, MP_CELL_BYTES);
            for (int sample = 0; sample < 4; sample++) {
                mp_f32v_store(tile.ink_rows + (4 * row + sample) * side + column, cells.field[sample]);
            }
        }
    }
    for (int32_t row = 0; row < tile.height / 4; row++) {
        for (int32_t column = 0; column < tile.width; column += MP_LANES) {
            mp_records cells =
                mp_load_records(tile.inverse_depth + mp_cell_start(&tile, column, row), MP_CELL_BYTES);
#pragma GCC unroll 4
            for (int sample = 0; sample < 4; sample++) {
                ptrdiff_t at = (tile.apron + 4 * row + sample) * side + tile.apron + column;
                mp_f32v ink = nearest_ink(tile.ink_rows + at, shifts) * scale;
                for (unsigned bits = mp_i32v_bits(ink > cells.field[sample]); bits; bits &= bits - 1) {
                    ink_sample(&tile, sample, column + __builtin_ctz(bits), row, ink[__builtin_ctz(bits)]);
                }
            }
        }
    }
}

/* The GPU draws the model eight more times, shifted and pushed back. The same result comes from comparing
 * each sample's depth with the ink depths of eight neighbours. */
static void outline(const mp_tile *tile) {
    const mp_picture *picture = &tile->frame->picture;
    ptrdiff_t width = picture->outline, diagonal = mp_outline_diagonal(picture->outline);
    ptrdiff_t right = picture->antialias ? 4 : 1, down = tile->pitch / tile->cell_height;
    const ptrdiff_t shifts[4] = {width * right, width * down, diagonal * (down + right),
                                 diagonal * (down - right)};
    float scale = 1 / (1 + INK_DEPTH * (float)width / tile->frame->focal);
    (picture->antialias ? outline_pixel_cells : outline_column_cells)(*tile, shifts, scale);
}

MP_INLINE mp_i32v mean_of_samples(const mp_tile *tile, int32_t column, int32_t row) {
    const uint32_t every_other = 0x00ff00ff, half = 0x00020002;
    mp_u32v even = {0}, odd = {0};
    for (int sample = 0; sample < 4; sample++) {
        mp_u32v color = (mp_u32v)mp_ints_load(mp_plane_at(tile, sample, column, row));
        even += color & every_other;
        odd += color >> 8 & every_other;
    }
    return (mp_i32v)(((even + half) >> 2 & every_other) | ((odd + half) >> 2 & every_other) << 8);
}

static mp_i32v with_straight_alpha(mp_i32v colors, const mp_frame *frame) {
    mp_f32v channels[4] = {[3] = mp_channel(colors, 3)};
    for (int channel = 0; channel < 3; channel++) {
        channels[channel] = mp_clamp(mp_channel(colors, channel) * 255 / channels[3], 0, 255);
    }
    mp_i32v untouched = colors == (int32_t)frame->premultiplied_background;
    return mp_ints_select(untouched, mp_ints_splat((int32_t)frame->background), mp_pack_channels(channels));
}

MP_INLINE mp_i32v pixels_at(const mp_tile *tile, int32_t x, int32_t y) {
    mp_i32v colors;
    if (tile->cleared) {
        colors = tile->cell_height == 1 ? mean_of_samples(tile, x, y)
                                        : mp_ints_load(mp_plane_at(tile, y % 4, x, y / 4));
    } else if (tile->frame->ground) {
        colors = mp_ints_load(tile->backdrop + (ptrdiff_t)y * MP_TILE + x);
    } else {
        return mp_ints_splat((int32_t)tile->frame->background);
    }
    return tile->frame->background >> 24 == 255 ? colors : with_straight_alpha(colors, tile->frame);
}

static void write_pixels(const mp_tile *shared) {
    const mp_tile tile = *shared;
    const mp_picture *picture = &tile.frame->picture;
    size_t width = mp_min_size(MP_TILE, picture->width - tile.left);
    size_t height = mp_min_size(MP_TILE, picture->height - tile.top);
    for (size_t y = 0; y < height; y++) {
        uint8_t *row = tile.frame->pixels + 4 * ((tile.top + y) * picture->width + tile.left);
        for (size_t x = 0; x < width && y + ROWS_AHEAD < height; x += MP_GROUP) {
            __builtin_prefetch(row + 4 * (ROWS_AHEAD * (size_t)picture->width + x), 1);
        }
        for (size_t x = 0; x < width; x += MP_LANES) {
            mp_i32v colors = pixels_at(&tile, (int32_t)x, (int32_t)y);
            if (x + MP_LANES <= width) {
                mp_ints_store(row + 4 * x, colors);
            } else {
                memcpy(row + 4 * x, &colors, 4 * (width - x));
            }
        }
    }
}

const mp_resolve_kernels MP_SIMD_NAME(mp_resolve) = {clear, color_samples, blend_layer, outline,
                                                     write_pixels};
