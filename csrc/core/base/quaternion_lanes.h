/* 3D vectors and quaternions with one in each lane of a vector, for *.simd.c files. */
#ifndef MP_QUATERNION_LANES_H
#define MP_QUATERNION_LANES_H

#include "core/base/simd.h"
#include "core/base/vector.h"

typedef struct {
    mp_f64v x, y, z;
} mp_vec3v;

typedef struct {
    mp_vec3v v;
    mp_f64v w;
} mp_quatv;

MP_SPECIALISED mp_vec3v mp_vec3v_add(mp_vec3v a, mp_vec3v b) {
    return (mp_vec3v){a.x + b.x, a.y + b.y, a.z + b.z};
}

MP_SPECIALISED mp_vec3v mp_vec3v_sub(mp_vec3v a, mp_vec3v b) {
    return (mp_vec3v){a.x - b.x, a.y - b.y, a.z - b.z};
}

MP_SPECIALISED mp_vec3v mp_vec3v_times(mp_vec3v a, mp_vec3v b) {
    return (mp_vec3v){a.x * b.x, a.y * b.y, a.z * b.z};
}

MP_SPECIALISED mp_vec3v mp_vec3v_scale(mp_vec3v a, mp_f64v factor) {
    return (mp_vec3v){a.x * factor, a.y * factor, a.z * factor};
}

MP_SPECIALISED mp_f64v mp_vec3v_dot(mp_vec3v a, mp_vec3v b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

MP_SPECIALISED mp_vec3v mp_vec3v_cross(mp_vec3v a, mp_vec3v b) {
    return (mp_vec3v){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The rotation `b` followed by the rotation `a`. */
MP_SPECIALISED mp_quatv mp_quatv_multiply(mp_quatv a, mp_quatv b) {
    const mp_vec3v scaled = mp_vec3v_add(mp_vec3v_scale(b.v, a.w), mp_vec3v_scale(a.v, b.w));
    return (mp_quatv){mp_vec3v_add(scaled, mp_vec3v_cross(a.v, b.v)), a.w * b.w - mp_vec3v_dot(a.v, b.v)};
}

MP_SPECIALISED mp_quatv mp_quatv_inverse(mp_quatv a) {
    return (mp_quatv){{-a.v.x, -a.v.y, -a.v.z}, a.w};
}

/* `a` normalised. Its length must not be 0. */
MP_SPECIALISED mp_quatv mp_quatv_unit(mp_quatv a) {
    const mp_f64v factor = 1 / mp_f64v_sqrt(mp_vec3v_dot(a.v, a.v) + a.w * a.w);
    return (mp_quatv){mp_vec3v_scale(a.v, factor), a.w * factor};
}

MP_SPECIALISED mp_vec3v mp_quatv_rotate(mp_quatv a, mp_vec3v point) {
    const mp_vec3v cross = mp_vec3v_cross(a.v, point), twice = mp_vec3v_add(cross, cross);
    return mp_vec3v_add(mp_vec3v_add(point, mp_vec3v_scale(twice, a.w)), mp_vec3v_cross(a.v, twice));
}

#endif
