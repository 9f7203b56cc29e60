#include "core/parse/triangulate/triangulate.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/vec3.h"
#include "core/parse/triangulate/sweep.h"

static const float *position_of(const mp_polygon *polygon, int32_t corner) {
    return polygon->positions + 3 * (size_t)polygon->vertices[corner];
}

/* The triangle's normal, with a length of twice its area. */
static mp_vec3 area_of(const mp_polygon *polygon, int32_t a, int32_t b, int32_t c) {
    mp_vec3 origin = mp_vec3_load(position_of(polygon, a));
    return mp_vec3_cross(mp_vec3_sub(mp_vec3_load(position_of(polygon, b)), origin),
                         mp_vec3_sub(mp_vec3_load(position_of(polygon, c)), origin));
}

static mp_vec3 ring_area(const mp_polygon *polygon, size_t ring) {
    mp_vec3 sum = {0};
    for (int32_t first = polygon->starts[ring], i = first + 2; i < polygon->starts[ring + 1]; i++) {
        sum = mp_vec3_add(sum, area_of(polygon, first, i - 1, i));
    }
    return sum;
}

/* Writes a fan around the outline's corner `hub`, and returns the number of triangles. */
static size_t fan(int32_t *triangles, const mp_polygon *polygon, int32_t hub) {
    int32_t first = polygon->starts[0], count = polygon->starts[1] - first;
    for (int32_t i = hub + 2; i < hub + count; i++, triangles += 3) {
        triangles[0] = first + hub;
        triangles[1] = first + i - 1;
        triangles[2] = first + (i < count ? i : 0);
    }
    return (size_t)count - 2;
}

/* A quad is cut from corner 0, unless that leaves a degenerate or flipped half and the other cut doesn't. */
static int32_t quad_hub(const mp_polygon *polygon) {
    int32_t a = polygon->starts[0], b = a + 1, c = a + 2, d = a + 3;
    if (mp_vec3_dot(area_of(polygon, a, b, c), area_of(polygon, a, c, d)) > 0) {
        return 0;
    }
    return mp_vec3_dot(area_of(polygon, b, c, d), area_of(polygon, b, d, a)) > 0;
}

static bool is_convex(const mp_polygon *polygon, mp_vec3 normal) {
    int32_t end = polygon->starts[1];
    for (int32_t a = end - 2, b = end - 1, c = polygon->starts[0]; c < end; a = b, b = c++) {
        if (!(mp_vec3_dot(area_of(polygon, a, b, c), normal) > 0)) {
            return false;
        }
    }
    return true;
}

/* Projects the corners along the axis nearest to `normal`, which keeps their coordinates exact, and links
 * them into rings. Returns whether all are finite. */
static bool flatten(mp_ring_node *nodes, const mp_polygon *polygon, mp_vec3 normal) {
    const double along[] = {normal.x, normal.y, normal.z};
    int axis = fabs(along[0]) > fabs(along[1]) ? 0 : 1;
    axis = fabs(along[axis]) > fabs(along[2]) ? axis : 2;
    int u = (axis + (along[axis] > 0 ? 1 : 2)) % 3, v = 3 - axis - u;
    bool finite = true;
    for (size_t ring = 0; ring < polygon->ring_count; ring++) {
        bool reverse = ring > 0 && mp_vec3_dot(ring_area(polygon, ring), normal) > 0;
        int32_t first = polygon->starts[ring], count = polygon->starts[ring + 1] - first;
        for (int32_t i = 0; i < count; i++) {
            int32_t corner = first + (reverse ? count - 1 - i : i);
            const float *position = position_of(polygon, corner);
            finite = finite && isfinite(position[u]) && isfinite(position[v]);
            nodes[i] = (mp_ring_node){.x = position[u],
                                      .y = position[v],
                                      .corner = corner,
                                      .before = &nodes[i > 0 ? i - 1 : count - 1],
                                      .after = &nodes[i + 1 < count ? i + 1 : 0]};
        }
        nodes += count;
    }
    return finite;
}

static mp_status sweep(const mp_runtime *runtime, mp_triangle_list *list, const mp_polygon *polygon,
                       mp_vec3 normal) {
    size_t count = (size_t)(polygon->starts[polygon->ring_count] - polygon->starts[0]);
    mp_ring_node *nodes = malloc(count * sizeof *nodes);
    if (!nodes) {
        return MP_NO_MEMORY;
    }
    mp_status status = flatten(nodes, polygon, normal) ? mp_sweep_rings(runtime, list, nodes, count) : MP_OK;
    free(nodes);
    return status;
}

mp_status mp_triangulate_polygon(const mp_runtime *runtime, int32_t *triangles, const mp_polygon *polygon) {
    mp_triangle_list list = {.corners = triangles, .capacity = mp_triangle_count(polygon)};
    if (list.capacity <= 2) {
        fan(triangles, polygon, list.capacity == 2 ? quad_hub(polygon) : 0);
        return MP_OK;
    }
    mp_status status = MP_OK;
    mp_vec3 normal = ring_area(polygon, 0);
    if (polygon->ring_count > 1 || !is_convex(polygon, normal)) {
        status = sweep(runtime, &list, polygon, normal);
    }
    if (list.count == 0 || list.count > list.capacity) {
        list.count = fan(triangles, polygon, 0);
    }
    /* Rings that touch or have no area need fewer triangles, so the rest are filled with degenerate ones. */
    for (size_t i = 3 * list.count; i < 3 * list.capacity; i++) {
        triangles[i] = polygon->starts[0];
    }
    return status;
}

mp_status mp_triangulate_all(const mp_runtime *runtime, int32_t *triangles, mp_polygon all,
                             const uint8_t *holes) {
    mp_status status = MP_OK;
    mp_polygon polygon = all;
    for (size_t ring = 0, done = 1; ring < all.ring_count && status == MP_OK;
         ring += polygon.ring_count, done++) {
        polygon.starts = all.starts + ring;
        polygon.ring_count = 1;
        while (ring + polygon.ring_count < all.ring_count && holes[ring + polygon.ring_count]) {
            polygon.ring_count++;
        }
        status = done % 1024 == 0 && mp_interrupted(runtime)
                     ? MP_INTERRUPTED
                     : mp_triangulate_polygon(runtime, triangles, &polygon);
        triangles += 3 * mp_triangle_count(&polygon);
    }
    return status;
}
