/* A node's place in the world as a turn, an even scale and a point. It is exact if every scale is even,
 * mirrors included; an uneven one counts as the even one of the same volume. */
#ifndef MP_SIMILARITY_H
#define MP_SIMILARITY_H

#include <stdbool.h>

#include "core/base/quaternion.h"

typedef struct {
    mp_quat turn;
    mp_vec3 point;
    double scale; /* negative for a mirror */
} mp_similarity;

/* The half turn that a scale's signs make, once a mirror is taken as -1 on every axis. */
static inline mp_quat mp_turn_of_signs(mp_vec3 scale) {
    bool x = scale.x < 0, y = scale.y < 0, z = scale.z < 0;
    return (mp_quat){{y == z && x != y, x == z && y != x, x == y && z != x}, x == y && y == z};
}

static inline mp_similarity mp_similarity_below(mp_similarity parent, mp_vec3 translation, mp_quat rotation,
                                                mp_vec3 scale) {
    bool is_even = scale.x == scale.y && scale.y == scale.z;
    return (mp_similarity){
        mp_quat_multiply(parent.turn,
                         is_even ? rotation : mp_quat_multiply(rotation, mp_turn_of_signs(scale))),
        mp_vec3_add(parent.point, mp_quat_turn(parent.turn, mp_vec3_scale(translation, parent.scale))),
        parent.scale * (is_even ? scale.x : cbrt(scale.x * scale.y * scale.z)),
    };
}

#endif
