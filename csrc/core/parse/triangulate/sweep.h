/* Triangulating rings in the plane with a sweep line that moves upwards. For triangulate.c. */
#ifndef MP_TRIANGULATE_SWEEP_H
#define MP_TRIANGULATE_SWEEP_H

#include <stdint.h>

#include "core/base/runtime.h"

typedef struct mp_ring_node {
    float x, y; /* finite */
    int32_t corner;
    bool swept;                                   /* whether the line has passed it; starts false */
    bool dropped;                                 /* whether it was cut off before the sweep; starts false */
    struct mp_ring_node *before, *after;          /* its neighbours; the inside is on the left */
    struct mp_span *left_side_of, *right_side_of; /* the spans whose sides end here; start NULL */
} mp_ring_node;

typedef struct {
    int32_t *corners; /* (capacity, 3) */
    size_t capacity;
    size_t count; /* may exceed `capacity` for crossing rings; the extra triangles aren't stored */
} mp_triangle_list;

/* Triangulates the rings, modifying their nodes, and adds the triangles to `list`. */
mp_status mp_sweep_rings(const mp_runtime *runtime, mp_triangle_list *list, mp_ring_node *nodes,
                         size_t count);

#endif
