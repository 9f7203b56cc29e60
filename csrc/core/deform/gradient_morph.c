#include "core/deform/gradient_morph.h"

#include <stdlib.h>

#include "core/base/vector.h"

typedef struct {
    mp_simd simd;
    const mp_gradient_morph *tables;
    const float *morphs;
    float *out, *scratch;
} offsets_job;

void mp_gradient_frame(mp_simd simd, float *out, const mp_gradient_morph *tables, const float *morphs,
                       float *scratch) {
    const mp_gradient_kernels *kernels = MP_SIMD_SELECT(mp_gradient_kernel, simd);
    float *offsets = memset(scratch, 0, 4 * (tables->unknowns + 1) * sizeof(float));
    if (!kernels->add_rhs(offsets, tables, morphs)) {
        memset(out, 0, 3 * tables->vertices * sizeof *out);
        return;
    }
    kernels->solve(offsets, tables);
    memset(offsets + 4 * tables->unknowns, 0, 4 * sizeof *offsets);
    for (size_t vertex = 0; vertex < tables->vertices; vertex++) {
        const float *offset = offsets + 4 * (size_t)tables->vertex_unknowns[vertex];
        const float *columns = tables->to_local + 12 * vertex;
        mp_f32x4_store_xyz(out + 3 * vertex, mp_f32x4_load(columns) * offset[0] +
                                                 mp_f32x4_load(columns + 4) * offset[1] +
                                                 mp_f32x4_load(columns + 8) * offset[2]);
    }
}

static void solve_frame(void *context, size_t frame, size_t worker) {
    const offsets_job *job = context;
    const mp_gradient_morph *tables = job->tables;
    mp_gradient_frame(job->simd, job->out + 3 * frame * tables->vertices, tables,
                      job->morphs + frame * tables->morphs,
                      job->scratch + worker * 4 * (tables->unknowns + 1));
}

mp_status mp_gradient_offsets(const mp_runtime *runtime, float *out, const mp_gradient_morph *tables,
                              size_t frames, const float *morphs) {
    offsets_job job = {runtime->simd, tables, morphs, out,
                       malloc(mp_worker_count(runtime) * 4 * (tables->unknowns + 1) * sizeof(float))};
    mp_status status = job.scratch ? mp_parallel_for(runtime, frames, solve_frame, &job) : MP_NO_MEMORY;
    free(job.scratch);
    return status;
}
