#include "core/raster/draw.h"

#include <stdlib.h>

#include "core/raster/coverage/bin.h"
#include "core/raster/coverage/project.h"
#include "core/raster/ground/shadow.h"
#include "core/raster/tile.h"

enum { VERTICES_PER_TASK = 2048, CACHE_LINE = 64, FRAGMENT_LIMIT = 16 * MP_TILE_SAMPLES };

typedef struct {
    mp_frame frame;
    size_t columns, rows, workers;
    mp_tile *tiles[MP_MAX_THREADS];
} draw_job;

/* One allocation, divided into arrays. A first pass with `memory` NULL measures the size that it needs. */
typedef struct {
    char *memory;
    size_t used;
} arena;

static void *allocate(arena *from, size_t count, size_t size) {
    size_t start = from->used;
    /* A spare cache line lets a vector overrun an array, and staggers equal arrays over the cache's sets. */
    from->used += (mp_chunks(count * size, CACHE_LINE) + 1) * CACHE_LINE;
    return from->memory ? from->memory + start : NULL;
}

static mp_tile *allocate_tile(arena *from, mp_frame *frame, size_t worker) {
    size_t blended = MP_CHUNK * mp_chunk_count(frame->drawable, MP_BLEND);
    bool translucent = mp_has_translucency(frame->drawable);
    bool layered = frame->drawable->layer_count > 1 && !frame->shadow_pass;
    size_t limit = blended ? FRAGMENT_LIMIT : translucent ? MP_TILE_SAMPLES : 0;
    size_t fragments =
        translucent || mp_chunk_count(frame->drawable, MP_CUTOUT) ? limit + MP_REGION_SAMPLES : 0;
    size_t entries = fragments ? fragments : MP_TILE_SAMPLES;
    mp_tile tile = {.frame = frame, .worker = worker, .fragments.limit = limit};
    tile.apron = (frame->picture.outline + 3) / 4 * 4;
    tile.cell_height = frame->picture.antialias ? 1 : 4;
    int32_t side = MP_TILE + 2 * tile.apron;
    tile.pitch = 4 * side + MP_STAGGER;
    size_t samples = (size_t)tile.pitch * (size_t)(side / tile.cell_height);
    tile.inverse_depth = allocate(from, samples, sizeof(float));
    tile.owners = allocate(from, samples, sizeof(int32_t));
    tile.planes = allocate(from, MP_TILE_SAMPLES, sizeof(int32_t));
    tile.ink = tile.apron ? allocate(from, samples, sizeof(float)) : NULL;
    tile.ink_rows = allocate(from, tile.apron && !frame->picture.antialias ? samples : 0, sizeof(float));
    tile.found = allocate(from, 2 * (size_t)MP_CHUNK, sizeof(int32_t));
    tile.order = allocate(from, blended, sizeof(uint64_t));
    tile.backdrop = allocate(from, frame->ground ? MP_TILE * MP_TILE : 0, sizeof(int32_t));
    tile.solid_inverse_depth = allocate(from, layered ? samples : 0, sizeof(float));
    tile.solid_owners = allocate(from, layered ? samples : 0, sizeof(int32_t));
    tile.layer_planes = allocate(from, layered ? MP_TILE_SAMPLES : 0, sizeof(int32_t));
    tile.list.owners = allocate(from, entries, sizeof(int32_t));
    tile.list.positions = allocate(from, entries, sizeof(int32_t));
    tile.list.colors = allocate(from, entries, sizeof(int32_t));
    tile.fragments.samples = allocate(from, fragments, sizeof(int32_t));
    tile.fragments.owners = allocate(from, fragments, sizeof(int32_t));
    tile.fragments.inverse_depth = allocate(from, fragments, sizeof(float));
    tile.fragments.ink = allocate(from, tile.apron ? fragments : 0, sizeof(float));
    tile.fragments.next = allocate(from, fragments, sizeof(int32_t));
    tile.fragments.farthest = allocate(from, blended ? MP_REGION_SAMPLES : 0, sizeof(int32_t));
    mp_tile *stored = allocate(from, 1, sizeof tile);
    if (stored) {
        *stored = tile;
    }
    return stored;
}

