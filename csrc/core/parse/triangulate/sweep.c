/* The one-pass sweep of Hertel and Mehlhorn, "Fast triangulation of simple polygons" (1983).
 *
 * Below each span, all that is left of the polygon is a chain of reflex nodes. Each node that the line
 * reaches cuts off as much of that chain as is visible from it. Spans are joined and closed by following
 * links, never by comparing coordinates, so rounding and crossing rings can't corrupt the sweep. */
#include "core/parse/triangulate/sweep.h"

#include <stdlib.h>

#include "core/parse/triangulate/spans.h"

enum { NODES_BETWEEN_POLLS = 1 << 16 };

/* What a node does to the spans. Where nodes coincide, they act in this order. */
typedef enum { CLOSE, JOIN, CONTINUE, SPLIT, OPEN } action;

typedef struct {
    float x, y;
    action action;
    uint32_t node;
} event;

typedef struct {
    mp_triangle_list *list;
    mp_span *root, *spare_spans;
    mp_ring_node *spare_nodes;
} sweep;

/* Twice the signed area of the triangle abc: positive if the path turns left at b. */
static double orientation(const mp_ring_node *a, const mp_ring_node *b, const mp_ring_node *c) {
    return ((double)b->x - a->x) * ((double)c->y - a->y) - ((double)b->y - a->y) * ((double)c->x - a->x);
}

static bool is_lower(const mp_ring_node *a, const mp_ring_node *b) {
    return a->y < b->y || (a->y == b->y && a->x < b->x);
}

static void link_nodes(mp_ring_node *first, mp_ring_node *second) {
    first->after = second;
    second->before = first;
}

static void cut_off(mp_triangle_list *list, mp_ring_node *node) {
    if (list->count < list->capacity) {
        int32_t *corners = list->corners + 3 * list->count;
        corners[0] = node->before->corner;
        corners[1] = node->corner;
        corners[2] = node->after->corner;
    }
    list->count++;
    link_nodes(node->before, node->after);
}

/* A needle is a node that coincides with a neighbour, or the tip of a zero-width spike. It has no inside. */
static bool is_needle(const mp_ring_node *node) {
    const mp_ring_node *a = node->before, *b = node->after;
    double alignment = ((double)a->x - node->x) * ((double)b->x - node->x) +
                       ((double)a->y - node->y) * ((double)b->y - node->y);
    return alignment >= 0 && orientation(a, node, b) == 0;
}

/* Cuts off `node` if it is a needle, and then those on either side of the growing gap. */
static void cut_needles(mp_triangle_list *list, mp_ring_node *node) {
    mp_ring_node *before = node, *after = node;
    while (!after->dropped && (is_needle(before) || is_needle(after))) {
        mp_ring_node *needle = is_needle(before) ? before : after;
        before = needle->before;
        after = needle->after;
        cut_off(list, needle);
        needle->dropped = true;
        before->dropped = after->dropped = after->after == before;
    }
}

static action action_of(const mp_ring_node *node) {
    bool from_below = is_lower(node->before, node), convex = orientation(node->before, node, node->after) > 0;
    if (from_below != is_lower(node->after, node)) {
        return CONTINUE;
    }
    return from_below ? (convex ? CLOSE : JOIN) : (convex ? OPEN : SPLIT);
}

static int compare_events(const void *first, const void *second) {
    const event *a = first, *b = second;
    if (a->y != b->y) {
        return a->y < b->y ? -1 : 1;
    }
    if (a->x != b->x) {
        return a->x < b->x ? -1 : 1;
    }
    return (a->action != b->action ? a->action < b->action : a->node < b->node) ? -1 : 1;
}

static bool is_in_angle(const mp_ring_node *node, const mp_ring_node *point) {
    bool past_first = orientation(node, node->after, point) > 0,
         short_of_last = orientation(node, point, node->before) > 0;
    return orientation(node->before, node, node->after) > 0 ? past_first && short_of_last
                                                            : past_first || short_of_last;
}

/* Where two corners touch back to back, their interior angles overlap. Swapping an edge separates them. */
static void part_touching_corners(mp_ring_node *nodes, event *pair) {
    mp_ring_node *a = &nodes[pair[0].node], *b = &nodes[pair[1].node], *a_before = a->before;
    if (a->x != b->x || a->y != b->y || !is_in_angle(a, b->before) || !is_in_angle(b, a->before)) {
        return;
    }
    link_nodes(b->before, a);
    link_nodes(a_before, b);
    pair[0].action = action_of(a);
    pair[1].action = action_of(b);
    qsort(pair, 2, sizeof *pair, compare_events);
}

static void set_left(mp_span *span, mp_ring_node *node) {
    span->left = node;
    node->left_side_of = span;
}

static void set_right(mp_span *span, mp_ring_node *node) {
    span->right = node;
    node->right_side_of = span;
}

