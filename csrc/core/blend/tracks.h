/* Sampling values that are keyed in time. */
#ifndef MP_TRACKS_H
#define MP_TRACKS_H

#include <stdint.h>

#include "core/base/runtime.h"

typedef enum { MP_STEP, MP_LINEAR, MP_EASED, MP_CUBIC } mp_interpolation;

/* The fields are all int32, so that a table of tracks is a plain array. */
typedef struct {
    int32_t column; /* the first of the output columns that it sets */
    int32_t width;  /* how many it sets; 4 means a quaternion */
    int32_t interpolation;
    int32_t keys;        /* at least 1 */
    int32_t first_time;  /* into `times`, which don't fall within a track */
    int32_t first_value; /* into `values`: (keys, width), or (keys, 3, width) for MP_CUBIC, */
} mp_track;              /* whose three are the slope in, the value and the slope out */

typedef struct {
    size_t count, columns;
    const mp_track *tracks;
    const double *times, *values;
    const double *defaults; /* (columns), for those that no track sets */
} mp_tracks;

/* out: (frames, columns). Each track holds its first and last value outside its keys. */
mp_status mp_sample_tracks(const mp_runtime *runtime, double *out, const mp_tracks *tracks, const double *at,
                           size_t frames);

#endif
