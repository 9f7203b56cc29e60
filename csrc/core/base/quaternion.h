/* Rotations as unit quaternions, passed by value. The layout is x, y, z, w, as in a pose. */
#ifndef MP_QUATERNION_H
#define MP_QUATERNION_H

#include "core/base/vec3.h"

#define MP_RADIANS_PER_DEGREE 0.017453292519943295

typedef struct {
    mp_vec3 v;
    double w;
} mp_quat;

#define MP_QUAT_IDENTITY ((mp_quat){{0, 0, 0}, 1})

/* The rotation `b` followed by the rotation `a`. */
static inline mp_quat mp_quat_multiply(mp_quat a, mp_quat b) {
    mp_vec3 scaled = mp_vec3_add(mp_vec3_scale(b.v, a.w), mp_vec3_scale(a.v, b.w));
    return (mp_quat){mp_vec3_add(scaled, mp_vec3_cross(a.v, b.v)), a.w * b.w - mp_vec3_dot(a.v, b.v)};
}

static inline mp_quat mp_quat_inverse(mp_quat a) {
    return (mp_quat){mp_vec3_scale(a.v, -1), a.w};
}

static inline double mp_quat_dot(mp_quat a, mp_quat b) {
    return mp_vec3_dot(a.v, b.v) + a.w * b.w;
}

/* `a` normalised, or the identity if its length is 0 or not finite. */
static inline mp_quat mp_quat_unit(mp_quat a) {
    double length = sqrt(mp_quat_dot(a, a));
    return length > 0 && isfinite(length) ? (mp_quat){mp_vec3_scale(a.v, 1 / length), a.w / length}
                                          : MP_QUAT_IDENTITY;
}

static inline mp_vec3 mp_quat_rotate(mp_quat a, mp_vec3 point) {
    mp_vec3 twice = mp_vec3_scale(mp_vec3_cross(a.v, point), 2);
    return mp_vec3_add(mp_vec3_add(point, mp_vec3_scale(twice, a.w)), mp_vec3_cross(a.v, twice));
}

/* A rotation about a coordinate axis: 0 for x, 1 for y and 2 for z. */
static inline mp_quat mp_quat_about(int axis, double degrees) {
    if (degrees == 0) {
        return MP_QUAT_IDENTITY;
    }
    double half = degrees * (MP_RADIANS_PER_DEGREE / 2), sine = sin(half);
    return (mp_quat){{axis == 0 ? sine : 0, axis == 1 ? sine : 0, axis == 2 ? sine : 0}, cos(half)};
}

/* The rotation about `vector` whose angle, in radians, is the vector's length. */
static inline mp_quat mp_quat_from_rotvec(mp_vec3 vector) {
    double angle = mp_vec3_length(vector);
    return angle > 0 ? (mp_quat){mp_vec3_scale(vector, sin(angle / 2) / angle), cos(angle / 2)}
                     : MP_QUAT_IDENTITY;
}

/* The smallest rotation from one direction to another. A zero vector gives the identity. */
static inline mp_quat mp_quat_between(mp_vec3 from, mp_vec3 to) {
    mp_vec3 a = mp_vec3_unit(from), middle = mp_vec3_add(a, mp_vec3_unit(to));
    if (mp_vec3_dot(middle, middle) < 1e-16) {
        middle = mp_vec3_cross(a, fabs(a.x) < 0.5 ? (mp_vec3){1, 0, 0} : (mp_vec3){0, 1, 0});
    }
    return mp_quat_unit((mp_quat){mp_vec3_cross(a, middle), mp_vec3_dot(a, middle)});
}

/* The rotation about the axis of `a` by a fraction of its angle, along the shorter arc. */
static inline mp_quat mp_quat_fraction(mp_quat a, double fraction) {
    double sine = mp_vec3_length(a.v), half = fraction * atan2(sine, fabs(a.w));
    return sine > 0 ? (mp_quat){mp_vec3_scale(a.v, copysign(1, a.w) * sin(half) / sine), cos(half)}
                    : MP_QUAT_IDENTITY;
}

/* The rotation halfway between two others, along the shorter arc. */
static inline mp_quat mp_quat_halfway(mp_quat a, mp_quat b) {
    double sign = copysign(1, mp_quat_dot(a, b));
    return mp_quat_unit((mp_quat){mp_vec3_add(a.v, mp_vec3_scale(b.v, sign)), a.w + sign * b.w});
}

#endif
