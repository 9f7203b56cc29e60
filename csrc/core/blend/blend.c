#include "core/blend/blend.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/tasks.h"
#include "core/blend/mix.h"

/* A sum of weights counts as exactly 1 if it differs by at most this fraction of their absolute sum. */
static const double ROUNDING = 1e-13;

typedef struct {
    const mp_blended *out;
    const mp_key_poses *keys;
    const mp_mix_kernels *kernels;
    const double *weights;
    size_t count, per_task;
    mp_term *terms;    /* (workers, keys) */
    double (*logs)[3]; /* (workers, keys) */
    bool scales_agree;
} job;

static mp_mix mix_of(mp_term *terms, const double *weights, size_t keys) {
    mp_mix mix = {.terms = terms, .heaviest = mp_heaviest(weights, keys)};
    double largest = 0, size = 0;
    for (size_t key = 0; key < keys; key++) {
        double weight = weights[key];
        terms[mix.count] = (mp_term){.key = key, .weight = weight};
        mix.count += weight != 0;
        mix.total += weight;
        size += fabs(weight);
        largest = fabs(weight) > largest ? fabs(weight) : largest;
    }
    for (size_t i = 0; i < mix.count; i++) {
        terms[i].relative_weight = terms[i].weight / largest;
    }
    mix.total = fabs(mix.total - 1) <= ROUNDING * size ? 1 : mix.total;
    return mix;
}

static void matrix_mean(double *out, const mp_key_poses *keys, const mp_mix *mix, const mp_mixer *mixer) {
    mixer->kernels->matrix_mean(out, keys, mix);
}

static void nlerp(double *out, const mp_key_poses *keys, const mp_mix *mix, const mp_mixer *mixer) {
    mixer->kernels->nlerp(out, keys, mix);
}

static void geodesic_mean(double *out, const mp_key_poses *keys, const mp_mix *mix, const mp_mixer *mixer) {
    matrix_mean(out, keys, mix, mixer);
    mp_geodesic_mean(out, keys, mix, mixer->logs);
}

/* To add a method, add a row. Halfway between keys 150° apart, "matrix" rotates at nearly three times the
 * even speed. The others fail only near 180°, where both directions of rotation are equally short. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wmissing-field-initializers"
const mp_rotation_method mp_rotation_methods[] = {
    {"matrix", "Even among many keys; snaps past 150°", 150.5, false, 24, matrix_mean},
    {"nlerp", "The fastest; less even on wide turns", 179.5, true, 24, nlerp},
    {"geodesic", "Even on turns of up to 180°", 179.5, false, 1000, geodesic_mean},
};
#pragma GCC diagnostic pop
const size_t mp_rotation_method_count = sizeof mp_rotation_methods / sizeof *mp_rotation_methods;

void mp_mix_pose(const mp_blended *out, const mp_key_poses *keys, const double *weights,
                 const mp_mixer *mixer) {
    const mp_mix mix = mix_of(mixer->terms, weights, keys->keys);
    mixer->kernels->linear(out->translation, keys->translation, 3 * keys->joints, &mix);
    const mp_mix alike = {mix.terms, 0, mix.heaviest, mix.total}; /* skips every key but the heaviest */
    mixer->kernels->linear(out->scale, keys->scale, 3 * keys->joints, mixer->scales_agree ? &alike : &mix);
    mixer->kernels->linear(out->morphs, keys->morphs, keys->targets, &mix);
    memcpy(out->rotation, keys->rotation + mix.heaviest * keys->joints * 4,
           keys->joints * 4 * sizeof(double));
    const bool is_one_key = mix.count == 1 && mix.total > 0;
    if (!is_one_key) {
        keys->method->blend(out->rotation, keys, &mix, mixer);
    }
}

static void blend_task(void *context, size_t index, size_t worker) {
    const job *work = context;
    const mp_key_poses *keys = work->keys;
    const mp_mixer mixer = {work->kernels, work->terms + worker * keys->keys,
                            work->logs + worker * keys->keys, work->scales_agree};
    const size_t end = mp_min_size((index + 1) * work->per_task, work->count);
    for (size_t i = index * work->per_task; i < end; i++) {
        const mp_blended out = mp_blended_at(work->out, keys, i);
        mp_mix_pose(&out, keys, work->weights + i * keys->keys, &mixer);
    }
}

mp_status mp_blend(const mp_runtime *runtime, const mp_blended *out, const mp_key_poses *keys,
                   const double *weights, size_t count) {
    const size_t cost = mp_mix_cost(keys, keys->keys);
    job work = {out, keys, MP_SIMD_SELECT(mp_mixing, runtime->simd), weights, .count = count};
    /* The comparison reads every key, which would cost more than blending a few poses with sparse weights. */
    size_t scales = 3 * keys->joints, later_bytes = (keys->keys - 1) * scales * sizeof *keys->scale;
    work.scales_agree = count >= keys->keys && memcmp(keys->scale, keys->scale + scales, later_bytes) == 0;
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
