#include "core/raster/drawable.h"

#include <stdlib.h>
#include <string.h>

static void plan_chunks(mp_drawable *drawable, const mp_drawable_source *source) {
    size_t counts[MP_ALPHA_MODES] = {0};
    for (size_t face = 0; face < source->face_count; face++) {
        const mp_draw_material *material = &source->materials[source->face_materials[face]];
        counts[material->alpha_mode]++;
        drawable->textured |= material->texture || material->emission_texture;
    }
    for (int mode = 0; mode < MP_ALPHA_MODES; mode++) {
        drawable->chunk_starts[mode + 1] = drawable->chunk_starts[mode] + mp_chunks(counts[mode], MP_CHUNK);
    }
}

static void place_triangles(mp_drawable *drawable, const mp_drawable_source *source) {
    mp_triangle *next[MP_ALPHA_MODES];
    for (int mode = 0; mode < MP_ALPHA_MODES; mode++) {
        next[mode] = drawable->triangles + MP_CHUNK * drawable->chunk_starts[mode];
    }
    for (size_t face = 0; face < source->face_count; face++) {
        const int32_t *corners = source->faces + 3 * face, index = source->face_materials[face];
        const mp_draw_material *material = &source->materials[index];
        *next[material->alpha_mode]++ =
            (mp_triangle){{corners[0], corners[1], corners[2]}, 2 * index + material->two_sided};
    }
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
    plan_chunks(drawable, source);
    drawable->triangles = calloc(MP_CHUNK * drawable->chunk_starts[MP_ALPHA_MODES] + 1, sizeof(mp_triangle));
    drawable->uvs[0] = calloc(vertices + MP_GROUP, sizeof(float));
    drawable->uvs[1] = calloc(vertices + MP_GROUP, sizeof(float));
    drawable->colors = source->colors ? copy_of(source->colors, vertices, 4 * sizeof(float)) : NULL;
    drawable->materials = copy_of(source->materials, source->material_count, sizeof(mp_draw_material));
    if (!drawable->triangles || !drawable->uvs[0] || !drawable->uvs[1] || !drawable->materials ||
        (source->colors && !drawable->colors)) {
        mp_drawable_free(drawable);
        return NULL;
    }
    place_triangles(drawable, source);
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        drawable->uvs[0][vertex] = source->uvs[2 * vertex];
        drawable->uvs[1][vertex] = source->uvs[2 * vertex + 1];
    }
    return drawable;
}

void mp_drawable_free(mp_drawable *drawable) {
    if (drawable) {
        free(drawable->triangles);
        free(drawable->uvs[0]);
        free(drawable->uvs[1]);
        free(drawable->colors);
        free(drawable->materials);
        free(drawable);
    }
}
