/* From an FBX node's chain of transforms, and the curves that drive it, to a pose's linear tracks. */
#ifndef MP_FBX_MOTION_H
#define MP_FBX_MOTION_H

#include "core/base/quaternion.h"
#include "core/base/runtime.h"
#include "core/parse/fbx/curves.h"
#include "core/parse/table.h"

enum { MP_FBX_CHANNELS = 9, MP_FBX_MOST_LAYERS = 64, MP_FBX_MOST_SAMPLES = 1 << 20 }; /* added between keys */

/* All doubles, so that a list of them is a plain array. With Q = before * R * inverse(after), a node's
 * translation is T + offset + Q * (turned_offset + S * scaled_offset): the caller has folded its pivots into
 * these. */
typedef struct {
    double channels[MP_FBX_CHANNELS]; /* T, R in degrees, and S, where no curve says otherwise */
    mp_vec3 before, after;            /* degrees, about x first */
    mp_vec3 offset, turned_offset, scaled_offset;
    double order; /* of R: 0 to 5 are xyz, xzy, yzx, yxz, zxy and zyx, each about its first axis first */
} mp_fbx_node;

typedef struct {
    mp_vec3 translation;
    mp_quat rotation;
    mp_vec3 scale;
} mp_fbx_placement;

/* All doubles too. The first layer sets the channels that it drives, and each later one changes them. */
typedef struct {
    double weight;
    double overrides;                /* or else it adds */
    double adds_angles, adds_scales; /* or else it composes turns, and multiplies scales */
} mp_fbx_layer;

typedef struct {
    mp_fbx_keys keys;
    const int32_t *curve_starts; /* (curves + 1), into the keys */
    size_t node_count, layer_count;
    const mp_fbx_node *nodes;
    const mp_fbx_layer *layers;
    const int32_t *curves;   /* (nodes, layers, channels); -1 for none, and no curve is empty */
    const double *constants; /* (nodes, layers, channels), for where there is no curve; NaN for none */
} mp_fbx_stack;

typedef struct {
    int64_t node, channel; /* translation, rotation or scale */
    int64_t keys, first_time, first_value;
} mp_fbx_track;

/* There is a track for each channel that leaves its rest. A time is repeated at a jump. */
typedef struct {
    mp_table tracks, times, values;
} mp_fbx_motion;

mp_fbx_placement mp_fbx_rest(const mp_fbx_node *node);

/* Adds samples between keys until a straight line follows the curves. Keys that are a frame or so apart are
 * samples themselves, and are joined the short way. Call mp_fbx_motion_free afterwards, whatever the status.
 */
mp_status mp_fbx_sample(const mp_runtime *runtime, mp_fbx_motion *motion, const mp_fbx_stack *stack,
                        mp_error *error);
void mp_fbx_motion_free(mp_fbx_motion *motion);

#endif
