/* A node's world transform as a rotation, a uniform scale and a position. It is exact if every scale is
 * uniform, reflections included. A non-uniform scale counts as the uniform one of the same volume. */
#ifndef MP_SIMILARITY_H
#define MP_SIMILARITY_H

#include <stdbool.h>

#include "core/base/quaternion.h"

typedef struct {
    mp_quat rotation;
    mp_vec3 point;
    double scale; /* negative for a mirror */
} mp_similarity;

/* The rotation, of 0° or 180°, that a scale's signs make. A reflection counts as -1 on every axis. */
static inline mp_quat mp_rotation_of_signs(mp_vec3 scale) {
    bool x = scale.x < 0, y = scale.y < 0, z = scale.z < 0;
    return (mp_quat){{y == z && x != y, x == z && y != x, x == y && z != x}, x == y && y == z};
}

/* The world transform of a child of `parent` with this local transform. */
static inline mp_similarity mp_child_similarity(mp_similarity parent, mp_vec3 translation, mp_quat local,
                                                mp_vec3 scale) {
    bool is_uniform = scale.x == scale.y && scale.y == scale.z;
    return (mp_similarity){
        mp_quat_multiply(parent.rotation,
                         is_uniform ? local : mp_quat_multiply(local, mp_rotation_of_signs(scale))),
        mp_vec3_add(parent.point, mp_quat_rotate(parent.rotation, mp_vec3_scale(translation, parent.scale))),
        parent.scale * (is_uniform ? scale.x : cbrt(scale.x * scale.y * scale.z)),
    };
}

#endif
