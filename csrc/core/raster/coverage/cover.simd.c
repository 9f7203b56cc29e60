/* Edge functions in fixed point (Pineda, "A parallel algorithm for polygon rasterization", SIGGRAPH 1988).
 * They are exact, so triangles that share an edge cover each sample along it once. Triangles are set up one
 * in each lane, and then drawn one at a time with a sample in each lane. */
#include "core/raster/coverage/cover.h"

#include "core/raster/coverage/clip.h"
#include "core/raster/coverage/corners.h"
#include "core/raster/shading/fragments.h"
#include "core/raster/simd/compress.h"

enum { EIGHTH_BITS = MP_SUBPIXEL_BITS - 3 }; /* samples lie on a grid of eighths of a pixel */

/* A block is the cells that one vector holds.
 * The edge function, divided by MP_SUBPIXELS, is whole + (part + across·x + down·y) / 8 for x and y in
 * eighths of a pixel from the first block. It is negative outside. */
typedef struct {
    mp_i32v across, down, whole, part;
} edge;

typedef struct {
    edge edges[3];
    mp_f32v inverse_depth; /* at corner 0 */
    mp_f32v gradient[2];   /* its change per subpixel */
    mp_f32v offset[2];     /* in subpixels, from corner 0 to the first block */
    mp_f32v ink_bias;      /* how much the inverse depth can fall over an outline's width */
    mp_i32v start, blocks, rows, owner;
} setup;

typedef struct {
    mp_tile *tile;
    mp_alpha_mode mode;
    int32_t origin[2];         /* of the region, in the frame */
    int32_t first[2], last[2]; /* the pixels of the region to draw */
    int32_t cell_bits;         /* log₂ of a cell's height */
    float ink_span;            /* in subpixels: the most that an outline is shifted along x and y together */
    mp_i32v eighths[2];        /* where each lane's sample is in a block */
    mp_f32v subpixels[2];      /* the same positions in subpixels */
} pass;

MP_INLINE edge edge_of(const mp_corners *corners, int from, mp_i32v flip, const mp_i32v block[2]) {
    int to = (from + 1) % 3;
    edge side = {.across = ((corners->y[from] - corners->y[to]) ^ flip) - flip,
                 .down = ((corners->x[to] - corners->x[from]) ^ flip) - flip};
    mp_i32v x = block[0] - corners->x[from], y = block[1] - corners->y[from];
    mp_f32v unused;
    side.whole =
        mp_saturated_products(side.across, x >> MP_SUBPIXEL_BITS, side.down, y >> MP_SUBPIXEL_BITS, &unused);
    /* A sample exactly on an edge belongs to the triangle to its right, or above it. */
    mp_i32v bias = (2 * side.across - (side.down >> 31) - 1) >> 31;
    side.part =
        (side.across * (x & (MP_SUBPIXELS - 1)) + side.down * (y & (MP_SUBPIXELS - 1)) + bias) >> EIGHTH_BITS;
    return side;
}

/* Whether any point within `size` pixels of the first block's corner is inside the edge. */
MP_INLINE mp_i32v may_cover(const edge *side, const mp_i32v size[2]) {
    mp_i32v zero = {0};
    mp_i32v gain = mp_ints_max(side->across, zero) * size[0] + mp_ints_max(side->down, zero) * size[1];
    return side->whole + (side->part >> 3) + gain >= 0;
}

MP_INLINE void set_up_depth(setup *out, const mp_corners *corners, mp_f32v area, const mp_i32v block[2]) {
    const mp_i32v *x = corners->x, *y = corners->y;
    const mp_f32v *inverse_depth = corners->inverse_depth;
    mp_f32v scale = 1 / area, rise_1 = inverse_depth[1] - inverse_depth[0],
            rise_2 = inverse_depth[2] - inverse_depth[0];
    out->inverse_depth = inverse_depth[0];
    out->gradient[0] = (rise_1 * mp_to_floats(y[2] - y[0]) - rise_2 * mp_to_floats(y[1] - y[0])) * scale;
    out->gradient[1] = (rise_2 * mp_to_floats(x[1] - x[0]) - rise_1 * mp_to_floats(x[2] - x[0])) * scale;
    out->offset[0] = mp_to_floats(block[0] - x[0]);
    out->offset[1] = mp_to_floats(block[1] - y[0]);
}

