#include "gl/window/overlay.h"

#include "gl/program.h"

/* Each quad grows by a pixel, which leaves room for its edge to fade. */
static const char VERTEX[] = "layout(location = 0) in vec4 bounds;\n"
                             "layout(location = 1) in vec4 form;\n"
                             "layout(location = 2) in vec4 color;\n"
                             "layout(location = 3) in vec4 source;\n"
                             "uniform vec2 size;\n"
                             "out vec2 local, texel;\n"
                             "flat out vec4 box, tint;\n"
                             "flat out float textured;\n"
                             "void main() {\n"
                             "    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);\n"
                             "    textured = float(source.z > source.x);\n"
                             "    local = (2.0 * corner - 1.0) * (bounds.zw + 1.0 - textured);\n"
                             "    texel = mix(source.xy, source.zw, corner);\n"
                             "    box = vec4(bounds.zw, form.zw);\n"
                             "    tint = color;\n"
                             "    vec2 pixel = bounds.xy + mat2(form.x, form.y, -form.y, form.x) * local;\n"
                             "    gl_Position = vec4((2.0 * pixel / size - 1.0) * vec2(1, -1), 0, 1);\n"
                             "}\n";

static const char FRAGMENT[] =
    "in vec2 local, texel;\n"
    "flat in vec4 box, tint;\n"
    "flat in float textured;\n"
    "uniform sampler2D atlas;\n"
    "out vec4 result;\n"
    "void main() {\n"
    "    vec2 past = abs(local) - box.xy + box.z;\n"
    "    float outside = length(max(past, 0.0)) + min(max(past.x, past.y), 0.0) - box.z;\n"
    "    outside = box.w > 0.0 ? max(outside, -outside - box.w) : outside;\n"
    "    vec4 shape = vec4(1, 1, 1, clamp(0.5 - outside, 0.0, 1.0));\n"
    "    result = tint * mix(shape, texture(atlas, texel / vec2(textureSize(atlas, 0))), textured);\n"
    "}\n";

mp_status mp_overlay_init(mp_overlay *overlay, mp_error *error) {
    mp_status status = mp_gl_program(&overlay->program, VERTEX, FRAGMENT, error);
    if (status != MP_OK) {
        return status;
    }
    glGenVertexArrays(1, &overlay->layout);
    glGenBuffers(1, &overlay->buffer);
    glBindVertexArray(overlay->layout);
    glBindBuffer(GL_ARRAY_BUFFER, overlay->buffer);
    for (GLuint i = 0; i < sizeof(mp_quad) / sizeof(float[4]); i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribPointer(i, 4, GL_FLOAT, GL_FALSE, sizeof(mp_quad), mp_gl_offset(i * sizeof(float[4])));
        glVertexAttribDivisor(i, 1);
    }
    glBindVertexArray(0);

    glGenTextures(1, &overlay->atlas);
    glBindTexture(GL_TEXTURE_2D, overlay->atlas);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, MP_ATLAS_SIDE, MP_ATLAS_SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    return mp_gl_check("preparing the interface", error);
}

void mp_overlay_write(const mp_overlay *overlay, int x, int y, int width, int height, const uint8_t *pixels) {
    glBindTexture(GL_TEXTURE_2D, overlay->atlas);
    glTexSubImage2D(GL_TEXTURE_2D, 0, x, y, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

void mp_overlay_draw(const mp_overlay *overlay, const mp_quad *quads, int count, int width, int height) {
    glViewport(0, 0, width, height);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glUseProgram(overlay->program);
    glUniform2f(glGetUniformLocation(overlay->program, "size"), (float)width, (float)height);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, overlay->atlas);
    glBindVertexArray(overlay->layout);
    glBindBuffer(GL_ARRAY_BUFFER, overlay->buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *quads), quads, GL_STREAM_DRAW);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, count);
    glBindVertexArray(0);
    glUseProgram(0);
    glDisable(GL_BLEND);
}
