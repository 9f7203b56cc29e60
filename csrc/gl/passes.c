#include "gl/passes.h"

enum { IMAGE_UNIT, SHAPE_UNIT, POSE_UNIT, EMISSION_UNIT, SHADOW_UNIT };
enum { OUTLINE_COPIES = 8 };

/* morphpose/_rendering/browser/passes.js has the same table. */
static const struct {
    bool colors, depths, blends, on_floor, wins_ties;
} STATES[MP_GL_PASSES] = {
    [MP_GL_CAST] = {.colors = true, .blends = true},
    [MP_GL_FLOOR] = {.colors = true, .depths = true, .blends = true, .on_floor = true},
    [MP_GL_SOLID] = {.colors = true, .depths = true},
    [MP_GL_OUTLINE] = {.colors = true, .depths = true, .wins_ties = true},
    [MP_GL_BLEND] = {.colors = true, .blends = true},
    [MP_GL_CLEAR] = {.depths = true},
    [MP_GL_FLOOR_DEPTH] = {.depths = true, .on_floor = true},
    [MP_GL_DEPTH] = {.depths = true},
    [MP_GL_LAYER] = {.colors = true, .blends = true, .wins_ties = true},
    [MP_GL_BONES] = {.colors = true, .blends = true, .wins_ties = true},
};

static void bind_texture(int unit, GLuint texture) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
}

static void set_uniforms(GLuint program, const mp_gl_frame *frame, mp_gl_pass pass) {
    const mp_ground *map = pass == MP_GL_CAST ? frame->ground : NULL;
    int width = map ? map->width : frame->width, height = map ? map->height : frame->height;
    glViewport(0, 0, width, height);
    glUniform1i(glGetUniformLocation(program, "image"), IMAGE_UNIT);
    glUniform1i(glGetUniformLocation(program, "emissionImage"), EMISSION_UNIT);
    glUniform1i(glGetUniformLocation(program, "shapeTable"), SHAPE_UNIT);
    glUniform1i(glGetUniformLocation(program, "poseTable"), POSE_UNIT);
    glUniformMatrix4fv(glGetUniformLocation(program, "view"), 1, GL_FALSE, frame->view);
    glUniform1f(glGetUniformLocation(program, "slope"), frame->slope);
    glUniform2f(glGetUniformLocation(program, "picture"), (float)width, (float)height);
    glUniform1i(glGetUniformLocation(program, "shading"), frame->shading);
    glUniform1i(glGetUniformLocation(program, "highlight"), frame->highlight);
    glUniform1f(glGetUniformLocation(program, "outlineWidth"), (float)frame->outline);
    glUniform1i(glGetUniformLocation(program, "pass"), pass);
    if (frame->ground) {
        glUniform1i(glGetUniformLocation(program, "shadowMap"), SHADOW_UNIT);
        glUniform4fv(glGetUniformLocation(program, "ground"), MP_GROUND_FLOATS / 4,
                     (const float *)&frame->ground->floor);
    }
}

static void set_state(mp_gl_pass pass) {
    bool colors = STATES[pass].colors;
    glColorMask(colors, colors, colors, colors);
    glDepthMask(STATES[pass].depths);
    glDepthFunc(STATES[pass].wins_ties ? GL_LEQUAL : GL_LESS);
    (STATES[pass].blends ? glEnable : glDisable)(GL_BLEND);
    (pass == MP_GL_OUTLINE ? glEnable : glDisable)(GL_POLYGON_OFFSET_FILL);
    glBlendEquation(pass == MP_GL_CAST ? GL_MAX : GL_FUNC_ADD);
}

static void draw_triangles(const mp_gl_scene *scene, const mp_gl_frame *frame, const mp_gl_run *run) {
    const mp_material *material = &frame->materials[run->material];
    glUniform1iv(glGetUniformLocation(scene->model_program, "materialWords"), MP_MATERIAL_WORDS,
                 (const GLint *)material);
    bind_texture(EMISSION_UNIT, scene->mesh.images[material->emission_texture + 1]);
    bind_texture(IMAGE_UNIT, scene->mesh.images[material->texture + 1]);
    glDrawElementsInstanced(GL_TRIANGLES, 3 * run->count, GL_UNSIGNED_INT,
                            mp_gl_offset(run->first * sizeof(int32_t[3])),
                            run->pass == MP_GL_OUTLINE ? OUTLINE_COPIES : 1);
}

static void draw_runs(const mp_gl_scene *scene, const mp_gl_frame *frame, size_t first, size_t end) {
    for (const mp_gl_run *run = frame->runs + first; run < frame->runs + end; run++) {
        if (run == frame->runs + first || run->pass != run[-1].pass) {
            GLuint program = STATES[run->pass].on_floor ? scene->floor_program : scene->model_program;
            glUseProgram(program);
            set_uniforms(program, frame, run->pass);
            set_state(run->pass);
        }
        if (run->pass == MP_GL_CLEAR) {
            glClear(GL_DEPTH_BUFFER_BIT);
        } else if (STATES[run->pass].on_floor) {
            glDrawArrays(GL_TRIANGLES, 0, 3);
        } else {
            draw_triangles(scene, frame, run);
        }
    }
}

/* Fills the shadow map, and its second mipmap level for the floor. Returns the number of runs that it
 * drew. */
static size_t cast_shadows(const mp_gl_scene *scene, const mp_gl_frame *frame) {
    size_t count = 0;
    while (count < frame->run_count && frame->runs[count].pass == MP_GL_CAST) {
        count++;
    }
    GLint picture = 0;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &picture);
    bind_texture(SHADOW_UNIT, scene->shadow_map);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 1);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA16F, frame->ground->width, frame->ground->height, 0, GL_RGBA,
                 GL_FLOAT, NULL);
    bind_texture(SHADOW_UNIT, 0); /* a texture can't be sampled while it is the render target */
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, scene->shadow_target);
    glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, scene->shadow_map, 0);
    glClearBufferfv(GL_COLOR, 0, (const float[4]){0});
    draw_runs(scene, frame, 0, count);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, picture);
    bind_texture(SHADOW_UNIT, scene->shadow_map);
    glGenerateMipmap(GL_TEXTURE_2D);
    return count;
}

mp_status mp_gl_draw_passes(const mp_gl_scene *scene, const mp_gl_frame *frame, mp_error *error) {
    bind_texture(SHAPE_UNIT, scene->mesh.shape_table);
    glActiveTexture(GL_TEXTURE0 + POSE_UNIT);
    mp_status status = mp_gl_set_table(scene->mesh.pose_table, &frame->pose, error);
    if (status == MP_OK) {
        size_t first_sorted = scene->mesh.triangle_count - frame->sorted_count;
        glBindVertexArray(scene->mesh.layout);
        glBufferSubData(GL_ELEMENT_ARRAY_BUFFER, (GLintptr)(first_sorted * sizeof(int32_t[3])),
                        (GLsizeiptr)(frame->sorted_count * sizeof(int32_t[3])), frame->sorted);
        glEnable(GL_DEPTH_TEST);
        glPolygonOffset((float)(2 * mp_outline_diagonal(frame->outline)), 0);
        glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
        draw_runs(scene, frame, frame->ground ? cast_shadows(scene, frame) : 0, frame->run_count);
        set_state(MP_GL_SOLID);
        glBindVertexArray(0);
        glUseProgram(0);
        glDisable(GL_DEPTH_TEST);
    }
    glActiveTexture(GL_TEXTURE0 + IMAGE_UNIT);
    return status ? status : mp_gl_check("drawing the model", error);
}
