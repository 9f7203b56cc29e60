/* Bones in the form that dual-quaternion skinning blends (Kavan, Collins, Žára and O'Sullivan, 2008).
 *
 * With the origin at the vertex, a bone's dual part is its own result y times its turn q, and the blend is
 * (Σ w y q) / (Σ w q). That asks nothing of y, so bones may scale, shear and mirror. As y q is linear in the
 * vertex, it is a matrix, which blends as a linear skin's does. */
#ifndef MP_DUAL_H
#define MP_DUAL_H

typedef struct {
    _Alignas(64) float columns[16]; /* each of the bone's, as a pure quaternion, times `turn` */
    float turn[4];
} mp_dual_bone;

/* `matrix` is column-major. */
mp_dual_bone mp_dual_bone_of(const float matrix[16]);

#endif