/* Returns the lanes that may cover a sample. */
MP_INLINE unsigned set_up(setup *out, const pass *job, const mp_corners *corners, mp_i32v triangles) {
    mp_f32v area = mp_signed_area(corners);
    mp_pixel_bounds bounds = mp_bounds_of(corners, job->cell_bits == 0);
    mp_i32v first[2], size[2], block[2], visible = mp_survives_culling(corners, area);
    for (int axis = 0; axis < 2; axis++) {
        mp_i32v low = mp_ints_splat(job->first[axis]), high = mp_ints_splat(job->last[axis]);
        mp_i32v start = mp_ints_max(bounds.first[axis] - job->origin[axis], low);
        mp_i32v last = mp_ints_min(bounds.last[axis] - job->origin[axis], high);
        visible &= start <= last;
        first[axis] = start & -(axis ? job->tile->cell_height : MP_QUADS) & visible;
        size[axis] = (last - first[axis] + 1) & visible;
        block[axis] = (first[axis] + job->origin[axis]) * MP_SUBPIXELS;
    }
    for (int i = 0; i < 3; i++) {
        out->edges[i] = edge_of(corners, i, area < 0, block);
        visible &= may_cover(&out->edges[i], size);
    }
    set_up_depth(out, corners, area, block);
    out->ink_bias =
        job->ink_span * mp_f32v_max(mp_magnitude(out->gradient[0]), mp_magnitude(out->gradient[1]));
    out->start = (first[1] >> job->cell_bits) * job->tile->pitch + 4 * first[0];
    out->blocks = (mp_i32v)((mp_u32v)(size[0] + (MP_QUADS - 1)) / MP_QUADS);
    out->rows = ((size[1] - 1) >> job->cell_bits) + 1;
    out->owner = 2 * triangles - mp_faces_away(corners, area);
    return mp_i32v_bits(visible);
}

/* `outside` is negative in the lanes that the triangle misses. */
MP_INLINE void keep_nearer(float *depths, int32_t *owners, mp_i32v outside, mp_f32v inverse_depth,
                           mp_i32v owner) {
    mp_f32v before = mp_f32v_load(depths);
#if MP_VECTOR_BYTES == 64
    __mmask16 inside = _mm512_cmpge_epi32_mask((__m512i)outside, _mm512_setzero_si512());
    __mmask16 wins = _mm512_mask_cmp_ps_mask(inside, inverse_depth, before, _CMP_GT_OQ);
    _mm512_mask_storeu_ps(depths, wins, inverse_depth);
    _mm512_mask_storeu_epi32(owners, wins, (__m512i)owner);
#else
    mp_f32v covered = (mp_f32v)((mp_i32v)inverse_depth & ~(outside >> 31));
    mp_f32v_store(depths, mp_f32v_max(covered, before));
    mp_ints_store(owners, mp_ints_select(covered > before, owner, mp_ints_load(owners)));
#endif
}

/* The result stays positive, so that ink always shows over the background. */
MP_INLINE mp_f32v biased_for_ink(mp_f32v inverse_depth, float bias) {
    return mp_f32v_max(inverse_depth - bias, mp_f32v_splat(0x1p-100f));
}

MP_INLINE void keep_nearer_ink(float *inks, mp_i32v outside, mp_f32v ink) {
    mp_f32v_store(inks, mp_f32v_max((mp_f32v)((mp_i32v)ink & ~(outside >> 31)), mp_f32v_load(inks)));
}

MP_INLINE void queue_fragments(mp_tile *tile, int32_t at, mp_i32v outside, mp_f32v inverse_depth,
                               float ink_bias, mp_i32v owner) {
    unsigned bits = mp_i32v_bits(~outside & (inverse_depth > mp_f32v_load(tile->inverse_depth + at)));
    mp_fragments *fragments = &tile->fragments;
    size_t count = fragments->count;
    mp_ints_store(fragments->owners + count, owner);
    mp_compress(fragments->inverse_depth + count, (mp_i32v)inverse_depth, bits);
    if (tile->ink) {
        mp_compress(fragments->ink + count, (mp_i32v)biased_for_ink(inverse_depth, ink_bias), bits);
    }
    fragments->count += mp_compress(fragments->samples + count, mp_lane_numbers() + at, bits);
}

MP_INLINE void fill(const pass *job, const setup *triangles, int lane, bool opaque, bool inked) {
    mp_tile *tile = job->tile;
    float *depths = tile->inverse_depth, *inks = tile->ink, ink_bias = triangles->ink_bias[lane];
    int32_t *owners = tile->owners, pitch = tile->pitch, rows = triangles->rows[lane];
    mp_i32v top[3], right[3], down[3], owner = mp_ints_splat(triangles->owner[lane]);
    for (int i = 0; i < 3; i++) {
        const edge *side = &triangles->edges[i];
        mp_i32v across = mp_ints_splat(side->across[lane]), below = mp_ints_splat(side->down[lane]);
        top[i] = side->whole[lane] +
                 ((side->part[lane] + across * job->eighths[0] + below * job->eighths[1]) >> 3);
        right[i] = across * MP_QUADS;
        down[i] = (mp_i32v)((mp_u32v)below << job->cell_bits);
    }
    mp_f32v x = job->subpixels[0] + triangles->offset[0][lane],
            top_y = job->subpixels[1] + triangles->offset[1][lane];
    float row_height = (float)(MP_SUBPIXELS << job->cell_bits), y_gradient = triangles->gradient[1][lane];
    int32_t start = triangles->start[lane];
    for (int32_t blocks = triangles->blocks[lane]; blocks; blocks--, start += MP_LANES) {
        mp_f32v column_depth = triangles->inverse_depth[lane] + triangles->gradient[0][lane] * x, y = top_y;
        mp_i32v a = top[0], b = top[1], c = top[2];
        for (int32_t at = start, end = start + rows * pitch; at != end; at += pitch) {
            mp_i32v outside = a | b | c;
            if (opaque) {
                keep_nearer(depths + at, owners + at, outside, column_depth + y_gradient * y, owner);
            } else {
                queue_fragments(tile, at, outside, column_depth + y_gradient * y, ink_bias, owner);
            }
            if (inked) {
                keep_nearer_ink(inks + at, outside, biased_for_ink(column_depth + y_gradient * y, ink_bias));
            }
            a += down[0], b += down[1], c += down[2], y += row_height;
        }
        top[0] += right[0], top[1] += right[1], top[2] += right[2], x += (float)(MP_QUADS * MP_SUBPIXELS);
    }
}

