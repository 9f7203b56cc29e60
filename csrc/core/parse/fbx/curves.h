/* FBX's animation curves: constant, linear or cubic from each key to the next. */
#ifndef MP_FBX_CURVES_H
#define MP_FBX_CURVES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Keys share attributes, which have a word of flags and four more of data. */
typedef struct {
    const double *times;          /* (keys), finite seconds that don't fall within a curve */
    const float *values;          /* (keys), finite */
    const int32_t *attributes;    /* (keys), into the next two */
    const uint32_t *flags, *data; /* (A) and (A, 4), as the file has their bits */
} mp_fbx_keys;

/* The keys from `first` up to `stop`: at least one. */
typedef struct {
    const mp_fbx_keys *keys;
    size_t first, stop;
} mp_fbx_curve;

/* The value on the way from `key` to the next, with `time` between theirs. At either end, it is the limit
 * from within, which is not the key's own value if the curve jumps there. */
double mp_fbx_curve_between(mp_fbx_curve curve, size_t key, double time);

bool mp_fbx_curve_jumps(mp_fbx_curve curve, size_t key);

#endif
