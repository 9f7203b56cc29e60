/* Key weights at points of the pad: the types and the driver that every scheme shares. */
#ifndef MP_WEIGHTS_H
#define MP_WEIGHTS_H

#include "core/base/runtime.h"

enum {
    MP_KEY_PADDING = 16, /* a row with an entry for each key is padded to a multiple of this */
    MP_BLOCK_POINTS = 96
};

/* The keys' positions, and the frame in which a scheme measures distances:
 * local = axes * (scale * point - origin). Padding repeats the last key. The caller owns the arrays. */
typedef struct {
    size_t keys, padded;
    size_t dims, rank; /* the dimensions of the pad, and of the frame */
    double scale;
    const double *origin; /* (dims) */
    const double *axes;   /* (rank, dims) */
    const double *sites;  /* (dims, padded): the keys on the pad */
    const double *local;  /* (rank, padded): the keys in the frame */
} mp_pad;

/* A block of points for a scheme to weigh. No point's result may depend on the other points. */
typedef struct {
    const mp_pad *pad;
    size_t count;         /* at most MP_BLOCK_POINTS */
    const double *points; /* (count, rank), in the frame */
    double *weights;      /* (count, padded), to fill; the padding is ignored */
    double *scratch;
} mp_block;

typedef struct {
    void (*weigh)(const mp_block *block, const void *fit);
    const void *fit;
    size_t scratch_per_point, scratch_per_block; /* counted in doubles */
    size_t cost;                                 /* roughly, operations for each point */
    bool smooths;                                /* if false, a point at a key gives exactly that key */
} mp_scheme;

/* The doubles of scratch that mp_weigh_block needs for `count` points. */
size_t mp_weigh_scratch(const mp_pad *pad, const mp_scheme *scheme, size_t count);

/* Like mp_weigh, for at most MP_BLOCK_POINTS points, on this thread. Returns false if one is not finite. */
bool mp_weigh_block(mp_simd simd, double *weights, const mp_pad *pad, const mp_scheme *scheme,
                    const double *points, size_t count, double *scratch);

/* Fills `weights` (count, keys) for `points` (count, dims). The result is bit-identical for any SIMD level,
 * number of threads and division into batches. Returns MP_BAD_FORMAT if a point is not finite. */
mp_status mp_weigh(const mp_runtime *runtime, double *weights, const mp_pad *pad, const mp_scheme *scheme,
                   const double *points, size_t count);

#endif
