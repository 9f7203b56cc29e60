#include "core/parse/fbx/cursor.h"

#include <math.h>

/* Where a key comes from. Every repeat has all the curve's keys, so two keys meet where one repeat ends. */
typedef struct {
    int64_t repeat; /* 0 for the curve itself */
    size_t key;     /* the index in the table of keys */
    int32_t mode;
    bool is_mirrored;
} origin;

static int64_t key_count(const mp_fbx_cursor *cursor) {
    return (int64_t)(cursor->curve.stop - cursor->curve.first);
}

static double end_time(const mp_fbx_cursor *cursor, bool is_last) {
    return cursor->curve.keys->times[is_last ? cursor->curve.stop - 1 : cursor->curve.first];
}

static double end_value(const mp_fbx_cursor *cursor, bool is_last) {
    return cursor->curve.keys->values[is_last ? cursor->curve.stop - 1 : cursor->curve.first];
}

static origin origin_of(const mp_fbx_cursor *cursor, int64_t number) {
    int64_t count = key_count(cursor);
    if (count < 2 || (number >= 0 && number < count)) { /* nothing is added to a single key */
        return (origin){0, cursor->curve.first + (size_t)number, MP_FBX_HOLD, false};
    }
    int64_t repeat = number < 0 ? (number + 1) / count - 1 : number / count, index = number - repeat * count;
    int32_t mode = cursor->modes[repeat > 0];
    bool is_mirrored = mode == MP_FBX_MIRROR && repeat % 2 != 0;
    return (origin){repeat, cursor->curve.first + (size_t)(is_mirrored ? count - 1 - index : index), mode,
                    is_mirrored};
}

/* The time at which a repeat begins. It is counted from the nearer end, so that both ends are exact. */
static double repeat_start(const mp_fbx_cursor *cursor, int64_t repeat) {
    double duration = end_time(cursor, true) - end_time(cursor, false);
    return end_time(cursor, repeat > 0) + (double)(repeat > 0 ? repeat - 1 : repeat) * duration;
}

static double time_of(const mp_fbx_cursor *cursor, int64_t number) {
    origin from = origin_of(cursor, number);
    double own = cursor->curve.keys->times[from.key];
    if (from.repeat == 0 || from.mode == MP_FBX_SLOPE) {
        return from.repeat == 0 ? own : cursor->span[from.repeat > 0];
    }
    double start = repeat_start(cursor, from.repeat), end = repeat_start(cursor, from.repeat + 1);
    return own == end_time(cursor, !from.is_mirrored)
               ? end
               : fmin(start + fabs(own - end_time(cursor, from.is_mirrored)), end);
}

static double offset_of(const mp_fbx_cursor *cursor, origin from) {
    return from.mode == MP_FBX_REPEAT_OFFSET
               ? (double)from.repeat * (end_value(cursor, true) - end_value(cursor, false))
               : 0;
}

/* The value on the straight line that leaves one of the curve's ends. */
static double along_slope(const mp_fbx_cursor *cursor, bool is_last, double time) {
    size_t key = is_last ? cursor->curve.stop - 1 : cursor->curve.first;
    return end_value(cursor, is_last) +
           (time - end_time(cursor, is_last)) * mp_fbx_curve_slope(cursor->curve, key, is_last);
}

static double value_of(const mp_fbx_cursor *cursor, int64_t number) {
    origin from = origin_of(cursor, number);
    return from.mode == MP_FBX_SLOPE ? along_slope(cursor, from.repeat > 0, cursor->span[from.repeat > 0])
                                     : cursor->curve.keys->values[from.key] + offset_of(cursor, from);
}

/* Whether the curve jumps between a key and the one before it. */
static bool jumps_before(const mp_fbx_cursor *cursor, int64_t number) {
    if (number <= cursor->first || number >= cursor->stop) {
        return false;
    }
    if (time_of(cursor, number - 1) == time_of(cursor, number)) {
        return value_of(cursor, number - 1) != value_of(cursor, number);
    }
    origin before = origin_of(cursor, number - 1), after = origin_of(cursor, number);
    return before.repeat == after.repeat &&
           mp_fbx_curve_jumps(cursor->curve, after.is_mirrored ? after.key : before.key);
}

/* The number of keys that an extrapolation adds to reach `distance` seconds beyond the curve's end. */
static int64_t added_keys(const mp_fbx_cursor *cursor, mp_fbx_extrapolation extrapolation, double distance,
                          size_t most) {
    double duration = end_time(cursor, true) - end_time(cursor, false);
    if (extrapolation.mode == MP_FBX_HOLD || !(distance > 0 && duration > 0)) {
        return 0;
    }
    if (extrapolation.mode == MP_FBX_SLOPE) {
        return 1;
    }
    double needed = ceil(distance / duration - 1e-9), allowed = (double)most / (double)key_count(cursor) + 1;
    double repeats = fmin(fmin(needed, allowed), extrapolation.repeats < 0 ? needed : extrapolation.repeats);
    return (int64_t)repeats * key_count(cursor);
}

mp_fbx_cursor mp_fbx_cursor_start(mp_fbx_curve curve, const mp_fbx_extrapolation *extrapolations,
                                  const double *span, size_t most_added) {
    mp_fbx_cursor cursor = {.curve = curve,
                            .modes = {extrapolations[0].mode, extrapolations[1].mode},
                            .span = {span[0], span[1]}};
    cursor.next = cursor.first =
        -added_keys(&cursor, extrapolations[0], end_time(&cursor, false) - span[0], most_added);
    cursor.stop = key_count(&cursor) +
                  added_keys(&cursor, extrapolations[1], span[1] - end_time(&cursor, true), most_added);
    cursor.next_time = time_of(&cursor, cursor.next);
    return cursor;
}

size_t mp_fbx_cursor_advance(mp_fbx_cursor *cursor, double time, bool *jumps) {
    size_t added = 0;
    while (cursor->next < cursor->stop && cursor->next_time <= time) {
        int64_t passed = cursor->next++;
        added += passed < 0 || passed >= key_count(cursor);
        *jumps |= jumps_before(cursor, passed) || jumps_before(cursor, cursor->next);
        cursor->next_time = cursor->next < cursor->stop ? time_of(cursor, cursor->next) : INFINITY;
    }
    return added;
}

double mp_fbx_cursor_value(const mp_fbx_cursor *cursor, double time) {
    if (cursor->next == cursor->first || cursor->next == cursor->stop) {
        return value_of(cursor, cursor->next - (cursor->next > cursor->first));
    }
    origin before = origin_of(cursor, cursor->next - 1), after = origin_of(cursor, cursor->next);
    if (before.repeat != after.repeat) { /* only a slope has a gap beside the curve's own keys */
        return along_slope(cursor, after.repeat > 0, time);
    }
    if (after.repeat == 0) {
        return mp_fbx_curve_between(cursor->curve, before.key, time);
    }
    double elapsed = time - repeat_start(cursor, after.repeat);
    double own_time = end_time(cursor, after.is_mirrored) + (after.is_mirrored ? -elapsed : elapsed);
    return mp_fbx_curve_between(cursor->curve, after.is_mirrored ? after.key : before.key, own_time) +
           offset_of(cursor, after);
}
