/* The weighted Karcher mean of rotations, by Newton's method (Buss and Fillmore, 2001).
 *
 * At the mean, the weighted rotation vectors to the keys sum to zero. The rotation to a key is usually the
 * shortest one. In an extrapolation it is tracked past 180°, so that the mean continues instead of
 * reversing. */
#include <math.h>

#include "core/blend/mix.h"

enum { MOST_STEPS = 40 };

static const double FULL_TURN = 6.283185307179586;

/* The step, in radians, at which to stop. Convergence is quadratic, so the error is then about its square. */
static const double CONVERGED = 1e-7;
/* A squared step this long means that the weights have no mean, and the iteration is diverging. */
static const double DIVERGED = 1e30;

typedef struct {
    double residual[3];   /* the weighted sum of the rotation vectors to the keys */
    double hessian[3][3]; /* how fast the residual falls as the mean moves */
} newton_system;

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

/* Converts the quaternion `q` to a rotation vector, stores that in `rotvec` and adds it to `sum`. With
 * `follow`, it picks the equivalent vector nearest to the old `rotvec`; otherwise the shortest. */
static void add_rotation(newton_system *sum, double rotvec[3], const double q[4], double weight,
                         bool follow) {
    double sine = sqrt(dot(q, q)), cosine = fabs(q[3]), angle = 2 * atan2(sine, cosine);
    /* Near a multiple of 360°, the axis of `q` is rounding noise, so the previous axis is kept. */
    bool is_full_turn = follow && sine < 1e-9 && dot(rotvec, rotvec) > 1;
    const double *along = is_full_turn ? rotvec : q;
    double length = is_full_turn ? sqrt(dot(rotvec, rotvec)) : copysign(sine, q[3]), axis[3];
    for (int i = 0; i < 3; i++) {
        axis[i] = length != 0 ? along[i] / length : 0;
    }
    if (follow) {
        angle += FULL_TURN * rint((dot(rotvec, axis) - angle) / FULL_TURN);
    }
    double sideways = sine < 1e-9 ? 1 : 0.5 * angle * cosine / sine;
    for (int i = 0; i < 3; i++) {
        rotvec[i] = angle * axis[i];
        sum->residual[i] += weight * rotvec[i];
        sum->hessian[i][i] += weight * sideways;
        for (int j = 0; j < 3; j++) {
            sum->hessian[i][j] += weight * (1 - sideways) * axis[i] * axis[j];
        }
    }
}

/* Newton's step, or the residual itself if the Hessian is not safely positive definite. */
static void choose_step(double step[3], const newton_system *sum) {
    const double(*h)[3] = sum->hessian;
    double adjugate[3][3];
    for (int i = 0; i < 3; i++) {
        cross(adjugate[i], h[(i + 1) % 3], h[(i + 2) % 3]);
    }
    double determinant = dot(h[0], adjugate[0]);
    bool stable = h[0][0] > 0 && adjugate[2][2] > 0 && determinant > 0.01 && determinant < 1e30;
    for (int i = 0; i < 3; i++) {
        step[i] = stable ? dot(adjugate[i], sum->residual) / determinant : sum->residual[i];
    }
}

/* Rotates `q` by the rotation vector `step`, and returns the step's angle. */
static double rotate_by(double q[4], const double step[3]) {
    double angle = sqrt(dot(step, step)), scale = angle > 0 ? sin(angle / 2) / angle : 0, moved[4];
    multiply(moved, q, (double[4]){scale * step[0], scale * step[1], scale * step[2], cos(angle / 2)});
    double length = sqrt(dot(moved, moved) + moved[3] * moved[3]);
    for (int i = 0; i < 4; i++) {
        q[i] = moved[i] / length;
    }
    return angle;
}

static void find_mean(double mean[4], const double *joint, size_t stride, const mp_mix *mix, double total,
                      bool far_outside, double (*rotvecs)[3]) {
    double step[3] = {0};
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        newton_system sum = {0};
        const double inverse[4] = {-mean[0], -mean[1], -mean[2], mean[3]};
        for (size_t t = 0; t < mix->count; t++) {
            const mp_term *term = &mix->terms[t];
            double relative[4];
            multiply(relative, inverse, joint + term->key * stride);
            for (int i = 0; steps > 0 && i < 3; i++) {
                rotvecs[t][i] -= step[i];
            }
            add_rotation(&sum, rotvecs[t], relative, term->relative_weight / total,
                         steps > 0 && (far_outside || term->relative_weight < 0));
        }
        choose_step(step, &sum);
        if (!(dot(step, step) < DIVERGED) || rotate_by(mean, step) <= CONVERGED) {
            return;
        }
    }
}

void mp_geodesic_mean(double *out, const mp_key_poses *keys, const mp_mix *mix, double (*scratch)[3]) {
    double total = 0, negative = 0;
    for (size_t t = 0; t < mix->count; t++) {
        total += mix->terms[t].relative_weight;
        negative -= fmin(mix->terms[t].relative_weight, 0);
    }
    if (!(total > 1e-12)) {
        return; /* there is no Karcher mean */
    }
    for (size_t i = 0; i < keys->rotating; i++) {
        size_t offset = 4 * (size_t)keys->rotating_joints[i];
        find_mean(out + offset, keys->rotation + offset, 4 * keys->joints, mix, total, negative > total,
                  scratch);
    }
}
