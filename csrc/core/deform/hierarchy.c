#include "core/deform/hierarchy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/tasks.h"
#include "core/base/vec3.h"

enum { MATRIX_COST = 512 }; /* roughly, the operations for one node or bone */

typedef double matrix[4][4];

static const matrix IDENTITY = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};

typedef struct hierarchy_job hierarchy_job;
struct hierarchy_job {
    const mp_poses *poses;
    /* Makes one frame's result from its world matrices. If NULL, those matrices are the result. */
    void (*store)(void *out, const matrix *world, const hierarchy_job *job);
    void *out;
    size_t frame_bytes; /* of the result */
    const mp_bones *bones;
    const mp_attachments *attachments;
    size_t frames_per_task;
    matrix *scratch; /* (workers, nodes) */
};

/* Half of a matrix's row. Every processor has vectors of this width. */
typedef double pair __attribute__((vector_size(2 * sizeof(double))));

/* `b` is the first three rows of an affine matrix. Adding -0.0 changes no number, not even a zero's sign. */
static inline void multiply_affine(matrix out, const matrix a, const pair b[3][2]) {
    for (size_t row = 0; row < 3; row++) {
        const double x = a[row][0], y = a[row][1], z = a[row][2];
        const pair left = x * b[0][0] + y * b[1][0] + z * b[2][0];
        const pair right = x * b[0][1] + y * b[1][1] + z * b[2][1] + (pair){-0.0, a[row][3]};
        memcpy(out[row], &left, sizeof left);
        memcpy(out[row] + 2, &right, sizeof right);
    }
    memcpy(out[3], IDENTITY[3], sizeof out[3]);
}

static const matrix *matrix_of(const matrix *world, const mp_poses *poses, int32_t node) {
    return node >= 0 ? world + node : poses->root ? (const matrix *)poses->root : &IDENTITY;
}

static void pose_first_frame(matrix *world, const mp_poses *poses) {
    for (size_t node = 0; node < poses->nodes; node++) {
        const double *t = poses->translation + 3 * node, *q = poses->rotation + 4 * node,
                     *s = poses->scale + 3 * node;
        const double x = q[0], y = q[1], z = q[2], w = q[3];
        const pair left_scale = {s[0], s[1]};
        const pair local[3][2] = {
            {(pair){1 - 2 * (y * y + z * z), 2 * (x * y - z * w)} * left_scale,
             {2 * (x * z + y * w) * s[2], t[0]}},
            {(pair){2 * (x * y + z * w), 1 - 2 * (x * x + z * z)} * left_scale,
             {2 * (y * z - x * w) * s[2], t[1]}},
            {(pair){2 * (x * z - y * w), 2 * (y * z + x * w)} * left_scale,
             {(1 - 2 * (x * x + y * y)) * s[2], t[2]}},
        };
        multiply_affine(world[node], *matrix_of(world, poses, poses->parents[node]), local);
    }
}

/* Uses cofactors in place of the inverse transpose, because they exist for a flattened bone too. */
static void store_normal_matrix(float *out, const matrix m) {
    mp_vec3 x = {m[0][0], m[1][0], m[2][0]}, y = {m[0][1], m[1][1], m[2][1]}, z = {m[0][2], m[1][2], m[2][2]};
    mp_vec3 columns[3] = {mp_vec3_cross(y, z), mp_vec3_cross(z, x), mp_vec3_cross(x, y)};
    double sign = mp_vec3_dot(x, columns[0]) < 0 ? -1 : 1;
    double squared = 0;
    for (int i = 0; i < 3; i++) {
        squared += mp_vec3_dot(columns[i], columns[i]);
    }
    memset(out, 0, 16 * sizeof *out);
    for (size_t i = 0; i < 3 && squared > 0; i++) {
        mp_vec3_store(out + 4 * i, mp_vec3_scale(columns[i], sign * sqrt(3 / squared)));
    }
    out[15] = (float)sign;
}

static void bone_matrix(matrix out, const matrix *world, const mp_poses *poses, const mp_bones *bones,
                        size_t bone) {
    pair offset[3][2];
    memcpy(offset, bones->offsets + 16 * bone, sizeof offset);
    multiply_affine(out, *matrix_of(world, poses, bones->nodes[bone]), offset);
}

