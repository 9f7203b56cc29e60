#include "core/parse/fbx/motion.h"

#include <string.h>

#define LONGEST_FRAME 0.051 /* seconds; keys no further apart than this get no samples between them */
#define MOST_RADIANS 1e-3   /* the largest error in a rotation */
#define MOST_RELATIVE_ERROR                                                                                  \
    2e-4                /* the largest error in a translation or scale, relative to its size or change */
#define MOST_DEGREES 90 /* the most between samples, since tracks rotate along the shorter arc */

enum { DEEPEST = 16, SAMPLES_BETWEEN_POLLS = 1 << 14, MOST_INPUTS = MP_FBX_MOST_LAYERS * MP_FBX_CHANNELS };

typedef struct {
    double time;
    mp_fbx_transform transform;
    mp_vec3 angles; /* summed over the layers */
} sample;

/* A curve that is being sampled, and the input or the layer's weight that it sets. */
typedef struct {
    mp_fbx_cursor cursor;
    double *value;
} driver;

typedef struct {
    const mp_runtime *runtime;
    const mp_fbx_stack *stack;
    mp_error *error;
    mp_status status;
    const mp_fbx_node *node;
    mp_quat before, after;
    driver drivers[MOST_INPUTS + MP_FBX_MOST_LAYERS];
    size_t driver_count;
    double percents[MP_FBX_MOST_LAYERS];
    double inputs[MOST_INPUTS];          /* (layers, channels) */
    double most_translation, most_scale; /* the largest errors allowed in the current gap */
    mp_table samples;
    size_t taken, added;
} sampler;

