/* What a renderer needs of a pose: the bones' matrices, and the offsets of gradient morphing.
 * morphpose/_geometry/gradient writes the gradient tables, and morphpose/_export/page/figure.py the others.
 */
#include <string.h>

#include "runtime/internal.h"

enum { MOST_MORPHS = 1 << 24, MATRIX = 16 };

void mp_read_skeleton(mp_space *space, mp_reader *reader) {
    mp_skeleton *skeleton = &space->skeleton;
    mp_bones *bones = &skeleton->bones;
    size_t joints;
    skeleton->parents = mp_read_parents(reader, &joints);
    mp_require(reader, joints == space->sizes.joints, "parents");
    bones->nodes = mp_read_indices(reader, "bones", &bones->count, 1, -1, joints);
    bones->offsets = mp_read(reader, "bind matrices", MP_FLOAT64, MATRIX * (double)bones->count);
    skeleton->conversion = mp_read(reader, "conversion", MP_FLOAT64, MATRIX);
    space->sizes.bones = bones->count;
}

void mp_prepare_skeleton(mp_player *player) {
    player->world = mp_allocate(&player->arena, MATRIX * (double)player->space->sizes.joints, sizeof(double));
}

void mp_pose_bones(mp_player *player, float *matrices, const mp_blended *pose) {
    const mp_skeleton *skeleton = &player->space->skeleton;
    const mp_poses poses = {
        1,           player->space->sizes.joints, skeleton->parents, pose->translation, pose->rotation,
        pose->scale, .root = skeleton->conversion};
    if (skeleton->parents) {
        mp_bone_rows(matrices, &poses, &skeleton->bones, player->world);
    }
}

void mp_read_gradient(mp_space *space, mp_reader *reader) {
    mp_gradient_morph *mesh = &space->gradients[space->gradient_count++];
    size_t entries, below;
    mesh->morphs = mp_read_size(reader, "morphs", MOST_MORPHS);
    mesh->inverse_diagonal = mp_read_rows(reader, "diagonal", MP_FLOAT32, &mesh->unknowns, 4);
    mp_require(reader, mesh->unknowns % 4 == 0, "diagonal");
    mesh->panel_starts = mp_read_starts(reader, "panel starts", mesh->unknowns / 4, &below);
    mesh->rows = mp_read_exact_indices(reader, "rows", below, 0, mesh->unknowns);
    mesh->lower = mp_read(reader, "factor", MP_FLOAT32, 4 * (double)below);
    mesh->blocks = mp_read_rows(reader, "blocks", MP_FLOAT32, &mesh->block_count,
                                (double)sizeof *mesh->blocks / sizeof(float));
    mesh->corners = mp_read_exact_indices(reader, "corners", mesh->block_count * 3 * MP_GRADIENT_LANES, 0,
                                          mesh->unknowns + 1);
    mesh->entry_starts = mp_read_starts(reader, "entry starts", mesh->block_count, &entries);
    mesh->entry_morphs = mp_read_exact_indices(reader, "entry morphs", entries, 0, mesh->morphs);
    mesh->entries =
        mp_read(reader, "entries", MP_FLOAT32, (double)entries * sizeof *mesh->entries / sizeof(float));
    mesh->vertex_unknowns = mp_read_indices(reader, "unknowns", &mesh->vertices, 1, 0, mesh->unknowns + 1);
    mesh->to_local = mp_read(reader, "local frames", MP_FLOAT32, 12 * (double)mesh->vertices);
    space->sizes.gradient_vertices += mesh->vertices;
    space->sizes.gradient_morphs += mesh->morphs;
    mp_require(reader, space->sizes.gradient_morphs <= MOST_MORPHS, "morphs");
    space->most_unknowns = mesh->unknowns > space->most_unknowns ? mesh->unknowns : space->most_unknowns;
}

static void read_linear_targets(mp_linear_targets *targets, mp_reader *reader, size_t count,
                                size_t vertices) {
    size_t entries;
    targets->starts = mp_read_starts(reader, "target starts", count, &entries);
    targets->vertices = mp_read_exact_indices(reader, "target vertices", entries, 0, vertices);
    targets->deltas = mp_read(reader, "deltas", MP_FLOAT32, 3 * (double)entries);
}

