/* Dividing a deformer's blocks and frames among threads. */
#include "core/deform/blocks.h"

#include "core/base/platform.h"
#include "core/base/vector.h"

/* Work is counted as (vertices + deltas) * frames. A task has enough to be worth handing to a thread. */
enum { WORK_PER_TASK = 1 << 14, MOST_FRAMES_PER_TASK = 64, BONES_PER_TASK = 512 };

/* A result this large would not stay in the cache anyway, so it is written with non-temporal stores. */
enum { STREAM_FROM_BYTES = 1 << 25 };

typedef struct {
    mp_simd simd;
    const mp_deformer *deformer;
    float *out;
    const float *matrices, *morphs, *offsets;
    mp_dual_bone *dual_bones; /* (frames, bones), if the skin needs them */
    float *grouped_morphs;    /* (groups, targets, group_frames) */
    size_t group_frames, frames, frames_per_task, blocks_per_task, tasks_per_frame;
} deform_job;

static mp_block_frames locate(const deform_job *job, size_t block, size_t frame) {
    const mp_deformer *deformer = job->deformer;
    return (mp_block_frames){
        .deformer = deformer,
        .block = block,
        .morphs = job->morphs + frame * deformer->targets,
        .matrices = job->matrices ? job->matrices + 16 * frame * deformer->bones : NULL,
        .dual_bones = job->dual_bones ? job->dual_bones + frame * deformer->bones : NULL,
        .out = job->out + 3 * frame * deformer->vertices + block * MP_BLOCK_FLOATS,
        .stream = 3 * sizeof(float) * job->frames * deformer->vertices >= STREAM_FROM_BYTES,
    };
}

static void deform_group(const deform_job *job, float *shapes, size_t block, size_t first, size_t frames) {
    const mp_block *starts = &job->deformer->blocks[block];
    const float *base = job->deformer->base + block * MP_BLOCK_FLOATS;
    const mp_sparse_kernels *sparse = MP_SIMD_SELECT(mp_sparse_kernel, job->simd);
    bool rows = starts[0].row < starts[1].row, slices = starts[0].slice < starts[1].slice;
    mp_block_frames group = locate(job, block, first);
    if (slices && frames == 1) {
        sparse->add_one(shapes, &group);
    } else if (slices) {
        sparse->add_many(shapes, &group, job->grouped_morphs + first * job->deformer->targets);
    }
    if (rows) {
        MP_SIMD_SELECT(mp_dense_kernel, job->simd)->add(shapes, slices ? shapes : base, &group, frames);
    }
    mp_block_frames at[MP_MOST_FRAMES];
    const float *morphed[MP_MOST_FRAMES];
    for (size_t frame = 0; frame < frames; frame++) {
        float *shape = shapes + frame * MP_SHAPE_STRIDE;
        at[frame] = locate(job, block, first + frame);
        morphed[frame] = rows || slices ? shape : base;
        if (job->offsets) {
            const float *offsets = job->offsets + (at[frame].out - job->out);
            for (size_t i = 0, end = 3 * mp_block_size(job->deformer, block); i < end; i++) {
                shape[i] = morphed[frame][i] + offsets[i];
            }
            morphed[frame] = shape;
        }
    }
    MP_SIMD_SELECT(mp_skin_kernel, job->simd)->skin(at, morphed, frames);
}

static void deform_task(void *context, size_t index, size_t worker) {
    (void)worker;
    const deform_job *job = context;
    _Alignas(64) float shapes[MP_MOST_FRAMES * MP_SHAPE_STRIDE];
    size_t first_block = index % job->tasks_per_frame * job->blocks_per_task;
    size_t first_frame = index / job->tasks_per_frame * job->frames_per_task;
    size_t end_block = mp_min_size(first_block + job->blocks_per_task, job->deformer->block_count);
    size_t end_frame = mp_min_size(first_frame + job->frames_per_task, job->frames);
    for (size_t block = first_block; block < end_block; block++) {
        for (size_t frame = first_frame; frame < end_frame;) {
            size_t frames = end_frame - frame >= job->group_frames ? job->group_frames : 1;
            deform_group(job, shapes, block, frame, frames);
            frame += frames;
        }
    }
    mp_finish_streaming();
}

static void group_morphs(const deform_job *job, size_t grouped_frames) {
    size_t targets = job->deformer->targets;
    for (size_t frame = 0; frame < grouped_frames; frame++) {
        size_t lane = frame % job->group_frames;
        for (size_t target = 0; target < targets; target++) {
            job->grouped_morphs[(frame - lane) * targets + target * job->group_frames + lane] =
                job->morphs[frame * targets + target];
        }
    }
}

static void prepare_duals(void *context, size_t index, size_t worker) {
    (void)worker;
    const deform_job *job = context;
    size_t end = mp_min_size((index + 1) * BONES_PER_TASK, job->frames * job->deformer->bones);
    for (size_t bone = index * BONES_PER_TASK; bone < end; bone++) {
        job->dual_bones[bone] = mp_dual_bone_of(job->matrices + 16 * bone);
    }
}

static mp_status run(const mp_runtime *runtime, deform_job *job) {
    size_t frames = job->frames, bones = frames * job->deformer->bones;
    size_t grouped_frames = frames - frames % job->group_frames;
    if (job->deformer->blocks[job->deformer->block_count].step && grouped_frames) {
        job->grouped_morphs =
            mp_aligned_alloc(grouped_frames * job->deformer->targets * sizeof *job->grouped_morphs);
        if (!job->grouped_morphs) {
            return MP_NO_MEMORY;
        }
        group_morphs(job, grouped_frames);
    }
    if (job->deformer->has_duals && job->matrices) {
        job->dual_bones = mp_aligned_alloc(bones * sizeof *job->dual_bones);
        mp_status status =
            job->dual_bones ? mp_parallel_for(runtime, mp_chunks(bones, BONES_PER_TASK), prepare_duals, job)
                            : MP_NO_MEMORY;
        if (status != MP_OK) {
            return status;
        }
    }
    return mp_parallel_for(runtime, job->tasks_per_frame * mp_chunks(frames, job->frames_per_task),
                           deform_task, job);
}

mp_status mp_deform(const mp_runtime *runtime, float *out, const mp_deformer *deformer,
                    const mp_deformation *how) {
    if (!how->frames || !deformer->vertices) {
        return MP_OK;
    }
    deform_job job = {runtime->simd,
                      deformer,
                      out,
                      how->matrices,
                      how->morphs,
                      how->offsets,
                      .group_frames = MP_SIMD_SELECT(mp_sparse_kernel, runtime->simd)->frames,
                      .frames = how->frames,
                      .frames_per_task = mp_min_size(how->frames, MOST_FRAMES_PER_TASK)};
    const mp_block *totals = &deformer->blocks[deformer->block_count];
    size_t work = deformer->vertices + MP_SLICE_VERTICES * totals->step + totals->row_float / 3;
    job.blocks_per_task = mp_chunks(WORK_PER_TASK, work / deformer->block_count * job.frames_per_task);
    job.tasks_per_frame = mp_chunks(deformer->block_count, job.blocks_per_task);
    mp_status status = run(runtime, &job);
    mp_aligned_free(job.dual_bones);
    mp_aligned_free(job.grouped_morphs);
    return status;
}
