/* For each frame, the layers are sampled into key poses that stay in the cache, which mp_mix_pose blends. */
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
                               (double(*)[3])(buffers.weights + count), false};
    buffers.keys.keys = count, buffers.keys.quaternions = buffers.quaternions;
    buffers.keys.translation = buffers.sampled.translation, buffers.keys.rotation = buffers.sampled.rotation;
    buffers.keys.scale = buffers.sampled.scale, buffers.keys.morphs = buffers.sampled.morphs;
    return buffers;
}

static void sample_layer(const scratch *buffers, const mp_layers *layers, size_t layer, double position) {
    const mp_key_poses *pool = &layers->pool;
    const mp_mix_kernels *kernels = buffers->mixer.kernels;
    const mp_blended to = mp_blended_at(&buffers->sampled, pool, layer);
    const size_t row = (size_t)position, width = 3 * pool->joints, padded = pool->padded;
    const double fraction = layers->arcs ? position - (double)row : 0;
    kernels->lerp(to.translation, pool->translation + row * width, width, fraction);
    kernels->lerp(to.scale, pool->scale + row * width, width, fraction);
    kernels->lerp(to.morphs, pool->morphs + row * pool->targets, pool->targets, fraction);
    memcpy(to.rotation, pool->rotation + row * 4 * pool->joints, 4 * pool->joints * sizeof(double));
    double *quaternions = buffers->quaternions + layer * 4 * padded;
    if (fraction == 0) {
        memcpy(quaternions, pool->quaternions + row * 4 * padded, 4 * padded * sizeof *quaternions);
        return;
    }
    kernels->slerp(quaternions, pool->quaternions + row * 4 * padded, layers->arcs + row * 4 * padded, padded,
                   fraction);
    for (size_t i = 0; i < pool->rotating; i++) {
        for (size_t part = 0; part < 4; part++) {
            to.rotation[4 * (size_t)pool->rotating_joints[i] + part] = quaternions[part * padded + i];
        }
    }
}

/* Gives each quaternion the sign that is nearer to the unweighted mean of its joint's layers. */
static void align_signs(const scratch *buffers) {
    const mp_key_poses *keys = &buffers->keys;
    mp_key_poses plain = *keys;
    plain.method = &mp_rotation_methods[0];
    const mp_blended mean = mp_blended_at(&buffers->sampled, keys, keys->keys);
    for (size_t layer = 0; layer < keys->keys; layer++) {
        buffers->weights[layer] = 1;
    }
    mp_mix_pose(&mean, &plain, buffers->weights, &buffers->mixer);
    for (size_t layer = 0; layer < keys->keys; layer++) {
        for (size_t i = 0; i < keys->rotating; i++) {
            double *quaternion = buffers->quaternions + layer * 4 * keys->padded + i, toward = 0;
            for (size_t part = 0; part < 4; part++) {
                toward += quaternion[part * keys->padded] *
                          mean.rotation[4 * (size_t)keys->rotating_joints[i] + part];
            }
            for (size_t part = 0; toward < 0 && part < 4; part++) {
                quaternion[part * keys->padded] *= -1;
            }
        }
    }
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
    const mp_blended all = mp_blended_at(&buffers->sampled, keys, keys->keys);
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
    const bool aligns = layers->pool.method->aligns_signs;
    const size_t end = mp_min_size((index + 1) * work->per_task, work->frames);
    for (size_t frame = index * work->per_task; frame < end; frame++) {
        const double *weights = layers->weights + frame * layers->count;
        const size_t heaviest = mp_heaviest(weights, layers->count);
        for (size_t layer = 0; layer < layers->count; layer++) {
            if (weights[layer] != 0 || layer == heaviest || aligns || layers->group_count) {
                sample_layer(&buffers, layers, layer, layers->positions[frame * layers->count + layer]);
            }
        }
        if (aligns) {
            align_signs(&buffers);
        }
        const mp_blended out = mp_blended_at(work->out, &buffers.keys, frame);
        if (layers->group_count) {
            mix_groups(&out, &buffers, layers, weights);
        } else {
            mp_mix_pose(&out, &buffers.keys, weights, &buffers.mixer);
        }
    }
}

mp_status mp_blend_layers(const mp_runtime *runtime, const mp_blended *out, const mp_layers *layers,
                          size_t frames) {
    const mp_key_poses *pool = &layers->pool;
    job work = {out, layers, MP_SIMD_SELECT(mp_mixing, runtime->simd), .frames = frames};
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
