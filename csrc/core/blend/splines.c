#include "core/blend/splines.h"

#include <math.h>

/* Each key k has the equation  before * slope[k-1] + 2 * slope[k] + after * slope[k+1] = 3 * mean rate,
 * where `before` and `after` sum to 1. The system is tridiagonal, so Thomas's algorithm solves it. */
void mp_natural_slopes(double *slopes, double *scratch, const mp_spline *spline) {
    size_t curves = spline->curves, last = spline->keys - 1;
    const double *gaps = spline->gaps;
    for (size_t key = 0; key <= last; key++) {
        size_t earlier = key > 0 ? key - 1 : 0, later = key < last ? key : last - 1;
        double before = key == 0 ? 0 : key == last ? 1 : gaps[later] / (gaps[earlier] + gaps[later]);
        double after = 1 - before, pivot = key > 0 ? 2 - before * scratch[earlier] : 2;
        const double *into = spline->rates + earlier * curves, *out_of = spline->rates + later * curves;
        for (size_t curve = 0; curve < curves; curve++) {
            double eliminated = key > 0 ? before * slopes[earlier * curves + curve] : 0;
            slopes[key * curves + curve] =
                (3 * (before * into[curve] + after * out_of[curve]) - eliminated) / pivot;
        }
        scratch[key] = after / pivot;
    }
    for (size_t key = last; key-- > 0;) {
        for (size_t curve = 0; curve < curves; curve++) {
            slopes[key * curves + curve] -= scratch[key] * slopes[(key + 1) * curves + curve];
        }
    }
}

static int sign_of(double value) {
    return (value > 0) - (value < 0);
}

/* The slope at a key between two gaps. It is 0 at a peak, and beside a gap in which the curve is level. */
static double inner_slope(double gap_before, double rate_before, double gap_after, double rate_after) {
    if (sign_of(rate_before) * sign_of(rate_after) <= 0) {
        return 0;
    }
    double weight_before = gap_before + 2 * gap_after, weight_after = 2 * gap_before + gap_after;
    return (weight_before + weight_after) / (weight_before / rate_before + weight_after / rate_after);
}

/* The slope at an end, of the parabola through the nearest three keys, limited so that it can't overshoot. */
static double end_slope(double near_gap, double near_rate, double far_gap, double far_rate) {
    double slope = near_rate + (near_rate - far_rate) * near_gap / (near_gap + far_gap);
    if (sign_of(slope) != sign_of(near_rate)) {
        return 0;
    }
    return fabs(slope) > 3 * fabs(near_rate) ? 3 * near_rate : slope;
}

void mp_monotone_slopes(double *slopes, const mp_spline *spline) {
    size_t curves = spline->curves, last = spline->keys - 1;
    for (size_t key = 0; key <= last; key++) {
        /* The two gaps that decide the slope. At an end, `first` is the nearer; a lone gap is used twice. */
        size_t first = key == 0 ? 0 : key - 1;
        size_t second = last == 1 ? 0 : key == 0 ? 1 : key == last ? last - 2 : key;
        double (*slope)(double, double, double, double) = key == 0 || key == last ? end_slope : inner_slope;
        for (size_t curve = 0; curve < curves; curve++) {
            slopes[key * curves + curve] =
                slope(spline->gaps[first], spline->rates[first * curves + curve], spline->gaps[second],
                      spline->rates[second * curves + curve]);
        }
    }
}
