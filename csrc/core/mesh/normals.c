#include "core/mesh/normals.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/vec3.h"

/* The normal of a face whose width over length is below this is rounding noise. */
static const double THINNEST_FACE = 1e-7;

void mp_add_corner_normals(double *sums, const float *positions, const int32_t *faces,
                           const int32_t *clusters, size_t face_count) {
    for (size_t first = 0; first < 3 * face_count; first += 3) {
        mp_vec3 edges[3];
        double squared_lengths = 0;
        for (size_t i = 0; i < 3; i++) {
            edges[i] = mp_vec3_sub(mp_vec3_load(positions + 3 * (size_t)faces[first + (i + 1) % 3]),
                                   mp_vec3_load(positions + 3 * (size_t)faces[first + i]));
            squared_lengths += mp_vec3_dot(edges[i], edges[i]);
        }
        mp_vec3 normal = mp_vec3_cross(edges[0], edges[1]);
        double length = sqrt(mp_vec3_dot(normal, normal));
        if (!(length > THINNEST_FACE * squared_lengths)) {
            continue;
        }
        for (size_t i = 0; i < 3; i++) {
            double weight = atan2(length, -mp_vec3_dot(edges[i], edges[(i + 2) % 3])) / length;
            double *sum = sums + 3 * (size_t)clusters[first + i];
            sum[0] += weight * normal.x;
            sum[1] += weight * normal.y;
            sum[2] += weight * normal.z;
        }
    }
}

/* Joins the groups at one vertex, whose corners are linked by `previous` from `last` until -1. */
static void join_at_vertex(uint32_t *joined, const uint32_t *masks, const int32_t *previous, int32_t last) {
    uint32_t unions[32]; /* disjoint and not 0, so there are at most 32 */
    int count = 0;
    for (int32_t corner = last; corner >= 0; corner = previous[corner]) {
        uint32_t mask = masks[corner / 3];
        int kept = 0;
        for (int i = 0; i < count; i++) {
            if (unions[i] & mask) {
                mask |= unions[i];
            } else {
                unions[kept++] = unions[i];
            }
        }
        count = kept;
        if (mask) {
            unions[count++] = mask;
        }
    }
    for (int32_t corner = last; corner >= 0; corner = previous[corner]) {
        joined[corner] = 0;
        for (int i = 0; i < count; i++) {
            joined[corner] |= unions[i] & masks[corner / 3] ? unions[i] : 0;
        }
    }
}

mp_status mp_join_smoothing_groups(uint32_t *joined, const int32_t *faces, const uint32_t *masks,
                                   size_t face_count, size_t vertex_count) {
    int32_t *last = malloc((vertex_count + 3 * face_count + 1) * sizeof *last);
    if (!last) {
        return MP_NO_MEMORY;
    }
    int32_t *previous = last + vertex_count;
    for (size_t vertex = 0; vertex < vertex_count; vertex++) {
        last[vertex] = -1;
    }
    for (size_t corner = 0; corner < 3 * face_count; corner++) {
        previous[corner] = last[faces[corner]];
        last[faces[corner]] = (int32_t)corner;
    }
    for (size_t vertex = 0; vertex < vertex_count; vertex++) {
        join_at_vertex(joined, masks, previous, last[vertex]);
    }
    free(last);
    return MP_OK;
}
