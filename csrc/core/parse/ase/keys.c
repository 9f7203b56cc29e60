/* The keywords of ASE's *TM_ANIMATION: sampled tracks, and linear, TCB and Bezier keys. */
#include <math.h>
#include <string.h>

#include "core/base/vec3.h"
#include "core/parse/ase/reader.h"

/* A key's keyword has a channel, a curve and a flag packed into its `detail`. */
enum { CHANNEL = 3, CURVE_SHIFT = 2, CURVE = 3, ABSOLUTE = 16 };
enum { TCB = MP_ASE_TCB << CURVE_SHIFT, BEZIER = MP_ASE_BEZIER << CURVE_SHIFT };

enum { LAST_VERSION_WITHOUT_DELTAS = 110 };

static void open_animation(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    reader->animating_target = false;
}

static void read_animated_name(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    mp_text_span name = mp_ase_string(&reader->text), object_name = mp_ase_current_object(reader)->name;
    const char *text = reader->text.start;
    size_t length = (size_t)(name.stop - name.start);
    bool same = length == (size_t)(object_name.stop - object_name.start) &&
                !memcmp(text + name.start, text + object_name.start, length);
    bool named_target = length > 7 && !memcmp(text + name.stop - 7, ".Target", 7);
    reader->animating_target = !same && (reader->matrices > 1 || named_target);
}

static void open_track(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    reader->skip_block = reader->animating_target;
    reader->key = NULL;
}

/* The track that a key with the current keyword belongs to. NULL on failure. */
static mp_ase_track *track_for(mp_ase_reader *reader, size_t detail) {
    static const int64_t value_widths[] = {3, 8, 7}, curve_widths[] = {0, 5, 7};
    mp_ase *ase = reader->ase;
    if (reader->key == reader->keyword) {
        return (mp_ase_track *)ase->tracks.rows + ase->tracks.count - 1;
    }
    mp_ase_track *track = mp_text_add(&reader->text, &ase->tracks, 1, sizeof *track);
    if (track) {
        int64_t channel = (int64_t)detail & CHANNEL, curve = (int64_t)detail >> CURVE_SHIFT & CURVE;
        *track = (mp_ase_track){
            .object = (int64_t)ase->objects.count - 1,
            .channel = channel,
            .curve = curve,
            .start = (int64_t)ase->keys.count,
            .stop = (int64_t)ase->keys.count,
            .width = 1 + value_widths[channel] + curve_widths[curve],
        };
        reader->key = reader->keyword;
    }
    return track;
}

/* The quaternion for the rotation `before` followed by `axis_angle`, a left-handed axis and angle. */
static void chain_rotation(double *result, const double *axis_angle, const double *before) {
    mp_vec3 axis = {axis_angle[0], axis_angle[1], axis_angle[2]}, earlier = {before[0], before[1], before[2]};
    double length = sqrt(mp_vec3_dot(axis, axis));
    double w = length > 0 ? cos(axis_angle[3] / 2) : 1;
    axis = mp_vec3_scale(axis, length > 0 ? -sin(axis_angle[3] / 2) / length : 0);
    mp_vec3 sum = mp_vec3_add(mp_vec3_scale(earlier, w), mp_vec3_scale(axis, before[3]));
    sum = mp_vec3_add(sum, mp_vec3_cross(axis, earlier));
    w = w * before[3] - mp_vec3_dot(axis, earlier);
    double shrink = 1 / sqrt(mp_vec3_dot(sum, sum) + w * w);
    result[0] = sum.x * shrink;
    result[1] = sum.y * shrink;
    result[2] = sum.z * shrink;
    result[3] = w * shrink;
}

static void read_key(mp_ase_reader *reader, size_t detail) {
    static const double identity[] = {0, 0, 0, 1};
    mp_text *text = &reader->text;
    mp_ase_track *track = track_for(reader, detail);
    double *key = track ? mp_text_add(text, &reader->ase->keys, (size_t)track->width, sizeof *key) : NULL;
    if (!key) {
        return;
    }
    bool rotation = track->channel == MP_ASE_ROTATION;
    int64_t required = rotation ? 9 : 4;
    for (int64_t i = 0; i < track->width; i += i == 0 && rotation ? 5 : 1) {
        double value = i < required || mp_ase_has_argument(text) ? mp_ase_number(reader) : 0;
        /* A zero rotation has no axis, and exporters often write NaN for it. */
        key[i] = isfinite((float)value) ? (fabs(value) < 1e-30 ? 0 : value) : 0;
        if (i < 4 && !isfinite((float)value)) {
            mp_text_fail(text, MP_BAD_FORMAT, "%s holds NaN or infinity", reader->keyword->name);
        }
    }
    if (rotation) {
        bool delta = track->stop > track->start && !(detail & ABSOLUTE) &&
                     reader->version > LAST_VERSION_WITHOUT_DELTAS;
        chain_rotation(key + 1, key + 5, delta ? key + 1 - track->width : identity);
    }
    track->stop += track->width;
}

#define TRACK(name)                                                                                          \
    { name, MP_ASE_IN_ANIMATION, open_track, 0, MP_ASE_IN_TRACK, NULL }
#define KEY(name, detail)                                                                                    \
    { name, MP_ASE_IN_TRACK, read_key, detail, 0, NULL }

const mp_ase_keyword mp_ase_key_keywords[] = {
    KEY("*CONTROL_POS_SAMPLE", MP_ASE_POSITION),
    KEY("*CONTROL_ROT_SAMPLE", MP_ASE_ROTATION),
    KEY("*CONTROL_SCALE_SAMPLE", MP_ASE_SCALE),
    KEY("*CONTROL_POS_KEY", MP_ASE_POSITION),
    KEY("*CONTROL_ROT_KEY", MP_ASE_ROTATION | ABSOLUTE),
    KEY("*CONTROL_SCALE_KEY", MP_ASE_SCALE),
    KEY("*CONTROL_TCB_POS_KEY", MP_ASE_POSITION | TCB),
    KEY("*CONTROL_TCB_ROT_KEY", MP_ASE_ROTATION | TCB),
    KEY("*CONTROL_TCB_SCALE_KEY", MP_ASE_SCALE | TCB),
    KEY("*CONTROL_BEZIER_POS_KEY", MP_ASE_POSITION | BEZIER),
    KEY("*CONTROL_BEZIER_ROT_KEY", MP_ASE_ROTATION), /* rotations have no tangents */
    KEY("*CONTROL_BEZIER_SCALE_KEY", MP_ASE_SCALE | BEZIER),
    {"*TM_ANIMATION", MP_ASE_IN_OBJECT, open_animation, 0, MP_ASE_IN_ANIMATION, NULL},
    {"*NODE_NAME", MP_ASE_IN_ANIMATION, read_animated_name, 0, 0, NULL},
    TRACK("*CONTROL_POS_TRACK"),
    TRACK("*CONTROL_ROT_TRACK"),
    TRACK("*CONTROL_SCALE_TRACK"),
    TRACK("*CONTROL_POS_LINEAR"),
    TRACK("*CONTROL_ROT_LINEAR"),
    TRACK("*CONTROL_SCALE_LINEAR"),
    TRACK("*CONTROL_POS_TCB"),
    TRACK("*CONTROL_ROT_TCB"),
    TRACK("*CONTROL_SCALE_TCB"),
    TRACK("*CONTROL_POS_BEZIER"),
    TRACK("*CONTROL_ROT_BEZIER"),
    TRACK("*CONTROL_SCALE_BEZIER"),
    {.name = ""},
};
