#include "core/raster/ground/shadow.h"

#include "core/raster/simd/records.h"

enum { RADIUS = 3 };
static const float WEIGHTS[2 * RADIUS + 1] = {1 / 16.0f, 2 / 16.0f, 3 / 16.0f, 4 / 16.0f,
                                              3 / 16.0f, 2 / 16.0f, 1 / 16.0f};

/* Stores the heights, and returns the fraction of the sunlight that each texel blocks. */
MP_INLINE mp_f32v store_heights(const mp_shadow_map *map, ptrdiff_t at, mp_f32v heights) {
    mp_f32v_store(map->solid + at, heights);
    mp_f32v dimmed = map->translucent ? mp_f32v_load(map->opacity + at) : (mp_f32v){0};
    return mp_f32v_select(heights > 0, mp_f32v_splat(1), dimmed);
}

static void store_tile(const mp_tile *tile) {
    const mp_shadow_map map = tile->frame->shadows;
    float pairs[2][MP_TILE] = {{0}};
    for (int32_t row = 0; row < tile->height / 4; row++) {
        ptrdiff_t top = tile->top + 4 * row;
        for (int32_t x = 0; x < tile->width; x += MP_LANES) {
            mp_records cells =
                mp_load_records(tile->inverse_depth + mp_cell_start(tile, x, row), MP_CELL_BYTES);
            for (int y = 0; y < 4; y += 2) {
                ptrdiff_t at = (top + y) * map.width + tile->left + x;
                mp_f32v_store(pairs[y / 2] + x, store_heights(&map, at, cells.field[y]) +
                                                    store_heights(&map, at + map.width, cells.field[y + 1]));
            }
        }
        for (int y = 0; y < 2; y++) {
            float *sharp = map.sharp + (top / 2 + y) * (map.width / 2) + tile->left / 2;
            for (ptrdiff_t x = 0; x < tile->width / 2; x++) {
                sharp[x] = (pairs[y][2 * x] + pairs[y][2 * x + 1]) / 4;
            }
        }
    }
}

static void blur(const mp_shadow_map *map, int32_t first) {
    const ptrdiff_t width = map->width / 2, height = map->height / 2;
    float down[MP_MAX_SHADOW_SIDE / 2 + 2 * MP_GROUP], across[MP_MAX_SHADOW_SIDE / 2];
    memset(down, 0, RADIUS * sizeof *down);
    for (ptrdiff_t y = first; y < first + MP_BLUR_ROWS; y++) {
        ptrdiff_t low = y < RADIUS ? 0 : y - RADIUS, end = y + RADIUS < height ? y + RADIUS + 1 : height;
        for (ptrdiff_t x = 0; x < width; x += MP_LANES) {
            mp_f32v sum = {0};
            for (ptrdiff_t row = low; row < end; row++) {
                sum += WEIGHTS[row - y + RADIUS] * mp_f32v_load(map->sharp + row * width + x);
            }
            mp_f32v_store(down + RADIUS + x, sum);
        }
        memset(down + RADIUS + width, 0, MP_GROUP * sizeof *down);
        for (ptrdiff_t x = 0; x < width; x += MP_LANES) {
            mp_f32v sum = {0};
            for (int tap = 0; tap <= 2 * RADIUS; tap++) {
                sum += WEIGHTS[tap] * mp_f32v_load(down + x + tap);
            }
            mp_f32v_store(across + x, sum);
        }
        memcpy(map->soft + y * width, across, (size_t)width * sizeof *across);
    }
}

const mp_shadow_kernels MP_SIMD_NAME(mp_shadow) = {store_tile, blur};
