#include "core/raster/ground/floor.h"

#include "core/raster/ground/shadow_lookup.h"

static const float FARTHEST = 1e6f; /* the depth at which the floor ends */
static const uint32_t BLACK = 0xff000000, WHITE = 0xffffffff;

/* The values that are constant along each of a tile's rows. x counts pixels from the middle of the row. */
typedef struct {
    float position[2][MP_TILE],
        step[2][MP_TILE];        /* u and v on the map at x = 0, and their change per pixel */
    float sharpness[2][MP_TILE]; /* of the squares' edges */
    float inside[3][MP_TILE];    /* a polynomial in x: 1 at the floor's middle, and 0 at its rim */
    int32_t tinted[MP_TILE], shadowed[MP_TILE];
} floor_rows;

static const float HALF_ROW = (MP_TILE - 1) / 2.0f;

/* The y of a point `down` pixels below the tile's top, in pixels above the frame's centre. */
static float height_of(const mp_tile *tile, float down) {
    return (float)(tile->frame->picture.height - 2 * tile->top) / 2 - down;
}

/* The floor's inverse depth. It isn't positive above the horizon, or if the eye is under the floor. */
static float inverse_depth_at(const mp_frame *frame, float y) {
    const float *to_height = frame->ground->floor.to_map[2];
    return to_height[3] > 0 ? (to_height[2] - to_height[1] * y / frame->focal) / to_height[3] : 0;
}

/* Fills a vector of rows, from `first` on. */
static void plan_rows(floor_rows *rows, const mp_tile *tile, int32_t first) {
    const mp_frame *frame = tile->frame;
    const mp_floor *floor = &frame->ground->floor;
    const float *to_height = floor->to_map[2],
                x = (float)(2 * tile->left + MP_TILE - frame->picture.width) / 2;
    mp_f32v y = height_of(tile, (float)first + 0.5f) - mp_to_floats(mp_lane_numbers());
    mp_f32v depth = to_height[3] / (to_height[2] - to_height[1] / frame->focal * y),
            pixel = depth / frame->focal;
    mp_f32v inside[3] = {mp_f32v_splat(1)};
    mp_i32v visible = (depth > 0) & (depth < FARTHEST) & -(to_height[3] > 0), on_map = visible;
    for (int axis = 0; axis < 2; axis++) {
        const float *to_map = floor->to_map[axis];
        mp_f32v step = to_map[0] * pixel, from_eye = step * x + to_map[1] * y * pixel - to_map[2] * depth;
        mp_f32v position = to_map[3] + from_eye,
                drift = pixel * (to_map[1] + from_eye * (to_height[1] / to_height[3]));
        mp_f32v out = (position - floor->middle[axis]) * floor->fading, outwards = step * floor->fading;
        mp_f32v_store(rows->position[axis] + first, position);
        mp_f32v_store(rows->step[axis] + first, step);
        mp_f32v_store(rows->sharpness[axis] + first,
                      2 / ((mp_magnitude(step) + mp_magnitude(drift)) * floor->frequency + 1e-9f));
        inside[0] -= out * out;
        inside[1] -= 2 * out * outwards;
        inside[2] -= outwards * outwards;
        mp_f32v half_span = HALF_ROW * mp_magnitude(step);
        on_map &= (position + half_span > 0) &
                  (position - half_span < (float)(axis ? frame->shadows.height : frame->shadows.width));
    }
    for (int power = 0; power < 3; power++) {
        mp_f32v_store(rows->inside[power] + first, inside[power]);
    }
    mp_ints_store(rows->tinted + first,
                  visible & (inside[0] + HALF_ROW * mp_magnitude(inside[1]) > 0) & -(floor->opacity > 0));
    mp_ints_store(rows->shadowed + first, on_map);
}

/* `amount` of the way from one premultiplied colour to another, two channels at a time. */
MP_INLINE mp_u32v mixed(mp_u32v from, uint32_t to, mp_f32v amount) {
    const uint32_t every_other = 0x00ff00ff, half = 0x00800080;
    mp_u32v steps = (mp_u32v)mp_to_ints(256 * amount + 0.5f), even = from & every_other,
            odd = from >> 8 & every_other;
    even = (even << 8) + half + steps * ((to & every_other) - even);
    odd = (odd << 8) + half + steps * ((to >> 8 & every_other) - odd);
    return (even >> 8 & every_other) | (odd & ~every_other);
}

