#include "gl/painter.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "gl/program.h"

enum { IMAGE_UNIT, SHAPE_UNIT, POSE_UNIT, EMISSION_UNIT };
enum { OUTLINE_COPIES = 8 };

/* Names mean something else in another context, and EGL, GLX and Cocoa each have their own way to say which
 * one is current. So a painter leaves a buffer with a serial number in its context, and looks for it. */
static atomic_ullong next_serial = 0x6d6f727068000000;

struct mp_painter {
    mp_gl_mesh mesh;
    GLuint program, mark;
    unsigned long long serial;
};

static void leave_mark(mp_painter *painter) {
    painter->serial = next_serial++;
    glGenBuffers(1, &painter->mark);
    glBindBuffer(GL_COPY_READ_BUFFER, painter->mark);
    glBufferData(GL_COPY_READ_BUFFER, sizeof painter->serial, &painter->serial, GL_STATIC_READ);
}

static mp_status require_own_context(const mp_painter *painter, mp_error *error) {
    mp_status status = mp_gl_require_context(error);
    unsigned long long found = 0;
    if (status == MP_OK && glIsBuffer(painter->mark)) {
        glBindBuffer(GL_COPY_READ_BUFFER, painter->mark);
        glGetBufferSubData(GL_COPY_READ_BUFFER, 0, sizeof found, &found);
    }
    if (status == MP_OK && found != painter->serial) {
        return mp_fail(error, MP_NO_GRAPHICS, "the painter is closed, or belongs to another OpenGL context");
    }
    return status;
}

static void delete_objects(const mp_painter *painter) {
    mp_gl_mesh_delete(&painter->mesh);
    glDeleteProgram(painter->program);
    glDeleteBuffers(1, &painter->mark);
}

mp_status mp_painter_new(mp_painter **painter, const char *vertex_shader, const char *fragment_shader,
                         const mp_gl_mesh_source *source, mp_error *error) {
    *painter = NULL;
    mp_status status = mp_gl_require_context(error);
    mp_painter *made = status ? NULL : calloc(1, sizeof *made);
    if (!made) {
        return status ? status : MP_NO_MEMORY;
    }
    leave_mark(made);
    status = mp_gl_program(&made->program, vertex_shader, fragment_shader, error);
    status = status ? status : mp_gl_mesh_upload(&made->mesh, source, error);
    if (status) {
        delete_objects(made);
        mp_painter_free(made);
        return status;
    }
    *painter = made;
    return MP_OK;
}

const mp_gl_mesh *mp_painter_mesh(const mp_painter *painter) {
    return &painter->mesh;
}

mp_status mp_painter_set_image(const mp_painter *painter, size_t index, const mp_gl_image *image,
                               mp_error *error) {
    mp_status status = require_own_context(painter, error);
    return status ? status : mp_gl_mesh_set_image(&painter->mesh, index, image, error);
}

static GLint uniform(const mp_painter *painter, const char *name) {
    return glGetUniformLocation(painter->program, name);
}

static void set_uniforms(const mp_painter *painter, const mp_gl_frame *frame) {
    glUniform1i(uniform(painter, "image"), IMAGE_UNIT);
    glUniform1i(uniform(painter, "emissionImage"), EMISSION_UNIT);
    glUniform1i(uniform(painter, "shapeTable"), SHAPE_UNIT);
    glUniform1i(uniform(painter, "poseTable"), POSE_UNIT);
    glUniformMatrix4fv(uniform(painter, "view"), 1, GL_FALSE, frame->view);
    glUniform1f(uniform(painter, "slope"), frame->slope);
    glUniform2f(uniform(painter, "picture"), (float)frame->width, (float)frame->height);
    glUniform1i(uniform(painter, "shading"), frame->shading);
    glUniform1i(uniform(painter, "highlight"), frame->highlight);
}

static void draw_runs(const mp_painter *painter, const mp_gl_frame *frame, const mp_gl_run *runs,
                      size_t count, bool outlining) {
    glUniform1i(uniform(painter, "outlining"), outlining);
    GLint material = uniform(painter, "material");
    for (const mp_gl_run *run = runs; run < runs + count; run++) {
        const int32_t *images = frame->material_images + 2 * (size_t)run->material;
        glUniform4fv(material, MP_GL_MATERIAL_FLOATS / 4,
                     frame->materials + (size_t)run->material * MP_GL_MATERIAL_FLOATS);
        glActiveTexture(GL_TEXTURE0 + EMISSION_UNIT);
        glBindTexture(GL_TEXTURE_2D, painter->mesh.images[images[1] + 1]);
        glActiveTexture(GL_TEXTURE0 + IMAGE_UNIT);
        glBindTexture(GL_TEXTURE_2D, painter->mesh.images[images[0] + 1]);
        glDrawElementsInstanced(GL_TRIANGLES, 3 * run->count, GL_UNSIGNED_INT,
                                mp_gl_offset(run->first * sizeof(int32_t[3])),
                                outlining ? OUTLINE_COPIES : 1);
    }
}

static void draw_blended(const mp_painter *painter, const mp_gl_frame *frame) {
    size_t first = painter->mesh.triangle_count - frame->sorted_count;
    glBufferSubData(GL_ELEMENT_ARRAY_BUFFER, (GLintptr)(first * sizeof(int32_t[3])),
                    (GLsizeiptr)(frame->sorted_count * sizeof(int32_t[3])), frame->sorted);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(GL_FALSE);
    draw_runs(painter, frame, frame->blended, frame->blended_count, false);
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
}

static void draw_passes(const mp_painter *painter, const mp_gl_frame *frame) {
    glViewport(0, 0, frame->width, frame->height);
    glDisable(GL_BLEND);
    glEnable(GL_DEPTH_TEST);
    glClear(GL_DEPTH_BUFFER_BIT);
    glUseProgram(painter->program);
    glBindVertexArray(painter->mesh.layout);
    set_uniforms(painter, frame);
    draw_runs(painter, frame, frame->solid, frame->solid_count, false);
    if (frame->outlined) {
        draw_runs(painter, frame, frame->solid, frame->solid_count, true);
    }
    if (frame->sorted_count) {
        draw_blended(painter, frame);
    }
    glBindVertexArray(0);
    glUseProgram(0);
    glDisable(GL_DEPTH_TEST);
}

mp_status mp_painter_draw(const mp_painter *painter, const mp_gl_frame *frame, mp_error *error) {
    mp_status status = require_own_context(painter, error);
    if (status) {
        return status;
    }
    glActiveTexture(GL_TEXTURE0 + SHAPE_UNIT);
    glBindTexture(GL_TEXTURE_2D, painter->mesh.shape_table);
    glActiveTexture(GL_TEXTURE0 + POSE_UNIT);
    status = mp_gl_set_table(painter->mesh.pose_table, &frame->pose, error);
    glActiveTexture(GL_TEXTURE0 + IMAGE_UNIT);
    if (status) {
        return status;
    }
    draw_passes(painter, frame);
    return mp_gl_check("drawing the model", error);
}

mp_status mp_painter_close(mp_painter *painter, mp_error *error) {
    mp_status status = require_own_context(painter, error);
    if (status == MP_OK) {
        delete_objects(painter);
    }
    return status;
}

void mp_painter_free(mp_painter *painter) {
    if (painter) {
        free(painter->mesh.images);
    }
    free(painter);
}
