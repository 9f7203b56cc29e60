/* One worker's buffers, and the tile that it is drawing in them.
 *
 * The region is the tile plus its apron. Samples are grouped in cells of four: the samples of one pixel with
 * anti-aliasing, and otherwise a column of four pixels. The depth buffers keep a cell's samples together, so
 * that a vector is a compact block of the screen. Colours are kept in four planes, one for each sample of a
 * cell, so that a vector is a run of pixels.
 *
 * A sample's owner is the triangle that is visible there: 2 · its index, plus 1 if its back is seen. */
#ifndef MP_TILE_H
#define MP_TILE_H

#include "core/raster/frame.h"

enum {
    MP_STAGGER = 16, /* padding that keeps rows and planes in different cache sets */
    MP_PLANE_STRIDE = MP_TILE * MP_TILE + MP_STAGGER,
    MP_TILE_SAMPLES = 4 * MP_PLANE_STRIDE,
    MP_MAX_REGION = MP_TILE + 2 * MP_MAX_OUTLINE,
    MP_REGION_SAMPLES = (4 * MP_MAX_REGION + MP_STAGGER) * MP_MAX_REGION,
    MP_CELL_BYTES = 4 * sizeof(int32_t),
    MP_NOTHING = -1, /* the owner of a sample that no triangle covers */
};

/* Each sample's x and y in eighths of a pixel from its cell's top left, indexed by `antialias`. */
static const int32_t MP_SAMPLE_PATTERNS[2][4][2] = {{{4, 4}, {4, 12}, {4, 20}, {4, 28}},
                                                    {{3, 7}, {7, 5}, {1, 3}, {5, 1}}};

/* The pixels to shade, each paired with one triangle. */
typedef struct {
    int32_t *owners;    /* each entry's triangle, encoded as a sample's owner */
    int32_t *positions; /* y << 16 | x, from the corner of the region */
    int32_t *colors;    /* RGBA8 with straight alpha, which is 0 where a cut-out drops the pixel */
} mp_shade_list;

/* Samples that cut-out or blended triangles cover, queued until they have been shaded. */
typedef struct {
    size_t count, limit; /* past the limit they are flushed; one more triangle always fits */
    int32_t *samples, *owners;
    float *inverse_depth, *ink; /* `ink` is filled only with outlines; see mp_tile */
    int32_t *next;              /* the next nearer fragment at the same sample */
    int32_t *farthest;          /* the head of that list, for each sample of the region */
} mp_fragments;

typedef struct {
    mp_frame *frame;
    size_t worker;
    mp_tile_box box;
    int32_t left, top;     /* in the frame */
    int32_t width, height; /* clipped to the frame, and rounded up to whole vectors and cells */
    int32_t apron;         /* the margin in pixels that outlines need around the tile */
    int32_t cell_height;   /* in pixels */
    int32_t pitch;         /* the samples in one row of the region's cells */
    bool cleared;          /* a triangle touches the tile, so the buffers are in use */

    float *inverse_depth;       /* for each sample of the region; 0 where there is nothing */
    int32_t *owners;            /* likewise */
    int32_t *planes;            /* (4, MP_TILE, MP_TILE) premultiplied RGBA8 */
    float *ink;                 /* `inverse_depth` with the outlines' slope bias; or NULL */
    float *ink_rows;            /* `ink` rearranged into rows of pixels; only without anti-aliasing */
    int32_t *found;             /* the triangles that may touch the tile */
    uint64_t *order;            /* the sort keys of the blended triangles */
    int32_t *backdrop;          /* (MP_TILE, MP_TILE) premultiplied RGBA8: the floor, if there is one */
    float *solid_inverse_depth; /* layer 0's buffers, saved while the other layers are drawn */
    int32_t *solid_owners;
    int32_t *layer_planes; /* the colours of one of those layers, with straight alpha */
    mp_shade_list list;
    mp_fragments fragments;
} mp_tile;

/* The index in the region's buffers of a cell's first sample. `column` and `row` count from the tile. */
static inline ptrdiff_t mp_cell_start(const mp_tile *tile, int32_t column, int32_t row) {
    return (ptrdiff_t)(row + tile->apron / tile->cell_height) * tile->pitch +
           4 * (ptrdiff_t)(column + tile->apron);
}

static inline size_t mp_region_samples(const mp_tile *tile) {
    return (size_t)tile->pitch * (size_t)((tile->height + 2 * tile->apron) / tile->cell_height);
}

static inline int32_t *mp_plane_at(const mp_tile *tile, int sample, int32_t column, int32_t row) {
    return tile->planes + (ptrdiff_t)(sample * MP_PLANE_STRIDE + row * MP_TILE + column);
}

/* Draws the tile in this column and row of tiles, into the frame's pixels. */
void mp_draw_tile(mp_tile *tile, int32_t column, int32_t row);
/* Draws the tile into the shadow map, for a frame whose `shadow_pass` is set. */
void mp_draw_shadow_tile(mp_tile *tile, int32_t column, int32_t row);

#endif
