/* The helper joints rotate by Levenberg-Marquardt steps, and the limbs are solved again for each trial. The
 * damping grows with the error (Sugihara, 2011) and no step is rejected, so nearby goals give nearby
 * poses. */
#include "core/motion/goals.h"

#include <string.h>

enum { MOST_STEPS = 400 };

static const double DIFFERENCE_STEP = 1e-7; /* radians, for finite differences */
static const double CONVERGED = 1e-5;       /* radians; a shorter step ends the search */
static const double LEAST_DAMPING = 1e-9;

typedef struct {
    mp_bend *bends;   /* (the longest chain) */
    double *rotvecs;  /* (3 * helpers): a rotation vector for each helper */
    double *step;     /* (3 * helpers) */
    double *errors;   /* (3 * limbs): from each limb's tip to its goal */
    double *jacobian; /* (3 * helpers, 3 * limbs): the Jacobian, transposed */
    double *products; /* (3 * helpers, 3 * helpers): the normal equations' matrix */
} scratch;

mp_limb mp_limb_of(const mp_ik_problem *work, size_t index) {
    const int32_t start = work->starts[index], *ends = work->ends + 3 * index;
    return (mp_limb){work->chains + start, work->hinges + start, (size_t)(work->starts[index + 1] - start),
                     (size_t)ends[0],      (size_t)ends[1],      ends[2] != 0,
                     work->softness};
}

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

/* Applies the helpers' current rotations, solves each limb, and fills `errors`. */
static void attempt(double *errors, const mp_figure *figure, const mp_ik_problem *work, const mp_goal *goals,
                    const scratch *buffers) {
    for (int32_t i = 0; i < work->starts[work->limb_count]; i++) {
        figure->rotation[work->chains[i]] = figure->original[work->chains[i]];
    }
    for (size_t i = 0; i < work->helper_count; i++) {
        int32_t node = work->helpers[i];
        mp_quat rotation = mp_quat_from_rotvec(((const mp_vec3 *)buffers->rotvecs)[i]);
        figure->rotation[node] = mp_quat_multiply(figure->original[node], rotation);
    }
    for (size_t i = 0; i < work->limb_count; i++) {
        mp_limb limb = mp_limb_of(work, i);
        mp_limb_reach(figure, &limb, goals[i], buffers->bends);
    }
    for (size_t i = 0; work->helper_count && i < work->limb_count; i++) {
        mp_limb limb = mp_limb_of(work, i);
        ((mp_vec3 *)errors)[i] = mp_vec3_sub(goals[i].point, mp_limb_tip(figure, &limb));
    }
}

/* Solves in place by Cholesky factorisation. Only the lower triangle of `matrix` is used. */
static void solve(double *vector, double *matrix, size_t size) {
    for (size_t i = 0; i < size; i++) {
        double *row = matrix + i * size;
        for (size_t j = 0; j < i; j++) {
            row[j] = (row[j] - dot(row, matrix + j * size, j)) / matrix[j * size + j];
        }
        row[i] = sqrt(row[i] - dot(row, row, i));
        vector[i] = (vector[i] - dot(row, vector, i)) / row[i];
    }
    for (size_t i = size; i-- > 0;) {
        vector[i] /= matrix[i * size + i];
        for (size_t j = 0; j < i; j++) {
            vector[j] -= matrix[i * size + j] * vector[i];
        }
    }
}

static void choose_step(const mp_figure *figure, const mp_ik_problem *work, const mp_goal *goals,
                        const scratch *buffers, double error) {
    const size_t size = 3 * work->helper_count, rows = 3 * work->limb_count;
    for (size_t i = 0; i < size; i++) {
        double *jacobian = buffers->jacobian + i * rows, original = buffers->rotvecs[i],
               lever = work->levers[i / 3];
        buffers->rotvecs[i] += DIFFERENCE_STEP;
        attempt(jacobian, figure, work, goals, buffers);
        buffers->rotvecs[i] = original;
        for (size_t row = 0; row < rows; row++) {
            jacobian[row] = (buffers->errors[row] - jacobian[row]) / DIFFERENCE_STEP;
        }
        buffers->step[i] = dot(jacobian, buffers->errors, rows);
        for (size_t j = 0; j <= i; j++) {
            buffers->products[i * size + j] = dot(jacobian, buffers->jacobian + j * rows, rows);
        }
        /* This damping bounds how fast the Jacobian changes, so that a fully extended limb doesn't jitter. */
        buffers->products[i * size + i] +=
            lever * (error * (double)work->helper_count + LEAST_DAMPING * lever);
    }
    solve(buffers->step, buffers->products, size);
}

static void search(const mp_figure *figure, const mp_ik_problem *work, const mp_goal *goals,
                   const scratch *buffers) {
    const size_t size = 3 * work->helper_count;
    memset(buffers->rotvecs, 0, size * sizeof *buffers->rotvecs);
    attempt(buffers->errors, figure, work, goals, buffers);
    for (int step = 0; size && step < MOST_STEPS; step++) {
        double error = sqrt(dot(buffers->errors, buffers->errors, 3 * work->limb_count));
        if (error <= work->tolerance) {
            return;
        }
        choose_step(figure, work, goals, buffers, error);
        double length = sqrt(dot(buffers->step, buffers->step, size));
        for (size_t i = 0; isfinite(length) && i < size; i++) {
            buffers->rotvecs[i] += buffers->step[i];
        }
        attempt(buffers->errors, figure, work, goals, buffers);
        if (!(length > CONVERGED)) {
            return;
        }
    }
}

static size_t bend_count(const mp_ik_problem *work) {
    return (size_t)work->starts[work->limb_count] + 1;
}

size_t mp_reach_scratch(const mp_ik_problem *work) {
    const size_t size = 3 * work->helper_count, rows = 3 * work->limb_count;
    return bend_count(work) * sizeof(mp_bend) + (size + 1) * (size + rows + 1) * sizeof(double);
}

void mp_reach_frame(const mp_figure *figure, const mp_ik_problem *work, const mp_goal *goals, void *memory) {
    const size_t size = 3 * work->helper_count, rows = 3 * work->limb_count;
    scratch buffers = {memory, .rotvecs = (double *)((mp_bend *)memory + bend_count(work))};
    buffers.step = buffers.rotvecs + size, buffers.errors = buffers.step + size;
    buffers.jacobian = buffers.errors + rows, buffers.products = buffers.jacobian + size * rows;
    search(figure, work, goals, &buffers);
}
