/* Walking forwards through a curve's keys, and through the keys that its extrapolation adds at both ends. */
#ifndef MP_FBX_CURSOR_H
#define MP_FBX_CURSOR_H

#include "core/parse/fbx/curves.h"

/* MP_FBX_REPEAT_OFFSET begins each repeat at the value where the one before it ended. */
enum { MP_FBX_HOLD, MP_FBX_SLOPE, MP_FBX_REPEAT, MP_FBX_REPEAT_OFFSET, MP_FBX_MIRROR };

/* How a curve goes on beyond one of its ends. A negative number of `repeats` is endless. */
typedef struct {
    int32_t mode, repeats;
} mp_fbx_extrapolation;

/* Keys are numbered from the curve's own first, so those that are added before it are negative. */
typedef struct {
    mp_fbx_curve curve;
    int32_t modes[2];    /* before the keys, and after them */
    double span[2];      /* the times that the extrapolation has to reach */
    int64_t first, stop; /* the range of the keys, with the added ones */
    int64_t next;        /* the first key that the cursor hasn't passed */
    double next_time;    /* its time, or infinity */
} mp_fbx_cursor;

/* A cursor before the first key. The two `extrapolations` add keys to cover `span`, but at each end little
 * more than `most_added`, so a caller must stop with an error once it has passed that many. */
mp_fbx_cursor mp_fbx_cursor_start(mp_fbx_curve curve, const mp_fbx_extrapolation *extrapolations,
                                  const double *span, size_t most_added);

/* Passes the keys up to `time`, and returns how many of them are added ones. Sets `jumps` if the curve may be
 * discontinuous at one of them. */
size_t mp_fbx_cursor_advance(mp_fbx_cursor *cursor, double time, bool *jumps);

/* The value at a `time` from the last key passed to the next one. At either, it is the limit from between. */
double mp_fbx_cursor_value(const mp_fbx_cursor *cursor, double time);

#endif
