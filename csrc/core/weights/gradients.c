#include "core/weights/gradients.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/tasks.h"

/* One point and its scratch. "The frame" is that of mp_pad. */
typedef struct {
    const mp_pad *pad;
    double *point;   /* (rank) in the frame */
    double *squares; /* (padded): its squared distance to each key */
    double *slopes;  /* (rank, padded): the weights' gradients in the frame, to fill */
} query;

typedef struct {
    void (*differentiate)(const query *at, const void *fit);
    const void *fit;
    const double *centers; /* (rank, padded) */
    const mp_pad *pad;
    const double *points;
    double *gradients, *scratch;
    size_t count, per_task, per_worker;
} job;

/* Let g be the gradient of the logarithm of a key's unnormalised weight. Its weight w then has the gradient w
 * (g - the weighted mean of g). Each g is taken relative to the nearest key's, which is huge near that key
 * and would otherwise cause cancellation. */
static void inverse_distance(const query *at, const void *fit) {
    const mp_pad *pad = at->pad;
    const double power = *(const double *)fit;
    size_t nearest = 0;
    for (size_t k = 1; k < pad->keys; k++) {
        nearest = at->squares[k] < at->squares[nearest] ? k : nearest;
    }
    const double least = at->squares[nearest];
    if (!(least > 1e-300 && isfinite(least))) {
        return;
    }
    for (size_t r = 0; r < pad->rank; r++) {
        const double *sites = pad->local + r * pad->padded,
                     nearest_term = (at->point[r] - sites[nearest]) / least;
        for (size_t k = 0; k < pad->keys; k++) {
            at->slopes[r * pad->padded + k] =
                power * (nearest_term - (at->point[r] - sites[k]) / at->squares[k]);
        }
    }
    double *unnormalised = at->squares, total = 0;
    for (size_t k = 0; k < pad->keys; k++) {
        unnormalised[k] = power == 2 ? least / unnormalised[k] : pow(least / unnormalised[k], power / 2);
        total += unnormalised[k];
    }
    for (double *slopes = at->slopes; slopes < at->slopes + pad->rank * pad->padded; slopes += pad->padded) {
        double mean = 0;
        for (size_t k = 0; k < pad->keys; k++) {
            mean += unnormalised[k] * slopes[k];
        }
        for (size_t k = 0; k < pad->keys; k++) {
            slopes[k] = unnormalised[k] / total * (slopes[k] - mean / total);
        }
    }
}

/* The kernel's derivative with respect to the distance, divided by the distance. */
static double kernel_rate(const mp_radial_fit *fit, double squared) {
    const double stretch = fit->sharpness * fit->sharpness;
    switch (fit->kernel) {
    case MP_THIN_PLATE:
        return squared > 0 ? -log(squared) - 1 : 0;
    case MP_CUBIC_KERNEL:
        return -3 * sqrt(squared);
    case MP_GAUSSIAN:
        return 2 * stretch * exp(-stretch * squared);
    case MP_MULTIQUADRIC:
        return stretch / sqrt(1 + stretch * squared);
    default:
        return squared > 1e-28 ? 1 / sqrt(squared) : 0; /* anything nearer is on the key */
    }
}

static void radial(const query *at, const void *radial_fit) {
    const mp_radial_fit *fit = radial_fit;
    const size_t keys = at->pad->keys, rank = at->pad->rank, padded = at->pad->padded;
    double *rates = at->squares;
    for (size_t k = 0; k < keys; k++) {
        rates[k] = kernel_rate(fit, at->squares[k]);
    }
    for (size_t r = 0; r < rank; r++) {
        for (size_t first = 0; first < padded; first += MP_KEY_PADDING) {
            const double *panel = fit->panels + first * (keys + 1 + rank);
            double sums[MP_KEY_PADDING];
            memcpy(sums, panel + (keys + 1 + r) * MP_KEY_PADDING, sizeof sums);
            for (size_t k = 0; k < keys; k++) {
                const double term = rates[k] * (at->point[r] - fit->centers[r * padded + k]);
                for (size_t lane = 0; lane < MP_KEY_PADDING; lane++) {
                    sums[lane] += term * panel[k * MP_KEY_PADDING + lane];
                }
            }
            memcpy(at->slopes + r * padded + first, sums, sizeof sums);
        }
    }
}

static void enter_frame(const query *at, const double *centers, const double *point) {
    const mp_pad *pad = at->pad;
    memset(at->squares, 0, (1 + pad->rank) * pad->padded * sizeof(double)); /* and the slopes */
    for (size_t r = 0; r < pad->rank; r++) {
        at->point[r] = 0;
        for (size_t d = 0; d < pad->dims; d++) {
            at->point[r] += pad->axes[r * pad->dims + d] * (pad->scale * point[d] - pad->origin[d]);
        }
        for (size_t k = 0; k < pad->keys; k++) {
            const double offset = at->point[r] - centers[r * pad->padded + k];
            at->squares[k] += offset * offset;
        }
    }
}

static void gradients_task(void *context, size_t index, size_t worker) {
    const job *work = context;
    const mp_pad *pad = work->pad;
    double *scratch = work->scratch + worker * work->per_worker;
    const query at = {pad, scratch, scratch + pad->rank, scratch + pad->rank + pad->padded};
    const size_t end = mp_min_size((index + 1) * work->per_task, work->count);
    for (size_t i = index * work->per_task; i < end; i++) {
        enter_frame(&at, work->centers, work->points + i * pad->dims);
        work->differentiate(&at, work->fit);
        double *out = work->gradients + i * pad->keys * pad->dims;
        for (size_t k = 0; k < pad->keys; k++) {
            for (size_t d = 0; d < pad->dims; d++) {
                double sum = 0;
                for (size_t r = 0; r < pad->rank; r++) {
                    sum += at.slopes[r * pad->padded + k] * pad->axes[r * pad->dims + d];
                }
                out[k * pad->dims + d] = pad->scale * sum;
            }
        }
    }
}

static mp_status run(const mp_runtime *runtime, job *work, size_t cost) {
    const mp_pad *pad = work->pad;
    work->per_task = mp_rows_per_task(runtime, work->count, cost, pad->keys * pad->dims * sizeof(double));
    work->per_worker = (1 + pad->rank) * (pad->padded + 8);
    work->scratch = malloc(mp_worker_count(runtime) * work->per_worker * sizeof(double));
    const size_t tasks = mp_chunks(work->count, work->per_task);
    mp_status status = work->scratch ? mp_parallel_for(runtime, tasks, gradients_task, work) : MP_NO_MEMORY;
    free(work->scratch);
    return status;
}

mp_status mp_inverse_distance_gradients(const mp_runtime *runtime, double *gradients, const mp_pad *pad,
                                        double power, const double *points, size_t count) {
    job work = {inverse_distance, &power, pad->local, pad, points, gradients, .count = count};
    return run(runtime, &work, 32 * pad->padded * pad->dims);
}

mp_status mp_radial_gradients(const mp_runtime *runtime, double *gradients, const mp_pad *pad,
                              const mp_radial_fit *fit, const double *points, size_t count) {
    job work = {radial, fit, fit->centers, pad, points, gradients, .count = count};
    return run(runtime, &work, (pad->keys + 32) * pad->padded * pad->dims);
}
