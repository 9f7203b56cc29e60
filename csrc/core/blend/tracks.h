/* Sampling animation tracks. The caller owns every array. */
#ifndef MP_TRACKS_H
#define MP_TRACKS_H

#include <stdint.h>

#include "core/base/runtime.h"

typedef enum { MP_STEP, MP_LINEAR, MP_EASED, MP_CUBIC } mp_interpolation;

/* One track. Its fields are all int32, so that a table of tracks is a plain NumPy array. */
typedef struct {
    int32_t column; /* the first output column that the track sets */
    int32_t width;  /* the number of columns; 4 means a quaternion */
    int32_t interpolation;
    int32_t keys;        /* at least 1 */
    int32_t first_time;  /* index into `times`; a track's times never decrease */
    int32_t first_value; /* index into `values`: (keys, width), or for MP_CUBIC (keys, 3, width) */
} mp_track;              /* with the incoming slope, the value and the outgoing slope */

typedef struct {
    size_t count, columns;
    const mp_track *tracks;
    const double *times, *values;
    const double *defaults; /* (columns): the value of each column that no track sets */
} mp_tracks;

/* The last of `count` keys that is at or before `time`, or the first key if there is none. */
static inline size_t mp_find_key(const double *times, size_t count, double time) {
    size_t low = 0;
    while (count > 1) {
        size_t half = count / 2;
        low += times[low + half] <= time ? half : 0;
        count -= half;
    }
    return low;
}

/* Fills `out` (frames, columns) for the times `at`. Outside its keys, a track holds its end value. */
mp_status mp_sample_tracks(const mp_runtime *runtime, double *out, const mp_tracks *tracks, const double *at,
                           size_t frames);

#endif
