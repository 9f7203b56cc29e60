/* The parts of a draw list that don't change from frame to frame, laid out for drawing.
 *
 * Layer 0 holds the solid and the blended surfaces. Each other layer, a translucent figure or a figure's
 * bones, is drawn separately and then composited over the picture, so only its nearest surface shows. */
#ifndef MP_DRAWABLE_H
#define MP_DRAWABLE_H

#include "core/raster/material.h"
#include "core/raster/shading/mipmap.h"

enum { MP_MAX_LAYERS = 4096, MP_NO_FIGURE = -1 };

typedef struct {
    size_t vertex_count, face_count, material_count, mipmap_count;
    const int32_t *faces;          /* (face_count, 3) */
    const int32_t *face_materials; /* (face_count) */
    const float *uvs;              /* (vertex_count, 2) from the top left */
    const float *colors;           /* (vertex_count, 4) in linear light, or NULL */
    const mp_material *materials;
    const mp_mipmap **mipmaps; /* the drawable borrows each mipmap for its lifetime */
} mp_drawable_source;

/* Vertex arrays are padded to whole groups, and triangle arrays to whole chunks. */
enum { MP_GROUP = 16, MP_CHUNK = 1024 };

typedef struct {
    int32_t corners[3];
    int32_t surface; /* 2 · the material's index, plus 1 if it is two-sided */
} mp_triangle;

/* Immutable after construction, so any number of threads may share a drawable. */
typedef struct {
    size_t vertex_count;
    int32_t layer_count;
    size_t *chunk_starts;   /* (layer_count · MP_ALPHA_MODES + 1) the first chunk of each layer's modes */
    int32_t *bones_figure;  /* (layer_count) the figure whose bones the layer holds, or MP_NO_FIGURE */
    mp_triangle *triangles; /* padded with triangles of no area */
    float *uvs[2];          /* each (vertex_count), padded to whole groups */
    float *colors;
    mp_material *materials;
    const mp_mipmap **mipmaps; /* indexed by the materials' textures */
    bool textured;
} mp_drawable;

/* Copies the source's arrays. Returns NULL if memory runs out. */
mp_drawable *mp_drawable_new(const mp_drawable_source *source);
void mp_drawable_free(mp_drawable *drawable);

/* The first chunk of each alpha mode of the layer, followed by the end of the last. */
static inline const size_t *mp_chunk_starts(const mp_drawable *drawable, int32_t layer) {
    return drawable->chunk_starts + (ptrdiff_t)layer * MP_ALPHA_MODES;
}

static inline size_t mp_chunk_total(const mp_drawable *drawable) {
    return *mp_chunk_starts(drawable, drawable->layer_count);
}

/* The number of chunks with this alpha mode in layer 0. */
static inline size_t mp_chunk_count(const mp_drawable *drawable, mp_alpha_mode mode) {
    return drawable->chunk_starts[mode + 1] - drawable->chunk_starts[mode];
}

/* Whether the drawable has blended triangles, or any layer after 0. */
static inline bool mp_has_translucency(const mp_drawable *drawable) {
    return mp_chunk_total(drawable) > drawable->chunk_starts[MP_BLEND];
}

#endif
