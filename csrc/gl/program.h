/* Compiling GLSL in the current context. */
#ifndef MP_GL_PROGRAM_H
#define MP_GL_PROGRAM_H

#include "gl/loader.h"

/* Links two shaders, whose sources have no #version line: they are compiled as GLSL 3.30.
 * On failure `*program` is 0 and the error quotes the compiler. */
mp_status mp_gl_program(GLuint *program, const char *vertex, const char *fragment, mp_error *error);

#endif
