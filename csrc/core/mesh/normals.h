/* Normals from geometry. */
#ifndef MP_NORMALS_H
#define MP_NORMALS_H

#include <stdint.h>

#include "core/base/status.h"

/* Adds each face's unit normal, weighted by the angle at a corner, to sums[clusters[corner]]. The angles make
 * the result independent of how a polygon was triangulated (Thürmer and Wüthrich, 1998). Faces with no area
 * add nothing. `sums` is (.., 3); `faces` and `clusters` are (face_count, 3). */
void mp_add_corner_normals(double *sums, const float *positions, const int32_t *faces,
                           const int32_t *clusters, size_t face_count);

/* Fills `joined` (face_count, 3) with the union of the smoothing groups that each corner is connected to at
 * its vertex. Faces connect if their `masks` (face_count) share a bit, directly or through other faces. A
 * mask of 0 stays 0. */
mp_status mp_join_smoothing_groups(uint32_t *joined, const int32_t *faces, const uint32_t *masks,
                                   size_t face_count, size_t vertex_count);

#endif
