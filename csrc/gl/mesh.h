/* A draw list's buffers and textures in an OpenGL context. morphpose/_rendering/gpu.py defines their
 * contents. */
#ifndef MP_GL_MESH_H
#define MP_GL_MESH_H

#include <stdbool.h>
#include <stdint.h>

#include "gl/loader.h"

enum { MP_GL_VERTEX_FLOATS = 12, MP_GL_WRAP_MODES = 3 };

typedef struct {
    size_t width, height;
    const float *texels; /* (height, width, 4) */
} mp_gl_table;

typedef struct {
    size_t width, height;
    const uint8_t *pixels; /* (height, width, 4) */
    int wrap_u, wrap_v;    /* repeat, clamp or mirror: below MP_GL_WRAP_MODES */
    bool nearest;
} mp_gl_image;

typedef struct {
    size_t vertex_count, triangle_count, image_count;
    const float *vertices;    /* (vertex_count, MP_GL_VERTEX_FLOATS) */
    const int32_t *spans;     /* (vertex_count, 4) */
    const int32_t *triangles; /* (triangle_count, 3) */
    mp_gl_table shapes;
} mp_gl_mesh_source;

typedef struct {
    size_t vertex_count, triangle_count, image_count;
    GLuint layout, vertices, spans, triangles;
    GLuint shape_table, pose_table;
    GLuint *images; /* (image_count + 1); the first is white, for materials with no texture */
} mp_gl_mesh;

/* All of these work in the current context. After a failure the mesh must still be deleted. */
mp_status mp_gl_mesh_upload(mp_gl_mesh *mesh, const mp_gl_mesh_source *source, mp_error *error);
mp_status mp_gl_mesh_set_image(const mp_gl_mesh *mesh, size_t index, const mp_gl_image *image,
                               mp_error *error);
mp_status mp_gl_mesh_set_vertices(const mp_gl_mesh *mesh, const float *vertices, mp_error *error);
mp_status mp_gl_set_table(GLuint texture, const mp_gl_table *table, mp_error *error);

/* Deletes the OpenGL objects. `images` is left for the caller to free, which needs no context. */
void mp_gl_mesh_delete(const mp_gl_mesh *mesh);

#endif
