#include "core/weights/simplices.h"

#include <string.h>

/* A barycentric coordinate this small counts as 0. */
static const double EDGE = 1e-13;

/* Where a point is: in a simplex, or beyond one of its faces on the boundary. */
typedef struct {
    size_t simplex;
    bool inside;
    double *coordinates; /* (rank + 1) */
} location;

MP_SPECIALISED size_t start_for(const mp_triangulation *mesh, const double *point, size_t rank) {
    const double last = (double)(mesh->side - 1);
    size_t cell = 0;
    for (size_t r = 0; r < rank; r++) {
        double along = (point[r] - mesh->grid[r]) * mesh->grid[rank + r];
        along = along > 0 ? along : 0;
        cell = cell * mesh->side + (size_t)(int64_t)(along < last ? along : last);
    }
    return (size_t)mesh->starts[cell];
}

MP_SPECIALISED void find_coordinates(const location *at, const mp_pad *pad, const mp_triangulation *mesh,
                                     const double *point, size_t rank) {
    const double *first = pad->local + mesh->corners[at->simplex * (rank + 1)];
    const double *gradient = mesh->gradients + at->simplex * rank * rank;
    double rest = 1;
    for (size_t corner = 1; corner <= rank; corner++, gradient += rank) {
        double sum = 0;
        for (size_t r = 0; r < rank; r++) {
            sum += gradient[r] * (point[r] - first[r * pad->padded]);
        }
        rest -= at->coordinates[corner] = sum;
    }
    at->coordinates[0] = rest;
}

/* Walks to the simplex that holds the point, always crossing the face that the point is farthest beyond. In a
 * Delaunay triangulation this never cycles. With `on_hull`, being beyond the boundary is rounding error. */
MP_SPECIALISED void walk(location *at, const mp_pad *pad, const mp_triangulation *mesh, const double *point,
                         bool on_hull, size_t rank) {
    for (size_t steps = 0;; steps++) {
        find_coordinates(at, pad, mesh, point, rank);
        const int32_t *neighbors = mesh->neighbors + at->simplex * (rank + 1);
        double lowest = -EDGE;
        int32_t next = -1;
        for (size_t corner = 0; corner <= rank; corner++) {
            bool lower = (at->coordinates[corner] < lowest) & (!on_hull | (neighbors[corner] >= 0));
            lowest = lower ? at->coordinates[corner] : lowest;
            next = lower ? neighbors[corner] : next;
        }
        if (next < 0 || steps > mesh->count) {
            at->inside = lowest == -EDGE;
            return;
        }
        at->simplex = (size_t)next;
    }
}

MP_SPECIALISED void store_barycentric(double *row, const location *at, const mp_triangulation *mesh,
                                      size_t rank) {
    double total = 0;
    for (size_t corner = 0; corner <= rank; corner++) {
        total += at->coordinates[corner] = at->coordinates[corner] > EDGE ? at->coordinates[corner] : 0;
    }
    for (size_t corner = 0; corner <= rank; corner++) {
        row[mesh->corners[at->simplex * (rank + 1) + corner]] = at->coordinates[corner] / total;
    }
}

static bool store_natural(double *row, const mp_pad *pad, const mp_triangulation *mesh, const double *point,
                          size_t triangle, double *scratch) {
    double total = mp_stolen_areas(row, pad, mesh, point, triangle, scratch), scale = 1 / total;
    if (!(total > 0)) {
        memset(row, 0, pad->padded * sizeof *row);
        return false;
    }
    for (size_t k = 0; k < pad->padded; k++) {
        double weight = row[k] * scale;
        row[k] = weight > 0 ? weight : 0;
    }
    return true;
}

MP_SPECIALISED void weigh_points(const mp_block *block, const mp_triangulation *mesh, bool natural,
                                 size_t rank) {
    const mp_pad *pad = block->pad;
    double *nearest = block->scratch + rank + 1, *scratch = nearest + rank;
    memset(block->weights, 0, block->count * pad->padded * sizeof *block->weights);
    for (size_t i = 0; i < block->count; i++) {
        const double *point = block->points + i * rank;
        double *row = block->weights + i * pad->padded;
        location at = {.simplex = start_for(mesh, point, rank), .coordinates = block->scratch};
        walk(&at, pad, mesh, point, false, rank);
        if (!at.inside) {
            mp_nearest_in_hull(nearest, pad, mesh, point, (size_t)mesh->corners[at.simplex * (rank + 1)],
                               scratch);
            walk(&at, pad, mesh, nearest, true, rank);
        } else if (natural && store_natural(row, pad, mesh, point, at.simplex, scratch)) {
            continue;
        }
        store_barycentric(row, &at, mesh, rank);
    }
}

void mp_weigh_barycentric(const mp_block *block, const void *triangulation) {
    if (block->pad->rank == 2) {
        weigh_points(block, triangulation, false, 2);
    } else {
        weigh_points(block, triangulation, false, block->pad->rank);
    }
}

void mp_weigh_natural_neighbors(const mp_block *block, const void *triangulation) {
    weigh_points(block, triangulation, true, 2);
}
