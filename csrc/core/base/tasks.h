/* Cutting a batch of rows into tasks for threads. */
#ifndef MP_TASKS_H
#define MP_TASKS_H

#include "core/base/runtime.h"

/* In operations: enough to be worth waking a thread for, and few enough that Ctrl-C is noticed. */
enum { MP_LEAST_TASK_COST = 1 << 20, MP_MOST_TASK_COST = 1 << 27 };

/* The system clears a new array a huge page at a time, and threads that meet on one page each clear it. So a
 * task of a large batch fills two pages of its own. `cost` and `bytes` are those of one row. */
static inline size_t mp_rows_per_task(const mp_runtime *runtime, size_t count, size_t cost, size_t bytes) {
    enum { TWO_HUGE_PAGES = 4 << 20, TASKS_PER_WORKER = 4 };
    size_t least = mp_chunks(MP_LEAST_TASK_COST, cost), most = mp_chunks(MP_MOST_TASK_COST, cost);
    size_t fair = count / (TASKS_PER_WORKER * mp_worker_count(runtime));
    size_t rows = mp_min_size(mp_min_size(fair, most), TWO_HUGE_PAGES / (bytes + 1));
    return rows > least ? rows : least;
}

#endif
