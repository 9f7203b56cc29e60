#include "core/parse/fbx/curves.h"

#include <math.h>

#include "core/parse/bytes.h"

enum {
    CONSTANT = 0x2,
    CUBIC = 0x8,
    CONSTANT_AT_NEXT = 0x100,
    TCB = 0x200,
    GIVEN_SLOPES = 0x400,
    FLAT_BESIDE_EQUAL = 0x1000,
    TIME_INDEPENDENT = 0x2000,
    NO_OVERSHOOT = 0x4000,
    WEIGHTED_OUT = 0x1000000,
    WEIGHTED_INTO_NEXT = 0x2000000
};

#define THIRD (1.0 / 3)

static uint32_t flags_of(mp_fbx_curve curve, size_t key) {
    return curve.keys->flags[curve.keys->attributes[key]];
}

static double datum_of(mp_fbx_curve curve, size_t key, size_t index) {
    double value = mp_bits_as_real(curve.keys->data[4 * (size_t)curve.keys->attributes[key] + index], 4);
    return isfinite(value) ? value : 0;
}

/* The fraction of the interval after `key` that its outgoing handle, or the next key's incoming, spans. */
static double weight_of(mp_fbx_curve curve, size_t key, bool into_next) {
    uint32_t both = curve.keys->data[4 * (size_t)curve.keys->attributes[key] + 2];
    bool is_given = flags_of(curve, key) & (into_next ? WEIGHTED_INTO_NEXT : WEIGHTED_OUT);
    return is_given ? fmin((into_next ? both >> 16 : both & 0xffff) / 9999.0, 1) : THIRD;
}

static double chord_after(mp_fbx_curve curve, size_t key) {
    const mp_fbx_keys *keys = curve.keys;
    double gap = keys->times[key + 1] - keys->times[key];
    return gap > 0 ? ((double)keys->values[key + 1] - keys->values[key]) / gap : 0;
}

/* The slope of a key that stores tension, continuity and bias instead (Kochanek and Bartels, 1984). */
static double tcb_slope(mp_fbx_curve curve, size_t key, bool arriving) {
    const mp_fbx_keys *keys = curve.keys;
    double tension = datum_of(curve, key, 0), bias = datum_of(curve, key, 2);
    if (key == curve.first || key + 1 == curve.stop) {
        return (1 - tension) * chord_after(curve, key - (key > curve.first));
    }
    double continuity = arriving ? -datum_of(curve, key, 1) : datum_of(curve, key, 1);
    double before = (double)keys->values[key] - keys->values[key - 1];
    double after = (double)keys->values[key + 1] - keys->values[key];
    double rise = (1 + bias) * (1 + continuity) * before + (1 - bias) * (1 - continuity) * after;
    return (1 - tension) * rise / (keys->times[key + 1] - keys->times[key - 1]);
}

/* The slope that the authoring program works out from the neighbouring keys, and doesn't store. */
static double automatic_slope(mp_fbx_curve curve, size_t key) {
    const double *times = curve.keys->times;
    uint32_t flags = flags_of(curve, key);
    if (key == curve.first || key + 1 == curve.stop) {
        return flags & NO_OVERSHOOT ? 0 : chord_after(curve, key - (key > curve.first));
    }
    double before = chord_after(curve, key - 1), after = chord_after(curve, key);
    if (flags & FLAT_BESIDE_EQUAL && (before == 0 || after == 0)) {
        return 0;
    }
    double fraction = (times[key] - times[key - 1]) / (times[key + 1] - times[key - 1]);
    double slope =
        flags & TIME_INDEPENDENT ? fraction * before + (1 - fraction) * after : (before + after) / 2;
    if (flags & NO_OVERSHOOT) {
        double sign = copysign(1, slope);
        double most = fmin(sign * before / weight_of(curve, key - 1, true),
                           sign * after / weight_of(curve, key, false));
        return sign * fmax(fmin(fabs(slope), most), 0);
    }
    return slope;
}

/* The slope into or out of a key. Each key stores its outgoing slope and the next key's incoming one. */
static double slope_at(mp_fbx_curve curve, size_t key, bool arriving) {
    uint32_t flags = flags_of(curve, key);
    if (flags & CUBIC && flags & TCB) {
        return tcb_slope(curve, key, arriving);
    }
    if (flags & CUBIC && !(flags & GIVEN_SLOPES)) {
        return automatic_slope(curve, key);
    }
    if (arriving && flags_of(curve, key - 1) & TCB) {
        return chord_after(curve, key - 1);
    }
    return datum_of(curve, key - arriving, arriving);
}

static double bezier(double a, double b, double c, double d, double s) {
    return a + s * (3 * (b - a) + s * (3 * (a - 2 * b + c) + s * (d - a + 3 * (b - c))));
}

/* The Bézier parameter at which time is `fraction` of the interval, by bisection, as time is monotonic. */
static double parameter_at(double fraction, double out, double in) {
    if (fabs(out - THIRD) + fabs(in - THIRD) < 1e-3) {
        return fraction;
    }
    double low = 0, high = 1;
    for (int step = 0; step < 30; step++) {
        double middle = (low + high) / 2;
        *(bezier(0, out, 1 - in, 1, middle) < fraction ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

bool mp_fbx_curve_jumps(mp_fbx_curve curve, size_t key) {
    return flags_of(curve, key) & CONSTANT && curve.keys->values[key] != curve.keys->values[key + 1];
}

double mp_fbx_curve_between(mp_fbx_curve curve, size_t key, double time) {
    const mp_fbx_keys *keys = curve.keys;
    uint32_t flags = flags_of(curve, key);
    double from = keys->values[key], to = keys->values[key + 1];
    double gap = keys->times[key + 1] - keys->times[key], fraction = (time - keys->times[key]) / gap;
    if (flags & CONSTANT) {
        return flags & CONSTANT_AT_NEXT ? to : from;
    }
    if (fraction <= 0 || fraction >= 1) {
        return fraction <= 0 ? from : to;
    }
    if (!(flags & CUBIC)) {
        return from + fraction * (to - from);
    }
    double out = weight_of(curve, key, false), in = weight_of(curve, key, true);
    double leaving = from + out * gap * slope_at(curve, key, false),
           arriving = to - in * gap * slope_at(curve, key + 1, true);
    return bezier(from, leaving, arriving, to, parameter_at(fraction, out, in));
}
