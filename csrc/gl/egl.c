#include "gl/egl.h"

#include <glad/egl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/platform.h"
#include "gl/loader.h"

/* The EGL functions that we use. glad can't load them: it finds the newer ones only on an initialised
 * display, and they are needed to open a display. */
typedef struct {
    PFNEGLGETPROCADDRESSPROC find;
    PFNEGLGETERRORPROC get_error;
    PFNEGLQUERYSTRINGPROC query_string;
    PFNEGLQUERYDEVICESEXTPROC query_devices;
    PFNEGLQUERYDEVICESTRINGEXTPROC query_device_string;
    PFNEGLGETPLATFORMDISPLAYEXTPROC get_display;
    PFNEGLINITIALIZEPROC initialize;
    PFNEGLBINDAPIPROC bind_api;
    PFNEGLCHOOSECONFIGPROC choose_config;
    PFNEGLCREATECONTEXTPROC create_context;
    PFNEGLMAKECURRENTPROC make_current;
    PFNEGLGETCURRENTCONTEXTPROC get_current_context;
    PFNEGLDESTROYCONTEXTPROC destroy_context;
} egl_library;

typedef struct {
    EGLDeviceEXT handles[MP_EGL_MAX_DEVICES]; /* NULL stands for the surfaceless platform */
    size_t count;
} device_list;

struct mp_egl_context {
    egl_library egl;
    EGLDisplay display;
    EGLContext handle;
};

static mp_status load_library(egl_library *egl, mp_error *error) {
    void *library = mp_open_library("libEGL.so.1", error);
    if (!library) {
        return MP_NO_GRAPHICS;
    }
    PFNEGLGETPROCADDRESSPROC find = (PFNEGLGETPROCADDRESSPROC)mp_find_function(library, "eglGetProcAddress");
    if (!find) {
        mp_fail(error, MP_NO_GRAPHICS, "libEGL has no eglGetProcAddress");
        return MP_NO_GRAPHICS;
    }
    *egl = (egl_library){
        .find = find,
        .get_error = (PFNEGLGETERRORPROC)find("eglGetError"),
        .query_string = (PFNEGLQUERYSTRINGPROC)find("eglQueryString"),
        .query_devices = (PFNEGLQUERYDEVICESEXTPROC)find("eglQueryDevicesEXT"),
        .query_device_string = (PFNEGLQUERYDEVICESTRINGEXTPROC)find("eglQueryDeviceStringEXT"),
        .get_display = (PFNEGLGETPLATFORMDISPLAYEXTPROC)find("eglGetPlatformDisplayEXT"),
        .initialize = (PFNEGLINITIALIZEPROC)find("eglInitialize"),
        .bind_api = (PFNEGLBINDAPIPROC)find("eglBindAPI"),
        .choose_config = (PFNEGLCHOOSECONFIGPROC)find("eglChooseConfig"),
        .create_context = (PFNEGLCREATECONTEXTPROC)find("eglCreateContext"),
        .make_current = (PFNEGLMAKECURRENTPROC)find("eglMakeCurrent"),
        .get_current_context = (PFNEGLGETCURRENTCONTEXTPROC)find("eglGetCurrentContext"),
        .destroy_context = (PFNEGLDESTROYCONTEXTPROC)find("eglDestroyContext"),
    };
    if (!egl->query_string || !egl->get_display) {
        mp_fail(error, MP_NO_GRAPHICS, "libEGL has no platform that works without a display");
        return MP_NO_GRAPHICS;
    }
    return MP_OK;
}

static bool mentions(const char *extensions, const char *name) {
    return extensions && strstr(extensions, name);
}

