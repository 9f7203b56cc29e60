#include "gl/pick.h"

#include <math.h>

/* Each triangle is enlarged by this fraction of its size, so that no ray slips between two of them. */
static const double OVERLAP = 1e-9;

mp_hit mp_pick(mp_ray ray, const float *vertices, const int32_t *faces, size_t face_count) {
    mp_hit nearest = {.face = -1, .distance = INFINITY};
    for (size_t face = 0; face < face_count; face++) {
        const int32_t *corners = faces + 3 * face;
        mp_vec3 first = mp_vec3_load(vertices + 3 * (size_t)corners[0]);
        mp_vec3 to_second = mp_vec3_sub(mp_vec3_load(vertices + 3 * (size_t)corners[1]), first);
        mp_vec3 to_third = mp_vec3_sub(mp_vec3_load(vertices + 3 * (size_t)corners[2]), first);
        mp_vec3 to_origin = mp_vec3_sub(ray.origin, first);
        mp_vec3 across = mp_vec3_cross(ray.direction, to_third);
        mp_vec3 along = mp_vec3_cross(to_origin, to_second);
        double volume = mp_vec3_dot(to_second, across);
        if (volume == 0) {
            continue;
        }
        mp_hit hit = {
            .face = (ptrdiff_t)face,
            .distance = mp_vec3_dot(to_third, along) / volume,
            .u = mp_vec3_dot(to_origin, across) / volume,
            .v = mp_vec3_dot(ray.direction, along) / volume,
        };
        if (hit.u >= -OVERLAP && hit.v >= -OVERLAP && hit.u + hit.v <= 1 + OVERLAP && hit.distance > 0 &&
            hit.distance < nearest.distance) {
            nearest = hit;
        }
    }
    return nearest;
}
