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

static bool is_cubic(mp_fbx_curve curve, size_t key) {
    return (flags_of(curve, key) & (CUBIC | CONSTANT)) == CUBIC;
}

static double datum_of(mp_fbx_curve curve, size_t key, size_t index) {
    double value = mp_bits_as_real(curve.keys->data[4 * (size_t)curve.keys->attributes[key] + index], 4);
    return isfinite(value) ? value : 0;
}

/* The fraction of the interval after `key` that its outgoing handle, or the next key's incoming, spans. */
static double weight_of(mp_fbx_curve curve, size_t key, bool into_next) {
    uint32_t both = curve.keys->data[4 * (size_t)curve.keys->attributes[key] + 2];
    bool is_given =
        is_cubic(curve, key) && flags_of(curve, key) & (into_next ? WEIGHTED_INTO_NEXT : WEIGHTED_OUT);
    return is_given ? fmin((into_next ? both >> 16 : both & 0xffff) / 9999.0, 1) : THIRD;
}

static double chord_after(mp_fbx_curve curve, size_t key) {
    const mp_fbx_keys *keys = curve.keys;
    double gap = keys->times[key + 1] - keys->times[key];
    return gap > 0 ? ((double)keys->values[key + 1] - keys->values[key]) / gap : 0;
}

/* Whether some time passes between a key and its neighbour on one side. */
static bool has_neighbor(mp_fbx_curve curve, size_t key, bool before) {
    const double *times = curve.keys->times;
    return before ? key > curve.first && times[key - 1] < times[key]
                  : key + 1 < curve.stop && times[key] < times[key + 1];
}

/* The slope of a key that stores tension, continuity and bias instead (Kochanek and Bartels, 1984). It mixes
 * the slopes of the chords, not their rises, so that uneven gaps between keys don't change the speed. */
static double tcb_slope(mp_fbx_curve curve, size_t key, bool arriving) {
    bool has_before = has_neighbor(curve, key, true), has_after = has_neighbor(curve, key, false);
    double tension = datum_of(curve, key, 0), bias = datum_of(curve, key, 2);
    double continuity = arriving ? -datum_of(curve, key, 1) : datum_of(curve, key, 1);
    double before = has_before ? (1 + bias) * (1 + continuity) * chord_after(curve, key - 1) : 0;
    double after = has_after ? (1 - bias) * (1 - continuity) * chord_after(curve, key) : 0;
    return (1 - tension) * (before + after) / (has_before && has_after ? 2 : 1);
}

/* What the file has for one side of a key. Each key stores its own outgoing side and the next key's incoming
 * one, unless it uses those words for something else. */
static double stored_slope(mp_fbx_curve curve, size_t key, bool arriving) {
    size_t holder = key - arriving;
    uint32_t flags = flags_of(curve, holder);
    if (is_cubic(curve, holder)) {
        return flags & TCB ? 0 : datum_of(curve, holder, arriving);
    }
    return flags & CONSTANT ? 0 : chord_after(curve, holder);
}

/* What a bias beyond ±5 adds to an automatic slope, in the direction of `sign`. The numbers are those that
 * MotionBuilder is seen to use. */
static double steepening(double bias, double sign) {
    return copysign(40 * pow(fmax(fabs(bias) - 5, 0), 2), sign);
}

/* The slope that the authoring program works out from the neighbouring keys. The file stores a bias in its
 * place, as a percentage, which leans it from the mean of the two chords towards one of them. */
static double automatic_slope(mp_fbx_curve curve, size_t key, bool arriving) {
    const double *times = curve.keys->times;
    uint32_t flags = flags_of(curve, key);
    bool has_before = has_neighbor(curve, key, true), has_after = has_neighbor(curve, key, false);
    double before = chord_after(curve, key - has_before),
           after = has_after ? chord_after(curve, key) : before;
    if (flags & FLAT_BESIDE_EQUAL && (before == 0 || after == 0)) {
        return 0;
    }
    double bias = flags & TIME_INDEPENDENT ? 0 : stored_slope(curve, key, arriving) / (arriving ? -100 : 100);
    if (!has_before || !has_after) {
        return flags & NO_OVERSHOOT ? 0 : before + steepening(bias, bias);
    }
    double fraction = (times[key] - times[key - 1]) / (times[key + 1] - times[key - 1]);
    double slope =
        flags & TIME_INDEPENDENT ? fraction * before + (1 - fraction) * after : (before + after) / 2;
    double lean = (bias > 0 ? after : before) - slope;
    slope += fabs(bias) * lean + steepening(bias, fabs(lean) > 1e-5 ? lean : bias);
    if (flags & NO_OVERSHOOT) {
        double sign = copysign(1, slope);
        double most = fmin(sign * before / weight_of(curve, key - 1, true),
                           sign * after / weight_of(curve, key, false));
        return sign * fmax(fmin(fabs(slope), most), 0);
    }
    return slope;
}

double mp_fbx_curve_slope(mp_fbx_curve curve, size_t key, bool arriving) {
    uint32_t flags = flags_of(curve, key);
    if (is_cubic(curve, key) && flags & TCB) {
        return tcb_slope(curve, key, arriving);
    }
    return is_cubic(curve, key) && !(flags & GIVEN_SLOPES) ? automatic_slope(curve, key, arriving)
                                                           : stored_slope(curve, key, arriving);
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
    double leaving = from + out * gap * mp_fbx_curve_slope(curve, key, false),
           arriving = to - in * gap * mp_fbx_curve_slope(curve, key + 1, true);
    return bezier(from, leaving, arriving, to, parameter_at(fraction, out, in));
}
