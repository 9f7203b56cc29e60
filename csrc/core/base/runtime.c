#include "core/base/runtime.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/platform.h"

/* Waking a thread costs as much as a small job, so helpers and callers spin for some tens of microseconds
 * before they sleep. */
enum { POLLS_BEFORE_SLEEP = 1000 };

typedef struct {
    _Alignas(64) atomic_ptrdiff_t unclaimed;
    size_t front;       /* the next task for the worker that owns the range */
    atomic_size_t back; /* other workers steal tasks from this end */
} task_range;

/* Each worker runs its own range of tasks before it steals from the others. A job that is run again then
 * finds its data in the cache of the same core. */
typedef struct {
    mp_task *task;
    void *context;
    size_t workers;
    task_range *ranges;
} job;

typedef struct {
    mp_pool *pool;
    size_t worker;
    mp_thread thread;
} helper;

struct mp_pool {
    atomic_flag busy; /* held by the caller whose job the helper threads are running */
    mp_lock lock;     /* guards the members below; the atomics may be polled without it */
    mp_condition posted, drained;
    job *open;            /* NULL once helpers may no longer join */
    atomic_size_t serial; /* counts the jobs posted */
    atomic_size_t active; /* helper threads that are working on the job */
    bool closing;
    size_t started;
    helper helpers[MP_MAX_THREADS];
};

static void spin_pause(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* Returns false if no task is left. `emptied` starts at 0, and counts the ranges this worker found empty. */
static bool run_next_task(job *work, size_t worker, size_t *emptied) {
    for (; *emptied < work->workers; ++*emptied) {
        task_range *from = &work->ranges[(worker + *emptied) % work->workers];
        if (from->unclaimed-- > 0) {
            work->task(work->context, *emptied ? --from->back : from->front++, worker);
            return true;
        }
    }
    return false;
}

static void run_helper(void *argument) {
    const helper *self = argument;
    mp_pool *pool = self->pool;
    size_t seen = 0;
    for (bool closing = false; !closing;) {
        for (int polls = 0; polls < POLLS_BEFORE_SLEEP && pool->serial == seen; polls++) {
            spin_pause();
        }
        mp_acquire(&pool->lock);
        while (pool->serial == seen && !pool->closing) {
            mp_wait(&pool->posted, &pool->lock);
        }
        seen = pool->serial;
        closing = pool->closing;
        job *work = pool->open;
        if (work && self->worker < work->workers) {
            pool->active++;
            mp_release(&pool->lock);
            for (size_t emptied = 0; run_next_task(work, self->worker, &emptied);) {
            }
            mp_acquire(&pool->lock);
            pool->active--;
            mp_wake_all(&pool->drained);
        }
        mp_release(&pool->lock);
    }
}

/* If a thread can't be started, the other workers steal its tasks. */
static void start_helpers(mp_pool *pool, size_t wanted) {
    for (; pool->started < wanted; pool->started++) {
        helper *next = &pool->helpers[pool->started];
        *next = (helper){
            .pool = pool, .worker = pool->started + 1, .thread = {.run = run_helper, .argument = next}};
        if (!mp_start_thread(&next->thread)) {
            break;
        }
    }
}

static void open_job(mp_pool *pool, job *work) {
    if (pool->started < work->workers - 1) {
        start_helpers(pool, work->workers - 1);
    }
    mp_acquire(&pool->lock);
    pool->open = work;
    pool->serial++;
    mp_release(&pool->lock);
    mp_wake_all(&pool->posted);
}

static void close_job(mp_pool *pool) {
    for (int polls = 0; polls < POLLS_BEFORE_SLEEP && pool->active > 0; polls++) {
        spin_pause();
    }
    mp_acquire(&pool->lock);
    pool->open = NULL;
    while (pool->active > 0) {
        mp_wait(&pool->drained, &pool->lock);
    }
    mp_release(&pool->lock);
}

mp_pool *mp_pool_new(void) {
    mp_pool *pool = calloc(1, sizeof *pool);
    if (pool) {
        atomic_flag_clear(&pool->busy);
        pool->lock = (mp_lock)MP_NEW_LOCK;
        pool->posted = (mp_condition)MP_NEW_CONDITION;
        pool->drained = (mp_condition)MP_NEW_CONDITION;
    }
    return pool;
}

void mp_pool_free(mp_pool *pool) {
    if (!pool) {
        return;
    }
    mp_acquire(&pool->lock);
    pool->closing = true;
    mp_wake_all(&pool->posted);
    mp_release(&pool->lock);
    for (size_t i = 0; i < pool->started; i++) {
        mp_join_thread(&pool->helpers[i].thread);
    }
    free(pool);
}

size_t mp_worker_count(const mp_runtime *runtime) {
    return runtime->pool && runtime->threads > 1 ? mp_min_size(runtime->threads, MP_MAX_THREADS) : 1;
}

bool mp_interrupted(const mp_runtime *runtime) {
    return runtime->interrupted && runtime->interrupted(runtime->context);
}

mp_status mp_parallel_for(const mp_runtime *runtime, size_t count, mp_task *task, void *context) {
    task_range ranges[MP_MAX_THREADS];
    job work = {task, context, mp_min_size(mp_worker_count(runtime), count), ranges};
    for (size_t i = 0; i < work.workers; i++) {
        size_t front = count * i / work.workers, back = count * (i + 1) / work.workers;
        ranges[i] = (task_range){(ptrdiff_t)(back - front), front, back};
    }
    bool shared = work.workers > 1 && !atomic_flag_test_and_set(&runtime->pool->busy);
    if (shared) {
        open_job(runtime->pool, &work);
    }
    mp_status status = MP_OK;
    for (size_t emptied = 0; run_next_task(&work, 0, &emptied);) {
        if (mp_interrupted(runtime)) {
            status = MP_INTERRUPTED;
            for (size_t i = 0; i < work.workers; i++) {
                ranges[i].unclaimed = 0;
            }
        }
    }
    if (shared) {
        close_job(runtime->pool);
        atomic_flag_clear(&runtime->pool->busy);
    }
    return status;
}
