/* Many frames at once, shared among threads. Each thread has a player of its own. */
#include <string.h>

#include "core/base/tasks.h"
#include "core/weights/gradients.h"
#include "runtime/internal.h"

typedef struct batch batch;
struct batch {
    void (*evaluate)(mp_player *player, const batch *work, size_t frame);
    const mp_blended *poses;
    const mp_frames *frames;
    double *targets;
    size_t count, per_task;
    mp_player *players[MP_MAX_THREADS];
};

static void run_task(void *context, size_t index, size_t worker) {
    const batch *work = context;
    const size_t end = mp_min_size((index + 1) * work->per_task, work->count);
    for (size_t frame = index * work->per_task; frame < end; frame++) {
        work->evaluate(work->players[worker], work, frame);
    }
}

/* `cost` is roughly the operations in one frame. */
static mp_status run(const mp_runtime *runtime, const mp_space *space, batch *work, size_t cost) {
    work->per_task = mp_rows_per_task(runtime, work->count, cost, space->sizes.joints * 3 * sizeof(double));
    const size_t tasks = mp_chunks(work->count, work->per_task);
    const size_t workers = tasks > 1 ? mp_worker_count(runtime) : 1;
    bool is_ready = true;
    for (size_t i = 0; i < workers; i++) {
        work->players[i] = mp_player_new(space, runtime->simd);
        is_ready &= work->players[i] != NULL;
    }
    const mp_status status = is_ready ? mp_parallel_for(runtime, tasks, run_task, work) : MP_NO_MEMORY;
    for (size_t i = 0; i < workers; i++) {
        mp_player_free(work->players[i]);
    }
    return status;
}

static mp_blended pose_at(const mp_player *player, const batch *work, size_t frame) {
    const mp_sizes *sizes = &player->space->sizes;
    return mp_blended_at(work->poses, sizes->joints, sizes->morphs, frame);
}

static void evaluate_pose(mp_player *player, const batch *work, size_t frame) {
    const mp_sizes *sizes = &player->space->sizes;
    const mp_frames *frames = work->frames;
    const mp_blended pose = pose_at(player, work, frame);
    const double *weights = frames->weights + frame * sizes->keys;
    mp_blend_keys(player, &pose, weights, frames->phases ? frames->phases + frame : NULL);
    if (frames->rotations) {
        memcpy(pose.rotation, frames->rotations + frame * 4 * sizes->joints, sizes->joints * sizeof(mp_quat));
    }
    mp_bound_morphs(player, &pose);
    mp_solve_pins(player, &pose, weights);
}

mp_status mp_batch_poses(const mp_runtime *runtime, const mp_blended *poses, const mp_space *space,
                         const mp_frames *frames) {
    if (!mp_space_has(space, MP_KEYS_TABLE)) {
        return MP_BAD_FORMAT;
    }
    const size_t cost = mp_mix_cost(&space->keys.poses, space->sizes.keys + space->keys.cycle_count) +
                        mp_reach_cost(&space->pins.problem);
    return run(runtime, space, &(batch){evaluate_pose, poses, frames, .count = frames->count}, cost);
}

static void evaluate_targets(mp_player *player, const batch *work, size_t frame) {
    const mp_blended pose = pose_at(player, work, frame);
    mp_weigh_targets(player, work->targets + frame * player->space->sizes.targets, &pose);
}

mp_status mp_batch_targets(const mp_runtime *runtime, double *weights, const mp_space *space,
                           const mp_blended *poses, size_t count) {
    const size_t cost = 16 * (1 + space->sizes.targets) * (1 + space->driven.most_columns);
    return mp_space_has(space, MP_TARGETS_TABLE)
               ? run(runtime, space, &(batch){evaluate_targets, poses, .targets = weights, .count = count},
                     cost)
               : MP_BAD_FORMAT;
}

mp_status mp_batch_weights(const mp_runtime *runtime, double *weights, const mp_space *space,
                           const double *points, size_t count) {
    if (!mp_space_has(space, MP_SCHEME_TABLE)) {
        return MP_BAD_FORMAT;
    }
    const mp_scheme scheme = mp_scheme_of(&space->scheme, runtime->simd);
    return mp_weigh(runtime, weights, &space->scheme.pad, &scheme, points, count);
}

mp_status mp_batch_gradients(const mp_runtime *runtime, double *gradients, const mp_space *space,
                             const double *points, size_t count) {
    const mp_fitted_scheme *scheme = &space->scheme;
    if (mp_space_has(space, MP_SCHEME_TABLE) && scheme->kind == MP_INVERSE_DISTANCE) {
        return mp_inverse_distance_gradients(runtime, gradients, &scheme->pad, scheme->power, points, count);
    }
    return scheme->kind == MP_RADIAL
               ? mp_radial_gradients(runtime, gradients, &scheme->pad, &scheme->bands.field, points, count)
               : MP_BAD_FORMAT;
}

mp_status mp_batch_offsets(const mp_runtime *runtime, float *offsets, const mp_space *space,
                           const float *morphs, size_t count) {
    return space->gradient_count == 1 ? mp_gradient_offsets(runtime, offsets, space->gradients, count, morphs)
                                      : MP_BAD_FORMAT;
}
