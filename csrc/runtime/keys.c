/* Blending the keys, and bounding the morphs. morphpose/_spaces/compiler.py writes the tables. */
#include <math.h>
#include <string.h>

#include "runtime/internal.h"

static double number_count(const mp_sizes *sizes) {
    return (double)sizes->keys * (double)mp_column_count(sizes);
}

static double quaternion_count(const mp_key_poses *poses) {
    return 4 * (double)poses->keys * (double)poses->padded;
}

static void point_at(mp_key_poses *poses, const double *numbers, const double *quaternions) {
    const size_t joints = poses->keys * poses->joints;
    poses->translation = numbers, poses->rotation = numbers + 3 * joints;
    poses->scale = numbers + 7 * joints, poses->morphs = numbers + 10 * joints;
    poses->quaternions = quaternions;
}

static mp_mixer new_mixer(mp_arena *arena, const mp_keys *keys, mp_simd simd) {
    const double count = (double)keys->poses.keys;
    return (mp_mixer){MP_SIMD_SELECT(mp_mixing, simd), mp_allocate(arena, count, sizeof(mp_term)),
                      mp_allocate(arena, count, sizeof(double[3])), keys->scales_agree};
}

/* Copies pose `from` of `count` to pose `to` of `to_count`. In each array, the four channels lie end to end.
 */
static void copy_pose(double *out, size_t to_count, size_t to, const double *poses, size_t count, size_t from,
                      const mp_sizes *sizes) {
    const size_t firsts[] = {0, 3 * sizes->joints, 7 * sizes->joints, 10 * sizes->joints,
                             mp_column_count(sizes)};
    for (size_t channel = 0; channel < 4; channel++) {
        const size_t first = firsts[channel], width = firsts[channel + 1] - first;
        memcpy(out + to_count * first + to * width, poses + count * first + from * width,
               width * sizeof *out);
    }
}

/* The table holds the first key, and then only the columns in which the keys differ. */
static double *read_numbers(mp_space *space, mp_reader *reader) {
    const mp_sizes *sizes = &space->sizes;
    size_t count;
    const double *first = mp_read(reader, "first pose", MP_FLOAT64, (double)mp_column_count(sizes));
    const int32_t *columns = mp_read_indices(reader, "columns", &count, 1, 0, mp_column_count(sizes));
    const double *values = mp_read(reader, "values", MP_FLOAT64, (double)sizes->keys * (double)count);
    double *numbers = values ? mp_allocate(&space->arena, number_count(sizes), sizeof *numbers) : NULL;
    space->keys.scales_agree = true;
    for (size_t key = 0; numbers && key < sizes->keys; key++) {
        copy_pose(numbers, sizes->keys, key, first, 1, 0, sizes);
        for (size_t i = 0; i < count; i++) {
            numbers[mp_column_offset(sizes, sizes->keys, key, (size_t)columns[i])] = values[key * count + i];
            space->keys.scales_agree &= !mp_is_scale_column(sizes, (size_t)columns[i]);
        }
    }
    return numbers;
}

static void pack_rotations(mp_space *space, const double *numbers) {
    mp_keys *keys = &space->keys;
    mp_key_poses *poses = &keys->poses;
    int32_t *slots = mp_allocate(&space->arena, (double)poses->joints, sizeof *slots);
    double *quaternions = mp_allocate(&space->arena, quaternion_count(poses), sizeof *quaternions);
    double *scratch = mp_allocate(&space->arena, (double)mp_alignment_scratch(poses), sizeof *scratch);
    const mp_mixer mixer = new_mixer(&space->arena, keys, MP_BASELINE);
    if (space->arena.failed) {
        return;
    }
    keys->slots = memset(slots, -1, poses->joints * sizeof *slots);
    for (size_t slot = 0; slot < poses->rotating; slot++) {
        slots[poses->rotating_joints[slot]] = (int32_t)slot;
    }
    point_at(poses, numbers, quaternions);
    for (size_t key = 0; key < poses->keys; key++) {
        mp_pack_quaternions(quaternions, poses, key);
    }
    mp_align_signs(quaternions, poses, &mixer, scratch);
}

