#include "gl/loader.h"

#include <stdatomic.h>
#include <stdbool.h>

#include "core/base/platform.h"

static atomic_uintptr_t owner; /* the process that first used a driver */
static atomic_bool loaded;
static mp_lock loading = MP_NEW_LOCK;

mp_status mp_gl_claim_process(mp_error *error) {
    uintptr_t process = mp_process_id(), first = 0;
    if (atomic_compare_exchange_strong(&owner, &first, process) || first == process) {
        return MP_OK;
    }
    return mp_fail(error, MP_NO_GRAPHICS,
                   "OpenGL can't be used in a process that was forked after it had started; "
                   "use backend=\"cpu\", or multiprocessing's \"spawn\" start method");
}

mp_status mp_gl_load(GLADloadfunc find, mp_error *error) {
    mp_acquire(&loading);
    if (!loaded) {
        loaded = gladLoadGL(find) && GLAD_GL_VERSION_3_3;
    }
    mp_release(&loading);
    return loaded ? MP_OK : mp_fail(error, MP_NO_GRAPHICS, "the driver has no OpenGL 3.3");
}

mp_status mp_gl_require_context(mp_error *error) {
    if (!loaded) {
        return mp_fail(error, MP_NO_GRAPHICS, "no OpenGL context has been opened");
    }
    mp_status status = mp_gl_claim_process(error);
    if (status == MP_OK && !glGetString(GL_VERSION)) {
        return mp_fail(error, MP_NO_GRAPHICS, "this thread has no OpenGL context");
    }
    return status;
}

mp_status mp_gl_check(const char *activity, mp_error *error) {
    GLenum first = glGetError();
    /* A lost context reports errors for ever, so the clearing is bounded. */
    for (int i = 0; i < 16 && glGetError() != GL_NO_ERROR; i++) {
    }
    if (first == GL_OUT_OF_MEMORY) {
        return mp_fail(error, MP_NO_GRAPHICS, "OpenGL ran out of memory while %s", activity);
    }
    return first ? mp_fail(error, MP_NO_GRAPHICS, "OpenGL error 0x%04X while %s", first, activity) : MP_OK;
}
