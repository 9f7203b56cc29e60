/* Spans: the intervals of the sweep line that are inside the polygon, from left to right. For sweep.c.
 *
 * They form a splay tree (Sleator and Tarjan, 1985), so any n changes take O(n log n) time. */
#ifndef MP_TRIANGULATE_SPANS_H
#define MP_TRIANGULATE_SPANS_H

#include "core/parse/triangulate/sweep.h"

typedef struct mp_span {
    mp_ring_node *left, *right; /* the upper ends of the edges on its two sides */
    mp_ring_node *latest;       /* the highest of the swept nodes that lead from `left` to `right` */
    struct mp_span *parent, *children[2];
} mp_span;

static inline void mp_span_attach(mp_span *parent, bool side, mp_span *child) {
    parent->children[side] = child;
    if (child) {
        child->parent = parent;
    }
}

static inline bool mp_span_side(const mp_span *span) {
    return span->parent->children[1] == span;
}

/* Makes `span` its parent's parent. */
static inline void mp_span_rotate(mp_span *span) {
    mp_span *parent = span->parent;
    bool side = mp_span_side(span);
    span->parent = NULL;
    if (parent->parent) {
        mp_span_attach(parent->parent, mp_span_side(parent), span);
    }
    mp_span_attach(parent, side, span->children[!side]);
    mp_span_attach(span, !side, parent);
}

/* Makes `span` the root, and returns it. */
static inline mp_span *mp_span_splay(mp_span *span) {
    while (span->parent) {
        if (span->parent->parent) {
            mp_span_rotate(mp_span_side(span) == mp_span_side(span->parent) ? span->parent : span);
        }
        mp_span_rotate(span);
    }
    return span;
}

/* Takes `span` out of its tree, and returns the root of what is left. */
static inline mp_span *mp_span_remove(mp_span *span) {
    mp_span_splay(span);
    mp_span *left = span->children[0], *right = span->children[1];
    if (right) {
        right->parent = NULL;
    }
    if (!left) {
        return right;
    }
    left->parent = NULL;
    while (left->children[1]) {
        left = left->children[1];
    }
    mp_span_attach(mp_span_splay(left), true, right);
    return left;
}

#endif
