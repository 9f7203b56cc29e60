/* The state that each extension module keeps: its thread pool. */
#ifndef MPY_STATE_H
#define MPY_STATE_H

#include "python/common/api.h"

#include "core/base/runtime.h"

typedef struct {
    mp_pool *pool;
    uintptr_t owner; /* the process that made the pool */
    size_t cores;
    mp_simd simd;
} mpy_state;

/* For a module's Py_mod_exec slot and its m_free; its m_size is sizeof(mpy_state).
 * `tables` lists the module's functions, and ends with NULL. */
int mpy_set_up_module(PyObject *module, PyMethodDef **tables);
void mpy_state_free(void *module);

/* Chooses the SIMD level and threads, which MORPHPOSE_SIMD and MORPHPOSE_THREADS override.
 * Returns false with an exception set. Needs the GIL. */
bool mpy_state_runtime(PyObject *module, mp_runtime *runtime);

#endif
