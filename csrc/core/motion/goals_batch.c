/* Inverse kinematics for many frames, on every thread. Frames go to the kernel of two_bones.h where it
 * applies, and otherwise to mp_reach_frame. */
#include <stdlib.h>
#include <string.h>

#include "core/base/tasks.h"
#include "core/motion/goals.h"
#include "core/motion/two_bones.h"

typedef struct {
    const mp_ik_problem *work;
    double *rotation;
    size_t frames_per_task;
    const mp_two_bone_kernels *two_bones; /* NULL unless every limb suits them */
    char *scratch;                        /* (workers, mp_reach_scratch) */
} job;

/* Whether each limb is two bones and a hinge, ends at its tip, and hangs from no other limb. */
static bool has_only_two_bone_limbs(const mp_ik_problem *work) {
    for (size_t i = 0; i < work->limb_count; i++) {
        const mp_limb limb = mp_limb_of(work, i);
        if (limb.softness > 0 || limb.last != limb.first + 2 || limb.length != limb.last + 1 ||
            mp_vec3_length(limb.hinges[limb.first + 1]) == 0) {
            return false;
        }
        for (size_t earlier = 0; earlier < i; earlier++) {
            /* Chains start at a root, so a node has the same index in every chain that holds it. */
            const mp_limb other = mp_limb_of(work, earlier);
            if (other.first < limb.length && limb.chain[other.first] == other.chain[other.first]) {
                return false;
            }
        }
    }
    return true;
}

/* The figure of a frame, with its rotations reset to the originals. */
static mp_figure fresh_figure(const job *all, size_t frame) {
    const mp_poses pose = mp_poses_from(&all->work->poses, frame);
    const mp_figure figure = {(const mp_vec3 *)pose.translation, (const mp_vec3 *)pose.scale,
                              (mp_quat *)all->rotation + frame * pose.nodes, (const mp_quat *)pose.rotation};
    memcpy(figure.rotation, figure.original, pose.nodes * sizeof *figure.rotation);
    return figure;
}

/* Tries the two-bone kernel on `count` frames. Returns a mask with a bit for each that it solved. */
static unsigned reach_in_lanes(const job *all, size_t first, size_t count) {
    const mp_ik_problem *work = all->work;
    mp_figure figures[MP_MOST_TWO_BONE_LANES];
    mp_goal goals[MP_MOST_TWO_BONE_LANES];
    /* Spare lanes repeat the last frame, so that a frame has the same result in any batch. */
    for (size_t lane = 0; lane < all->two_bones->lanes; lane++) {
        figures[lane] = fresh_figure(all, first + mp_min_size(lane, count - 1));
    }
    unsigned solved = ~0U;
    for (size_t i = 0; i < work->limb_count; i++) {
        const mp_limb limb = mp_limb_of(work, i);
        for (size_t lane = 0; lane < all->two_bones->lanes; lane++) {
            goals[lane] = work->goals[(first + mp_min_size(lane, count - 1)) * work->limb_count + i];
        }
        solved &= all->two_bones->reach(figures, &limb, goals);
    }
    return solved;
}

static void reach_task(void *context, size_t index, size_t worker) {
    const job *all = context;
    const mp_ik_problem *work = all->work;
    const size_t end = mp_min_size((index + 1) * all->frames_per_task, work->poses.frames);
    const size_t lanes = all->two_bones ? all->two_bones->lanes : 1;
    for (size_t first = index * all->frames_per_task; first < end; first += lanes) {
        const size_t count = mp_min_size(lanes, end - first);
        const unsigned solved = all->two_bones ? reach_in_lanes(all, first, count) : 0;
        for (size_t lane = 0; lane < count; lane++) {
            if (!(solved >> lane & 1)) {
                const mp_figure figure = fresh_figure(all, first + lane);
                mp_reach_frame(&figure, work, work->goals + (first + lane) * work->limb_count,
                               all->scratch + worker * mp_reach_scratch(work));
            }
        }
    }
}

mp_status mp_reach_goals(const mp_runtime *runtime, double *rotation, const mp_ik_problem *work) {
    const size_t cost = 1 + work->poses.nodes + mp_reach_cost(work);
    job all = {work, rotation,
               mp_rows_per_task(runtime, work->poses.frames, cost, work->poses.nodes * sizeof(mp_quat)),
               has_only_two_bone_limbs(work) ? MP_SIMD_SELECT(mp_two_bones, runtime->simd) : NULL, NULL};
    const size_t tasks = mp_chunks(work->poses.frames, all.frames_per_task);
    all.scratch = malloc((tasks > 1 ? mp_worker_count(runtime) : 1) * mp_reach_scratch(work));
    mp_status status = all.scratch ? mp_parallel_for(runtime, tasks, reach_task, &all) : MP_NO_MEMORY;
    free(all.scratch);
    return status;
}
