#include "core/deform/gradient_morph.h"

#include <stdlib.h>

#include "core/base/vector.h"

typedef struct {
    const mp_bend_kernels *kernels;
    const mp_bender *bender;
    const float *morphs;
    float *out, *scratch;
} bend_job;

static void bend_frame(void *context, size_t frame, size_t worker) {
    const bend_job *job = context;
    const mp_bender *bender = job->bender;
    size_t floats = 4 * (bender->unknowns + 1);
    float *offsets = memset(job->scratch + worker * floats, 0, floats * sizeof(float));
    float *out = job->out + 3 * frame * bender->vertices;
    if (!job->kernels->add_pulls(offsets, bender, job->morphs + frame * bender->morphs)) {
        memset(out, 0, 3 * bender->vertices * sizeof *out);
        return;
    }
    job->kernels->solve(offsets, bender);
    memset(offsets + 4 * bender->unknowns, 0, 4 * sizeof *offsets);
    for (size_t vertex = 0; vertex < bender->vertices; vertex++) {
        const float *own = offsets + 4 * (size_t)bender->vertex_unknowns[vertex];
        const float *columns = bender->to_local + 12 * vertex;
        mp_f32x4_store_xyz(out + 3 * vertex, mp_f32x4_load(columns) * own[0] +
                                                 mp_f32x4_load(columns + 4) * own[1] +
                                                 mp_f32x4_load(columns + 8) * own[2]);
    }
}

mp_status mp_bend_offsets(const mp_runtime *runtime, float *out, const mp_bender *bender, size_t frames,
                          const float *morphs) {
    bend_job job = {MP_SIMD_SELECT(mp_bend_kernel, runtime->simd), bender, morphs, out,
                    malloc(mp_worker_count(runtime) * 4 * (bender->unknowns + 1) * sizeof(float))};
    mp_status status = job.scratch ? mp_parallel_for(runtime, frames, bend_frame, &job) : MP_NO_MEMORY;
    free(job.scratch);
    return status;
}
