/* Sharing out a deformer's blocks and frames among threads. */
#include "core/deform/blocks.h"

/* Tasks are sized in vertices and moves, times frames: large enough to be worth handing to a thread. */
enum { WORK_PER_TASK = 1 << 14, MOST_FRAMES_PER_TASK = 64 };

typedef struct {
    mp_simd simd;
    const mp_deformer *deformer;
    float *out;
    const float *matrices, *morphs;
    size_t frames, frames_per_task, blocks_per_task, tasks_per_frame;
} deform_job;

static mp_block_frames locate(const deform_job *job, size_t block, size_t frame) {
    const mp_deformer *deformer = job->deformer;
    return (mp_block_frames){
        .deformer = deformer,
        .block = block,
        .morphs = job->morphs + frame * deformer->targets,
        .matrices = job->matrices + 16 * frame * deformer->bones,
        .out = job->out + 3 * frame * deformer->vertices + block * MP_BLOCK_FLOATS,
    };
}

static void deform_group(const deform_job *job, float *shapes, size_t block, size_t first, size_t frames) {
    const mp_block *starts = &job->deformer->blocks[block];
    const float *base = job->deformer->base + block * MP_BLOCK_FLOATS;
    const mp_morph_kernels *morph = MP_SIMD_SELECT(mp_morph_kernel, job->simd);
    bool rows = starts[0].row < starts[1].row, scatters = starts[0].scatter < starts[1].scatter;
    if (rows) {
        mp_block_frames at = locate(job, block, first);
        morph->add_rows(shapes, &at, frames);
    }
    morph = frames == 1 ? &mp_morph_kernel_baseline : morph;
    for (size_t frame = 0; scatters && frame < frames; frame += morph->scatter_frames) {
        mp_block_frames at = locate(job, block, first + frame);
        float *shape = shapes + frame * MP_SHAPE_STRIDE;
        morph->add_scatters(shape, rows ? shape : base, &at);
    }
    for (size_t frame = 0; frame < frames; frame++) {
        mp_block_frames at = locate(job, block, first + frame);
        MP_SIMD_SELECT(mp_skin_kernel, job->simd)
            ->skin(&at, rows || scatters ? shapes + frame * MP_SHAPE_STRIDE : base);
    }
}

static void deform_task(void *context, size_t index, size_t worker) {
    (void)worker;
    const deform_job *job = context;
    _Alignas(64) float shapes[MP_FRAME_GROUP * MP_SHAPE_STRIDE] = {0};
    size_t first_block = index % job->tasks_per_frame * job->blocks_per_task;
    size_t first_frame = index / job->tasks_per_frame * job->frames_per_task;
    size_t end_block = mp_min_size(first_block + job->blocks_per_task, job->deformer->block_count);
    size_t end_frame = mp_min_size(first_frame + job->frames_per_task, job->frames);
    for (size_t block = first_block; block < end_block; block++) {
        for (size_t frame = first_frame; frame < end_frame;) {
            size_t frames = end_frame - frame >= MP_FRAME_GROUP ? MP_FRAME_GROUP : 1;
            deform_group(job, shapes, block, frame, frames);
            frame += frames;
        }
    }
}

mp_status mp_deform(const mp_runtime *runtime, float *out, const mp_deformer *deformer, size_t frames,
                    const float *matrices, const float *morphs) {
    if (!frames || !deformer->vertices) {
        return MP_OK;
    }
    const mp_block *totals = &deformer->blocks[deformer->block_count];
    size_t work_per_block =
        (deformer->vertices + totals->move + totals->row_float / 3) / deformer->block_count;
    deform_job job = {runtime->simd,
                      deformer,
                      out,
                      matrices,
                      morphs,
                      frames,
                      .frames_per_task = mp_min_size(frames, MOST_FRAMES_PER_TASK)};
    job.blocks_per_task = mp_chunks(WORK_PER_TASK, work_per_block * job.frames_per_task);
    job.tasks_per_frame = mp_chunks(deformer->block_count, job.blocks_per_task);
    return mp_parallel_for(runtime, job.tasks_per_frame * mp_chunks(frames, job.frames_per_task), deform_task,
                           &job);
}
