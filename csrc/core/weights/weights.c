#include "core/weights/weights.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/tasks.h"
#include "core/weights/rows.h"

enum { MOST_BLOCK_COST = 1 << 30, DOUBLES_PER_LINE = 8 };

typedef struct {
    const mp_pad *pad;
    const mp_scheme *scheme;
    const mp_row_kernels *kernels;
    const double *points;
    double *weights;
    size_t count, per_task, per_block;
    double *memory;
    size_t per_worker;
    atomic_bool finite;
} job;

static void weigh_block(job *work, double *memory, size_t first, size_t count) {
    const mp_pad *pad = work->pad;
    const double *points = work->points + first * pad->dims;
    double *local = memory + work->per_worker - count * pad->rank;
    if (!work->kernels->to_frame(local, pad, points, count)) {
        work->finite = false;
        return;
    }
    /* Rows that need no padding are written in place. */
    double *out = work->weights + first * pad->keys, *rows = pad->keys == pad->padded ? out : memory;
    mp_block block = {pad, count, local, rows, memory + count * pad->padded};
    work->scheme->weigh(&block, work->scheme->fit);
    for (size_t i = 0; rows != out && i < count; i++) {
        memcpy(out + i * pad->keys, rows + i * pad->padded, pad->keys * sizeof *out);
    }
    if (!work->scheme->smooths) {
        work->kernels->pin_keys(out, pad, points, count);
    }
}

static void weigh_task(void *context, size_t index, size_t worker) {
    job *work = context;
    size_t end = mp_min_size((index + 1) * work->per_task, work->count);
    for (size_t first = index * work->per_task; first < end; first += work->per_block) {
        size_t count = mp_min_size(work->per_block, end - first);
        weigh_block(work, work->memory + worker * work->per_worker, first, count);
    }
}

mp_status mp_weigh(const mp_runtime *runtime, double *weights, const mp_pad *pad, const mp_scheme *scheme,
                   const double *points, size_t count) {
    if (count == 0) {
        return MP_OK;
    }
    job work = {
        pad, scheme, MP_SIMD_SELECT(mp_rows, runtime->simd), points, weights, .count = count, .finite = true};
    size_t cost = scheme->cost + pad->padded * pad->dims;
    work.per_block = mp_min_size(mp_min_size(MP_BLOCK_POINTS, count), mp_chunks(MOST_BLOCK_COST, cost));
    size_t rows = mp_rows_per_task(runtime, count, cost, pad->keys * sizeof *weights);
    work.per_task = work.per_block * mp_chunks(rows, work.per_block);
    size_t per_point = pad->padded + scheme->scratch_per_point + pad->rank;
    size_t lines = mp_chunks(work.per_block * per_point + scheme->scratch_per_block, DOUBLES_PER_LINE);
    work.per_worker = lines * DOUBLES_PER_LINE;

    size_t tasks = mp_chunks(count, work.per_task), workers = tasks > 1 ? mp_worker_count(runtime) : 1;
    double *memory = malloc((workers * work.per_worker + DOUBLES_PER_LINE) * sizeof *memory);
    if (!memory) {
        return MP_NO_MEMORY;
    }
    work.memory = memory + -((uintptr_t)memory / sizeof *memory) % DOUBLES_PER_LINE;
    mp_status status = mp_parallel_for(runtime, tasks, weigh_task, &work);
    free(memory);
    return status == MP_OK && !work.finite ? MP_BAD_FORMAT : status;
}
