/* A libEGL that puts a device which doesn't work before those of the real one, at $REAL_EGL. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef void *(*finder)(const char *name);
typedef unsigned (*device_query)(int room, void **devices, int *count);

static void *real(const char *name) {
    return ((finder)dlsym(dlopen(getenv("REAL_EGL"), RTLD_NOW), "eglGetProcAddress"))(name);
}

static unsigned query_devices(int room, void **devices, int *count) {
    static char broken;
    devices[0] = &broken;
    unsigned found = ((device_query)real("eglQueryDevicesEXT"))(room - 1, devices + 1, count);
    ++*count;
    return found;
}

void *eglGetProcAddress(const char *name) {
    return strcmp(name, "eglQueryDevicesEXT") == 0 ? (void *)query_devices : real(name);
}
