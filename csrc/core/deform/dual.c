#include "core/deform/dual.h"

#include <stddef.h>

#include "core/base/quaternion.h"

enum { POLAR_STEPS = 4 }; /* as in model.vert.glsl */

static double size_of(const mp_vec3 axes[3]) {
    return sqrt(
        (mp_vec3_dot(axes[0], axes[0]) + mp_vec3_dot(axes[1], axes[1]) + mp_vec3_dot(axes[2], axes[2])) / 3);
}

/* Reduces a matrix to its rotation by Higham's scaled iteration for the polar decomposition. It uses
 * cofactors, because a flattened bone has no inverse. A reflection counts as a scale of -1 on every axis. */
static void extract_rotation(mp_vec3 axes[3]) {
    for (int step = 0; step < POLAR_STEPS; step++) {
        mp_vec3 cofactors[3] = {mp_vec3_cross(axes[1], axes[2]), mp_vec3_cross(axes[2], axes[0]),
                                mp_vec3_cross(axes[0], axes[1])};
        double axis_scale = (mp_vec3_dot(axes[0], cofactors[0]) < 0 ? -0.5 : 0.5) / (size_of(axes) + 1e-300);
        double cofactor_scale = 0.5 / (size_of(cofactors) + 1e-300);
        for (int i = 0; i < 3; i++) {
            axes[i] =
                mp_vec3_add(mp_vec3_scale(axes[i], axis_scale), mp_vec3_scale(cofactors[i], cofactor_scale));
        }
        if (size_of(axes) > 1 - 1e-12) {
            return;
        }
    }
}

/* The quaternion of a rotation matrix. Each candidate is a multiple of it, and the longest is the most
 * accurate (Shepperd, 1978). */
static mp_quat quaternion_of(const mp_vec3 axes[3]) {
    mp_vec3 x = axes[0], y = axes[1], z = axes[2];
    if (z.z < 0) {
        return mp_quat_unit(x.x > y.y ? (mp_quat){{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z}, y.z - z.y}
                                      : (mp_quat){{x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y}, z.x - x.z});
    }
    return mp_quat_unit(x.x < -y.y ? (mp_quat){{z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}, x.y - y.x}
                                   : (mp_quat){{y.z - z.y, z.x - x.z, x.y - y.x}, 1 + x.x + y.y + z.z});
}

static void store(float *to, mp_quat value) {
    mp_vec3_store(to, value.v);
    to[3] = (float)value.w;
}

mp_dual_bone mp_dual_bone_of(const float matrix[16]) {
    mp_vec3 axes[3] = {mp_vec3_load(matrix), mp_vec3_load(matrix + 4), mp_vec3_load(matrix + 8)};
    extract_rotation(axes);
    mp_quat rotation = quaternion_of(axes);
    mp_dual_bone bone;
    store(bone.rotation, rotation);
    for (size_t first = 0; first < 16; first += 4) {
        store(bone.columns + first, mp_quat_multiply((mp_quat){mp_vec3_load(matrix + first), 0}, rotation));
    }
    return bone;
}
