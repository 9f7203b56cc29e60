#include "core/mesh/sizes.h"

#include "core/base/vec3.h"

typedef struct {
    double *out;
    const mp_wire_mesh *mesh;
    const float *points;
} sizes_job;

static mp_vec3 offset_of(const float *points, int32_t vertex, mp_vec3 origin) {
    return mp_vec3_sub(mp_vec3_load(points + 3 * (size_t)vertex), origin);
}

static void measure_frame(void *context, size_t frame, size_t worker) {
    (void)worker;
    const sizes_job *job = context;
    const mp_wire_mesh *mesh = job->mesh;
    const float *points = job->points + 3 * frame * mesh->vertices;
    mp_vec3 middle = {0, 0, 0};
    double length = 0, volume = 0;
    for (const int32_t *edge = mesh->edges; edge < mesh->edges + 2 * mesh->edge_count; edge += 2) {
        mp_vec3 start = mp_vec3_load(points + 3 * (size_t)edge[0]), span = offset_of(points, edge[1], start);
        length += mp_vec3_length(span);
        middle = mp_vec3_add(middle, mp_vec3_add(start, mp_vec3_scale(span, 0.5)));
    }
    middle = mp_vec3_scale(middle, 1 / (double)mesh->edge_count);
    for (const int32_t *face = mesh->faces; face < mesh->faces + 3 * mesh->face_count; face += 3) {
        volume += mp_vec3_dot(
            offset_of(points, face[0], middle),
            mp_vec3_cross(offset_of(points, face[1], middle), offset_of(points, face[2], middle)));
    }
    job->out[2 * frame] = length;
    job->out[2 * frame + 1] = volume / 6;
}

mp_status mp_mesh_sizes(const mp_runtime *runtime, double *out, const mp_wire_mesh *mesh, size_t frames,
                        const float *points) {
    return mp_parallel_for(runtime, frames, measure_frame, &(sizes_job){out, mesh, points});
}
