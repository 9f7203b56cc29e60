#include "gl/program.h"

static mp_status attach(GLuint program, GLenum stage, const char *source, mp_error *error) {
    const char *lines[] = {"#version 330 core\n", source};
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 2, lines, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    GLint compiled = 0;
    char log[sizeof error->cause] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glDeleteShader(shader);
    return compiled ? MP_OK : mp_fail(error, MP_NO_GRAPHICS, "OpenGL refused a shader: %s", log);
}

static mp_status link_program(GLuint program, mp_error *error) {
    glLinkProgram(program);
    GLint linked = 0;
    char log[sizeof error->cause] = "";
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    return linked ? MP_OK : mp_fail(error, MP_NO_GRAPHICS, "OpenGL can't link the shaders: %s", log);
}

mp_status mp_gl_program(GLuint *program, const char *vertex, const char *fragment, mp_error *error) {
    *program = glCreateProgram();
    mp_status status = attach(*program, GL_VERTEX_SHADER, vertex, error);
    status = status ? status : attach(*program, GL_FRAGMENT_SHADER, fragment, error);
    status = status ? status : link_program(*program, error);
    if (status) {
        glDeleteProgram(*program);
        *program = 0;
    }
    return status;
}