/* Rasterises the triangles in the bit mask `lanes`, none of which may need clipping. */
static void cover_lanes(const pass *job, const mp_corners *corners, mp_i32v triangles, unsigned lanes) {
    setup ready;
    lanes &= set_up(&ready, job, corners, triangles);
    for (; lanes && job->mode == MP_OPAQUE && job->tile->ink; lanes &= lanes - 1) {
        fill(job, &ready, __builtin_ctz(lanes), true, true);
    }
    for (; lanes && job->mode == MP_OPAQUE; lanes &= lanes - 1) {
        fill(job, &ready, __builtin_ctz(lanes), true, false);
    }
    for (; lanes; lanes &= lanes - 1) {
        fill(job, &ready, __builtin_ctz(lanes), false, false);
        if (job->tile->fragments.count > job->tile->fragments.limit) {
            mp_flush_fragments(job->tile, job->mode);
        }
    }
}

static void cover_clipped(const pass *job, int32_t triangle) {
    const mp_frame *frame = job->tile->frame;
    mp_screen_vertex polygon[MP_MAX_CLIPPED];
    int32_t count = (int32_t)mp_clip_triangle(polygon, frame, triangle);
    for (int32_t first = 2; first < count; first += MP_LANES) {
        mp_i32v tips = mp_lane_numbers() + first, valid = tips < count;
        mp_i32v surface = mp_ints_splat(frame->drawable->triangles[triangle].surface);
        mp_records fan = {{{0}, (mp_f32v)((tips - 1) & valid), (mp_f32v)(tips & valid), (mp_f32v)surface}};
        mp_corners corners;
        mp_load_corners(&corners, polygon, fan);
        cover_lanes(job, &corners, mp_ints_splat(triangle), mp_i32v_bits(valid));
    }
}

static void cover_vector(const pass *job, const int32_t *triangles, unsigned lanes) {
    const mp_frame *frame = job->tile->frame;
    mp_records fields = mp_gather(frame->drawable->triangles, sizeof(mp_triangle), mp_ints_load(triangles));
    mp_corners corners;
    mp_load_corners(&corners, frame->screen_vertices, fields);
    unsigned clipped = lanes & mp_i32v_bits(mp_any_flag(&corners, MP_OUTSIDE));
    while (lanes) { /* in order, because the earlier triangle wins at equal depth */
        unsigned next_clipped = clipped & -clipped, before = lanes & (next_clipped - 1);
        if (before) {
            cover_lanes(job, &corners, mp_ints_load(triangles), before);
        }
        if (next_clipped) {
            cover_clipped(job, triangles[__builtin_ctz(next_clipped)]);
        }
        lanes ^= before | next_clipped;
        clipped ^= next_clipped;
    }
}

static pass plan_pass(mp_tile *tile, mp_alpha_mode mode) {
    bool antialias = tile->frame->picture.antialias;
    int32_t apron = tile->apron, margin = mode == MP_BLEND ? 0 : apron;
    pass job = {.tile = tile,
                .mode = mode,
                .origin = {tile->left - apron, tile->top - apron},
                .first = {apron - margin, apron - margin},
                .last = {apron + tile->width + margin - 1, apron + tile->height + margin - 1},
                .cell_bits = antialias ? 0 : 2,
                .ink_span = (float)(2 * MP_SUBPIXELS * mp_outline_diagonal(tile->frame->picture.outline))};
    for (int lane = 0; lane < MP_LANES; lane++) {
        job.eighths[0][lane] = MP_SAMPLE_PATTERNS[antialias][lane % 4][0] + lane / 4 * 8;
        job.eighths[1][lane] = MP_SAMPLE_PATTERNS[antialias][lane % 4][1];
    }
    for (int axis = 0; axis < 2; axis++) {
        job.subpixels[axis] = mp_to_floats(job.eighths[axis] << EIGHTH_BITS);
    }
    return job;
}

static void cover(mp_tile *tile, const int32_t *triangles, size_t count, mp_alpha_mode mode) {
    pass job = plan_pass(tile, mode);
    for (size_t first = 0; first < count; first += MP_LANES) {
        cover_vector(&job, triangles + first, (1U << mp_min_size(count - first, MP_LANES)) - 1);
    }
}

const mp_cover_kernels MP_SIMD_NAME(mp_cover) = {cover};