static mp_status find_devices(egl_library *egl, device_list *devices, mp_error *error) {
    mp_status status = load_library(egl, error);
    if (status) {
        return status;
    }
    const char *extensions = egl->query_string(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    EGLint count = 0;
    if (mentions(extensions, "EGL_EXT_platform_device") &&
        !egl->query_devices(MP_EGL_MAX_DEVICES - 1, devices->handles, &count)) {
        count = 0;
    }
    devices->count = (size_t)count;
    if (mentions(extensions, "EGL_MESA_platform_surfaceless")) {
        devices->handles[devices->count++] = NULL;
    }
    return MP_OK;
}

static const char *device_name(const egl_library *egl, EGLDeviceEXT device) {
    if (!device) {
        return "Mesa's surfaceless platform";
    }
    const char *extensions = egl->query_device_string(device, EGL_EXTENSIONS);
    if (mentions(extensions, "EGL_MESA_device_software")) {
        return "Mesa's software renderer";
    }
    const char *name = mentions(extensions, "EGL_EXT_device_query_name")
                           ? egl->query_device_string(device, EGL_RENDERER_EXT)
                           : NULL;
    return name ? name : "a GPU";
}

mp_status mp_egl_devices(char names[MP_EGL_MAX_DEVICES][MP_EGL_NAME_SIZE], size_t *count, mp_error *error) {
    egl_library egl;
    device_list devices = {0};
    mp_status status = find_devices(&egl, &devices, error);
    *count = devices.count;
    for (size_t i = 0; i < devices.count; i++) {
        snprintf(names[i], MP_EGL_NAME_SIZE, "%s", device_name(&egl, devices.handles[i]));
    }
    return status;
}

static mp_status failure(const egl_library *egl, const char *what, mp_error *error) {
    return mp_fail(error, MP_NO_GRAPHICS, "%s (EGL error 0x%04X)", what, (unsigned)egl->get_error());
}

/* The display is never terminated: EGL gives the same one to every library in the process. */
static mp_status start(mp_egl_context *context, EGLDeviceEXT device, mp_error *error) {
    const egl_library *egl = &context->egl;
    context->display =
        egl->get_display(device ? EGL_PLATFORM_DEVICE_EXT : EGL_PLATFORM_SURFACELESS_MESA, device, NULL);
    if (!context->display || !egl->initialize(context->display, NULL, NULL)) {
        return failure(egl, "its driver doesn't start", error);
    }
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_NONE};
    EGLConfig config = NULL;
    EGLint found = 0;
    if (!egl->bind_api(EGL_OPENGL_API) || !egl->choose_config(context->display, wanted, &config, 1, &found) ||
        !found) {
        return failure(egl, "it has no desktop OpenGL", error);
    }
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    context->handle = egl->create_context(context->display, config, EGL_NO_CONTEXT, version);
    if (!context->handle) {
        return failure(egl, "it has no OpenGL 3.3", error);
    }
    if (!egl->make_current(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, context->handle)) {
        return failure(egl, "it can't draw without a surface", error);
    }
    return mp_gl_load((GLADloadfunc)egl->find, error);
}

static mp_status open_device(mp_egl_context *context, size_t device, mp_error *error) {
    device_list devices = {0};
    mp_status status = mp_gl_claim_process(error);
    status = status ? status : find_devices(&context->egl, &devices, error);
    if (status) {
        return status;
    }
    if (device >= devices.count) {
        return mp_fail(error, MP_NO_GRAPHICS, "there is no EGL device %zu", device);
    }
    return start(context, devices.handles[device], error);
}

mp_status mp_egl_open(mp_egl_context **context, size_t device, mp_error *error) {
    *context = calloc(1, sizeof **context);
    mp_status status = *context ? open_device(*context, device, error) : MP_NO_MEMORY;
    if (status) {
        mp_egl_close(*context);
        *context = NULL;
    }
    return status;
}

mp_status mp_egl_require_current(const mp_egl_context *context, mp_error *error) {
    mp_status status = mp_gl_claim_process(error);
    if (status == MP_OK && context->egl.get_current_context() != context->handle) {
        return mp_fail(error, MP_NO_GRAPHICS, "the OpenGL context isn't current on this thread");
    }
    return status;
}

void mp_egl_close(mp_egl_context *context) {
    if (context && context->handle && mp_gl_claim_process(&(mp_error){0}) == MP_OK) {
        context->egl.destroy_context(context->display, context->handle);
    }
    free(context);
}
