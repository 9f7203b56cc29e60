#include "gl/window/glfw.h"

#include <string.h>

#include "core/base/platform.h"

static const struct {
    const char *name;
    size_t offset;
} FUNCTIONS[] = {
#define ENTRY(result, name, parameters) {"glfw" #name, offsetof(mp_glfw, name)},
    MP_GLFW_FUNCTIONS(ENTRY)
#undef ENTRY
};

mp_status mp_glfw_load(mp_glfw *glfw, const char *path, mp_error *error) {
    mp_error reason = {0};
    void *library = mp_open_library(path, &reason);
    if (!library) {
        return mp_fail(error, MP_NO_GRAPHICS, "GLFW can't be loaded: %s", reason.cause);
    }
    for (size_t i = 0; i < sizeof FUNCTIONS / sizeof *FUNCTIONS; i++) {
        void *address = mp_find_function(library, FUNCTIONS[i].name);
        if (!address) {
            return mp_fail(error, MP_NO_GRAPHICS, "GLFW 3.3 is needed, but %s has no %s", path,
                           FUNCTIONS[i].name);
        }
        memcpy((char *)glfw + FUNCTIONS[i].offset, (const void *)&address, sizeof address);
    }
    glfw->GetX11Display = (void *(*)(void))mp_find_function(library, "glfwGetX11Display");
    glfw->GetWaylandDisplay = (void *(*)(void))mp_find_function(library, "glfwGetWaylandDisplay");
    return MP_OK;
}
