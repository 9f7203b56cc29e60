/* Sutherland and Hodgman, "Reentrant polygon clipping", CACM 1974. */
#include "core/raster/coverage/clip.h"

#include <math.h>

#include "core/base/vec3.h"

typedef struct {
    mp_vec3 at;                     /* a view vertex's x, y and depth */
    const mp_screen_vertex *screen; /* if it is a corner of the triangle and inside every plane */
} corner;

typedef struct {
    corner corners[MP_MAX_CLIPPED];
    size_t count;
} polygon;

static double clearance(mp_vec3 at, int plane, double near) {
    double edge = MP_GUARD_BAND * at.z;
    const double clearances[MP_PLANES] = {at.z - near, edge + at.x, edge - at.x, edge + at.y, edge - at.y};
    return clearances[plane];
}

/* Starts from the end nearer the plane, which keeps precision and is the same for both triangles of an edge.
 */
static corner crossing(mp_vec3 a, double a_clearance, mp_vec3 b, double b_clearance) {
    bool from_a = (a_clearance + b_clearance <= 0) == (a_clearance >= 0);
    mp_vec3 from = from_a ? a : b, to = from_a ? b : a;
    double share = fabs((from_a ? a_clearance : b_clearance) / (a_clearance - b_clearance));
    return (corner){mp_vec3_add(from, mp_vec3_scale(mp_vec3_sub(to, from), share)), NULL};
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
        double a_clearance = clearance(a.at, plane, near), b_clearance = clearance(b.at, plane, near);
        if (a_clearance >= 0) {
            append(&kept, a);
        }
        if ((a_clearance >= 0) != (b_clearance >= 0)) {
            append(&kept, crossing(a.at, a_clearance, b.at, b_clearance));
        }
    }
    return kept;
}

static int32_t subpixels(double from_centre, int32_t side) {
    double inside = fmin(fmax(from_centre, -MP_GUARD_BAND), MP_GUARD_BAND);
    return (int32_t)lrint(inside * MP_SUBPIXELS) + side * MP_SUBPIXELS / 2;
}

static mp_screen_vertex on_screen(const mp_frame *frame, mp_vec3 at) {
    double nearness = 1 / fmax(at.z, frame->near);
    return (mp_screen_vertex){subpixels(at.x * nearness, frame->picture.width),
                              subpixels(-at.y * nearness, frame->picture.height), (float)nearness, 0};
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
