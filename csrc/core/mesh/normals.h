/* Normals from geometry. */
#ifndef MP_NORMALS_H
#define MP_NORMALS_H

#include <stdint.h>

#include "core/base/status.h"

/* Adds each face's unit normal, weighted by the angle at a corner, to sums[clusters[corner]].
 * Angles make the result independent of how a polygon was cut (Thürmer and Wüthrich, 1998).
 * sums: (.., 3). faces and clusters: (face_count, 3). Faces with no area add nothing. */
void mp_add_corner_normals(double *sums, const float *positions, const int32_t *faces,
                           const int32_t *clusters, size_t face_count);

/* Gives each corner the smoothing groups that it is joined to at its vertex: faces join where their masks
 * share a bit, directly or through other faces. A mask of 0 stays 0. joined: (face_count, 3). */
mp_status mp_join_smoothing_groups(uint32_t *joined, const int32_t *faces, const uint32_t *masks,
                                   size_t face_count, size_t vertex_count);

#endif
