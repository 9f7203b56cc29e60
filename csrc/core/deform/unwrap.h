/* Unwrapping rotations into rotation vectors that vary gradually over a mesh, even past 180° or 360°. */
#ifndef MP_UNWRAP_H
#define MP_UNWRAP_H

#include <stddef.h>
#include <stdint.h>

/* Converts the quaternions `rotations` (count, 4) to `vectors` (count, 3), choosing for each the equivalent
 * vector nearest to its parent's. A zero quaternion takes its parent's vector. In `parents` (count), a parent
 * comes before its children, and -1 stands for the identity. */
void mp_unwrap_rotations(double *vectors, const double *rotations, const int32_t *parents, size_t count);

#endif
