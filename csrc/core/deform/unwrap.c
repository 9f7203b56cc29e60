#include "core/deform/unwrap.h"

#include <stdbool.h>

#include "core/base/quaternion.h"

static const double WHOLE_TURN = 360 * MP_RADIANS_PER_DEGREE;

/* A rotation near 360° has an unreliable axis if the sine of half its angle is below this. */
static const double UNRELIABLE_AXIS = 0.5;

static mp_vec3 nearest_vector(mp_quat rotation, mp_vec3 near) {
    bool is_unreliable =
        mp_vec3_length(near) > WHOLE_TURN / 2 && mp_vec3_length(rotation.v) < UNRELIABLE_AXIS;
    mp_vec3 axis = mp_vec3_unit(is_unreliable ? near : rotation.v);
    double angle = 2 * atan2(mp_vec3_dot(rotation.v, axis), rotation.w);
    return mp_vec3_scale(axis, angle + WHOLE_TURN * rint((mp_vec3_dot(near, axis) - angle) / WHOLE_TURN));
}

void mp_unwrap_rotations(double *vectors, const double *rotations, const int32_t *parents, size_t count) {
    mp_vec3 *found = (mp_vec3 *)vectors;
    for (size_t i = 0; i < count; i++) {
        mp_quat rotation = ((const mp_quat *)rotations)[i];
        mp_vec3 near = parents[i] < 0 ? (mp_vec3){0, 0, 0} : found[parents[i]];
        found[i] = mp_quat_dot(rotation, rotation) > 0 ? nearest_vector(rotation, near) : near;
    }
}
