/* 3D vectors of doubles, passed by value. */
#ifndef MP_VEC3_H
#define MP_VEC3_H

#include <math.h>

typedef struct {
    double x, y, z;
} mp_vec3;

static inline mp_vec3 mp_vec3_load(const float *from) {
    return (mp_vec3){from[0], from[1], from[2]};
}

static inline void mp_vec3_store(float *to, mp_vec3 a) {
    to[0] = (float)a.x;
    to[1] = (float)a.y;
    to[2] = (float)a.z;
}

static inline mp_vec3 mp_vec3_times(mp_vec3 a, mp_vec3 b) {
    return (mp_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline mp_vec3 mp_vec3_add(mp_vec3 a, mp_vec3 b) {
    return (mp_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline mp_vec3 mp_vec3_sub(mp_vec3 a, mp_vec3 b) {
    return (mp_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline mp_vec3 mp_vec3_scale(mp_vec3 a, double factor) {
    return (mp_vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline double mp_vec3_dot(mp_vec3 a, mp_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline mp_vec3 mp_vec3_cross(mp_vec3 a, mp_vec3 b) {
    return (mp_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double mp_vec3_length(mp_vec3 a) {
    return sqrt(mp_vec3_dot(a, a));
}

/* `a` normalised, or the zero vector if its length is 0 or not finite. */
static inline mp_vec3 mp_vec3_unit(mp_vec3 a) {
    double length = mp_vec3_length(a);
    return length > 1e-300 && isfinite(length) ? mp_vec3_scale(a, 1 / length) : (mp_vec3){0, 0, 0};
}

#endif
