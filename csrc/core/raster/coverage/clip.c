/* Sutherland and Hodgman, "Reentrant polygon clipping", CACM 1974. */
#include "core/raster/coverage/clip.h"

#include <math.h>

#include "core/base/vec3.h"

typedef struct {
    mp_vec3 at;                     /* a view vertex's x, y and depth */
    const mp_screen_vertex *screen; /* NULL unless it is a corner of the triangle, inside every plane */
} corner;

typedef struct {
    corner corners[MP_MAX_CLIPPED];
    size_t count;
} polygon;

static double plane_distance(mp_vec3 at, int plane, double near) {
    double edge = MP_GUARD_BAND * at.z;
    const double distances[MP_PLANES] = {at.z - near, edge + at.x, edge - at.x, edge + at.y, edge - at.y};
    return distances[plane];
}

/* The point at which an edge crosses a plane. It is interpolated from the nearer end, which keeps precision
 * and gives both triangles of the edge the same point. */
static corner crossing(mp_vec3 a, double a_distance, mp_vec3 b, double b_distance) {
    bool from_a = (a_distance + b_distance <= 0) == (a_distance >= 0);
    mp_vec3 from = from_a ? a : b, to = from_a ? b : a;
    double fraction = fabs((from_a ? a_distance : b_distance) / (a_distance - b_distance));
    return (corner){mp_vec3_add(from, mp_vec3_scale(mp_vec3_sub(to, from), fraction)), NULL};
}

/* Rounding can make a polygon a little concave, and so give it more corners than there is room for. */
static void append(polygon *shape, corner next) {
    if (shape->count < MP_MAX_CLIPPED) {
        shape->corners[shape->count++] = next;
    }
}

static polygon cut(const polygon *shape, int plane, double near) {
    polygon kept = {.count = 0};
    for (size_t i = 0; i < shape->count; i++) {
        corner a = shape->corners[i], b = shape->corners[(i + 1) % shape->count];
        double a_distance = plane_distance(a.at, plane, near), b_distance = plane_distance(b.at, plane, near);
        if (a_distance >= 0) {
            append(&kept, a);
        }
        if ((a_distance >= 0) != (b_distance >= 0)) {
            append(&kept, crossing(a.at, a_distance, b.at, b_distance));
        }
    }
    return kept;
}

static int32_t subpixels(double from_centre, int32_t side) {
    double inside = fmin(fmax(from_centre, -MP_GUARD_BAND), MP_GUARD_BAND);
    return (int32_t)lrint(inside * MP_SUBPIXELS) + side * MP_SUBPIXELS / 2;
}

static mp_screen_vertex on_screen(const mp_frame *frame, mp_vec3 at) {
    double inverse_depth = 1 / fmax(at.z, frame->near);
    return (mp_screen_vertex){subpixels(at.x * inverse_depth, frame->picture.width),
                              subpixels(-at.y * inverse_depth, frame->picture.height), (float)inverse_depth,
                              0};
}

size_t mp_clip_triangle(mp_screen_vertex out[MP_MAX_CLIPPED], const mp_frame *frame, int32_t triangle) {
    const int32_t *vertices = frame->drawable->triangles[triangle].corners;
    polygon shape = {.count = 3};
    for (int i = 0; i < 3; i++) {
        const mp_view_vertex *view = &frame->view_vertices[vertices[i]];
        const mp_screen_vertex *screen = &frame->screen_vertices[vertices[i]];
        shape.corners[i] =
            (corner){{view->x, view->y, view->depth}, screen->flags & MP_OUTSIDE ? NULL : screen};
    }
    for (int plane = 0; plane < MP_PLANES; plane++) {
        shape = cut(&shape, plane, frame->near);
    }
    for (size_t i = 0; i < shape.count; i++) {
        out[i] = shape.corners[i].screen ? *shape.corners[i].screen : on_screen(frame, shape.corners[i].at);
        out[i].flags = frame->screen_vertices[vertices[0]].flags & MP_MIRRORED;
    }
    return shape.count < 3 ? 0 : shape.count;
}
