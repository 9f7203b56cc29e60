/* Gradient morphing: each vertex's offset from where linear morphing puts it.
 *
 * Each triangle's edges are stretched and then rotated by the blend of its morphs. Their difference from the
 * linearly blended edges is the right-hand side of a Poisson problem. morphpose/_geometry/gradient builds the
 * tables, and the caller owns them. */
#ifndef MP_GRADIENT_MORPH_H
#define MP_GRADIENT_MORPH_H

#include <stdint.h>

#include "core/base/runtime.h"

enum { MP_GRADIENT_LANES = 16 }; /* triangles in a block */

/* A block of triangles at rest. The two edges go from a triangle's first corner to its second and third. */
typedef struct {
    float edges[2][3][MP_GRADIENT_LANES];
    float stiffness[3][MP_GRADIENT_LANES]; /* the weights of those two edges, and of the third */
} mp_gradient_block;

/* What one morph does to one block. */
typedef struct {
    float rotation[3][MP_GRADIENT_LANES];       /* a rotation vector, whose angle may be any size */
    float stretches[2][3][MP_GRADIENT_LANES];   /* the change in each edge, with the rotation undone */
    float corrections[2][3][MP_GRADIENT_LANES]; /* the stretch minus the edge's linear delta */
} mp_gradient_entry;

/* Each vertex that is free to move is an unknown. All fixed vertices share the index `unknowns`. */
typedef struct {
    size_t unknowns, block_count, morphs, vertices;
    const mp_gradient_block *blocks;
    const int32_t *corners;      /* (block_count, MP_GRADIENT_LANES, 3): the unknown at each corner */
    const int32_t *entry_starts; /* (block_count + 1) offsets into the next two arrays */
    const int32_t *entry_morphs;
    const mp_gradient_entry *entries;

    /* The problem's matrix is L D Lᵀ, in panels of four columns. Where a panel meets the diagonal, L is the
     * identity. Below that, only the rows that aren't 0 are stored. */
    const int32_t *panel_starts; /* (unknowns / 4 + 1) offsets into the next two arrays */
    const int32_t *rows;
    const float *lower;            /* (.., 4) */
    const float *inverse_diagonal; /* (unknowns, 4) */

    const int32_t *vertex_unknowns; /* (vertices): the unknown of each */
    const float *to_local;          /* (vertices, 3, 4): columns of the matrix into each vertex's frame */
} mp_gradient_morph;

/* Fills `out` (frames, vertices, 3) for the weights `morphs` (frames, morphs). A frame's result is the same
 * in any batch, at any SIMD level and with any number of threads. */
mp_status mp_gradient_offsets(const mp_runtime *runtime, float *out, const mp_gradient_morph *tables,
                              size_t frames, const float *morphs);

/* The same for one frame, on this thread. `scratch` is (unknowns + 1, 4). */
void mp_gradient_frame(mp_simd simd, float *out, const mp_gradient_morph *tables, const float *morphs,
                       float *scratch);

typedef struct {
    /* Adds one frame's right-hand side to `rhs` (unknowns + 1, 4). Returns false if it added nothing. */
    bool (*add_rhs)(float *rhs, const mp_gradient_morph *tables, const float *morphs);
    /* Solves the system in place: the right-hand side becomes the offsets. */
    void (*solve)(float *rhs, const mp_gradient_morph *tables);
} mp_gradient_kernels;

MP_SIMD_DECLARE(mp_gradient_kernels, mp_gradient_kernel);

#endif
