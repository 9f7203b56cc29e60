#define MPY_OWNS_NUMPY_API
#include "python/common/state.h"

#include "core/base/platform.h"

static bool choose_threads(size_t *threads) {
    const char *setting = getenv("MORPHPOSE_THREADS");
    if (!setting || !*setting) {
        return true;
    }
    char *end = NULL;
    long wanted = strtol(setting, &end, 10);
    if (*end || wanted < 1) {
        PyErr_Format(PyExc_ValueError, "MORPHPOSE_THREADS must be a positive whole number, not '%s'",
                     setting);
        return false;
    }
    *threads = (size_t)wanted;
    return true;
}

/* Asking for a level that the processor lacks gives the widest level that it has. */
static bool choose_simd(mp_simd *simd) {
    const char *setting = getenv("MORPHPOSE_SIMD");
    if (!setting || !*setting) {
        return true;
    }
    for (mp_simd level = MP_BASELINE; level <= MP_AVX512; level++) {
        if (strcmp(setting, mp_simd_name(level)) == 0) {
            *simd = level < *simd ? level : *simd;
            return true;
        }
    }
    PyErr_Format(PyExc_ValueError, "MORPHPOSE_SIMD must be baseline, avx2 or avx512, not '%s'", setting);
    return false;
}

int mpy_set_up_module(PyObject *module, PyMethodDef **tables) {
    *(mpy_state *)PyModule_GetState(module) = (mpy_state){0};
    for (; *tables; tables++) {
        if (PyModule_AddFunctions(module, *tables) < 0) {
            return -1;
        }
    }
    return PyArray_ImportNumPyAPI();
}

void mpy_state_free(void *module) {
    mpy_state *state = PyModule_GetState(module);
    if (state && state->owner == mp_process_id()) {
        mp_pool_free(state->pool);
    }
}

bool mpy_state_runtime(PyObject *module, mp_runtime *runtime) {
    mpy_state *state = PyModule_GetState(module);
    uintptr_t process = mp_process_id();
    if (state->owner != process) {
        *state = (mpy_state){
            .pool = mp_pool_new(), .owner = process, .cores = mp_usable_cores(), .simd = mp_simd_detect()};
    }
    *runtime = (mp_runtime){.simd = state->simd, .threads = state->cores, .pool = state->pool};
    return choose_threads(&runtime->threads) && choose_simd(&runtime->simd);
}