static bool is_ear(const mp_ring_node *node) {
    double area = orientation(node->before, node, node->after);
    return area > 0 || (area == 0 && is_needle(node));
}

static void cut_chain_before(mp_triangle_list *list, mp_ring_node *node) {
    while (node->before->before->swept && is_ear(node->before)) {
        cut_off(list, node->before);
    }
}

static void cut_chain_after(mp_triangle_list *list, mp_ring_node *node) {
    while (node->after->after->swept && is_ear(node->after)) {
        cut_off(list, node->after);
    }
}

/* Inserts `span`, whose left side rises from `node`, into the tree. Returns the span to its left, if any. */
static mp_span *insert(sweep *state, mp_span *span, const mp_ring_node *node) {
    mp_span *neighbour = NULL;
    for (mp_span *other = state->root; other;) {
        double side = orientation(other->left->after, other->left, node);
        bool rightwards = (side != 0 ? side : orientation(other->left->after, other->left, span->left)) <= 0;
        neighbour = rightwards ? other : neighbour;
        if (!other->children[rightwards]) {
            mp_span_attach(other, rightwards, span);
            break;
        }
        other = other->children[rightwards];
    }
    state->root = mp_span_splay(span);
    return neighbour;
}

/* Splits the span `left` by a diagonal from `node` to its latest node. The right half becomes `right`. */
static void split(sweep *state, mp_span *left, mp_span *right, mp_ring_node *node) {
    mp_ring_node *base = left->latest, *base_twin = state->spare_nodes++, *twin = state->spare_nodes++;
    *base_twin = *base;
    *twin = *node;
    link_nodes(base_twin, base->after);
    link_nodes(node->before, twin);
    link_nodes(twin, base_twin);
    link_nodes(base, node);
    set_right(right, left->right);
    set_right(left, node->after);
    cut_chain_before(state->list, node);
    cut_chain_after(state->list, twin);
    left->latest = node;
    right->latest = twin;
    twin->swept = true;
}

/* Opens a span, or splits one, at a node whose edges both rise from it. */
static void begin_span(sweep *state, mp_ring_node *node, bool reflex) {
    mp_span *span = state->spare_spans++;
    *span = (mp_span){.latest = node};
    set_left(span, node->before);
    mp_span *neighbour = insert(state, span, node);
    if (reflex && neighbour) {
        split(state, neighbour, span, node);
    } else {
        set_right(span, node->after);
    }
}

static void visit(sweep *state, mp_ring_node *node, action kind) {
    mp_span *to_left = node->right_side_of, *to_right = node->left_side_of;
    if (!to_left && !to_right) {
        begin_span(state, node, kind == SPLIT);
    } else if (to_left == to_right) {
        while (node->before != node->after) {
            cut_off(state->list, node->before);
        }
        state->root = mp_span_remove(to_left);
    } else if (!to_left) {
        cut_chain_after(state->list, node);
        set_left(to_right, node->before);
        to_right->latest = node;
    } else {
        cut_chain_before(state->list, node);
        set_right(to_left, to_right ? to_right->right : node->after);
        to_left->latest = node;
        if (to_right) {
            cut_chain_after(state->list, node);
            state->root = mp_span_remove(to_right);
        }
    }
    node->swept = true;
}

static mp_status run(const mp_runtime *runtime, mp_triangle_list *list, mp_ring_node *nodes,
                     const event *events, size_t count) {
    size_t beginnings = 1;
    for (size_t i = 0; i < count; i++) {
        beginnings += events[i].action >= SPLIT;
    }
    mp_span *spans = malloc(beginnings * sizeof *spans);
    mp_ring_node *twins = malloc(2 * beginnings * sizeof *twins);
    mp_status status = spans && twins ? MP_OK : MP_NO_MEMORY;
    sweep state = {.list = list, .spare_spans = spans, .spare_nodes = twins};
    for (size_t i = 0; i < count && status == MP_OK; i++) {
        visit(&state, &nodes[events[i].node], events[i].action);
        if ((i + 1) % NODES_BETWEEN_POLLS == 0 && mp_interrupted(runtime)) {
            status = MP_INTERRUPTED;
        }
    }
    free(spans);
    free(twins);
    return status;
}

mp_status mp_sweep_rings(const mp_runtime *runtime, mp_triangle_list *list, mp_ring_node *nodes,
                         size_t count) {
    event *events = malloc(count * sizeof *events);
    if (!events) {
        return MP_NO_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        cut_needles(list, &nodes[i]);
    }
    size_t event_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!nodes[i].dropped) {
            events[event_count++] = (event){nodes[i].x, nodes[i].y, action_of(&nodes[i]), (uint32_t)i};
        }
    }
    qsort(events, event_count, sizeof *events, compare_events);
    for (size_t i = 1; i < event_count; i++) {
        part_touching_corners(nodes, &events[i - 1]);
    }
    mp_status status = run(runtime, list, nodes, events, event_count);
    free(events);
    return status;
}
