/* A first pass fits each frame from the one before it. Gaps are then interpolated, and further passes tie
 * each frame to both its neighbours, which removes the first pass's lag. */
#include "core/motion/motion_fit.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_STEPS = 12, SMOOTHING_PASSES = 5, SMOOTHING_STEPS = 3, JOINTS_PER_TASK = 4096 };

/* Of the spring between a joint's rotations in consecutive frames: 1 over the square of a usual change, in
 * radians. */
static const double SMOOTHING = 60;
/* A frame with no start is first fitted as if its goals were this noisy. The springs then lead it to a
 * natural pose, and are relaxed in stages. */
static const double FIRST_NOISE = 0.03, RELAXATION = 2.5;

typedef struct {
    const mp_motion_goals *motion;
    mp_vec3 *positions;
    mp_quat *rotations;
    char *scratch;       /* for each worker: a frame's anchors, and then the scratch of mp_fit_frame */
    size_t scratch_size; /* for one worker */
    size_t frames_per_task;
    size_t parity; /* of the frames that a smoothing pass is fitting; the others are their anchors */
} fit_job;

static bool follows(const mp_motion_goals *motion, size_t frame) {
    return frame > 0 && frame < motion->frames && motion->follows[frame];
}

static void first_fit(const fit_job *job, size_t frame) {
    const mp_motion_goals *motion = job->motion;
    const size_t joints = motion->tree.count;
    mp_vec3 *position = job->positions + frame;
    mp_quat *rotations = job->rotations + frame * joints;
    mp_frame_goals goals = {.goals = motion->goals + frame * joints, .noise = FIRST_NOISE};
    if (follows(motion, frame)) {
        *position = position[-1];
        goals.anchors = rotations - joints;
        goals.anchor_stiffness = SMOOTHING;
        memcpy(rotations, goals.anchors, joints * sizeof *rotations);
    } else {
        mp_align_frame(position, rotations, &motion->tree, goals.goals, job->scratch);
        while (goals.noise > motion->noise) {
            mp_fit_frame(position, rotations, &motion->tree, &goals, 2 * FIRST_STEPS, job->scratch);
            goals.noise /= RELAXATION;
        }
    }
    goals.noise = motion->noise;
    mp_fit_frame(position, rotations, &motion->tree, &goals, FIRST_STEPS, job->scratch);
}

/* Sets a joint in the frames from `first` up to `stop`, from its values in the frames `from` and `to`. */
static void interpolate(const fit_job *job, size_t joint, size_t first, size_t stop, size_t from, size_t to) {
    const size_t joints = job->motion->tree.count;
    const mp_quat start = job->rotations[from * joints + joint],
                  change = mp_quat_multiply(mp_quat_inverse(start), job->rotations[to * joints + joint]);
    const mp_vec3 shift = mp_vec3_sub(job->positions[to], job->positions[from]);
    for (size_t frame = first; frame < stop; frame++) {
        const double fraction = from == to ? 0 : (double)(frame - from) / (double)(to - from);
        job->rotations[frame * joints + joint] = mp_quat_multiply(start, mp_quat_fraction(change, fraction));
        if (joint == 0) {
            job->positions[frame] = mp_vec3_add(job->positions[from], mp_vec3_scale(shift, fraction));
        }
    }
}

static void fill_gaps(const fit_job *job, size_t joint) {
    const mp_motion_goals *motion = job->motion;
    size_t gap = 0; /* the first frame after the last determined one, or else the start of the run */
    for (size_t frame = 0; frame < motion->frames; frame++) {
        gap = follows(motion, frame) ? gap : frame;
        const bool has_start = follows(motion, gap);
        if (motion->is_determined[frame * motion->tree.count + joint]) {
            if (gap < frame) {
                interpolate(job, joint, gap, frame, has_start ? gap - 1 : frame, frame);
            }
            gap = frame + 1;
        } else if (has_start && !follows(motion, frame + 1)) {
            interpolate(job, joint, gap, frame + 1, gap - 1, gap - 1);
        }
    }
}

static void smooth_frame(const fit_job *job, size_t frame, mp_quat *anchors) {
    const mp_motion_goals *motion = job->motion;
    const size_t joints = motion->tree.count;
    const bool has_earlier = follows(motion, frame), has_later = follows(motion, frame + 1);
    if (!has_earlier && !has_later) {
        return;
    }
    mp_quat *rotations = job->rotations + frame * joints;
    const mp_quat *earlier = has_earlier ? rotations - joints : rotations + joints,
                  *later = has_later ? rotations + joints : earlier;
    for (size_t joint = 0; joint < joints; joint++) {
        anchors[joint] = mp_quat_halfway(earlier[joint], later[joint]);
    }
    const mp_frame_goals goals = {motion->goals + frame * joints, anchors,
                                  SMOOTHING * (has_earlier + has_later), motion->noise,
                                  motion->is_determined + frame * joints};
    mp_fit_frame(job->positions + frame, rotations, &motion->tree, &goals, SMOOTHING_STEPS, anchors + joints);
}

static void smooth_task(void *context, size_t index, size_t worker) {
    const fit_job *job = context;
    const size_t first = index * job->frames_per_task,
                 stop = mp_min_size(first + job->frames_per_task, job->motion->frames);
    for (size_t frame = first + job->parity; frame < stop; frame += 2) {
        smooth_frame(job, frame, (mp_quat *)(job->scratch + worker * job->scratch_size));
    }
}

static mp_status run(const mp_runtime *runtime, fit_job *job) {
    const mp_motion_goals *motion = job->motion;
    for (size_t frame = 0; frame < motion->frames; frame++) {
        if (mp_interrupted(runtime)) {
            return MP_INTERRUPTED;
        }
        first_fit(job, frame);
    }
    for (size_t joint = 0; joint < motion->tree.count; joint++) {
        fill_gaps(job, joint);
    }
    mp_status status = MP_OK;
    for (size_t half = 0; half < 2 * (size_t)SMOOTHING_PASSES && status == MP_OK; half++) {
        job->parity = half % 2;
        status = mp_parallel_for(runtime, mp_chunks(motion->frames, job->frames_per_task), smooth_task, job);
    }
    return status;
}

mp_status mp_fit_motion(const mp_runtime *runtime, mp_vec3 *positions, mp_quat *rotations,
                        const mp_motion_goals *motion) {
    const size_t joints = motion->tree.count, size = joints * sizeof(mp_quat) + mp_fit_scratch_size(joints);
    fit_job job = {.motion = motion,
                   .positions = positions,
                   .rotations = rotations,
                   .scratch = malloc(size * mp_worker_count(runtime)),
                   .scratch_size = size,
                   .frames_per_task = 2 * mp_chunks(JOINTS_PER_TASK, joints)};
    const mp_status status = job.scratch ? run(runtime, &job) : MP_NO_MEMORY;
    free(job.scratch);
    return status;
}
