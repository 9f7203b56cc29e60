/* Schemes on a Delaunay triangulation of the keys, in a frame of rank 1 or more. */
#ifndef MP_SIMPLICES_H
#define MP_SIMPLICES_H

#include <stdint.h>

#include "core/weights/weights.h"

/* `count` simplices, each with rank + 1 corners, anticlockwise in 2D. The caller owns the arrays. */
typedef struct {
    size_t count;
    const int32_t *corners;   /* (count, rank + 1): key indices */
    const int32_t *neighbors; /* (count, rank + 1): the simplex opposite each corner, or -1 */
    const double *gradients;  /* (count, rank, rank): of each barycentric coordinate but the first */
    const double *centers;    /* (count, rank): of the circumspheres */

    const int32_t *hull; /* (hull_count): the keys on the boundary */
    size_t hull_count;

    /* A simplex to search from, for each cell of a grid with `side` cells along each axis. */
    const int32_t *starts;
    size_t side;
    const double *grid; /* (2, rank): the grid's low corner, and its cells per unit of length */
} mp_triangulation;

/* The doubles of scratch that a block needs. */
static inline size_t mp_simplex_scratch(const mp_pad *pad, const mp_triangulation *mesh) {
    return (pad->rank + 2) * (2 * pad->rank + 8) + mesh->count + 4;
}

void mp_weigh_barycentric(const mp_block *block, const void *triangulation);

/* Sibson (1981). The rank must be 2. */
void mp_weigh_natural_neighbors(const mp_block *block, const void *triangulation);

/* Adds to a zeroed `row` the area that the point's Voronoi cell would take from each key's. `triangle` holds
 * the point. Returns the total, or 0 if the point is too near the boundary or a key for reliable areas. */
double mp_stolen_areas(double *row, const mp_pad *pad, const mp_triangulation *mesh, const double point[2],
                       size_t triangle, void *scratch);

/* Finds the point of the keys' convex hull that is nearest to `point`, searching from the key `start`. */
void mp_nearest_in_hull(double *nearest, const mp_pad *pad, const mp_triangulation *mesh, const double *point,
                        size_t start, double *scratch);

#endif
