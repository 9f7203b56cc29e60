/* The helpers turn by Levenberg-Marquardt steps, with the limbs solved afresh for each trial. The damping
 * goes with the miss (Sugihara, 2011) and no step is ever refused, so near goals give near poses. */
#include "core/motion/goals.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 400, LIMBS_PER_TASK = 256 };

static const double NUDGE = 1e-7;   /* radians, for slopes */
static const double SETTLED = 1e-5; /* radians in a step */
static const double LEAST_DAMPING = 1e-9;

typedef struct {
    mp_bend *bends;   /* (the longest line) */
    double *turns;    /* (3 helpers) as rotation vectors */
    double *step;     /* likewise */
    double *misses;   /* (3 limbs) */
    double *slopes;   /* (3 helpers, 3 limbs) */
    double *products; /* (3 helpers, 3 helpers) */
} scratch;

typedef struct {
    const mp_reaching *work;
    double *rotation;
    size_t frames_per_task;
    mp_bend *bends;
    double *numbers;
    size_t bends_per_worker, numbers_per_worker;
} job;

static mp_limb limb_of(const mp_reaching *work, size_t index) {
    const int32_t start = work->starts[index], *ends = work->ends + 2 * index;
    return (mp_limb){work->lines + start, work->hinges + start, (size_t)(work->starts[index + 1] - start),
                     (size_t)ends[0], (size_t)ends[1]};
}

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

/* Poses the figure with the helpers' present turns, and fills `misses`. */
static void attempt(double *misses, const mp_figure *figure, const mp_reaching *work, const mp_vec3 *goals,
                    const scratch *own) {
    for (int32_t i = 0; i < work->starts[work->limb_count]; i++) {
        figure->rotation[work->lines[i]] = figure->original[work->lines[i]];
    }
    for (size_t i = 0; i < work->helper_count; i++) {
        int32_t node = work->helpers[i];
        mp_quat turn = mp_quat_of_vector(((const mp_vec3 *)own->turns)[i]);
        figure->rotation[node] = mp_quat_multiply(figure->original[node], turn);
    }
    for (size_t i = 0; i < work->limb_count; i++) {
        mp_limb limb = limb_of(work, i);
        mp_limb_reach(figure, &limb, goals[i], own->bends);
    }
    for (size_t i = 0; work->helper_count && i < work->limb_count; i++) {
        mp_limb limb = limb_of(work, i);
        ((mp_vec3 *)misses)[i] = mp_vec3_sub(goals[i], mp_limb_tip(figure, &limb));
    }
}

/* Solves in place, by Cholesky's factors. Only the lower triangle of `matrix` is used. */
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

static void choose_step(const mp_figure *figure, const mp_reaching *work, const mp_vec3 *goals,
                        const scratch *own, double miss) {
    const size_t size = 3 * work->helper_count, rows = 3 * work->limb_count;
    for (size_t i = 0; i < size; i++) {
        double *slopes = own->slopes + i * rows, turn = own->turns[i], lever = work->levers[i / 3];
        own->turns[i] += NUDGE;
        attempt(slopes, figure, work, goals, own);
        own->turns[i] = turn;
        for (size_t row = 0; row < rows; row++) {
            slopes[row] = (own->misses[row] - slopes[row]) / NUDGE;
        }
        own->step[i] = dot(slopes, own->misses, rows);
        for (size_t j = 0; j <= i; j++) {
            own->products[i * size + j] = dot(slopes, own->slopes + j * rows, rows);
        }
        /* This bounds how fast the slopes change, so that a limb at full stretch doesn't shake. */
        own->products[i * size + i] += lever * (miss * (double)work->helper_count + LEAST_DAMPING * lever);
    }
    solve(own->step, own->products, size);
}

static void reach_in_frame(const mp_figure *figure, const mp_reaching *work, const mp_vec3 *goals,
                           const scratch *own) {
    const size_t size = 3 * work->helper_count;
    memset(own->turns, 0, size * sizeof *own->turns);
    attempt(own->misses, figure, work, goals, own);
    for (int step = 0; size && step < MOST_STEPS; step++) {
        double miss = sqrt(dot(own->misses, own->misses, 3 * work->limb_count));
        if (miss <= work->tolerance) {
            return;
        }
        choose_step(figure, work, goals, own, miss);
        double length = sqrt(dot(own->step, own->step, size));
        for (size_t i = 0; isfinite(length) && i < size; i++) {
            own->turns[i] += own->step[i];
        }
        attempt(own->misses, figure, work, goals, own);
        if (!(length > SETTLED)) {
            return;
        }
    }
}

static void reach_task(void *context, size_t index, size_t worker) {
    const job *all = context;
    const mp_reaching *work = all->work;
    const size_t size = 3 * work->helper_count, rows = 3 * work->limb_count, nodes = work->poses.nodes;
    scratch own = {all->bends + worker * all->bends_per_worker,
                   .turns = all->numbers + worker * all->numbers_per_worker};
    own.step = own.turns + size, own.misses = own.step + size;
    own.slopes = own.misses + rows, own.products = own.slopes + size * rows;
    const size_t end = mp_min_size((index + 1) * all->frames_per_task, work->poses.frames);
    for (size_t frame = index * all->frames_per_task; frame < end; frame++) {
        const size_t at = frame * nodes;
        const mp_figure figure = {(const mp_vec3 *)work->poses.translation + at,
                                  (const mp_vec3 *)work->poses.scale + at, (mp_quat *)all->rotation + at,
                                  (const mp_quat *)work->poses.rotation + at};
        memcpy(figure.rotation, figure.original, nodes * sizeof *figure.rotation);
        reach_in_frame(&figure, work, work->goals + frame * work->limb_count, &own);
    }
}

mp_status mp_reach_goals(const mp_runtime *runtime, double *rotation, const mp_reaching *work) {
    const size_t size = 3 * work->helper_count, rows = 3 * work->limb_count;
    job all = {work, rotation, 1 + LIMBS_PER_TASK / (1 + work->limb_count * (1 + size * size / 4)),
               .bends_per_worker = (size_t)work->starts[work->limb_count] + 1,
               .numbers_per_worker = (size + 1) * (size + rows + 1)};
    const size_t tasks = mp_chunks(work->poses.frames, all.frames_per_task);
    const size_t workers = tasks > 1 ? mp_worker_count(runtime) : 1;
    all.bends = malloc(workers * all.bends_per_worker * sizeof *all.bends);
    all.numbers = malloc(workers * all.numbers_per_worker * sizeof *all.numbers);
    mp_status status =
        all.bends && all.numbers ? mp_parallel_for(runtime, tasks, reach_task, &all) : MP_NO_MEMORY;
    free(all.bends);
    free(all.numbers);
    return status;
}
