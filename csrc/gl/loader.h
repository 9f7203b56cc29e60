/* Loads OpenGL's functions. glad keeps one set of pointers for every context in the process. */
#ifndef MP_GL_LOADER_H
#define MP_GL_LOADER_H

#include <glad/gl.h>

#include "core/base/status.h"

/* Call this, from any thread, before using EGL or GLFW. A driver's threads don't survive a fork, so it fails
 * with MP_NO_GRAPHICS in the child of a process that has called it. */
mp_status mp_gl_claim_process(mp_error *error);

/* Loads the functions through `find`, unless they are loaded already. A context must be current on this
 * thread. Returns MP_NO_GRAPHICS if it is older than OpenGL 3.3. */
mp_status mp_gl_load(GLADloadfunc find, mp_error *error);

/* MP_OK if this thread may call OpenGL now: the functions are loaded and it has a current context. */
mp_status mp_gl_require_context(mp_error *error);

/* Converts the current context's pending errors to a status, and clears them. */
mp_status mp_gl_check(const char *activity, mp_error *error);

/* OpenGL takes a byte offset into a buffer as a pointer. */
static inline const void *mp_gl_offset(size_t bytes) {
    return (const void *)bytes; // NOLINT(performance-no-int-to-ptr)
}

#endif
