#include "core/raster/drawable.h"

#include <stdlib.h>
#include <string.h>

static size_t pass_of(const mp_material *material) {
    return (size_t)material->layer * MP_ALPHA_MODES + material->alpha_mode;
}

static bool plan_layers(mp_drawable *drawable, const mp_drawable_source *source) {
    const mp_material *materials = source->materials, *end = materials + source->material_count;
    int32_t count = 1;
    for (const mp_material *material = materials; material < end; material++) {
        count = material->layer < count ? count : material->layer + 1;
    }
    drawable->layer_count = count;
    drawable->chunk_starts = calloc((size_t)count * MP_ALPHA_MODES + 1, sizeof(size_t));
    drawable->bones_figure = malloc((size_t)count * sizeof(int32_t));
    if (!drawable->chunk_starts || !drawable->bones_figure) {
        return false;
    }
    memset(drawable->bones_figure, MP_NO_FIGURE, (size_t)count * sizeof(int32_t));
    for (const mp_material *material = materials; material < end; material++) {
        if (material->bones && material->layer > 0) {
            drawable->bones_figure[material->layer] = material->figure;
        }
    }
    return true;
}

static bool place_triangles(mp_drawable *drawable, const mp_drawable_source *source) {
    size_t passes = (size_t)drawable->layer_count * MP_ALPHA_MODES, *starts = drawable->chunk_starts;
    size_t *next = calloc(passes, sizeof *next);
    if (!next) {
        return false;
    }
    for (size_t face = 0; face < source->face_count; face++) {
        const mp_material *material = &source->materials[source->face_materials[face]];
        next[pass_of(material)]++;
        drawable->textured |= material->texture >= 0 || material->emission_texture >= 0;
    }
    for (size_t pass = 0; pass < passes; pass++) {
        starts[pass + 1] = starts[pass] + mp_chunks(next[pass], MP_CHUNK);
        next[pass] = MP_CHUNK * starts[pass];
    }
    drawable->triangles = calloc(MP_CHUNK * starts[passes] + 1, sizeof(mp_triangle));
    for (size_t face = 0; drawable->triangles && face < source->face_count; face++) {
        const int32_t *corners = source->faces + 3 * face, index = source->face_materials[face];
        const mp_material *material = &source->materials[index];
        drawable->triangles[next[pass_of(material)]++] =
            (mp_triangle){{corners[0], corners[1], corners[2]}, 2 * index + (material->two_sided != 0)};
    }
    free(next);
    return drawable->triangles;
}

static void *copy_of(const void *items, size_t count, size_t size) {
    void *copy = malloc((count + 1) * size);
    return copy ? memcpy(copy, items, count * size) : NULL;
}

mp_drawable *mp_drawable_new(const mp_drawable_source *source) {
    mp_drawable *drawable = calloc(1, sizeof *drawable);
    if (!drawable) {
        return NULL;
    }
    size_t vertices = drawable->vertex_count = source->vertex_count;
    drawable->uvs[0] = calloc(vertices + MP_GROUP, sizeof(float));
    drawable->uvs[1] = calloc(vertices + MP_GROUP, sizeof(float));
    drawable->colors = source->colors ? copy_of(source->colors, vertices, 4 * sizeof(float)) : NULL;
    drawable->materials = copy_of(source->materials, source->material_count, sizeof(mp_material));
    drawable->mipmaps =
        (const mp_mipmap **)copy_of((const void *)source->mipmaps, source->mipmap_count, sizeof(mp_mipmap *));
    if (!drawable->uvs[0] || !drawable->uvs[1] || !drawable->materials || !drawable->mipmaps ||
        (source->colors && !drawable->colors) || !plan_layers(drawable, source) ||
        !place_triangles(drawable, source)) {
        mp_drawable_free(drawable);
        return NULL;
    }
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        drawable->uvs[0][vertex] = source->uvs[2 * vertex];
        drawable->uvs[1][vertex] = source->uvs[2 * vertex + 1];
    }
    return drawable;
}

void mp_drawable_free(mp_drawable *drawable) {
    if (drawable) {
        free(drawable->chunk_starts);
        free(drawable->bones_figure);
        free(drawable->triangles);
        free(drawable->uvs[0]);
        free(drawable->uvs[1]);
        free(drawable->colors);
        free(drawable->materials);
        free((void *)drawable->mipmaps);
        free(drawable);
    }
}
