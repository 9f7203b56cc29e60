/* The thread pool, and the resources that a kernel may use: a SIMD level and some threads. */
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
    size_t threads; /* how many to use, including the calling thread */
    mp_pool *pool;
    bool (*interrupted)(void *context); /* true to cancel; polled often, on the calling thread only */
    void *context;
} mp_runtime;

/* Creates a pool, or returns NULL if out of memory. Its threads start when they are first needed. They don't
 * survive fork, so a child process must abandon its parent's pool and create another. */
mp_pool *mp_pool_new(void);
void mp_pool_free(mp_pool *pool);

/* How many workers mp_parallel_for may use, at least 1: the number of scratch buffers to prepare. */
size_t mp_worker_count(const mp_runtime *runtime);

bool mp_interrupted(const mp_runtime *runtime);

typedef void mp_task(void *context, size_t index, size_t worker);

/* Runs task(context, i, worker) for each i < count, in any order, and returns MP_OK or MP_INTERRUPTED. Keep
 * each task well under 0.1 s, since an interruption waits for it. Any thread may call this. If the pool is
 * busy, the caller runs all the tasks itself, as worker 0. */
mp_status mp_parallel_for(const mp_runtime *runtime, size_t count, mp_task *task, void *context);

static inline size_t mp_min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

/* How many chunks of `size` it takes to cover `count`. */
static inline size_t mp_chunks(size_t count, size_t size) {
    return (count + size - 1) / size;
}

#endif
