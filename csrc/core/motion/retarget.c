#include "core/motion/retarget.h"

#include <stdlib.h>

enum { NODES_PER_TASK = 8192 };

typedef struct {
    const mp_retargeting *work;
    mp_vec3 *translation;
    mp_quat *rotation;
    size_t frames_per_task, scratch_size;
    mp_similarity *scratch; /* for each worker: the source's nodes, the links, and the target's nodes */
    int32_t *link_of;       /* for each node of the target, its link or -1 */
} retarget_job;

static void pose_source(mp_similarity *nodes, const mp_retargeting *work, size_t frame) {
    const mp_poses pose = mp_poses_from(&work->source, frame);
    for (size_t node = 0; node < pose.nodes; node++) {
        int32_t parent = pose.parents[node];
        nodes[node] = mp_child_similarity(
            parent < 0 ? work->frame->source_world : nodes[parent], ((const mp_vec3 *)pose.translation)[node],
            ((const mp_quat *)pose.rotation)[node], ((const mp_vec3 *)pose.scale)[node]);
    }
}

static mp_vec3 point_on(mp_similarity owner, mp_vec3 offset) {
    return mp_vec3_add(owner.point, mp_quat_rotate(owner.rotation, offset));
}

static double clearance(const mp_feet *feet, const mp_similarity *owners, mp_vec3 up) {
    double lowest = INFINITY;
    for (size_t i = 0; i < feet->count; i++) {
        mp_vec3 point = point_on(owners[feet->owners[i]], feet->contacts[i].offset);
        lowest = fmin(lowest, mp_vec3_dot(point, up) - feet->contacts[i].standing);
    }
    return lowest;
}

static mp_vec3 middle(const mp_similarity *owners, const int32_t *pair) {
    return mp_vec3_scale(mp_vec3_add(owners[pair[0]].point, owners[pair[1]].point), 0.5);
}

/* The world rotation, in the source, that a link follows. */
static mp_quat followed_rotation(const mp_link *link, mp_vec3 line, const mp_similarity *source) {
    const mp_quat rotation = source[link->source].rotation;
    if (link->line_start < 0 || link->line_end < 0) {
        return rotation;
    }
    const mp_vec3 wanted = mp_vec3_sub(source[link->line_end].point, source[link->line_start].point);
    return mp_quat_multiply(mp_quat_between(mp_quat_rotate(rotation, line), wanted), rotation);
}

/* Poses the links with the first at the origin, and returns the translation to add to them all. */
static mp_vec3 pose_links(mp_similarity *links, const mp_similarity *source, const mp_retargeting *work) {
    const mp_retarget_frame *frame = work->frame;
    for (size_t i = 0; i < work->link_count; i++) {
        const mp_link *link = &work->links[i];
        links[i].rotation = mp_quat_multiply(
            mp_quat_multiply(frame->rotation, followed_rotation(link, work->shapes[i].line, source)),
            work->shapes[i].correction);
        links[i].point =
            link->parent < 0 ? (mp_vec3){0} : point_on(links[link->parent], work->shapes[i].offset);
    }
    mp_vec3 travel =
        mp_quat_rotate(frame->rotation, mp_vec3_sub(middle(source, work->hips), frame->source_home));
    mp_vec3 shift = mp_vec3_sub(mp_vec3_add(frame->target_home, mp_vec3_scale(travel, frame->scale)),
                                middle(links, work->hips + 2));
    double wanted =
        clearance(&work->source_feet, source, mp_quat_rotate(mp_quat_inverse(frame->rotation), frame->up));
    double actual = clearance(&work->target_feet, links, frame->up) + mp_vec3_dot(shift, frame->up);
    return mp_vec3_add(
        shift, mp_vec3_scale(frame->up, frame->scale * fmax(wanted, frame->least_clearance) - actual));
}

static void retarget_frame(const retarget_job *job, size_t frame, mp_similarity *source) {
    const mp_retargeting *work = job->work;
    const mp_poses *rest = &work->rest;
    mp_similarity *links = source + work->source.nodes, *nodes = links + work->link_count;
    pose_source(source, work, frame);
    mp_vec3 shift = pose_links(links, source, work);
    for (size_t node = 0; node < rest->nodes; node++) {
        mp_similarity parent =
            rest->parents[node] < 0 ? work->frame->target_world : nodes[rest->parents[node]];
        mp_vec3 translation = ((const mp_vec3 *)rest->translation)[node],
                scale = ((const mp_vec3 *)rest->scale)[node];
        mp_quat local = ((const mp_quat *)rest->rotation)[node], back = mp_quat_inverse(parent.rotation);
        int32_t link = job->link_of[node];
        if (link >= 0) {
            mp_quat unsigned_rotation =
                mp_quat_multiply(links[link].rotation, mp_quat_inverse(mp_rotation_of_signs(scale)));
            local = mp_quat_unit(mp_quat_multiply(back, unsigned_rotation));
        }
        if (link >= 0 && work->links[link].is_placed && parent.scale != 0) {
            mp_vec3 away = mp_vec3_sub(mp_vec3_add(links[link].point, shift), parent.point);
            translation = mp_vec3_scale(mp_quat_rotate(back, away), 1 / parent.scale);
        }
        nodes[node] = mp_child_similarity(parent, translation, local, scale);
        job->translation[frame * rest->nodes + node] = translation;
        job->rotation[frame * rest->nodes + node] = local;
    }
}

static void retarget_task(void *context, size_t index, size_t worker) {
    const retarget_job *job = context;
    size_t first = index * job->frames_per_task,
           stop = mp_min_size(first + job->frames_per_task, job->work->source.frames);
    for (size_t frame = first; frame < stop; frame++) {
        retarget_frame(job, frame, job->scratch + worker * job->scratch_size);
    }
}

mp_status mp_retarget(const mp_runtime *runtime, double *translation, double *rotation,
                      const mp_retargeting *work) {
    size_t size = work->source.nodes + work->link_count + work->rest.nodes;
    retarget_job job = {work,
                        (mp_vec3 *)translation,
                        (mp_quat *)rotation,
                        mp_chunks(NODES_PER_TASK, size),
                        size,
                        calloc(size * mp_worker_count(runtime), sizeof(mp_similarity)),
                        malloc(work->rest.nodes * sizeof(int32_t))};
    mp_status status = MP_NO_MEMORY;
    if (job.scratch && job.link_of) {
        for (size_t node = 0; node < work->rest.nodes; node++) {
            job.link_of[node] = -1;
        }
        for (size_t i = 0; i < work->link_count; i++) {
            job.link_of[work->links[i].target] = (int32_t)i;
        }
        status = mp_parallel_for(runtime, mp_chunks(work->source.frames, job.frames_per_task), retarget_task,
                                 &job);
    }
    free(job.scratch);
    free(job.link_of);
    return status;
}
