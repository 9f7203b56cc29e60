/* What a kernel may use of the machine: a SIMD level and some threads. */
#ifndef MP_RUNTIME_H
#define MP_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>

#include "core/base/simd.h"
#include "core/base/status.h"

enum { MP_MAX_THREADS = 64 };

typedef struct mp_pool mp_pool;

/* A zeroed runtime is valid: baseline code on the calling thread, never interrupted. */
typedef struct {
    mp_simd simd;
    size_t threads; /* the caller included */
    mp_pool *pool;
    bool (*interrupted)(void *context); /* polled often, on the calling thread only */
    void *context;
} mp_runtime;

/* Threads start when they are first needed. Returns NULL without memory.
 * A forked child has none of them: it must abandon its parent's pool and make its own. */
mp_pool *mp_pool_new(void);
void mp_pool_free(mp_pool *pool);

/* How many workers mp_parallel_for may use, at least 1: the number of scratch buffers to prepare. */
size_t mp_worker_count(const mp_runtime *runtime);

bool mp_interrupted(const mp_runtime *runtime);

typedef void mp_task(void *context, size_t index, size_t worker);

/* Runs task(context, i, worker) for each i < count, and returns MP_OK or MP_INTERRUPTED.
 * Tasks start in any order. Keep each well under 0.1 s, since interruption waits for it.
 * Any thread may call this; one that finds the pool busy does all of its own work, as worker 0. */
mp_status mp_parallel_for(const mp_runtime *runtime, size_t count, mp_task *task, void *context);

static inline size_t mp_min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

/* How many chunks of `size` it takes to cover `count`. */
static inline size_t mp_chunks(size_t count, size_t size) {
    return (count + size - 1) / size;
}

#endif
