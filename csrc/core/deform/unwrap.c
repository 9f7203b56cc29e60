#include "core/deform/unwrap.h"

#include <stdbool.h>

#include "core/base/quaternion.h"

static const double WHOLE_TURN = 360 * MP_RADIANS_PER_DEGREE;

/* The sine of half the angle, below which a nearly whole turn says too little about its axis. */
static const double VAGUE = 0.5;

static mp_vec3 nearest_vector(mp_quat turn, mp_vec3 near) {
    bool is_vague = mp_vec3_length(near) > WHOLE_TURN / 2 && mp_vec3_length(turn.v) < VAGUE;
    mp_vec3 axis = mp_vec3_unit(is_vague ? near : turn.v);
    double angle = 2 * atan2(mp_vec3_dot(turn.v, axis), turn.w);
    return mp_vec3_scale(axis, angle + WHOLE_TURN * rint((mp_vec3_dot(near, axis) - angle) / WHOLE_TURN));
}

void mp_unwrap_turns(double *vectors, const double *turns, const int32_t *parents, size_t count) {
    mp_vec3 *found = (mp_vec3 *)vectors;
    for (size_t i = 0; i < count; i++) {
        mp_quat turn = ((const mp_quat *)turns)[i];
        mp_vec3 near = parents[i] < 0 ? (mp_vec3){0, 0, 0} : found[parents[i]];
        found[i] = mp_quat_dot(turn, turn) > 0 ? nearest_vector(turn, near) : near;
    }
}