static void store_bones(void *out, const matrix *world, const hierarchy_job *job) {
    for (size_t bone = 0; bone < job->bones->count; bone++) {
        matrix m;
        bone_matrix(m, world, job->poses, job->bones, bone);
        for (size_t i = 0; i < 16; i++) {
            ((float *)out)[16 * bone + i] = (float)m[i % 4][i / 4];
        }
    }
}

static void store_normal_bones(void *out, const matrix *world, const hierarchy_job *job) {
    for (size_t bone = 0; bone < job->bones->count; bone++) {
        matrix m;
        bone_matrix(m, world, job->poses, job->bones, bone);
        store_normal_matrix((float *)out + 16 * bone, m);
    }
}

void mp_bone_rows(float *rows, const mp_poses *pose, const mp_bones *bones, double *scratch) {
    matrix *world = (matrix *)scratch, m;
    pose_first_frame(world, pose);
    for (size_t bone = 0; bone < bones->count; bone++) {
        bone_matrix(m, world, pose, bones, bone);
        for (int at = 0; at < 12; at++) {
            *rows++ = (float)m[at / 4][at % 4];
        }
    }
}

static void store_positions(void *out, const matrix *world, const hierarchy_job *job) {
    for (size_t node = 0; node < job->poses->nodes; node++) {
        ((mp_vec3 *)out)[node] = (mp_vec3){world[node][0][3], world[node][1][3], world[node][2][3]};
    }
}

static void store_points(void *out, const matrix *world, const hierarchy_job *job) {
    const mp_attachments *attachments = job->attachments;
    for (size_t i = 0; i < attachments->count; i++) {
        const double *point = attachments->points + 4 * i;
        for (size_t axis = 0; axis < 3; axis++) {
            const double *row = world[attachments->nodes[i]][axis];
            ((double *)out)[3 * i + axis] =
                (row[0] * point[0] + row[1] * point[1]) + (row[2] * point[2] + row[3] * point[3]);
        }
    }
}

static void pose_frames(void *context, size_t index, size_t worker) {
    const hierarchy_job *job = context;
    const size_t first = index * job->frames_per_task;
    const size_t end = mp_min_size(first + job->frames_per_task, job->poses->frames);
    for (size_t frame = first; frame < end; frame++) {
        const mp_poses pose = mp_poses_from(job->poses, frame);
        void *out = (char *)job->out + frame * job->frame_bytes;
        matrix *world = job->store ? job->scratch + worker * pose.nodes : out;
        pose_first_frame(world, &pose);
        if (job->store) {
            job->store(out, world, job);
        }
    }
}

static mp_status run(const mp_runtime *runtime, hierarchy_job job) {
    const size_t frames = job.poses->frames, nodes = job.poses->nodes;
    job.frames_per_task = mp_rows_per_task(runtime, frames, MATRIX_COST * (nodes + 1), job.frame_bytes);
    const size_t tasks = mp_chunks(frames, job.frames_per_task);
    const size_t workers = job.store ? mp_min_size(mp_worker_count(runtime), tasks) : 0;
    job.scratch = malloc((workers * nodes + 1) * sizeof *job.scratch);
    const mp_status status = job.scratch ? mp_parallel_for(runtime, tasks, pose_frames, &job) : MP_NO_MEMORY;
    free(job.scratch);
    return status;
}

mp_status mp_world_matrices(const mp_runtime *runtime, double *world, const mp_poses *poses) {
    return run(runtime, (hierarchy_job){poses, .out = world, poses->nodes * sizeof(matrix)});
}

mp_status mp_world_positions(const mp_runtime *runtime, double *positions, const mp_poses *poses) {
    return run(runtime, (hierarchy_job){poses, store_positions, positions,
                                        .frame_bytes = poses->nodes * sizeof(mp_vec3)});
}

mp_status mp_bone_matrices(const mp_runtime *runtime, float *matrices, const mp_poses *poses,
                           const mp_bones *bones, bool for_normals) {
    return run(runtime, (hierarchy_job){poses, for_normals ? store_normal_bones : store_bones, matrices,
                                        bones->count * 16 * sizeof *matrices, .bones = bones});
}

mp_status mp_attached_points(const mp_runtime *runtime, double *points, const mp_poses *poses,
                             const mp_attachments *attachments) {
    return run(runtime, (hierarchy_job){poses, store_points, points, attachments->count * sizeof(mp_vec3),
                                        .attachments = attachments});
}
