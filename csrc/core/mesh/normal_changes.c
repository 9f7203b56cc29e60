#include "core/mesh/normal_changes.h"

#include <stdlib.h>

enum { VECTORS_PER_TASK = 1 << 14 };

typedef struct {
    const mp_normal_kernels *kernels;
    float *out;
    const mp_clustered_mesh *mesh;
    const float *points;
    float *scratch;
    size_t count; /* the floats of scratch for each worker, or the number of vectors */
    int up;
} normals_job;

static void change_frame(void *context, size_t frame, size_t worker) {
    const normals_job *job = context;
    size_t first = 3 * frame * job->mesh->vertices;
    job->kernels->changes(job->out + first, job->mesh, job->points + first,
                          job->scratch + worker * job->count);
}

mp_status mp_normal_changes(const mp_runtime *runtime, float *out, const mp_clustered_mesh *mesh,
                            size_t frames, const float *points) {
    normals_job job = {MP_SIMD_SELECT(mp_normal_kernel, runtime->simd), out, mesh, points,
                       .count = 8 * mesh->vertices + MP_NORMAL_SCRATCH_PADDING};
    job.scratch = malloc(mp_worker_count(runtime) * job.count * sizeof *job.scratch);
    mp_status status = job.scratch ? mp_parallel_for(runtime, frames, change_frame, &job) : MP_NO_MEMORY;
    free(job.scratch);
    return status;
}

static void make_some_unit(void *context, size_t index, size_t worker) {
    (void)worker;
    const normals_job *job = context;
    size_t first = index * VECTORS_PER_TASK;
    job->kernels->make_unit(job->out + 3 * first, mp_min_size(job->count - first, VECTORS_PER_TASK), job->up);
}

mp_status mp_make_unit(const mp_runtime *runtime, float *vectors, size_t count, int up) {
    normals_job job = {MP_SIMD_SELECT(mp_normal_kernel, runtime->simd), vectors, .count = count, .up = up};
    return mp_parallel_for(runtime, mp_chunks(count, VECTORS_PER_TASK), make_some_unit, &job);
}
