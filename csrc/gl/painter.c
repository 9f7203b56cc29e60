#include "gl/painter.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "gl/program.h"

/* A painter's object names are valid only in its context, and EGL, GLX and Cocoa each report the current
 * context differently. So a painter creates a buffer that holds a serial number, and checks for that buffer
 * before it does anything. */
static atomic_ullong next_serial = 0x6d6f727068000000;

struct mp_painter {
    mp_gl_scene scene;
    GLuint marker;
    unsigned long long serial;
};

static void create_marker(mp_painter *painter) {
    painter->serial = next_serial++;
    glGenBuffers(1, &painter->marker);
    glBindBuffer(GL_COPY_READ_BUFFER, painter->marker);
    glBufferData(GL_COPY_READ_BUFFER, sizeof painter->serial, &painter->serial, GL_STATIC_READ);
}

static mp_status require_painter_context(const mp_painter *painter, mp_error *error) {
    mp_status status = mp_gl_require_context(error);
    unsigned long long found = 0;
    if (status == MP_OK && glIsBuffer(painter->marker)) {
        glBindBuffer(GL_COPY_READ_BUFFER, painter->marker);
        glGetBufferSubData(GL_COPY_READ_BUFFER, 0, sizeof found, &found);
    }
    if (status == MP_OK && found != painter->serial) {
        return mp_fail(error, MP_NO_GRAPHICS, "the painter is closed, or belongs to another OpenGL context");
    }
    return status;
}

static void delete_objects(const mp_painter *painter) {
    const mp_gl_scene *scene = &painter->scene;
    mp_gl_mesh_delete(&scene->mesh);
    glDeleteProgram(scene->model_program);
    glDeleteProgram(scene->floor_program);
    glDeleteTextures(1, &scene->shadow_map);
    glDeleteFramebuffers(1, &scene->shadow_target);
    glDeleteBuffers(1, &painter->marker);
}

static mp_status make_scene(mp_gl_scene *scene, const mp_gl_shaders *shaders, const mp_gl_mesh_source *source,
                            mp_error *error) {
    mp_status status = mp_gl_program(&scene->model_program, shaders->model[0], shaders->model[1], error);
    if (status == MP_OK && shaders->floor[0]) {
        glGenTextures(1, &scene->shadow_map);
        glGenFramebuffers(1, &scene->shadow_target);
        status = mp_gl_program(&scene->floor_program, shaders->floor[0], shaders->floor[1], error);
    }
    return status ? status : mp_gl_mesh_upload(&scene->mesh, source, error);
}

mp_status mp_painter_new(mp_painter **painter, const mp_gl_shaders *shaders, const mp_gl_mesh_source *source,
                         mp_error *error) {
    *painter = NULL;
    mp_status status = mp_gl_require_context(error);
    mp_painter *made = status ? NULL : calloc(1, sizeof *made);
    if (!made) {
        return status ? status : MP_NO_MEMORY;
    }
    create_marker(made);
    status = make_scene(&made->scene, shaders, source, error);
    if (status) {
        delete_objects(made);
        mp_painter_free(made);
        return status;
    }
    *painter = made;
    return MP_OK;
}

const mp_gl_scene *mp_painter_scene(const mp_painter *painter) {
    return &painter->scene;
}

mp_status mp_painter_set_image(const mp_painter *painter, size_t index, const mp_gl_image *image,
                               mp_error *error) {
    mp_status status = require_painter_context(painter, error);
    return status ? status : mp_gl_mesh_set_image(&painter->scene.mesh, index, image, error);
}

mp_status mp_painter_set_vertices(const mp_painter *painter, const float *vertices, mp_error *error) {
    mp_status status = require_painter_context(painter, error);
    return status ? status : mp_gl_mesh_set_vertices(&painter->scene.mesh, vertices, error);
}

mp_status mp_painter_draw(const mp_painter *painter, const mp_gl_frame *frame, mp_error *error) {
    mp_status status = require_painter_context(painter, error);
    return status ? status : mp_gl_draw_passes(&painter->scene, frame, error);
}

mp_status mp_painter_close(mp_painter *painter, mp_error *error) {
    mp_status status = require_painter_context(painter, error);
    if (status == MP_OK) {
        delete_objects(painter);
    }
    return status;
}

void mp_painter_free(mp_painter *painter) {
    if (painter) {
        free(painter->scene.mesh.images);
    }
    free(painter);
}
