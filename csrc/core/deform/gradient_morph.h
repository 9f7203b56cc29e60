/* Gradient morphing: how far each vertex is from where linear morphing puts it.
 *
 * Each triangle's edges are stretched and then turned by the blend of its morphs. What that adds to their
 * linear blend is the right-hand side of a Poisson problem. morphpose/_geometry/gradient lays out the tables.
 */
#ifndef MP_GRADIENT_MORPH_H
#define MP_GRADIENT_MORPH_H

#include <stdint.h>

#include "core/base/runtime.h"

enum { MP_BEND_LANES = 16 }; /* triangles in a block */

/* The two edges go from a triangle's first corner to its second and third. */
typedef struct {
    float edges[2][3][MP_BEND_LANES];
    float stiffness[3][MP_BEND_LANES]; /* of those two, and of the edge between their ends */
} mp_bend_block;

/* What one morph does to one block. */
typedef struct {
    float turn[3][MP_BEND_LANES];         /* an axis times an angle of any size */
    float stretches[2][3][MP_BEND_LANES]; /* the change in each edge, with the turn undone */
    float surpluses[2][3][MP_BEND_LANES]; /* that, less the change with the turn left in */
} mp_bend_entry;

/* An unknown of the problem is a vertex that may move. The index `unknowns` stands for all that may not. */
typedef struct {
    size_t unknowns, block_count, morphs, vertices;
    const mp_bend_block *blocks;
    const int32_t *corners;      /* (block_count, MP_BEND_LANES, 3) unknowns */
    const int32_t *entry_starts; /* (block_count + 1) into the next two */
    const int32_t *entry_morphs;
    const mp_bend_entry *entries;

    /* The problem's matrix is L D Lᵀ, in panels of four columns. Where a panel meets the diagonal, L is the
     * identity. Below that, only the rows that aren't 0 are stored. */
    const int32_t *panel_starts; /* (unknowns / 4 + 1) into the next two */
    const int32_t *rows;
    const float *lower;            /* (.., 4) */
    const float *inverse_diagonal; /* (unknowns, 4) */

    const int32_t *vertex_unknowns; /* (vertices) */
    const float *to_local;          /* (vertices, 3, 4) columns, from the problem's frame to the vertex's */
} mp_bender;

/* out: (frames, vertices, 3). morphs: (frames, morphs). A frame's result is the same in any batch, at any
 * SIMD level and with any number of threads. */
mp_status mp_bend_offsets(const mp_runtime *runtime, float *out, const mp_bender *bender, size_t frames,
                          const float *morphs);

typedef struct {
    /* Adds to `pulls` (unknowns + 1, 4), and returns whether there was anything to add. */
    bool (*add_pulls)(float *pulls, const mp_bender *bender, const float *morphs);
    /* Turns the pulls into offsets. */
    void (*solve)(float *pulls, const mp_bender *bender);
} mp_bend_kernels;

MP_SIMD_DECLARE(mp_bend_kernels, mp_bend_kernel);

#endif
