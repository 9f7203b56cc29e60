/* Rotations as unit quaternions, by value. They are laid out as a pose's are: x, y, z, w. */
#ifndef MP_QUATERNION_H
#define MP_QUATERNION_H

#include "core/base/vec3.h"

#define MP_RADIANS_PER_DEGREE 0.017453292519943295

typedef struct {
    mp_vec3 v;
    double w;
} mp_quat;

#define MP_NO_TURN ((mp_quat){{0, 0, 0}, 1})

/* `b`, followed by `a`. */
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

/* `a` at length 1, or no turn if it has no length. */
static inline mp_quat mp_quat_unit(mp_quat a) {
    double length = sqrt(mp_quat_dot(a, a));
    return length > 0 && isfinite(length) ? (mp_quat){mp_vec3_scale(a.v, 1 / length), a.w / length}
                                          : MP_NO_TURN;
}

static inline mp_vec3 mp_quat_turn(mp_quat a, mp_vec3 point) {
    mp_vec3 twice = mp_vec3_scale(mp_vec3_cross(a.v, point), 2);
    return mp_vec3_add(mp_vec3_add(point, mp_vec3_scale(twice, a.w)), mp_vec3_cross(a.v, twice));
}

/* A turn about x, y or z, which are 0, 1 and 2. */
static inline mp_quat mp_quat_about(int axis, double degrees) {
    if (degrees == 0) {
        return MP_NO_TURN;
    }
    double half = degrees * (MP_RADIANS_PER_DEGREE / 2), sine = sin(half);
    return (mp_quat){{axis == 0 ? sine : 0, axis == 1 ? sine : 0, axis == 2 ? sine : 0}, cos(half)};
}

/* A turn about `vector`, by its length in radians. */
static inline mp_quat mp_quat_of_vector(mp_vec3 vector) {
    double angle = mp_vec3_length(vector);
    return angle > 0 ? (mp_quat){mp_vec3_scale(vector, sin(angle / 2) / angle), cos(angle / 2)} : MP_NO_TURN;
}

/* The least turn from one direction to another. A zero vector gives no turn. */
static inline mp_quat mp_quat_between(mp_vec3 from, mp_vec3 to) {
    mp_vec3 a = mp_vec3_unit(from), middle = mp_vec3_add(a, mp_vec3_unit(to));
    if (mp_vec3_dot(middle, middle) < 1e-16) {
        middle = mp_vec3_cross(a, fabs(a.x) < 0.5 ? (mp_vec3){1, 0, 0} : (mp_vec3){0, 1, 0});
    }
    return mp_quat_unit((mp_quat){mp_vec3_cross(a, middle), mp_vec3_dot(a, middle)});
}

/* A share of the turn `a`, the short way. */
static inline mp_quat mp_quat_share(mp_quat a, double share) {
    double sine = mp_vec3_length(a.v), half = share * atan2(sine, fabs(a.w));
    return sine > 0 ? (mp_quat){mp_vec3_scale(a.v, copysign(1, a.w) * sin(half) / sine), cos(half)}
                    : MP_NO_TURN;
}

/* The turn halfway between two, the short way. */
static inline mp_quat mp_quat_halfway(mp_quat a, mp_quat b) {
    double sign = copysign(1, mp_quat_dot(a, b));
    return mp_quat_unit((mp_quat){mp_vec3_add(a.v, mp_vec3_scale(b.v, sign)), a.w + sign * b.w});
}

#endif
