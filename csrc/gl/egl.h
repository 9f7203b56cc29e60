/* OpenGL contexts with no window or display. libEGL is opened at run time, so nothing links against it. */
#ifndef MP_GL_EGL_H
#define MP_GL_EGL_H

#include "core/base/status.h"

enum { MP_EGL_MAX_DEVICES = 65, MP_EGL_NAME_SIZE = 128 };

typedef struct mp_egl_context mp_egl_context;

/* Lists the devices that a context can be opened on: EGL's, then Mesa's surfaceless platform if it exists.
 * Returns MP_NO_GRAPHICS if libEGL can't be loaded. */
mp_status mp_egl_devices(char names[MP_EGL_MAX_DEVICES][MP_EGL_NAME_SIZE], size_t *count, mp_error *error);

/* Opens an OpenGL 3.3 core context on one of those devices, and makes it current on this thread. */
mp_status mp_egl_open(mp_egl_context **context, size_t device, mp_error *error);

/* MP_OK if the context is current on this thread. */
mp_status mp_egl_require_current(const mp_egl_context *context, mp_error *error);

/* May be called from any thread. EGL destroys a current context only once its thread has released it. */
void mp_egl_close(mp_egl_context *context);

#endif
