#include "core/interp/blend.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/interp/mix.h"
#include "core/interp/tasks.h"

/* Weights that sum to 1 within this share of their sizes are taken to sum to exactly 1. */
static const double ROUNDING = 1e-13;

typedef struct {
    const mp_poses *out;
    const mp_key_poses *keys;
    const mp_mix_kernels *kernels;
    const double *weights;
    size_t count, per_task;
    mp_term *terms;    /* (workers, keys) */
    double (*logs)[3]; /* (workers, keys) */
} job;

static mp_mix mix_of(mp_term *terms, const double *weights, size_t keys) {
    mp_mix mix = {.terms = terms};
    double largest = 0, size = 0;
    for (size_t key = 0; key < keys; key++) {
        double weight = weights[key];
        terms[mix.count] = (mp_term){.key = key, .weight = weight};
        mix.count += weight != 0;
        mix.heaviest = weight > weights[mix.heaviest] ? key : mix.heaviest;
        mix.total += weight;
        size += fabs(weight);
        largest = fabs(weight) > largest ? fabs(weight) : largest;
    }
    for (size_t i = 0; i < mix.count; i++) {
        terms[i].share = terms[i].weight / largest;
    }
    mix.total = fabs(mix.total - 1) <= ROUNDING * size ? 1 : mix.total;
    return mix;
}

static void blend_rotations(double *out, const job *work, const mp_mix *mix, size_t worker) {
    const mp_key_poses *keys = work->keys;
    memcpy(out, keys->rotation + mix->heaviest * keys->joints * 4, keys->joints * 4 * sizeof *out);
    if (mix->count == 1 && mix->total > 0) {
        return;
    }
    if (keys->method == MP_NLERP) {
        work->kernels->nlerp(out, keys, mix);
    } else {
        work->kernels->matrix_mean(out, keys, mix);
    }
    if (keys->method == MP_GEODESIC_MEAN) {
        mp_geodesic_mean(out, keys, mix, work->logs + worker * keys->keys);
    }
}

static void blend_task(void *context, size_t index, size_t worker) {
    const job *work = context;
    const mp_key_poses *keys = work->keys;
    const size_t width = 3 * keys->joints, end = mp_min_size((index + 1) * work->per_task, work->count);
    for (size_t i = index * work->per_task; i < end; i++) {
        mp_mix mix = mix_of(work->terms + worker * keys->keys, work->weights + i * keys->keys, keys->keys);
        work->kernels->linear(work->out->translation + i * width, keys->translation, width, &mix);
        work->kernels->linear(work->out->scale + i * width, keys->scale, width, &mix);
        work->kernels->linear(work->out->morphs + i * keys->targets, keys->morphs, keys->targets, &mix);
        blend_rotations(work->out->rotation + i * keys->joints * 4, work, &mix, worker);
    }
}

mp_status mp_blend(const mp_runtime *runtime, const mp_poses *out, const mp_key_poses *keys,
                   const double *weights, size_t count) {
    size_t per_turn = keys->method == MP_GEODESIC_MEAN ? 1000 : 24;
    size_t cost = (keys->keys + 16) * (16 + 18 * keys->joints + 3 * keys->targets + per_turn * keys->turning);
    job work = {out, keys, MP_SIMD_SELECT(mp_mixing, runtime->simd), weights, .count = count};
    work.per_task = mp_rows_per_task(runtime, count, cost, keys->joints * 3 * sizeof *weights);
    size_t tasks = mp_chunks(count, work.per_task);
    size_t slots = (tasks > 1 ? mp_worker_count(runtime) : 1) * keys->keys;
    work.terms = malloc(slots * sizeof *work.terms);
    work.logs = malloc(slots * sizeof *work.logs);
    mp_status status =
        work.terms && work.logs ? mp_parallel_for(runtime, tasks, blend_task, &work) : MP_NO_MEMORY;
    free(work.terms);
    free(work.logs);
    return status;
}
