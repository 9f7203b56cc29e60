#include "core/raster/reach.h"

#include <math.h>

enum { POINTS_PER_TASK = 4096 };

typedef struct {
    const mp_reach_kernels *kernels;
    const mp_reach_query *query;
    double reach[MP_MAX_THREADS][MP_MAX_DIRECTIONS];
} reach_job;

static void reach_task(void *context, size_t index, size_t worker) {
    reach_job *job = context;
    size_t first = index * POINTS_PER_TASK,
           end = mp_min_size(first + POINTS_PER_TASK, job->query->point_count);
    job->kernels->extend(job->reach[worker], job->query, first, end);
}

mp_status mp_reach(const mp_runtime *runtime, double *reach, const mp_reach_query *query) {
    reach_job job = {.kernels = MP_SIMD_SELECT(mp_reach_kernel, runtime->simd), .query = query};
    size_t workers = mp_worker_count(runtime);
    for (size_t i = 0; i < workers * MP_MAX_DIRECTIONS; i++) {
        job.reach[i / MP_MAX_DIRECTIONS][i % MP_MAX_DIRECTIONS] = -INFINITY;
    }
    mp_status status =
        mp_parallel_for(runtime, mp_chunks(query->point_count, POINTS_PER_TASK), reach_task, &job);
    for (size_t direction = 0; direction < query->direction_count; direction++) {
        reach[direction] = -INFINITY;
        for (size_t worker = 0; worker < workers; worker++) {
            reach[direction] = fmax(reach[direction], job.reach[worker][direction]);
        }
    }
    return status;
}