static void read_clip_keys(mp_space *space, mp_reader *reader) {
    mp_keys *keys = &space->keys;
    size_t count;
    const int32_t *clips = mp_read_indices(reader, "clip keys", &count, 1, 0, space->sizes.keys);
    const double *shifts = mp_read(reader, "shifts", MP_FLOAT64, (double)count);
    int32_t *key_cycles = mp_allocate(&space->arena, (double)space->sizes.keys, sizeof *key_cycles);
    keys->cycles = mp_allocate(&space->arena, (double)count, sizeof *keys->cycles);
    if (!shifts || space->arena.failed) {
        return;
    }
    keys->key_cycles = memset(key_cycles, -1, space->sizes.keys * sizeof *key_cycles);
    keys->cycle_count = count;
    for (size_t i = 0; i < count; i++) {
        mp_require(reader, isfinite(shifts[i]) && key_cycles[clips[i]] < 0, "clip keys");
        key_cycles[clips[i]] = (int32_t)i;
        keys->cycles[i] = (mp_cycle){(size_t)clips[i], .shift = shifts[i]};
    }
}

void mp_read_keys(mp_space *space, mp_reader *reader) {
    mp_key_poses *poses = &space->keys.poses;
    mp_read_rig_sizes(space, reader);
    poses->joints = space->sizes.joints, poses->targets = space->sizes.morphs;
    poses->keys = mp_read_size(reader, "keys", INT32_MAX);
    mp_require(reader, poses->keys > 0 && (!space->sizes.keys || space->sizes.keys == poses->keys), "keys");
    space->sizes.keys = poses->keys;
    poses->method = &mp_rotation_methods[mp_read_size(reader, "method", mp_rotation_method_count - 1)];
    poses->rotating_joints =
        mp_read_indices(reader, "rotating joints", &poses->rotating, 1, 0, poses->joints);
    poses->padded = MP_JOINT_PADDING * mp_chunks(poses->rotating, MP_JOINT_PADDING);
    const double *numbers = read_numbers(space, reader);
    if (numbers) {
        pack_rotations(space, numbers);
        read_clip_keys(space, reader);
    }
}

void mp_prepare_keys(mp_player *player) {
    const mp_keys *keys = &player->space->keys;
    mp_arena *arena = &player->arena;
    player->mixer = new_mixer(arena, keys, player->simd);
    player->blended = &keys->poses;
    if (!keys->cycle_count) {
        return;
    }
    player->sampled_numbers = mp_allocate(arena, number_count(&player->space->sizes), sizeof(double));
    player->sampled_quaternions = mp_allocate(arena, quaternion_count(&keys->poses), sizeof(double));
    player->is_copied = mp_allocate(arena, (double)keys->poses.keys, sizeof(bool));
    player->curve_values = mp_allocate(arena, (double)keys->widest_curves, sizeof(double));
    player->alignment = mp_allocate(arena, (double)mp_alignment_scratch(&keys->poses), sizeof(double));
    if (!arena->failed) {
        player->sampled = keys->poses;
        point_at(&player->sampled, player->sampled_numbers, player->sampled_quaternions);
    }
}

/* Samples only the keys that the blend will read. */
static void sample_keys(mp_player *player, const double *weights, double phase) {
    const mp_keys *keys = &player->space->keys;
    const size_t heaviest = mp_heaviest(weights, keys->poses.keys);
    for (size_t key = 0; key < keys->poses.keys; key++) {
        if (weights[key] == 0 && key != heaviest && !keys->poses.method->aligns_signs) {
            continue;
        }
        if (!player->is_copied[key]) {
            const size_t count = keys->poses.keys;
            copy_pose(player->sampled_numbers, count, key, keys->poses.translation, count, key,
                      &player->space->sizes);
            mp_pack_quaternions(player->sampled_quaternions, &player->sampled, key);
            player->is_copied[key] = true;
        }
        if (keys->key_cycles[key] >= 0) {
            mp_sample_cycle(player, &keys->cycles[keys->key_cycles[key]], phase);
        }
    }
    mp_align_signs(player->sampled_quaternions, &player->sampled, &player->mixer, player->alignment);
}

void mp_blend_keys(mp_player *player, const mp_blended *pose, const double *weights, const double *phase) {
    const mp_keys *keys = &player->space->keys;
    if (!player->blended) {
        return;
    }
    player->blended = &keys->poses;
    if (phase && keys->cycle_count) {
        sample_keys(player, weights, *phase);
        player->blended = &player->sampled;
    }
    mp_mix_pose(pose, player->blended, weights, &player->mixer);
}

void mp_read_bounds(mp_space *space, mp_reader *reader) {
    space->bounds = mp_read(reader, "bounds", MP_FLOAT64, 2 * (double)space->sizes.morphs);
}

void mp_bound_morphs(const mp_player *player, const mp_blended *pose) {
    const size_t count = player->space->sizes.morphs;
    const double *bounds = player->space->bounds;
    for (size_t morph = 0; bounds && morph < count; morph++) {
        const double weight = pose->morphs[morph], low = bounds[morph], high = bounds[count + morph];
        pose->morphs[morph] = weight < low ? low : weight > high ? high : weight;
    }
}
