#include "core/deform/hierarchy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/vec3.h"

enum { MATRICES_PER_TASK = 2048 };

typedef double matrix[4][4];

static const matrix IDENTITY = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};

typedef struct {
    const mp_poses *poses;
    size_t frames_per_task;
    matrix *world; /* the result, or one frame of scratch for each worker */
    const mp_bones *bones;
    float *bone_matrices;
    bool for_normals;
    const mp_attachments *attachments;
    double *points;
} hierarchy_job;

static void multiply_affine(matrix out, const matrix a, const matrix b) {
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            out[row][column] = a[row][0] * b[0][column] + a[row][1] * b[1][column] + a[row][2] * b[2][column];
        }
        out[row][3] += a[row][3];
    }
    memcpy(out[3], IDENTITY[3], sizeof out[3]);
}

static void pose_frame(matrix *world, const mp_poses *poses, size_t frame) {
    for (size_t node = 0; node < poses->nodes; node++) {
        size_t at = frame * poses->nodes + node;
        const double *t = poses->translation + 3 * at, *q = poses->rotation + 4 * at,
                     *s = poses->scale + 3 * at;
        double x = q[0], y = q[1], z = q[2], w = q[3];
        const matrix local = {
            {(1 - 2 * (y * y + z * z)) * s[0], 2 * (x * y - z * w) * s[1], 2 * (x * z + y * w) * s[2], t[0]},
            {2 * (x * y + z * w) * s[0], (1 - 2 * (x * x + z * z)) * s[1], 2 * (y * z - x * w) * s[2], t[1]},
            {2 * (x * z - y * w) * s[0], 2 * (y * z + x * w) * s[1], (1 - 2 * (x * x + y * y)) * s[2], t[2]},
            {0, 0, 0, 1},
        };
        int32_t parent = poses->parents[node];
        multiply_affine(world[node], parent < 0 ? IDENTITY : world[parent], local);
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

static void store_bones(float *out, const matrix *world, const mp_bones *bones, bool for_normals) {
    const matrix *offsets = (const matrix *)bones->offsets;
    for (size_t bone = 0; bone < bones->count; bone++, out += 16) {
        matrix m;
        multiply_affine(m, bones->nodes[bone] < 0 ? IDENTITY : world[bones->nodes[bone]], offsets[bone]);
        if (for_normals) {
            store_normal_matrix(out, m);
            continue;
        }
        for (int i = 0; i < 16; i++) {
            out[i] = (float)m[i % 4][i / 4];
        }
    }
}

void mp_bone_rows(float *rows, const mp_poses *pose, const mp_bones *bones, const double *conversion,
                  double *scratch) {
    matrix *world = (matrix *)scratch, bone, converted;
    pose_frame(world, pose, 0);
    for (size_t i = 0; i < bones->count; i++) {
        const int32_t node = bones->nodes[i];
        multiply_affine(bone, node < 0 ? IDENTITY : world[node], ((const matrix *)bones->offsets)[i]);
        multiply_affine(converted, *(const matrix *)conversion, bone);
        for (int at = 0; at < 12; at++) {
            *rows++ = (float)converted[at / 4][at % 4];
        }
    }
}

static void store_points(double *out, const matrix *world, const mp_attachments *attachments) {
    for (size_t i = 0; i < attachments->count; i++) {
        const double *point = attachments->points + 4 * i;
        for (size_t axis = 0; axis < 3; axis++) {
            const double *row = world[attachments->nodes[i]][axis];
            out[3 * i + axis] =
                (row[0] * point[0] + row[1] * point[1]) + (row[2] * point[2] + row[3] * point[3]);
        }
    }
}

static void pose_frames(void *context, size_t index, size_t worker) {
    const hierarchy_job *job = context;
    size_t first = index * job->frames_per_task;
    for (size_t frame = first; frame < mp_min_size(first + job->frames_per_task, job->poses->frames);
         frame++) {
        matrix *world = job->world + (job->bones || job->attachments ? worker : frame) * job->poses->nodes;
        pose_frame(world, job->poses, frame);
        if (job->bones) {
            store_bones(job->bone_matrices + 16 * frame * job->bones->count, world, job->bones,
                        job->for_normals);
        } else if (job->attachments) {
            store_points(job->points + 3 * frame * job->attachments->count, world, job->attachments);
        }
    }
}

static mp_status run(const mp_runtime *runtime, hierarchy_job *job) {
    job->frames_per_task = 1 + MATRICES_PER_TASK / (job->poses->nodes + 1);
    return mp_parallel_for(runtime, mp_chunks(job->poses->frames, job->frames_per_task), pose_frames, job);
}

mp_status mp_world_matrices(const mp_runtime *runtime, double *world, const mp_poses *poses) {
    return run(runtime, &(hierarchy_job){.poses = poses, .world = (matrix *)world});
}

static mp_status run_with_scratch(const mp_runtime *runtime, hierarchy_job *job) {
    size_t workers = mp_min_size(mp_worker_count(runtime), job->poses->frames);
    job->world = malloc((workers * job->poses->nodes + 1) * sizeof *job->world);
    mp_status status = job->world ? run(runtime, job) : MP_NO_MEMORY;
    free(job->world);
    return status;
}

mp_status mp_bone_matrices(const mp_runtime *runtime, float *matrices, const mp_poses *poses,
                           const mp_bones *bones, bool for_normals) {
    hierarchy_job job = {
        .poses = poses, .bones = bones, .bone_matrices = matrices, .for_normals = for_normals};
    return run_with_scratch(runtime, &job);
}

mp_status mp_attached_points(const mp_runtime *runtime, double *points, const mp_poses *poses,
                             const mp_attachments *attachments) {
    return run_with_scratch(runtime,
                            &(hierarchy_job){.poses = poses, .attachments = attachments, .points = points});
}
