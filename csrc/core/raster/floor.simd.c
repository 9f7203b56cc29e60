#include "core/raster/floor.h"

#include "core/raster/shadowed.h"

static const float HORIZON = 1e-6f; /* the least nearness that is drawn */

/* A quantity along a row of pixels, as start + step · x, for x from the frame's centre. */
typedef struct {
    float start, step;
} ramp;

/* Along u and v. */
typedef struct {
    ramp place[2];  /* on the map */
    ramp drift[2];  /* of the squares' phase, from this row to the next */
    float width[2]; /* of a pixel, in that phase */
} floor_row;

/* In pixels from the frame's centre, upwards, for a place this far below the tile's top. */
static float height_of(const mp_tile *tile, float down) {
    return (float)(tile->frame->picture.height - 2 * tile->top) / 2 - down;
}

/* Not positive above the horizon, or if the eye is under the floor. */
static float nearness_at(const mp_frame *frame, float y) {
    const float *to_height = frame->ground->floor.to_map[2];
    return to_height[3] > 0 ? (to_height[2] - to_height[1] * y / frame->focal) / to_height[3] : 0;
}

static floor_row row_at(const mp_frame *frame, float y) {
    const mp_floor *floor = &frame->ground->floor;
    float depth = 1 / nearness_at(frame, y), pixel = depth / frame->focal;
    float receding = pixel * floor->to_map[2][1] / floor->to_map[2][3];
    floor_row row;
    for (int axis = 0; axis < 2; axis++) {
        const float *to_map = floor->to_map[axis];
        float from_eye = to_map[1] * y * pixel - to_map[2] * depth, step = to_map[0] * pixel;
        row.place[axis] = (ramp){to_map[3] + from_eye, step};
        row.drift[axis] = (ramp){(to_map[1] * pixel + from_eye * receding) * floor->frequency,
                                 step * receding * floor->frequency};
        row.width[axis] = fabsf(step * floor->frequency) + 1e-9f;
    }
    return row;
}

/* From -1 to 1: the mean of the stripes along one axis, over a pixel. */
MP_INLINE mp_f32v stripes(const mp_floor *floor, const floor_row *row, int axis, mp_f32v x, mp_f32v place) {
    mp_f32v phase = place * floor->frequency + floor->phase[axis];
    mp_f32v width = row->width[axis] + mp_magnitude(row->drift[axis].start + row->drift[axis].step * x);
    return mp_clamp((2 * mp_magnitude(phase - mp_rounded(phase)) - 0.5f) / width, -1, 1);
}

MP_INLINE mp_i32v color_at(const mp_frame *frame, const mp_floor *floor, const floor_row *row, mp_f32v x) {
    mp_f32v at[2], inside = mp_f32v_splat(1);
    mp_i32v on_map = mp_ints_splat(-1), background = mp_ints_splat((int32_t)frame->premultiplied_background);
    for (int axis = 0; axis < 2; axis++) {
        at[axis] = row->place[axis].start + row->place[axis].step * x;
        mp_f32v out = (at[axis] - floor->middle[axis]) * floor->fading;
        inside -= out * out;
        on_map &= (at[axis] > 0) & (at[axis] < (float)(axis ? frame->shadows.height : frame->shadows.width));
    }
    if (!mp_i32v_bits(on_map | (inside > 0))) {
        return background;
    }
    inside = mp_f32v_max(inside, (mp_f32v){0});
    mp_f32v squares = stripes(floor, row, 0, x, at[0]) * stripes(floor, row, 1, x, at[1]);
    mp_f32v opacity = inside * inside * (3 - 2 * inside) * (floor->opacity + floor->contrast * squares);
    mp_f32v through = 1 - opacity, own = opacity * (255 * floor->tone), channels[4];
    if (mp_i32v_bits(on_map)) {
        mp_f32v shadow = (mp_f32v)((mp_i32v)mp_floor_shadow(&frame->shadows, at) & on_map);
        through *= 1 - floor->darkness * shadow;
        own *= 1 - floor->darkness * shadow;
    }
    for (int channel = 0; channel < 3; channel++) {
        channels[channel] = mp_channel(background, channel) * through + own;
    }
    channels[3] = 255 - (255 - mp_channel(background, 3)) * through;
    return mp_pack_channels(channels);
}

static void paint(const mp_tile *tile) {
    /* Copies that stores can't change, so that what depends on them alone is worked out once. */
    const mp_frame frame = *tile->frame;
    const mp_floor floor = frame.ground->floor;
    const mp_f32v left =
        mp_to_floats(mp_lane_numbers()) + (float)(2 * tile->left + 1 - frame.picture.width) / 2;
    for (int32_t down = 0, width = tile->width; down < tile->height; down++) {
        int32_t *colors = tile->backdrop + (ptrdiff_t)down * MP_TILE;
        float y = height_of(tile, (float)down + 0.5f);
        if (nearness_at(&frame, y) > HORIZON) {
            const floor_row row = row_at(&frame, y);
            for (int32_t x = 0; x < width; x += MP_LANES) {
                mp_ints_store(colors + x, color_at(&frame, &floor, &row, left + (float)x));
            }
        } else {
            for (int32_t x = 0; x < width; x++) {
                colors[x] = (int32_t)frame.premultiplied_background;
            }
        }
    }
}

static float sample_nearness(const mp_tile *tile, int32_t row, int sample) {
    int32_t eighths = MP_SAMPLE_PATTERNS[tile->frame->picture.antialias][sample][1];
    return nearness_at(tile->frame, height_of(tile, (float)(row * tile->cell_height) + (float)eighths / 8));
}

static void lay(const mp_tile *shared) {
    const mp_tile tile = *shared;
    for (int32_t row = 0; row < tile.height / tile.cell_height; row++) {
        float floor[4];
        for (int sample = 0; sample < 4; sample++) {
            floor[sample] = sample_nearness(&tile, row, sample);
        }
        for (int32_t x = 0; x < tile.width; x += MP_LANES) {
            mp_records cells = mp_load_records(tile.nearness + mp_cell_start(&tile, x, row), MP_CELL_BYTES);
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

static void raise_to_floor(const mp_tile *tile) {
    for (int32_t row = 0; row < tile->height / tile->cell_height; row++) {
        mp_f32v floor = {0};
        for (int lane = 0; lane < MP_LANES; lane++) {
            floor[lane] = lane < 4 ? sample_nearness(tile, row, lane) : floor[lane - 4];
        }
        float *samples = tile->nearness + mp_cell_start(tile, 0, row);
        for (int32_t at = 0; at < 4 * tile->width; at += MP_LANES) {
            mp_f32v_store(samples + at, mp_f32v_max(floor, mp_f32v_load(samples + at)));
        }
    }
}

const mp_floor_kernels MP_SIMD_NAME(mp_floor) = {paint, lay, raise_to_floor};
