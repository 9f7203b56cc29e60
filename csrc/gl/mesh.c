#include "gl/mesh.h"

#include <stdlib.h>

static mp_status check_texture_size(size_t width, size_t height, const char *what, mp_error *error) {
    GLint most = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &most);
    if (width <= (size_t)most && height <= (size_t)most) {
        return MP_OK;
    }
    return mp_fail(error, MP_NO_GRAPHICS,
                   "%s %zu by %zu texels, and this OpenGL driver stops at %d a side; backend=\"cpu\" doesn't",
                   what, width, height, most);
}

mp_status mp_gl_set_table(GLuint texture, const mp_gl_table *table, mp_error *error) {
    mp_status status = check_texture_size(table->width, table->height, "the morphs and skin need", error);
    if (status == MP_OK) {
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, (GLsizei)table->width, (GLsizei)table->height, 0, GL_RGBA,
                     GL_FLOAT, table->texels);
    }
    return status;
}

static mp_status set_image(GLuint texture, const mp_gl_image *image, mp_error *error) {
    static const GLint WRAPS[MP_GL_WRAP_MODES] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    mp_status status = check_texture_size(image->width, image->height, "a texture has", error);
    if (status) {
        return status;
    }
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, WRAPS[image->wrap_u]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, WRAPS[image->wrap_v]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, image->nearest ? GL_NEAREST : GL_LINEAR);
    bool one_texel = image->width * image->height == 1; /* which a software driver then needn't filter */
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, one_texel ? GL_NEAREST : GL_LINEAR_MIPMAP_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, (GLsizei)image->width, (GLsizei)image->height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, image->pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
    return mp_gl_check("uploading a texture", error);
}

mp_status mp_gl_mesh_set_image(const mp_gl_mesh *mesh, size_t index, const mp_gl_image *image,
                               mp_error *error) {
    return set_image(mesh->images[index + 1], image, error);
}

mp_status mp_gl_mesh_set_vertices(const mp_gl_mesh *mesh, const float *vertices, mp_error *error) {
    size_t bytes = mesh->vertex_count * sizeof(float[MP_GL_VERTEX_FLOATS]);
    glBindBuffer(GL_ARRAY_BUFFER, mesh->vertices);
    glBufferSubData(GL_ARRAY_BUFFER, 0, (GLsizeiptr)bytes, vertices);
    return mp_gl_check("uploading the vertices", error);
}

static GLuint new_buffer(GLenum target, size_t bytes, const void *data) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)bytes, data, GL_STATIC_DRAW);
    return buffer;
}

static void upload_geometry(mp_gl_mesh *mesh, const mp_gl_mesh_source *source) {
    static const GLint WIDTHS[] = {3, 3, 2, 4}; /* position, normal, UV, colour */
    const size_t stride = MP_GL_VERTEX_FLOATS * sizeof(float);
    glGenVertexArrays(1, &mesh->layout);
    glBindVertexArray(mesh->layout);

    mesh->vertices = new_buffer(GL_ARRAY_BUFFER, source->vertex_count * stride, source->vertices);
    GLuint location = 0;
    for (size_t offset = 0; offset < stride; offset += WIDTHS[location++] * sizeof(float)) {
        glEnableVertexAttribArray(location);
        glVertexAttribPointer(location, WIDTHS[location], GL_FLOAT, GL_FALSE, (GLsizei)stride,
                              mp_gl_offset(offset));
    }
    mesh->spans = new_buffer(GL_ARRAY_BUFFER, source->vertex_count * sizeof(int32_t[4]), source->spans);
    glEnableVertexAttribArray(location);
    glVertexAttribIPointer(location, 4, GL_INT, 0, NULL);

    mesh->triangles =
        new_buffer(GL_ELEMENT_ARRAY_BUFFER, source->triangle_count * sizeof(int32_t[3]), source->triangles);
    glBindVertexArray(0);
}

mp_status mp_gl_mesh_upload(mp_gl_mesh *mesh, const mp_gl_mesh_source *source, mp_error *error) {
    *mesh = (mp_gl_mesh){.vertex_count = source->vertex_count,
                         .triangle_count = source->triangle_count,
                         .image_count = source->image_count,
                         .images = calloc(source->image_count + 1, sizeof(GLuint))};
    if (!mesh->images) {
        return MP_NO_MEMORY;
    }
    upload_geometry(mesh, source);
    glGenTextures(1, &mesh->shape_table);
    glGenTextures(1, &mesh->pose_table);
    glGenTextures((GLsizei)source->image_count + 1, mesh->images);
    const mp_gl_image white = {1, 1, (const uint8_t[]){255, 255, 255, 255}, .nearest = true};
    mp_status status = mp_gl_set_table(mesh->shape_table, &source->shapes, error);
    status = status ? status : mp_gl_check("uploading the model", error);
    return status ? status : set_image(mesh->images[0], &white, error);
}

void mp_gl_mesh_delete(const mp_gl_mesh *mesh) {
    glDeleteVertexArrays(1, &mesh->layout);
    glDeleteBuffers(3, (const GLuint[]){mesh->vertices, mesh->spans, mesh->triangles});
    glDeleteTextures(2, (const GLuint[]){mesh->shape_table, mesh->pose_table});
    if (mesh->images) {
        glDeleteTextures((GLsizei)mesh->image_count + 1, mesh->images);
    }
}
