/* Triangulating rings in the plane with a line that sweeps up through them. For triangulate.c. */
#ifndef MP_TRIANGULATE_SWEEP_H
#define MP_TRIANGULATE_SWEEP_H

#include <stdint.h>

#include "core/base/runtime.h"

typedef struct mp_ring_node {
    float x, y; /* finite */
    int32_t corner;
    bool swept;                                   /* starts false */
    bool dropped;                                 /* as a needle, before the sweep; starts false */
    struct mp_ring_node *before, *after;          /* the inside is to the left */
    struct mp_span *left_side_of, *right_side_of; /* the spans whose sides end here; start NULL */
} mp_ring_node;

typedef struct {
    int32_t *corners; /* (capacity, 3) */
    size_t capacity;
    size_t count; /* goes on past `capacity`, as it may for rings that cross */
} mp_triangle_list;

/* Cuts the rings up, which changes their nodes, and adds the triangles to `list`. */
mp_status mp_sweep_rings(const mp_runtime *runtime, mp_triangle_list *list, mp_ring_node *nodes,
                         size_t count);

#endif