static void lay_out(draw_job *job, arena *from) {
    mp_frame *frame = &job->frame;
    size_t vertices = frame->drawable->vertex_count + MP_GROUP;
    size_t chunks = mp_chunk_total(frame->drawable);
    frame->view_vertices = allocate(from, vertices, sizeof(mp_view_vertex));
    frame->screen_vertices = allocate(from, vertices, sizeof(mp_screen_vertex));
    frame->triangle_boxes = allocate(from, chunks * MP_CHUNK, sizeof(mp_tile_box));
    frame->group_boxes = allocate(from, chunks * (MP_CHUNK / MP_GROUP), sizeof(mp_tile_box));
    frame->chunk_boxes = allocate(from, chunks, sizeof(mp_tile_box));
    for (size_t worker = 0; worker < job->workers; worker++) {
        job->tiles[worker] = allocate_tile(from, frame, worker);
    }
}

static void set_view(mp_frame *frame, const mp_view *view) {
    double focal = frame->picture.height / (2 * view->slope);
    const double scales[3] = {focal / view->distance, focal / view->distance, -1 / view->distance};
    for (int row = 0; row < 3; row++) {
        double offset = row == 2;
        for (int axis = 0; axis < 3; axis++) {
            double factor = scales[row] * view->axes[row][axis];
            frame->origin[axis] = (float)view->target[axis];
            frame->axes[row][axis] = (float)view->axes[row][axis];
            frame->to_view[row][axis] = (float)factor;
            offset += factor * (frame->origin[axis] - view->target[axis]);
        }
        frame->to_view[row][3] = (float)offset;
    }
    frame->focal = (float)focal;
    frame->near = (float)view->near;
}

static void set_background(mp_frame *frame) {
    const uint8_t *color = frame->picture.background;
    for (int channel = 0; channel < 4; channel++) {
        uint32_t level = color[channel], premultiplied = channel < 3 ? (level * color[3] + 127) / 255 : level;
        frame->background |= level << 8 * channel;
        frame->premultiplied_background |= premultiplied << 8 * channel;
    }
}

static void project_task(void *context, size_t index, size_t worker) {
    (void)worker;
    const mp_frame *frame = context;
    size_t first = index * VERTICES_PER_TASK;
    size_t end = mp_min_size(first + VERTICES_PER_TASK, frame->drawable->vertex_count);
    MP_SIMD_SELECT(mp_project, frame->runtime->simd)->project(frame, first, end);
}

static void bin_task(void *context, size_t index, size_t worker) {
    (void)worker;
    const mp_frame *frame = context;
    MP_SIMD_SELECT(mp_bin, frame->runtime->simd)->bin_chunk(frame, index);
}

static void tile_task(void *context, size_t index, size_t worker) {
    const draw_job *job = context;
    int32_t column = (int32_t)(index % job->columns), row = (int32_t)(index / job->columns);
    (job->frame.shadow_pass ? mp_draw_shadow_tile : mp_draw_tile)(job->tiles[worker], column, row);
}

static void blur_task(void *context, size_t index, size_t worker) {
    (void)worker;
    const mp_frame *frame = context;
    MP_SIMD_SELECT(mp_shadow, frame->runtime->simd)->blur(&frame->shadows, (int32_t)index * MP_BLUR_ROWS);
}

static mp_status run_stages(const mp_runtime *runtime, draw_job *job) {
    mp_frame *frame = &job->frame;
    size_t batches = mp_chunks(frame->drawable->vertex_count, VERTICES_PER_TASK);
    mp_status status = mp_parallel_for(runtime, batches, project_task, frame);
    if (status == MP_OK) {
        status = mp_parallel_for(runtime, mp_chunk_total(frame->drawable), bin_task, frame);
    }
    if (status == MP_OK) {
        status = mp_parallel_for(runtime, job->columns * job->rows, tile_task, job);
    }
    return frame->interrupted ? MP_INTERRUPTED : status;
}

