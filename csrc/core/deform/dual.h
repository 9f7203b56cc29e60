/* Bones in the form that dual-quaternion skinning blends (Kavan, Collins, Žára and O'Sullivan, 2008).
 *
 * Let q be a bone's rotation, and y the vertex as that bone alone would move it. With the origin at the
 * vertex, the bone's dual part is y q, and the blend is (Σ w y q) / (Σ w q). This holds for any y, so bones
 * may scale, shear and mirror. y q is linear in the vertex, so it is a matrix, which blends as in linear
 * skinning. */
#ifndef MP_DUAL_H
#define MP_DUAL_H

typedef struct {
    _Alignas(64) float columns[16]; /* each matrix column, as a pure quaternion, times `rotation` */
    float rotation[4];
} mp_dual_bone;

/* Converts a bone's column-major matrix. */
mp_dual_bone mp_dual_bone_of(const float matrix[16]);

#endif
