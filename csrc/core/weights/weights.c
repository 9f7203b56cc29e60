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
    mp_simd simd;
    const double *points;
    double *weights;
    size_t count, per_task, per_block;
    double *memory;
    size_t per_worker;
    atomic_bool finite;
} job;

size_t mp_weigh_scratch(const mp_pad *pad, const mp_scheme *scheme, size_t count) {
    return count * (pad->padded + scheme->scratch_per_point + pad->rank) + scheme->scratch_per_block;
}

bool mp_weigh_block(mp_simd simd, double *weights, const mp_pad *pad, const mp_scheme *scheme,
                    const double *points, size_t count, double *scratch) {
    const mp_row_kernels *kernels = MP_SIMD_SELECT(mp_rows, simd);
    double *local = scratch + mp_weigh_scratch(pad, scheme, count) - count * pad->rank;
    if (!kernels->to_frame(local, pad, points, count)) {
        return false;
    }
    double *rows =
        pad->keys == pad->padded ? weights : scratch; /* with no padding, they are written in place */
    scheme->weigh(&(mp_block){pad, count, local, rows, scratch + count * pad->padded}, scheme->fit);
    for (size_t i = 0; rows != weights && i < count; i++) {
        memcpy(weights + i * pad->keys, rows + i * pad->padded, pad->keys * sizeof *weights);
    }
    if (!scheme->smooths) {
        kernels->pin_keys(weights, pad, points, count);
    }
    return true;
}

static void weigh_task(void *context, size_t index, size_t worker) {
    job *work = context;
    const mp_pad *pad = work->pad;
    size_t end = mp_min_size((index + 1) * work->per_task, work->count);
    for (size_t first = index * work->per_task; first < end; first += work->per_block) {
        if (!mp_weigh_block(work->simd, work->weights + first * pad->keys, pad, work->scheme,
                            work->points + first * pad->dims, mp_min_size(work->per_block, end - first),
                            work->memory + worker * work->per_worker)) {
            work->finite = false;
        }
    }
}

mp_status mp_weigh(const mp_runtime *runtime, double *weights, const mp_pad *pad, const mp_scheme *scheme,
                   const double *points, size_t count) {
    if (count == 0) {
        return MP_OK;
    }
    job work = {pad, scheme, runtime->simd, points, weights, .count = count, .finite = true};
    size_t cost = scheme->cost + pad->padded * pad->dims;
    work.per_block = mp_min_size(mp_min_size(MP_BLOCK_POINTS, count), mp_chunks(MOST_BLOCK_COST, cost));
    size_t rows = mp_rows_per_task(runtime, count, cost, pad->keys * sizeof *weights);
    work.per_task = work.per_block * mp_chunks(rows, work.per_block);
    size_t lines = mp_chunks(mp_weigh_scratch(pad, scheme, work.per_block), DOUBLES_PER_LINE);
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