static mp_status draw_frame(const mp_frame *frame) {
    draw_job job = {.frame = *frame,
                    .columns = mp_chunks(frame->picture.width, MP_TILE),
                    .rows = mp_chunks(frame->picture.height, MP_TILE)};
    job.workers = mp_min_size(mp_worker_count(frame->runtime), job.columns * job.rows);
    arena buffers = {0};
    lay_out(&job, &buffers);
    /* mp_aligned_alloc would fragment the heap, and the next frame couldn't reuse this block. */
    char *memory = malloc(buffers.used + CACHE_LINE);
    if (!memory) {
        return MP_NO_MEMORY;
    }
    lay_out(&job, &(arena){memory + -(uintptr_t)memory % CACHE_LINE, 0});
    mp_status status = run_stages(frame->runtime, &job);
    free(memory);
    return status;
}

static mp_shadow_map allocate_shadow_map(arena *from, const mp_frame *frame) {
    mp_shadow_map map = {.width = frame->ground->width, .height = frame->ground->height};
    size_t texels = (size_t)map.width * (size_t)map.height;
    map.solid = allocate(from, texels, sizeof(float));
    map.sharp = allocate(from, texels / 4, sizeof(float));
    map.soft = allocate(from, texels / 4, sizeof(float));
    if (mp_has_translucency(frame->drawable)) {
        map.translucent = allocate(from, texels, sizeof(float));
        map.opacity = allocate(from, texels, sizeof(float));
    }
    return map;
}

/* The frame that fills the shadow map. The map's rows run opposite to a view vertex's y, so y is negated. */
static mp_frame shadow_frame(const mp_frame *visible) {
    const mp_ground *ground = visible->ground;
    const double units[3] = {1 / visible->focal, 1 / visible->focal, -1};
    const double middle[3] = {ground->width / 2.0, ground->height / 2.0, 0};
    mp_frame frame = *visible;
    frame.shadow_pass = true;
    frame.ground = NULL;
    frame.posed.normals = frame.posed.highlight = NULL;
    frame.picture = (mp_picture){.width = ground->width, .height = ground->height, .shading = MP_UNLIT};
    for (int row = 0; row < 3; row++) {
        const float *to_map = ground->floor.to_map[row];
        for (int column = 0; column < 4; column++) {
            double sum = column == 3 ? to_map[3] - middle[row] : 0;
            for (int axis = 0; axis < 3; axis++) {
                sum += to_map[axis] * units[axis] * visible->to_view[axis][column];
            }
            frame.to_view[row][column] = (float)(row == 1 ? -sum : sum);
        }
    }
    return frame;
}

static mp_status draw_on_ground(mp_frame *frame) {
    arena size = {0};
    allocate_shadow_map(&size, frame);
    char *memory = calloc(size.used, 1);
    if (!memory) {
        return MP_NO_MEMORY;
    }
    frame->shadows = allocate_shadow_map(&(arena){memory, 0}, frame);
    mp_frame shadow_pass = shadow_frame(frame);
    mp_status status = draw_frame(&shadow_pass);
    if (status == MP_OK) {
        status = mp_parallel_for(frame->runtime, frame->shadows.height / 2 / MP_BLUR_ROWS, blur_task, frame);
    }
    if (status == MP_OK) {
        status = draw_frame(frame);
    }
    free(memory);
    return status;
}

mp_status mp_draw(const mp_runtime *runtime, uint8_t *pixels, const mp_drawable *drawable,
                  const mp_posed *posed, const mp_view *view, const mp_ground *ground,
                  const mp_picture *picture) {
    mp_frame frame = {.runtime = runtime,
                      .drawable = drawable,
                      .posed = *posed,
                      .picture = *picture,
                      .ground = ground,
                      .pixels = pixels};
    set_view(&frame, view);
    set_background(&frame);
    return ground ? draw_on_ground(&frame) : draw_frame(&frame);
}
