/* FBX's animation curves: constant, linear or cubic from each key to the next. */
#ifndef MP_FBX_CURVES_H
#define MP_FBX_CURVES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The keys of all curves. They share A attributes, each of which has flags and four words of data. */
typedef struct {
    const double *times;          /* (keys): finite seconds, which never decrease within a curve */
    const float *values;          /* (keys), finite */
    const int32_t *attributes;    /* (keys): indices into the next two arrays */
    const uint32_t *flags, *data; /* (A) and (A, 4): the file's bits, unconverted */
} mp_fbx_keys;

/* A curve: the keys from `first` up to `stop`, of which there is at least one. */
typedef struct {
    const mp_fbx_keys *keys;
    size_t first, stop;
} mp_fbx_curve;

/* The curve's value at a `time` between `key` and the next key. At either end, it is the limit from inside
 * the interval, which differs from the key's own value if the curve jumps there. */
double mp_fbx_curve_between(mp_fbx_curve curve, size_t key, double time);

/* The slope into a key that isn't the first, or out of one that isn't the last. */
double mp_fbx_curve_slope(mp_fbx_curve curve, size_t key, bool arriving);

/* Whether the curve steps, discontinuously, from the value of `key` to that of the next key. */
bool mp_fbx_curve_jumps(mp_fbx_curve curve, size_t key);

#endif
