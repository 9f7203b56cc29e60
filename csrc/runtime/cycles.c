/* Keys that are clips: sampling them, and advancing their phase. morphpose/_spaces/curves.py writes the
 * tables. */
#include <math.h>
#include <string.h>

#include "core/blend/tracks.h"
#include "runtime/internal.h"

enum { HIGHEST_DEGREE = 3 };

/* A cursor has jumped if, in one step, the keys' weights changed by more than this in all. */
static const double JUMP = 1;

static void read_curves(mp_space *space, mp_reader *reader, mp_curves *curves, size_t key) {
    const mp_sizes *sizes = &space->sizes;
    mp_keys *keys = &space->keys;
    size_t knots;
    curves->degree = mp_read_size(reader, "degree", HIGHEST_DEGREE);
    curves->knots = mp_read_rows(reader, "knots", MP_FLOAT64, &knots, 1);
    if (!mp_require(reader, knots > 1 && curves->degree > 0, "knots or degree")) {
        return;
    }
    curves->segments = knots - 1;
    for (size_t i = 0; i < curves->segments; i++) {
        const double gap = curves->knots[i + 1] - curves->knots[i];
        mp_require(reader, gap > 0 && isfinite(gap), "knots");
    }
    const int32_t *columns =
        mp_read_indices(reader, "columns", &curves->column_count, 1, 0, mp_column_count(sizes));
    curves->joints = mp_read_indices(reader, "joints", &curves->joint_count, 1, 0, sizes->joints);
    curves->padded = MP_JOINT_PADDING * mp_chunks(curves->joint_count, MP_JOINT_PADDING);
    const double rows = (double)curves->segments * (double)(curves->degree + 1);
    curves->values = mp_read(reader, "values", MP_FLOAT64, rows * (double)curves->column_count);
    curves->rotations = mp_read(reader, "rotations", MP_FLOAT64, rows * 4 * (double)curves->padded);
    size_t *offsets = mp_allocate(&space->arena, (double)curves->column_count, sizeof *offsets);
    if (!mp_is_read(reader) || !offsets) {
        return;
    }
    curves->offsets = offsets;
    for (size_t i = 0; i < curves->column_count; i++) {
        offsets[i] = mp_column_offset(sizes, sizes->keys, key, (size_t)columns[i]);
        keys->scales_agree &= !mp_is_scale_column(sizes, (size_t)columns[i]);
    }
    const size_t width = curves->column_count + 4 * curves->padded;
    keys->widest_curves = width > keys->widest_curves ? width : keys->widest_curves;
}

void mp_read_cycle(mp_space *space, mp_reader *reader) {
    mp_keys *keys = &space->keys;
    if (!mp_require(reader, keys->cycles_read < keys->cycle_count, "companions")) {
        return;
    }
    mp_cycle *cycle = &keys->cycles[keys->cycles_read++];
    mp_read_rig_sizes(space, reader);
    cycle->start = mp_read_number(reader, "start");
    cycle->period = mp_read_number(reader, "period");
    mp_require(reader, cycle->period > 0, "period");
    cycle->group_count = mp_read_size(reader, "groups", reader->arrays);
    cycle->groups = mp_allocate(&space->arena, (double)cycle->group_count, sizeof *cycle->groups);
    for (size_t i = 0; cycle->groups && i < cycle->group_count; i++) {
        read_curves(space, reader, &cycle->groups[i], cycle->key);
    }
}

static void sample_curves(mp_player *player, const mp_curves *curves, size_t key, double time) {
    const size_t segment = mp_find_key(curves->knots, curves->segments, time), padded = curves->padded;
    const size_t row = segment * (curves->degree + 1);
    const double *knots = curves->knots + segment, fraction = (time - knots[0]) / (knots[1] - knots[0]);
    double *values = player->curve_values, *quaternions = values + curves->column_count;
    const mp_mix_kernels *kernels = player->mixer.kernels;
    kernels->polynomial(values, curves->values + row * curves->column_count, curves->column_count,
                        curves->degree, fraction);
    kernels->arcs(quaternions, curves->rotations + row * 4 * padded, padded, curves->degree, fraction);
    for (size_t i = 0; i < curves->column_count; i++) {
        player->sampled_numbers[curves->offsets[i]] = values[i];
    }
    const mp_key_poses *poses = &player->sampled;
    double *rotations = player->sampled_numbers + (3 * poses->keys + 4 * key) * poses->joints;
    double *packed = player->sampled_quaternions + key * 4 * poses->padded;
    for (size_t i = 0; i < curves->joint_count; i++) {
        const size_t joint = (size_t)curves->joints[i];
        const int32_t slot = player->space->keys.slots[joint];
        for (size_t part = 0; part < 4; part++) {
            rotations[4 * joint + part] = quaternions[part * padded + i];
        }
        for (size_t part = 0; slot >= 0 && part < 4; part++) {
            packed[part * poses->padded + (size_t)slot] = quaternions[part * padded + i];
        }
    }
}

void mp_sample_cycle(mp_player *player, const mp_cycle *cycle, double phase) {
    const double cycles = phase + cycle->shift,
                 time = cycle->start + (cycles - floor(cycles)) * cycle->period;
    for (size_t i = 0; i < cycle->group_count; i++) {
        sample_curves(player, &cycle->groups[i], cycle->key, time);
    }
}

/* The period a `fraction` of the way from some weights to `others`. A pose has no period, so its weight goes
 * to the clips that have positive weights. Negative weights can take the mean to half of the shortest period
 * or twice the longest, and no further. */
static double period_between(const mp_keys *keys, const double *weights, const double *others,
                             double fraction) {
    double weighted = 0, total = 0, positive_weighted = 0, positive_total = 0;
    double shortest = INFINITY, longest = 0;
    for (const mp_cycle *cycle = keys->cycles; cycle < keys->cycles + keys->cycle_count; cycle++) {
        const double weight = weights[cycle->key] + fraction * (others[cycle->key] - weights[cycle->key]);
        const double positive = (weight > 0 ? weight : 0) + 1e-12;
        weighted += weight * cycle->period, total += weight;
        positive_weighted += positive * cycle->period, positive_total += positive;
        shortest = cycle->period < shortest ? cycle->period : shortest;
        longest = cycle->period > longest ? cycle->period : longest;
    }
    const double period = weighted + (1 - total) * positive_weighted / positive_total;
    return keys->cycle_count ? fmin(fmax(period, shortest / 2), 2 * longest) : INFINITY;
}

double mp_blended_period(const mp_space *space, const double *weights) {
    return period_between(&space->keys, weights, weights, 0);
}

bool mp_is_steady(const mp_player *player, const double *weights) {
    double change = 0;
    for (size_t key = 0; key < player->space->sizes.keys; key++) {
        change += fabs(weights[key] - player->last_phase.weights[key]);
    }
    return player->last_phase.is_set && change <= JUMP;
}

double mp_advance_phase(mp_player *player, const double *weights, double seconds) {
    mp_phase_memory *last = &player->last_phase;
    const mp_keys *keys = &player->space->keys;
    const double *first = mp_is_steady(player, weights) ? last->weights : weights;
    const size_t parts = keys->cycle_count ? mp_step_parts(seconds) : 0;
    for (size_t part = 0; part < parts; part++) {
        const double period = period_between(keys, first, weights, ((double)part + 0.5) / (double)parts);
        player->progress.phase += seconds / (double)parts / period;
    }
    memcpy(last->weights, weights, player->space->sizes.keys * sizeof *weights);
    last->is_set = true;
    return player->progress.phase;
}
