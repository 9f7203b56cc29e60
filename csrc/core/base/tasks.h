/* Dividing a batch of rows into tasks for threads. */
#ifndef MP_TASKS_H
#define MP_TASKS_H

#include "core/base/runtime.h"

/* A task's cost, in operations: enough to justify waking a thread, but not enough to delay Ctrl-C. */
enum { MP_LEAST_TASK_COST = 1 << 20, MP_MOST_TASK_COST = 1 << 27 };

/* How many of `count` rows to give each task. `cost` and `bytes` are those of one row. The system zeroes a
 * new array a huge page at a time, and threads that touch the same page each zero it, so a task in a large
 * batch gets two pages to itself. */
static inline size_t mp_rows_per_task(const mp_runtime *runtime, size_t count, size_t cost, size_t bytes) {
    enum { TWO_HUGE_PAGES = 4 << 20, TASKS_PER_WORKER = 4 };
    size_t least = mp_chunks(MP_LEAST_TASK_COST, cost), most = mp_chunks(MP_MOST_TASK_COST, cost);
    size_t fair = count / (TASKS_PER_WORKER * mp_worker_count(runtime));
    size_t rows = mp_min_size(mp_min_size(fair, most), TWO_HUGE_PAGES / (bytes + 1));
    return rows > least ? rows : least;
}

#endif
