/* Natural neighbours, from the triangles whose circumcircles hold the point (Watson, 1992).
 *
 * The area that the point takes from a key's Voronoi cell is bounded by pieces of old Voronoi edges, and by
 * the bisector between the key and the point. Measured from a point on that bisector, it is a sum over the
 * pieces in any order. All coordinates here are relative to the point. */
#include "core/weights/simplices.h"

typedef struct {
    double x, y;
} vec2;

typedef struct {
    int32_t triangle, from;
} visit;

static vec2 minus(vec2 a, vec2 b) {
    return (vec2){a.x - b.x, a.y - b.y};
}

static vec2 half(vec2 a) {
    return (vec2){0.5 * a.x, 0.5 * a.y};
}

static double dot(vec2 a, vec2 b) {
    return a.x * b.x + a.y * b.y;
}

static double cross(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}

static vec2 key_at(const mp_pad *pad, int32_t key, const double point[2]) {
    return (vec2){pad->local[key] - point[0], pad->local[pad->padded + (size_t)key] - point[1]};
}

static vec2 center_of(const mp_triangulation *mesh, int32_t triangle, const double point[2]) {
    const double *center = mesh->centers + 2 * (size_t)triangle;
    return (vec2){center[0] - point[0], center[1] - point[1]};
}

/* Finds the circumcentre of the point, `a` and `b`. Returns false if they are nearly collinear. */
static bool new_center(vec2 *center, vec2 a, vec2 b) {
    double aa = dot(a, a), bb = dot(b, b), area = cross(a, b), scale = 0.5 / area;
    *center = (vec2){(aa * b.y - bb * a.y) * scale, (bb * a.x - aa * b.x) * scale};
    return area > 1e-12 * (aa + bb);
}

double mp_stolen_areas(double *row, const mp_pad *pad, const mp_triangulation *mesh, const double point[2],
                       size_t triangle, void *scratch) {
    visit *queue = scratch; /* the triangles form a tree, so none is met twice */
    size_t queued = 1;
    double total = 0;
    queue[0] = (visit){(int32_t)triangle, -2};
    for (size_t done = 0; done < queued; done++) {
        const visit at = queue[done];
        const int32_t *corners = mesh->corners + 3 * (size_t)at.triangle;
        const vec2 center = center_of(mesh, at.triangle, point);
        for (size_t side = 0; side < 3; side++) {
            int32_t from = corners[(side + 1) % 3], to = corners[(side + 2) % 3];
            int32_t across = mesh->neighbors[3 * (size_t)at.triangle + side];
            vec2 a = key_at(pad, from, point), b = key_at(pad, to, point);
            vec2 end = {0.5 * (a.x + b.x), 0.5 * (a.y + b.y)};
            if (across != at.from) {
                if (across >= 0 && dot(a, minus(center_of(mesh, across, point), half(a))) < 0) {
                    queue[queued++] = (visit){across, at.triangle};
                } else if (!new_center(&end, a, b)) {
                    return 0;
                }
            }
            vec2 piece = minus(end, center);
            double first = cross(piece, minus(center, half(a))),
                   second = cross(minus(center, half(b)), piece);
            row[from] += first;
            row[to] += second;
            total += first + second;
        }
        if (queued > mesh->count) {
            return 0;
        }
    }
    return total;
}
