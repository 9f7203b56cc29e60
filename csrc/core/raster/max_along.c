#include "core/raster/max_along.h"

#include <math.h>

enum { POINTS_PER_TASK = 4096 };

typedef struct {
    const mp_max_along_kernels *kernels;
    const mp_max_along_query *query;
    double maxima[MP_MAX_THREADS][MP_MAX_DIRECTIONS];
} max_along_job;

static void max_along_task(void *context, size_t index, size_t worker) {
    max_along_job *job = context;
    size_t first = index * POINTS_PER_TASK,
           end = mp_min_size(first + POINTS_PER_TASK, job->query->point_count);
    job->kernels->extend(job->maxima[worker], job->query, first, end);
}

mp_status mp_max_along(const mp_runtime *runtime, double *maxima, const mp_max_along_query *query) {
    max_along_job job = {.kernels = MP_SIMD_SELECT(mp_max_along_kernel, runtime->simd), .query = query};
    size_t workers = mp_worker_count(runtime);
    for (size_t i = 0; i < workers * MP_MAX_DIRECTIONS; i++) {
        job.maxima[i / MP_MAX_DIRECTIONS][i % MP_MAX_DIRECTIONS] = -INFINITY;
    }
    mp_status status =
        mp_parallel_for(runtime, mp_chunks(query->point_count, POINTS_PER_TASK), max_along_task, &job);
    for (size_t direction = 0; direction < query->direction_count; direction++) {
        maxima[direction] = -INFINITY;
        for (size_t worker = 0; worker < workers; worker++) {
            maxima[direction] = fmax(maxima[direction], job.maxima[worker][direction]);
        }
    }
    return status;
}
