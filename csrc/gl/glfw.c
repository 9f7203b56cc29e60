#include "gl/glfw.h"

#include <dlfcn.h>
#include <string.h>

static const struct {
    const char *name;
    size_t offset;
} FUNCTIONS[] = {
#define ENTRY(result, name, parameters) {"glfw" #name, offsetof(mp_glfw, name)},
    MP_GLFW_FUNCTIONS(ENTRY)
#undef ENTRY
};

mp_status mp_glfw_load(mp_glfw *glfw, const char *path, mp_error *error) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library) {
        return mp_fail(error, MP_NO_GRAPHICS, "GLFW can't be loaded: %s", dlerror());
    }
    for (size_t i = 0; i < sizeof FUNCTIONS / sizeof *FUNCTIONS; i++) {
        void *address = dlsym(library, FUNCTIONS[i].name);
        if (!address) {
            dlclose(library);
            return mp_fail(error, MP_NO_GRAPHICS, "GLFW 3.3 is needed, but %s has no %s", path,
                           FUNCTIONS[i].name);
        }
        memcpy((char *)glfw + FUNCTIONS[i].offset, (const void *)&address, sizeof address);
    }
    glfw->GetX11Display = (void *(*)(void))dlsym(library, "glfwGetX11Display");
    glfw->GetWaylandDisplay = (void *(*)(void))dlsym(library, "glfwGetWaylandDisplay");
    return MP_OK;
}
