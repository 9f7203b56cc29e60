#include "core/raster/coverage/project.h"

#include "core/raster/simd/records.h"

static mp_i32v flags_of(const mp_frame *frame, const mp_f32v at[3], size_t first) {
    mp_f32v edge = at[2] * (float)MP_GUARD_BAND;
    mp_i32v flags = ((at[2] < frame->near) & 1) | ((at[0] < -edge) & 2) | ((at[0] > edge) & 4) |
                    ((at[1] < -edge) & 8) | ((at[1] > edge) & 16) | (~mp_all_finite(at) & MP_NOT_FINITE);
    if (frame->posed.mirrored) {
        for (size_t lane = 0; lane < mp_min_size(MP_LANES, frame->drawable->vertex_count - first); lane++) {
            flags[lane] |= frame->posed.mirrored[first + lane] ? MP_MIRRORED : 0;
        }
    }
    return flags | (frame->shadow_pass ? MP_SHADOW_PASS : 0);
}

static mp_f32v subpixels(mp_f32v from_centre, int32_t side) {
    mp_f32v scaled = mp_clamp(from_centre, -MP_GUARD_BAND, MP_GUARD_BAND) * (float)MP_SUBPIXELS;
    return (mp_f32v)(mp_to_ints(mp_rounded(scaled)) + side * MP_SUBPIXELS / 2);
}

static void view_normals(mp_f32v normal[3], const mp_frame *frame, size_t first) {
    mp_records world = mp_load_triples(frame->posed.normals, first, frame->drawable->vertex_count);
    const mp_f32v *n = world.field;
    mp_f32v squared = n[0] * n[0] + n[1] * n[1] + n[2] * n[2], scale = 1 / mp_f32v_sqrt(squared);
    mp_i32v usable = (squared > 0) & (squared < INFINITY);
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] = mp_f32v_select(usable, mp_dot(n, frame->axes[axis]) * scale, (mp_f32v){0});
    }
}

static mp_f32v texture_coordinates(const mp_frame *frame, size_t first, int axis) {
    mp_f32v result = mp_f32v_load(frame->drawable->uvs[axis] + first);
    if (frame->posed.uvs) {
        for (size_t lane = 0; lane < mp_min_size(MP_LANES, frame->drawable->vertex_count - first); lane++) {
            result[lane] = frame->posed.uvs[2 * (first + lane) + axis];
        }
    }
    return result;
}

static void project_vector(const mp_frame *frame, size_t first) {
    const mp_drawable *drawable = frame->drawable;
    mp_records world = mp_load_triples(frame->posed.points, first, drawable->vertex_count);
    mp_f32v relative[3], at[3], normal[3] = {{0}};
    for (int axis = 0; axis < 3; axis++) {
        relative[axis] = world.field[axis] - frame->origin[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = mp_dot(relative, frame->to_view[axis]) + frame->to_view[axis][3];
    }
    mp_f32v scale = 1 / at[2], inverse_depth = scale;
    if (frame->shadow_pass) {
        inverse_depth = at[2];
        scale = at[2] = mp_f32v_splat(1);
    }
    if (frame->posed.normals) {
        view_normals(normal, frame, first);
    }
    mp_view_vertex *view = frame->view_vertices + first;
    mp_store_records(view, sizeof *view, at[0], at[1], at[2], texture_coordinates(frame, first, 0));
    mp_store_records((char *)view + offsetof(mp_view_vertex, normal), sizeof *view, normal[0], normal[1],
                     normal[2], texture_coordinates(frame, first, 1));
    mp_store_records(frame->screen_vertices + first, sizeof(mp_screen_vertex),
                     subpixels(at[0] * scale, frame->picture.width),
                     subpixels(-at[1] * scale, frame->picture.height), inverse_depth,
                     (mp_f32v)flags_of(frame, at, first));
}

static void project(const mp_frame *frame, size_t first, size_t end) {
    for (; first < end; first += MP_LANES) {
        project_vector(frame, first);
    }
}

const mp_project_kernels MP_SIMD_NAME(mp_project) = {project};
