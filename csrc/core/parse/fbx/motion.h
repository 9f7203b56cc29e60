/* Converting an FBX node's chain of transforms, and the curves that drive it, to linear tracks. */
#ifndef MP_FBX_MOTION_H
#define MP_FBX_MOTION_H

#include "core/base/quaternion.h"
#include "core/base/runtime.h"
#include "core/parse/fbx/cursor.h"
#include "core/parse/table.h"

/* MP_FBX_MOST_SAMPLES limits the samples that are added between and beyond a stack's keys. */
enum { MP_FBX_CHANNELS = 9, MP_FBX_MOST_LAYERS = 64, MP_FBX_MOST_SAMPLES = 1 << 20 };

/* A node's transform properties. All are doubles, so that a list of nodes is a plain NumPy array.
 * With Q = before * R * inverse(after), its translation is
 * T + offset + Q * (rotated_offset + S * scaled_offset). The caller has folded its pivots into these. */
typedef struct {
    double channels[MP_FBX_CHANNELS]; /* T, R in degrees, and S, where no curve says otherwise */
    mp_vec3 before, after;            /* the pre- and post-rotation in degrees, about x first */
    mp_vec3 offset, rotated_offset, scaled_offset;
    double order; /* of R: 0 to 5 are xyz, xzy, yzx, yxz, zxy and zyx, each about its first axis first */
} mp_fbx_node;

typedef struct {
    mp_vec3 translation;
    mp_quat rotation;
    mp_vec3 scale;
} mp_fbx_transform;

/* A layer is added to the ones before it, replaces them whatever its weight, or is mixed with them. */
enum { MP_FBX_ADD, MP_FBX_OVERRIDE, MP_FBX_PASSTHROUGH };

/* An animation layer, also all doubles. The first sets the channels it drives; later ones modify them. */
typedef struct {
    double percent; /* its weight, unless that has a curve */
    double mode;
    double adds_angles, adds_scales; /* zero to compose rotations, and to multiply scales */
} mp_fbx_layer;

typedef struct {
    mp_fbx_keys keys;
    const int32_t *curve_starts;                /* (curves + 1) offsets into the keys */
    const mp_fbx_extrapolation *extrapolations; /* (curves, 2): before each curve's keys, and after */
    double span[2]; /* the stack's start and end, which the extrapolations reach */
    size_t node_count, layer_count;
    const mp_fbx_node *nodes;
    const mp_fbx_layer *layers;
    const int32_t *weight_curves; /* (layers); -1 for none */
    const int32_t *curves;        /* (nodes, layers, channels); -1 for none, and no curve is empty */
    const double *constants;      /* (nodes, layers, channels), for where there is no curve; NaN for none */
} mp_fbx_stack;

typedef struct {
    int64_t node, channel; /* channel 0 is translation, 1 rotation and 2 scale */
    int64_t keys, first_time, first_value;
} mp_fbx_track;

/* The sampled motion: a track for each channel that differs from its rest value. A jump repeats a time. */
typedef struct {
    mp_table tracks, times, values;
} mp_fbx_motion;

/* A node's local transform without animation. */
mp_fbx_transform mp_fbx_rest(const mp_fbx_node *node);

/* Samples the stack at its keys, and between them until linear interpolation follows the curves. Keys about a
 * frame apart are taken as samples, and joined along the shorter arc. Call mp_fbx_motion_free afterwards,
 * even on failure. */
mp_status mp_fbx_sample(const mp_runtime *runtime, mp_fbx_motion *motion, const mp_fbx_stack *stack,
                        mp_error *error);
void mp_fbx_motion_free(mp_fbx_motion *motion);

#endif
