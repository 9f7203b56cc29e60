#include "core/weights/sampled.h"

#include <math.h>
#include <string.h>

/* Fills the point's barycentric coordinates in a triangle, and returns the least of them. */
static double locate(double coordinates[3], const mp_samples *samples, const uint16_t *corners,
                     const double *point) {
    double area = 0;
    for (size_t i = 0; i < 3; i++) {
        const float *a = samples->positions + 2 * (size_t)corners[(i + 1) % 3];
        const float *b = samples->positions + 2 * (size_t)corners[(i + 2) % 3];
        coordinates[i] = (a[0] - point[0]) * (b[1] - point[1]) - (b[0] - point[0]) * (a[1] - point[1]);
        area += coordinates[i];
    }
    for (size_t i = 0; i < 3; i++) {
        coordinates[i] /= area;
    }
    return area != 0 ? fmin(fmin(coordinates[0], coordinates[1]), coordinates[2]) : -INFINITY;
}

static void weigh_point(double *row, const mp_samples *samples, const double *point) {
    const uint16_t *corners = NULL;
    double coordinates[3], deepest = -INFINITY;
    for (size_t triangle = 0; triangle < samples->triangle_count && deepest < 0; triangle++) {
        const double depth = locate(coordinates, samples, samples->triangles + 3 * triangle, point);
        if (depth > deepest) {
            deepest = depth, corners = samples->triangles + 3 * triangle;
        }
    }
    if (!corners) {
        return;
    }
    locate(coordinates, samples, corners, point);
    for (size_t i = 0; i < 3; i++) {
        for (int32_t entry = samples->starts[corners[i]]; entry < samples->starts[corners[i] + 1]; entry++) {
            row[samples->keys[entry]] += coordinates[i] * samples->weights[entry];
        }
    }
}

void mp_weigh_samples(const mp_block *block, const void *samples) {
    memset(block->weights, 0, block->count * block->pad->padded * sizeof *block->weights);
    for (size_t i = 0; i < block->count; i++) {
        weigh_point(block->weights + i * block->pad->padded, samples, block->points + 2 * i);
    }
}
