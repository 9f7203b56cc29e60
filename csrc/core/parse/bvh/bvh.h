/* Biovision's BVH: a tree of joints, and a row of channels for each frame. */
#ifndef MP_BVH_H
#define MP_BVH_H

#include "core/parse/text/text.h"

enum { MP_BVH_TRANSLATION, MP_BVH_ROTATION, MP_BVH_SCALE, MP_BVH_KINDS };

typedef struct {
    mp_text_span name; /* empty for an End Site */
    int64_t parent;    /* an earlier joint, or -1 */
    int64_t is_end;    /* whether it is an End Site */
    double offset[3];  /* finite */
    /* The first column of its translation (3), quaternion (4) and scale (3); -1 if it has no such channel. */
    int64_t columns[MP_BVH_KINDS];
} mp_bvh_joint;

typedef struct {
    mp_table joints; /* at least one */
    mp_table values; /* finite doubles: (frames, columns) */
    size_t frames, columns;
    double frame_time; /* finite, and positive if there are several frames */
    mp_table notes;
} mp_bvh;

/* Parses `bytes`, which the spans in the result refer to. Call mp_bvh_free afterwards, even on failure. */
mp_status mp_bvh_parse(const mp_runtime *runtime, mp_bvh *bvh, const char *bytes, size_t size,
                       mp_error *error);
void mp_bvh_free(mp_bvh *bvh);

#endif