void mp_read_surface(mp_space *space, mp_reader *reader) {
    mp_surface *surface = &space->surface;
    mp_sizes *sizes = &space->sizes;
    size_t count;
    surface->morphs =
        mp_read_exact_indices(reader, "morphs", space->sizes.gradient_morphs, -1, sizes->morphs);
    surface->sources = mp_read_indices(reader, "sources", &count, 1, 0, sizes->gradient_vertices);
    surface->base = mp_read(reader, "positions", MP_FLOAT32, 3 * (double)count);
    read_linear_targets(&surface->points, reader, sizes->targets, count);
    read_linear_targets(&surface->normals, reader, sizes->targets, count);
    surface->mesh.faces = mp_read_indices(reader, "faces", &surface->mesh.face_count, 3, 0, count);
    surface->mesh.clusters = mp_read_exact_indices(reader, "clusters", count, 0, count);
    surface->mesh.before = mp_read(reader, "normals", MP_FLOAT32, 3 * (double)count);
    surface->mesh.vertices = sizes->surface_vertices = count;
}

void mp_prepare_surface(mp_player *player) {
    const mp_space *space = player->space;
    mp_arena *arena = &player->arena;
    const double vertices = (double)space->sizes.surface_vertices;
    player->gradient_morphs = mp_allocate(arena, (double)space->sizes.gradient_morphs, sizeof(float));
    player->gradient_rhs = mp_allocate(arena, 4 * ((double)space->most_unknowns + 1), sizeof(float));
    player->gradient_offsets = mp_allocate(arena, 3 * (double)space->sizes.gradient_vertices, sizeof(float));
    player->points = mp_allocate(arena, 3 * vertices, sizeof(float));
    player->normal_changes = mp_allocate(arena, 3 * vertices, sizeof(float));
    player->normal_scratch = mp_allocate(arena, 8 * vertices + MP_NORMAL_SCRATCH_PADDING, sizeof(float));
}

/* Fills player->gradient_offsets. */
static void solve_gradients(mp_player *player, const double *weights) {
    const mp_space *space = player->space;
    float *morphs = player->gradient_morphs, *offsets = player->gradient_offsets;
    for (size_t i = 0; i < space->sizes.gradient_morphs; i++) {
        morphs[i] = space->surface.morphs[i] < 0 ? 0 : (float)weights[space->surface.morphs[i]];
    }
    for (const mp_gradient_morph *mesh = space->gradients; mesh < space->gradients + space->gradient_count;
         mesh++) {
        mp_gradient_frame(player->simd, offsets, mesh, morphs, player->gradient_rhs);
        morphs += mesh->morphs, offsets += 3 * mesh->vertices;
    }
}

static void add_targets(float *vectors, const mp_linear_targets *targets, const double *weights, size_t count,
                        float sign) {
    for (size_t target = 0; target < count; target++) {
        const size_t end = weights[target] != 0 ? 3 * (size_t)targets->starts[target + 1] : 0;
        for (size_t i = 3 * (size_t)targets->starts[target]; i < end; i++) {
            vectors[3 * (size_t)targets->vertices[i / 3] + i % 3] +=
                sign * (float)weights[target] * targets->deltas[i];
        }
    }
}

void mp_offset_vertices(mp_player *player, float *offsets, const double *weights) {
    const mp_surface *surface = &player->space->surface;
    const size_t count = player->space->sizes.surface_vertices, targets = player->space->sizes.targets;
    if (!count) {
        return;
    }
    solve_gradients(player, weights);
    memset(offsets, 0, 8 * count * sizeof *offsets);
    for (size_t i = 0; i < 3 * count; i++) {
        const float offset = player->gradient_offsets[3 * (size_t)surface->sources[i / 3] + i % 3];
        offsets[8 * (i / 3) + i % 3] = offset;
        player->points[i] = surface->base[i] + offset;
    }
    add_targets(player->points, &surface->points, weights, targets, 1);
    MP_SIMD_SELECT(mp_normal_kernel, player->simd)
        ->changes(player->normal_changes, &surface->mesh, player->points, player->normal_scratch);
    add_targets(player->normal_changes, &surface->normals, weights, targets, -1);
    for (size_t i = 0; i < 3 * count; i++) {
        offsets[8 * (i / 3) + 4 + i % 3] = player->normal_changes[i];
    }
}