static void tint_row(int32_t *restrict colors, const floor_rows *restrict rows, int32_t row,
                     const mp_frame *restrict frame) {
    const mp_floor *floor = &frame->ground->floor;
    const mp_u32v background = (mp_u32v)mp_ints_splat((int32_t)frame->premultiplied_background);
    const uint32_t tone = floor->tone > 0.5f ? WHITE : BLACK;
    const float opacity = floor->opacity, contrast = floor->contrast;
    float start[2], step[2];
    for (int axis = 0; axis < 2; axis++) {
        start[axis] = rows->position[axis][row] * floor->frequency + floor->phase[axis];
        step[axis] = rows->step[axis][row] * floor->frequency;
    }
    mp_f32v x = mp_to_floats(mp_lane_numbers()) - HALF_ROW;
    for (int32_t column = 0; column < MP_TILE; column += MP_LANES, x += (float)MP_LANES) {
        mp_f32v squares = mp_f32v_splat(contrast);
        for (int axis = 0; axis < 2; axis++) {
            mp_f32v phase = start[axis] + step[axis] * x;
            squares *= mp_clamp(
                (mp_magnitude(phase - mp_rounded(phase)) - 0.25f) * rows->sharpness[axis][row], -1, 1);
        }
        mp_f32v inside = rows->inside[0][row] + x * (rows->inside[1][row] + x * rows->inside[2][row]);
        inside = mp_f32v_max(inside, (mp_f32v){0});
        mp_f32v amount = inside * inside * (3 - 2 * inside) * (opacity + squares);
        mp_ints_store(colors + column, (mp_i32v)mixed(background, tone, mp_clamp(amount, 0, 1)));
    }
}

/* The map's border has no shadow, so points off the map need only be clamped. */
static void shade_row(int32_t *restrict colors, const floor_rows *restrict rows, int32_t row,
                      const mp_frame *restrict frame) {
    mp_f32v x = mp_to_floats(mp_lane_numbers()) - HALF_ROW;
    for (int32_t column = 0; column < MP_TILE; column += MP_LANES, x += (float)MP_LANES) {
        mp_f32v at[2] = {rows->position[0][row] + rows->step[0][row] * x,
                         rows->position[1][row] + rows->step[1][row] * x};
        mp_f32v amount = mp_clamp(frame->ground->floor.darkness * mp_floor_shadow(&frame->shadows, at), 0, 1);
        mp_ints_store(colors + column, (mp_i32v)mixed((mp_u32v)mp_ints_load(colors + column), BLACK, amount));
    }
}

static void paint(const mp_tile *tile) {
    floor_rows rows;
    for (int32_t first = 0; first < MP_TILE; first += MP_LANES) {
        plan_rows(&rows, tile, first);
    }
    for (int32_t row = 0; row < tile->height; row++) {
        int32_t *colors = tile->backdrop + (ptrdiff_t)row * MP_TILE;
        if (rows.tinted[row]) {
            tint_row(colors, &rows, row, tile->frame);
        } else {
            const mp_i32v background = mp_ints_splat((int32_t)tile->frame->premultiplied_background);
            for (int32_t column = 0; column < MP_TILE; column += MP_LANES) {
                mp_ints_store(colors + column, background);
            }
        }
        if (rows.shadowed[row]) {
            shade_row(colors, &rows, row, tile->frame);
        }
    }
}

static float sample_inverse_depth(const mp_tile *tile, int32_t row, int sample) {
    int32_t eighths = MP_SAMPLE_PATTERNS[tile->frame->picture.antialias][sample][1];
    return inverse_depth_at(tile->frame,
                            height_of(tile, (float)(row * tile->cell_height) + (float)eighths / 8));
}

static void write_colors(const mp_tile *shared) {
    const mp_tile tile = *shared;
    for (int32_t row = 0; row < tile.height / tile.cell_height; row++) {
        float floor[4];
        for (int sample = 0; sample < 4; sample++) {
            floor[sample] = sample_inverse_depth(&tile, row, sample);
        }
        for (int32_t x = 0; x < tile.width; x += MP_LANES) {
            mp_records cells =
                mp_load_records(tile.inverse_depth + mp_cell_start(&tile, x, row), MP_CELL_BYTES);
#pragma GCC unroll 4
            for (int sample = 0; sample < 4; sample++) {
                ptrdiff_t y = tile.cell_height == 1 ? row : 4 * row + sample;
                int32_t *plane = mp_plane_at(&tile, sample, x, row);
                mp_i32v color = mp_ints_load(tile.backdrop + y * MP_TILE + x);
                mp_ints_store(
                    plane, mp_ints_select(floor[sample] > cells.field[sample], color, mp_ints_load(plane)));
            }
        }
    }
}

static void write_depth(const mp_tile *tile) {
    for (int32_t row = 0; row < tile->height / tile->cell_height; row++) {
        mp_f32v floor = {0};
        for (int lane = 0; lane < MP_LANES; lane++) {
            floor[lane] = lane < 4 ? sample_inverse_depth(tile, row, lane) : floor[lane - 4];
        }
        float *samples = tile->inverse_depth + mp_cell_start(tile, 0, row);
        for (int32_t at = 0; at < 4 * tile->width; at += MP_LANES) {
            mp_f32v_store(samples + at, mp_f32v_max(floor, mp_f32v_load(samples + at)));
        }
    }
}

const mp_floor_kernels MP_SIMD_NAME(mp_floor) = {paint, write_colors, write_depth};
