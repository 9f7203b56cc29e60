#include "core/raster/shading/mipmap.h"

#include <stdlib.h>
#include <string.h>

enum { TEXELS_PER_TASK = 1 << 16 };

typedef struct {
    mp_mipmap *mipmap;
    const uint8_t *pixels;
    const mp_mip_level *level;
    size_t rows_per_task;
} level_job;

/* Row -1 and column -1 are the border. */
static uint32_t *row_of(mp_mipmap *mipmap, const mp_mip_level *level, ptrdiff_t row) {
    return mipmap->texels + level->start + (row + 1) * level->pitch + 1;
}

/* The position of the centre of texel `index` of `count`, in a row of `finer` texels. It is in 256ths of a
 * texel from the first one's centre. */
static size_t position_among(size_t index, size_t count, size_t finer) {
    return ((2 * index + 1) * finer * 128 + count / 2) / count - 128;
}

static uint32_t bilinear(const uint32_t *top, const uint32_t *bottom, uint32_t across, uint32_t down) {
    uint32_t texel = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        uint32_t upper = (top[0] >> shift & 255) * (256 - across) + (top[1] >> shift & 255) * across;
        uint32_t lower = (bottom[0] >> shift & 255) * (256 - across) + (bottom[1] >> shift & 255) * across;
        texel |= (upper * (256 - down) + lower * down + (1 << 15)) >> 16 << shift;
    }
    return texel;
}

static void shrink_row(mp_mipmap *mipmap, const mp_mip_level *level, size_t row) {
    const mp_mip_level *finer = level - 1;
    size_t down = position_among(row, level->height, finer->height);
    const uint32_t *top = row_of(mipmap, finer, (ptrdiff_t)(down / 256)), *bottom = top + finer->pitch;
    uint32_t *out = row_of(mipmap, level, (ptrdiff_t)row);
    size_t width = level->width, finer_width = finer->width;
    if (finer_width == 2 * width) { /* the same result, in a loop that compilers vectorise */
        for (size_t x = 0; x < width; x++) {
            out[x] = bilinear(top + 2 * x, bottom + 2 * x, 128, down % 256);
        }
        return;
    }
    for (size_t x = 0; x < width; x++) {
        size_t across = position_among(x, width, finer_width);
        out[x] = bilinear(top + across / 256, bottom + across / 256, across % 256, down % 256);
    }
}

static void fill_rows(void *context, size_t index, size_t worker) {
    (void)worker;
    const level_job *job = context;
    const mp_mip_level *level = job->level;
    size_t first = index * job->rows_per_task, width = level->width;
    bool repeats = job->mipmap->wrap[0] == MP_REPEAT;
    for (size_t row = first; row < mp_min_size(first + job->rows_per_task, level->height); row++) {
        uint32_t *out = row_of(job->mipmap, level, (ptrdiff_t)row);
        if (level == job->mipmap->levels) {
            memcpy(out, job->pixels + 4 * width * row, 4 * width);
        } else {
            shrink_row(job->mipmap, level, row);
        }
        out[-1] = out[repeats ? width - 1 : 0];
        out[width] = out[repeats ? 0 : width - 1];
    }
}

static mp_status fill_level(const mp_runtime *runtime, mp_mipmap *mipmap, const mp_mip_level *level,
                            const uint8_t *pixels) {
    level_job job = {mipmap, pixels, level, TEXELS_PER_TASK / level->width};
    mp_status status = mp_parallel_for(runtime, mp_chunks(level->height, job.rows_per_task), fill_rows, &job);
    const uint32_t *top = row_of(mipmap, level, 0), *bottom = row_of(mipmap, level, level->height - 1);
    bool repeats = mipmap->wrap[1] == MP_REPEAT;
    size_t bytes = level->pitch * sizeof *top;
    memcpy(row_of(mipmap, level, -1) - 1, (repeats ? bottom : top) - 1, bytes);
    memcpy(row_of(mipmap, level, level->height) - 1, (repeats ? top : bottom) - 1, bytes);
    return status;
}

/* Returns how many texels the levels hold. */
static size_t plan_levels(mp_mipmap *mipmap, int32_t width, int32_t height) {
    int32_t total = 0;
    for (;; mipmap->last_level++) {
        mipmap->levels[mipmap->last_level] = (mp_mip_level){total, width + 2, width, height};
        total += (width + 2) * (height + 2);
        if (width == 1 && height == 1) {
            return (size_t)total;
        }
        width = width > 1 ? width / 2 : 1;
        height = height > 1 ? height / 2 : 1;
    }
}

mp_status mp_mipmap_new(const mp_runtime *runtime, mp_mipmap **result, const mp_texture *texture) {
    mp_mipmap plan = {.wrap = {texture->wrap[0], texture->wrap[1]}, .nearest = texture->nearest};
    size_t count = plan_levels(&plan, (int32_t)texture->width, (int32_t)texture->height);
    size_t spare = 4; /* each pair of texels is read as four */
    mp_mipmap *mipmap = *result = calloc(1, sizeof plan + (count + spare) * sizeof *mipmap->texels);
    if (!mipmap) {
        return MP_NO_MEMORY;
    }
    *mipmap = plan;
    mp_status status = MP_OK;
    for (int32_t level = 0; level <= plan.last_level && status == MP_OK; level++) {
        status = fill_level(runtime, mipmap, &mipmap->levels[level], texture->pixels);
    }
    if (status != MP_OK) {
        free(mipmap);
        *result = NULL;
    }
    return status;
}
