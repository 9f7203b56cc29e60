/* Block principal pivoting (Júdice and Pires, 1994): guess which unknowns are at a bound, solve for the rest,
 * and correct every wrong guess. If that stops helping, correct only the last wrong one, which can't
 * cycle. */
#include "core/motion/bounded.h"

#include <math.h>
#include <stdlib.h>

enum { PATIENCE = 3, MOST_ROUNDS_PER_UNKNOWN = 50 };

typedef enum { FREE, AT_LOW, AT_HIGH } guess;

typedef struct {
    double rhs;
    size_t unknown;
} free_row;

typedef struct {
    const mp_bounded_problem *problem;
    const double *all_rhs;
    double *out, *factors;
    free_row *rows;
    guess *guesses;
} bounded_job;

static double dot(const double *a, const double *b, size_t count) {
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        for (size_t lane = 0; lane < 4; lane++) {
            sums[lane] += a[i + lane] * b[i + lane];
        }
    }
    for (; i < count; i++) {
        sums[0] += a[i] * b[i];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* Solves for the free unknowns by Cholesky factorisation. The factor's diagonal holds reciprocals. */
static void solve_free(double *x, const mp_bounded_problem *problem, free_row *rows, size_t count,
                       double *factor) {
    for (size_t i = 0; i < count; i++) {
        const double *gram = problem->gram + rows[i].unknown * problem->size;
        double *row = factor + i * count;
        for (size_t j = 0; j < i; j++) {
            row[j] = (gram[rows[j].unknown] - dot(row, factor + j * count, j)) * factor[j * count + j];
            rows[i].rhs -= row[j] * rows[j].rhs;
        }
        row[i] = 1 / sqrt(fmax(gram[rows[i].unknown] - dot(row, row, i), 1e-15));
        rows[i].rhs *= row[i];
    }
    for (size_t i = count; i-- > 0;) {
        double value = x[rows[i].unknown] = rows[i].rhs * factor[i * count + i];
        for (size_t j = 0; j < i; j++) {
            rows[j].rhs -= factor[i * count + j] * value;
        }
    }
}

static void solve_guessed(double *x, const mp_bounded_problem *problem, const double *rhs,
                          const guess *guesses, free_row *rows, double *factor) {
    size_t size = problem->size, count = 0;
    for (size_t i = 0; i < size; i++) {
        x[i] = guesses[i] == FREE ? 0 : guesses[i] == AT_LOW ? problem->low[i] : problem->high[i];
    }
    for (size_t i = 0; i < size; i++) {
        if (guesses[i] == FREE) {
            rows[count++] = (free_row){rhs[i] - dot(problem->gram + i * size, x, size), i};
        }
    }
    solve_free(x, problem, rows, count, factor);
}

static guess better_guess(const mp_bounded_problem *problem, const double *x, const double *rhs,
                          guess current, size_t i) {
    if (current == FREE) {
        return x[i] < problem->low[i] ? AT_LOW : x[i] > problem->high[i] ? AT_HIGH : FREE;
    }
    double slope = dot(problem->gram + i * problem->size, x, problem->size) - rhs[i];
    return (current == AT_LOW ? -slope : slope) > 1e-13 * fabs(rhs[i]) && problem->low[i] < problem->high[i]
               ? FREE
               : current;
}

static void solve_one(void *context, size_t index, size_t worker) {
    const bounded_job *job = context;
    const mp_bounded_problem *problem = job->problem;
    size_t size = problem->size, fewest = size + 1, patience = PATIENCE;
    const double *rhs = job->all_rhs + index * size;
    double *x = job->out + index * size;
    guess *guesses = job->guesses + 2 * worker * size, *better = guesses + size;
    for (size_t i = 0; i < size; i++) {
        guesses[i] = FREE;
    }
    for (size_t round = 0; fewest && round < MOST_ROUNDS_PER_UNKNOWN * size; round++) {
        solve_guessed(x, problem, rhs, guesses, job->rows + worker * size,
                      job->factors + worker * size * size);
        size_t wrong = 0, last = 0;
        for (size_t i = 0; i < size; i++) {
            better[i] = better_guess(problem, x, rhs, guesses[i], i);
            wrong += better[i] != guesses[i];
            last = better[i] != guesses[i] ? i : last;
        }
        patience = wrong < fewest ? PATIENCE : patience - (patience > 0);
        fewest = mp_min_size(fewest, wrong);
        for (size_t i = patience ? 0 : last; i <= last; i++) {
            guesses[i] = better[i];
        }
    }
    for (size_t i = 0; i < size; i++) {
        x[i] = fmin(fmax(x[i], problem->low[i]), problem->high[i]);
    }
}

mp_status mp_solve_bounded(const mp_runtime *runtime, double *out, const mp_bounded_problem *problem,
                           size_t count, const double *all_rhs) {
    size_t slots = mp_worker_count(runtime) * problem->size + 1;
    bounded_job job = {problem,
                       all_rhs,
                       out,
                       malloc(slots * (problem->size + 1) * sizeof(double)),
                       malloc(slots * sizeof(free_row)),
                       malloc(2 * slots * sizeof(guess))};
    mp_status status = job.factors && job.rows && job.guesses
                           ? mp_parallel_for(runtime, count, solve_one, &job)
                           : MP_NO_MEMORY;
    free(job.factors);
    free(job.rows);
    free(job.guesses);
    return status;
}
