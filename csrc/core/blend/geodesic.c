/* The weighted Karcher mean of rotations, by Newton's method (Buss and Fillmore, 2001).
 *
 * It is where the weighted turns to the keys cancel. The turn to a key is usually the shortest, but in an
 * extrapolation it is followed past half a turn, so that the mean carries on instead of folding back. */
#include <math.h>

#include "core/blend/mix.h"

enum { MOST_STEPS = 40 };

static const double FULL_TURN = 6.283185307179586;

/* In radians. Convergence is quadratic, so after a step this short the error is about its square. */
static const double SETTLED = 1e-7;
/* A squared step that only weights with no balance lead to. */
static const double RUNAWAY = 1e30;

typedef struct {
    double pull[3];         /* the weighted sum of the turns to the keys */
    double stiffness[3][3]; /* how fast that falls as the mean moves */
} balance;

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(double out[3], const double a[3], const double b[3]) {
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[2] = a[0] * b[1] - a[1] * b[0];
}

static void multiply(double out[4], const double a[4], const double b[4]) {
    cross(out, a, b);
    for (int i = 0; i < 3; i++) {
        out[i] += a[3] * b[i] + b[3] * a[i];
    }
    out[3] = a[3] * b[3] - dot(a, b);
}

/* Adds the turn `q` as a rotation vector, which it leaves in `turn`. With `follow`, that is the one nearest
 * to what `turn` held; otherwise it is the shortest. */
static void add_turn(balance *sum, double turn[3], const double q[4], double weight, bool follow) {
    double sine = sqrt(dot(q, q)), cosine = fabs(q[3]), angle = 2 * atan2(sine, cosine);
    /* Close to whole turns, the axis of `q` is only rounding. */
    bool whole = follow && sine < 1e-9 && dot(turn, turn) > 1;
    const double *along = whole ? turn : q;
    double length = whole ? sqrt(dot(turn, turn)) : copysign(sine, q[3]), axis[3];
    for (int i = 0; i < 3; i++) {
        axis[i] = length != 0 ? along[i] / length : 0;
    }
    if (follow) {
        angle += FULL_TURN * rint((dot(turn, axis) - angle) / FULL_TURN);
    }
    double sideways = sine < 1e-9 ? 1 : 0.5 * angle * cosine / sine;
    for (int i = 0; i < 3; i++) {
        turn[i] = angle * axis[i];
        sum->pull[i] += weight * turn[i];
        sum->stiffness[i][i] += weight * sideways;
        for (int j = 0; j < 3; j++) {
            sum->stiffness[i][j] += weight * (1 - sideways) * axis[i] * axis[j];
        }
    }
}

/* Newton's step, or the pull itself where the balance isn't stable. */
static void choose_step(double step[3], const balance *sum) {
    const double(*h)[3] = sum->stiffness;
    double adjugate[3][3];
    for (int i = 0; i < 3; i++) {
        cross(adjugate[i], h[(i + 1) % 3], h[(i + 2) % 3]);
    }
    double determinant = dot(h[0], adjugate[0]);
    bool stable = h[0][0] > 0 && adjugate[2][2] > 0 && determinant > 0.01 && determinant < 1e30;
    for (int i = 0; i < 3; i++) {
        step[i] = stable ? dot(adjugate[i], sum->pull) / determinant : sum->pull[i];
    }
}

/* Returns the angle. */
static double turn_by(double q[4], const double step[3]) {
    double angle = sqrt(dot(step, step)), share = angle > 0 ? sin(angle / 2) / angle : 0, moved[4];
    multiply(moved, q, (double[4]){share * step[0], share * step[1], share * step[2], cos(angle / 2)});
    double length = sqrt(dot(moved, moved) + moved[3] * moved[3]);
    for (int i = 0; i < 4; i++) {
        q[i] = moved[i] / length;
    }
    return angle;
}

static void settle(double mean[4], const double *joint, size_t stride, const mp_mix *mix, double total,
                   bool far_outside, double (*turns)[3]) {
    double step[3] = {0};
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        balance sum = {0};
        const double inverse[4] = {-mean[0], -mean[1], -mean[2], mean[3]};
        for (size_t t = 0; t < mix->count; t++) {
            const mp_term *term = &mix->terms[t];
            double relative[4];
            multiply(relative, inverse, joint + term->key * stride);
            for (int i = 0; steps > 0 && i < 3; i++) {
                turns[t][i] -= step[i];
            }
            add_turn(&sum, turns[t], relative, term->share / total,
                     steps > 0 && (far_outside || term->share < 0));
        }
        choose_step(step, &sum);
        if (!(dot(step, step) < RUNAWAY) || turn_by(mean, step) <= SETTLED) {
            return;
        }
    }
}

void mp_geodesic_mean(double *out, const mp_key_poses *keys, const mp_mix *mix, double (*scratch)[3]) {
    double total = 0, negative = 0;
    for (size_t t = 0; t < mix->count; t++) {
        total += mix->terms[t].share;
        negative -= fmin(mix->terms[t].share, 0);
    }
    if (!(total > 1e-12)) {
        return; /* there is no Karcher mean */
    }
    for (size_t i = 0; i < keys->turning; i++) {
        size_t offset = 4 * (size_t)keys->turning_joints[i];
        settle(out + offset, keys->rotation + offset, 4 * keys->joints, mix, total, negative > total,
               scratch);
    }
}
