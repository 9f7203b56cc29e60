/* For each frame, the layers are copied into key poses that stay in the cache, which mp_mix_pose blends. */
#include "core/blend/layers.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/tasks.h"
#include "core/blend/mix.h"

/* One worker's scratch. `sampled` holds a pose for each layer, and one more for an intermediate blend. */
typedef struct {
    mp_blended sampled;
    double *quaternions, *weights;
    mp_key_poses keys; /* a view of `sampled` and `quaternions` */
    mp_mixer mixer;
} scratch;

typedef struct {
    const mp_blended *out;
    const mp_layers *layers;
    const mp_mix_kernels *kernels;
    size_t frames, per_task;
    double *numbers; /* (workers, numbers_per_worker) */
    size_t numbers_per_worker;
    mp_term *terms; /* (workers, layers) */
    bool scales_agree;
} job;

static scratch scratch_of(const job *work, size_t worker) {
    const mp_key_poses *pool = &work->layers->pool;
    const size_t count = work->layers->count, joints = (count + 1) * pool->joints;
    double *numbers = work->numbers + worker * work->numbers_per_worker;
    scratch buffers = {{numbers, numbers + 3 * joints, numbers + 7 * joints, numbers + 10 * joints},
                       .keys = *pool};
    buffers.quaternions = buffers.sampled.morphs + (count + 1) * pool->targets;
    buffers.weights = buffers.quaternions + count * 4 * pool->padded;
    buffers.mixer = (mp_mixer){work->kernels, work->terms + worker * count,
                               (double(*)[3])(buffers.weights + count), work->scales_agree};
    buffers.keys.keys = count, buffers.keys.quaternions = buffers.quaternions;
    buffers.keys.translation = buffers.sampled.translation, buffers.keys.rotation = buffers.sampled.rotation;
    buffers.keys.scale = buffers.sampled.scale, buffers.keys.morphs = buffers.sampled.morphs;
    return buffers;
}

static void copy_layer(const scratch *buffers, const mp_key_poses *pool, size_t layer, size_t pose) {
    const mp_blended to = mp_blended_at(&buffers->sampled, pool->joints, pool->targets, layer);
    memcpy(to.translation, pool->translation + pose * 3 * pool->joints, 3 * pool->joints * sizeof(double));
    memcpy(to.rotation, pool->rotation + pose * 4 * pool->joints, 4 * pool->joints * sizeof(double));
    memcpy(to.scale, pool->scale + pose * 3 * pool->joints, 3 * pool->joints * sizeof(double));
    memcpy(to.morphs, pool->morphs + pose * pool->targets, pool->targets * sizeof(double));
    mp_pack_quaternions(buffers->quaternions, &buffers->keys, layer);
}

static void mask_weights(double *out, const double *weights, const double *mask, size_t count) {
    double total = 0, kept = 0;
    for (size_t layer = 0; layer < count; layer++) {
        total += weights[layer];
        kept += weights[layer] * mask[layer];
    }
    for (size_t layer = 0; layer < count; layer++) {
        out[layer] = kept != 0 ? weights[layer] * mask[layer] / kept * total : layer == 0 ? total : 0;
    }
}

static void mix_groups(const mp_blended *out, const scratch *buffers, const mp_layers *layers,
                       const double *weights) {
    const mp_key_poses *keys = &buffers->keys;
    const mp_blended all = mp_blended_at(&buffers->sampled, keys->joints, keys->targets, keys->keys);
    for (size_t group = 0; group < layers->group_count; group++) {
        mask_weights(buffers->weights, weights, layers->masks + group * layers->count, layers->count);
        mp_mix_pose(&all, keys, buffers->weights, &buffers->mixer);
        for (size_t joint = 0; joint < keys->joints; joint++) {
            if ((size_t)layers->groups[joint] == group) {
                memcpy(out->translation + 3 * joint, all.translation + 3 * joint, 3 * sizeof(double));
                memcpy(out->rotation + 4 * joint, all.rotation + 4 * joint, 4 * sizeof(double));
                memcpy(out->scale + 3 * joint, all.scale + 3 * joint, 3 * sizeof(double));
            }
        }
        for (size_t morph = 0; morph < keys->targets; morph++) {
            if ((size_t)layers->groups[keys->joints + morph] == group) {
                out->morphs[morph] = all.morphs[morph];
            }
        }
    }
}

static void layers_task(void *context, size_t index, size_t worker) {
    const job *work = context;
    const mp_layers *layers = work->layers;
    const scratch buffers = scratch_of(work, worker);
    const mp_key_poses *pool = &layers->pool;
    const mp_blended spare = mp_blended_at(&buffers.sampled, pool->joints, pool->targets, layers->count);
    const size_t first = index * work->per_task, end = mp_min_size(first + work->per_task, work->frames);
    for (size_t frame = first; frame < end; frame++) {
        const double *weights = layers->weights + frame * layers->count;
        if (layers->poses || frame == first) {
            for (size_t layer = 0; layer < layers->count; layer++) {
                const size_t pose =
                    layers->poses ? (size_t)layers->poses[frame * layers->count + layer] : layer;
                copy_layer(&buffers, pool, layer, pose);
            }
            mp_align_signs(buffers.quaternions, &buffers.keys, &buffers.mixer, spare.rotation);
        }
        const mp_blended out = mp_blended_at(work->out, pool->joints, pool->targets, frame);
        if (layers->group_count) {
            mix_groups(&out, &buffers, layers, weights);
        } else {
            mp_mix_pose(&out, &buffers.keys, weights, &buffers.mixer);
        }
    }
}

static bool scales_agree(const mp_layers *layers) {
    const mp_key_poses *pool = &layers->pool;
    const size_t scales = 3 * pool->joints, later_bytes = (pool->keys - 1) * scales * sizeof *pool->scale;
    return !layers->poses && memcmp(pool->scale, pool->scale + scales, later_bytes) == 0;
}

bool mp_blend_keeps_scale(const mp_layers *layers, size_t frames) {
    bool keeps = layers->group_count == 0 && scales_agree(layers);
    for (size_t frame = 0; keeps && frame < frames; frame++) {
        keeps = mp_total_weight(layers->weights + frame * layers->count, layers->count) == 1;
    }
    return keeps;
}

mp_status mp_blend_layers(const mp_runtime *runtime, const mp_blended *out, const mp_layers *layers,
                          size_t frames) {
    const mp_key_poses *pool = &layers->pool;
    job work = {out, layers, MP_SIMD_SELECT(mp_mixing, runtime->simd), .frames = frames};
    work.scales_agree = scales_agree(layers);
    const size_t cost = (2 + layers->group_count) * mp_mix_cost(pool, layers->count);
    work.per_task = mp_rows_per_task(runtime, frames, cost, pool->joints * 3 * sizeof(double));
    const size_t tasks = mp_chunks(frames, work.per_task), workers = tasks > 1 ? mp_worker_count(runtime) : 1;
    work.numbers_per_worker =
        (layers->count + 1) * (10 * pool->joints + pool->targets + 4 * pool->padded + 4);
    work.numbers = malloc(workers * work.numbers_per_worker * sizeof *work.numbers);
    work.terms = malloc(workers * layers->count * sizeof *work.terms);
    mp_status status =
        work.numbers && work.terms ? mp_parallel_for(runtime, tasks, layers_task, &work) : MP_NO_MEMORY;
    free(work.numbers);
    free(work.terms);
    return status;
}