static mp_quat euler_rotation(mp_vec3 degrees, double order) {
    static const int AXES[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
    const int *axes = AXES[order >= 1 && order <= 5 ? (size_t)order : 0];
    const double angles[] = {degrees.x, degrees.y, degrees.z};
    mp_quat rotation = mp_quat_about(axes[0], angles[axes[0]]);
    for (size_t i = 1; i < 3; i++) {
        rotation = mp_quat_multiply(mp_quat_about(axes[i], angles[axes[i]]), rotation);
    }
    return rotation;
}

static mp_vec3 triple(const double *values) {
    return (mp_vec3){values[0], values[1], values[2]};
}

static mp_fbx_transform transform_of(const mp_fbx_node *node, const double *channels, mp_quat before,
                                     mp_quat after) {
    mp_quat rotation =
        mp_quat_multiply(mp_quat_multiply(before, euler_rotation(triple(channels + 3), node->order)), after);
    mp_vec3 scale = triple(channels + 6);
    mp_vec3 arm = mp_quat_rotate(
        rotation, mp_vec3_add(node->rotated_offset, mp_vec3_times(scale, node->scaled_offset)));
    return (mp_fbx_transform){mp_vec3_add(mp_vec3_add(triple(channels), node->offset), arm), rotation, scale};
}

mp_fbx_transform mp_fbx_rest(const mp_fbx_node *node) {
    return transform_of(node, node->channels, euler_rotation(node->before, 0),
                        mp_quat_inverse(euler_rotation(node->after, 0)));
}

static double signed_power(double base, double exponent) {
    return copysign(pow(fabs(base), exponent), base);
}

/* Applies a layer after the first to `channels`, and to `rotation`, which is composed with their angles. */
static void apply_layer(double *channels, mp_quat *rotation, const double *inputs, const mp_fbx_layer *layer,
                        double percent, double order) {
    double weight = layer->mode == MP_FBX_OVERRIDE ? 1 : fmin(fmax(percent / 100, 0), 1);
    double kept = layer->mode == MP_FBX_ADD ? 1 : 1 - weight; /* the share of the earlier layers */
    bool turns = !isnan(inputs[3]) || !isnan(inputs[4]) || !isnan(inputs[5]);
    double angles[3];
    for (size_t i = 0; i < MP_FBX_CHANNELS; i++) {
        if (i / 3 == 1 && !layer->adds_angles) {
            angles[i - 3] = isnan(inputs[i]) ? (layer->mode == MP_FBX_ADD ? 0 : channels[i]) : inputs[i];
        } else if (!isnan(inputs[i])) {
            channels[i] = i / 3 == 2 && !layer->adds_scales
                              ? signed_power(channels[i], kept) * signed_power(inputs[i], weight)
                              : kept * channels[i] + weight * inputs[i];
        }
    }
    if (turns && layer->adds_angles) {
        *rotation = mp_quat_fraction(*rotation, kept);
    } else if (turns) {
        mp_quat turn = euler_rotation(triple(angles), order);
        if (layer->mode != MP_FBX_ADD) {
            mp_quat earlier = mp_quat_multiply(euler_rotation(triple(channels + 3), order), *rotation);
            turn = mp_quat_multiply(mp_quat_inverse(earlier), turn);
        }
        *rotation = mp_quat_multiply(*rotation, mp_quat_fraction(turn, weight));
    }
}

/* Evaluates the node at `time`, which is within the current gap between keys, or at either end of it. */
static sample sample_at(sampler *self, double time) {
    const mp_fbx_stack *stack = self->stack;
    for (size_t i = 0; i < self->driver_count; i++) {
        *self->drivers[i].value = mp_fbx_cursor_value(&self->drivers[i].cursor, time);
    }
    double channels[MP_FBX_CHANNELS];
    for (size_t i = 0; i < MP_FBX_CHANNELS; i++) {
        channels[i] = isnan(self->inputs[i]) ? self->node->channels[i] : self->inputs[i];
    }
    mp_quat rotation = MP_QUAT_IDENTITY;
    mp_vec3 angles = triple(channels + 3);
    for (size_t layer = 1; layer < stack->layer_count; layer++) {
        const double *inputs = self->inputs + MP_FBX_CHANNELS * layer;
        apply_layer(channels, &rotation, inputs, &stack->layers[layer], self->percents[layer],
                    self->node->order);
        angles = isnan(inputs[3] + inputs[4] + inputs[5]) ? angles : mp_vec3_add(angles, triple(inputs + 3));
    }
    if (++self->taken % SAMPLES_BETWEEN_POLLS == 1 && mp_interrupted(self->runtime)) {
        self->status = MP_INTERRUPTED;
    }
    mp_quat after = stack->layer_count > 1 ? mp_quat_multiply(rotation, self->after) : self->after;
    return (sample){time, transform_of(self->node, channels, self->before, after), angles};
}

static void keep(sampler *self, const sample *kept) {
    sample *row = mp_table_add(&self->samples, 1, sizeof *row);
    if (row) {
        *row = *kept;
    } else {
        self->status = MP_NO_MEMORY;
    }
}

static void count_added(sampler *self, size_t count) {
    self->added += count;
    if (self->added > MP_FBX_MOST_SAMPLES && self->status == MP_OK) {
        self->status =
            mp_fail(self->error, MP_OVER_LIMIT,
                    "the number of samples between and beyond a clip's keys is past the limit of %d",
                    MP_FBX_MOST_SAMPLES);
    }
}

static double distance(mp_vec3 a, mp_vec3 b) {
    return mp_vec3_length(mp_vec3_sub(a, b));
}

static mp_fbx_transform halfway(mp_fbx_transform a, mp_fbx_transform b) {
    return (mp_fbx_transform){mp_vec3_scale(mp_vec3_add(a.translation, b.translation), 0.5),
                              mp_quat_halfway(a.rotation, b.rotation),
                              mp_vec3_scale(mp_vec3_add(a.scale, b.scale), 0.5)};
}

static bool deviates(const sampler *self, const sample *actual, mp_fbx_transform straight) {
    mp_fbx_transform exact = actual->transform;
    return distance(exact.translation, straight.translation) > self->most_translation ||
           distance(exact.scale, straight.scale) > self->most_scale ||
           1 - fabs(mp_quat_dot(exact.rotation, straight.rotation)) > MOST_RADIANS * MOST_RADIANS / 8;
}

/* Adds the samples that are needed strictly between `a` and `b`. It tests the quarter points as well as the
 * middle, because an eased curve crosses the straight line at its middle. */
/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it. */
static void refine(sampler *self, const sample *a, const sample *middle, const sample *b, int depth) {
    sample early = sample_at(self, (a->time + middle->time) / 2),
           late = sample_at(self, (middle->time + b->time) / 2);
    if (depth == 0) {
        mp_fbx_transform from = a->transform;
        self->most_translation = MOST_RELATIVE_ERROR * mp_vec3_length(from.translation);
        self->most_scale = MOST_RELATIVE_ERROR * mp_vec3_length(from.scale);
        for (const sample *const *probe = (const sample *[]){&early, middle, &late, b, NULL}; *probe;
             probe++) {
            self->most_translation =
                fmax(self->most_translation,
                     MOST_RELATIVE_ERROR * distance(from.translation, (*probe)->transform.translation));
            self->most_scale =
                fmax(self->most_scale, MOST_RELATIVE_ERROR * distance(from.scale, (*probe)->transform.scale));
        }
    }
    mp_fbx_transform straight = halfway(a->transform, b->transform);
    bool is_off = distance(a->angles, b->angles) > MOST_DEGREES || deviates(self, middle, straight) ||
                  deviates(self, &early, halfway(a->transform, straight)) ||
                  deviates(self, &late, halfway(straight, b->transform));
    if (!is_off || depth == DEEPEST || self->status != MP_OK) {
        return;
    }
    count_added(self, 1);
    refine(self, a, &early, middle, depth + 1);
    keep(self, middle);
    refine(self, middle, &late, b, depth + 1);
}

/* Moves the cursors past `time`, and returns the next key's time, or infinity. */
static double advance(sampler *self, double time, bool *jumps) {
    double next = INFINITY;
    size_t most_added = 0;
    for (size_t i = 0; i < self->driver_count; i++) {
        mp_fbx_cursor *cursor = &self->drivers[i].cursor;
        size_t added = mp_fbx_cursor_advance(cursor, time, jumps);
        most_added = added > most_added ? added : most_added;
        next = cursor->next_time < next ? cursor->next_time : next;
    }
    count_added(self, most_added);
    return next;
}

static void sample_node(sampler *self) {
    bool jumps = false;
    double time = advance(self, -INFINITY, &jumps);
    sample last = sample_at(self, isfinite(time) ? time : 0);
    keep(self, &last);
    while (isfinite(time) && self->status == MP_OK) {
        jumps = false;
        double next = advance(self, time, &jumps);
        if (jumps) {
            last = sample_at(self, time);
            keep(self, &last);
        }
        if (isfinite(next)) {
            sample end = sample_at(self, next);
            if (next - time > LONGEST_FRAME) {
                sample middle = sample_at(self, (time + next) / 2);
                refine(self, &last, &middle, &end, 0);
            }
            keep(self, &end);
            last = end;
        }
        time = next;
    }
}

/* Makes a curve set `value`, or sets it to `constant` if `index` is -1. */
static void drive(sampler *self, double *value, int32_t index, double constant) {
    const mp_fbx_stack *stack = self->stack;
    *value = constant;
    if (index >= 0) {
        mp_fbx_curve curve = {&stack->keys, (size_t)stack->curve_starts[index],
                              (size_t)stack->curve_starts[index + 1]};
        self->drivers[self->driver_count++] =
            (driver){mp_fbx_cursor_start(curve, stack->extrapolations + 2 * (size_t)index, stack->span,
                                         MP_FBX_MOST_SAMPLES),
                     value};
    }
}

static void start_node(sampler *self, size_t node) {
    const mp_fbx_stack *stack = self->stack;
    self->node = &stack->nodes[node];
    self->before = euler_rotation(self->node->before, 0);
    self->after = mp_quat_inverse(euler_rotation(self->node->after, 0));
    self->samples.count = self->driver_count = 0;
    for (size_t layer = 0; layer < stack->layer_count; layer++) {
        bool needs_weight = false;
        for (size_t input = layer * MP_FBX_CHANNELS; input < (layer + 1) * MP_FBX_CHANNELS; input++) {
            size_t cell = node * stack->layer_count * MP_FBX_CHANNELS + input;
            drive(self, &self->inputs[input], stack->curves[cell], stack->constants[cell]);
            needs_weight |= layer > 0 && (stack->curves[cell] >= 0 || !isnan(stack->constants[cell]));
        }
        drive(self, &self->percents[layer], needs_weight ? stack->weight_curves[layer] : -1,
              stack->layers[layer].percent);
    }
}

static const double *channel_of(const mp_fbx_transform *transform, int64_t channel) {
    static const size_t OFFSETS[] = {offsetof(mp_fbx_transform, translation),
                                     offsetof(mp_fbx_transform, rotation), offsetof(mp_fbx_transform, scale)};
    return (const double *)((const char *)transform + OFFSETS[channel]);
}

/* Whether two values differ by more than rounding. The file has float32 keys, but float64 rest values. */
static bool differ(const double *a, const double *b, size_t width) {
    double size = 0, difference = 0;
    for (size_t i = 0; i < width; i++) {
        size += fabs(a[i]);
        difference += fabs(a[i] - b[i]);
    }
    return !(difference <= 2e-7 * size);
}

/* Adds a node's tracks, which share their times. A constant channel gets one key, or none if at rest. */
static mp_status add_tracks(mp_fbx_motion *motion, const sampler *self, size_t node) {
    const sample *samples = self->samples.rows;
    mp_fbx_transform rest = mp_fbx_rest(self->node);
    size_t first_time = motion->times.count;
    for (int64_t channel = 0; channel < 3; channel++) {
        size_t width = channel == 1 ? 4 : 3, keys = 1;
        const double *first = channel_of(&samples->transform, channel);
        for (size_t i = 1; i < self->samples.count && keys == 1; i++) {
            keys = differ(first, channel_of(&samples[i].transform, channel), width) ? self->samples.count : 1;
        }
        if (keys == 1 && !differ(first, channel_of(&rest, channel), width)) {
            continue;
        }
        size_t known = motion->times.count - first_time, first_value = motion->values.count;
        mp_fbx_track *track = mp_table_add(&motion->tracks, 1, sizeof *track);
        double *values = track ? mp_table_add(&motion->values, keys * width, sizeof *values) : NULL;
        if (!values || (keys > known && !mp_table_add(&motion->times, keys - known, sizeof(double)))) {
            return MP_NO_MEMORY;
        }
        *track =
            (mp_fbx_track){(int64_t)node, channel, (int64_t)keys, (int64_t)first_time, (int64_t)first_value};
        for (size_t i = 0; i < keys; i++) {
            ((double *)motion->times.rows)[first_time + i] = samples[i].time;
            memcpy(values + i * width, channel_of(&samples[i].transform, channel), width * sizeof *values);
        }
    }
    return MP_OK;
}

/* Reserves what motion capture needs: a quaternion and a time for every three keys. Growing to that size in
 * steps would leave half as much again behind in the heap. */
static mp_status reserve(mp_fbx_motion *motion, const mp_fbx_stack *stack) {
    size_t keys = 0;
    for (size_t i = 0; i < stack->node_count * stack->layer_count * MP_FBX_CHANNELS; i++) {
        int32_t curve = stack->curves[i];
        keys += curve < 0 ? 0 : (size_t)(stack->curve_starts[curve + 1] - stack->curve_starts[curve]);
    }
    size_t samples = keys / 3 + stack->node_count + 1;
    bool fits = mp_table_reserve(&motion->times, samples, sizeof(double)) &&
                mp_table_reserve(&motion->values, 4 * samples, sizeof(double));
    return fits ? MP_OK : MP_NO_MEMORY;
}

mp_status mp_fbx_sample(const mp_runtime *runtime, mp_fbx_motion *motion, const mp_fbx_stack *stack,
                        mp_error *error) {
    *motion = (mp_fbx_motion){0};
    sampler self = {.runtime = runtime, .stack = stack, .error = error, .status = reserve(motion, stack)};
    for (size_t node = 0; node < stack->node_count && self.status == MP_OK; node++) {
        start_node(&self, node);
        sample_node(&self);
        if (self.status == MP_OK) {
            self.status = add_tracks(motion, &self, node);
        }
    }
    mp_table_free(&self.samples);
    return self.status;
}

void mp_fbx_motion_free(mp_fbx_motion *motion) {
    mp_table_free(&motion->tracks);
    mp_table_free(&motion->times);
    mp_table_free(&motion->values);
}
