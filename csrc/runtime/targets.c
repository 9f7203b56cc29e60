/* The weights of the driven targets, which follow from a pose. morphpose/_geometry/driven_targets.py
 * describes them, and writes the table. */
#include <math.h>
#include <string.h>

#include "runtime/internal.h"

static void read_in_between(mp_in_between *target, mp_reader *reader, const mp_sizes *sizes) {
    target->morph = mp_read_size(reader, "morph", sizes->morphs);
    target->stops = mp_read_rows(reader, "stops", MP_FLOAT64, &target->stop_count, 1);
    target->stop = mp_read_size(reader, "stop", target->stop_count);
    mp_require(reader, target->morph < sizes->morphs && target->stop_count > 1, "in-between");
}

static void read_corrective(mp_corrective *target, mp_reader *reader, const mp_sizes *sizes) {
    target->columns = mp_read_indices(reader, "columns", &target->column_count, 1, 0, mp_column_count(sizes));
    const double count = (double)target->column_count;
    target->rotation_count = mp_read_size(reader, "rotations", target->column_count / 4);
    target->values = mp_read(reader, "values", MP_FLOAT64, count);
    target->falloff = mp_read(reader, "falloff", MP_FLOAT64, count);
    target->ramps = mp_read_rows(reader, "ramps", MP_FLOAT64, &target->ramp_count, fmax(count, 1));
}

static void read_kernel_targets(mp_kernel_targets *fit, mp_reader *reader, const mp_sizes *sizes) {
    fit->count = mp_read_size(reader, "fitted targets", INT16_MAX);
    if (fit->count) {
        fit->width = mp_read_number(reader, "width");
        fit->inputs = mp_read_indices(reader, "inputs", &fit->input_count, 1, 0, sizes->morphs);
        fit->coefficients =
            mp_read_rows(reader, "coefficients", MP_FLOAT64, &fit->centre_count, (double)fit->count);
        fit->centres =
            mp_read(reader, "centres", MP_FLOAT64, (double)fit->centre_count * (double)fit->input_count);
    }
}

void mp_read_targets(mp_space *space, mp_reader *reader) {
    mp_driven_targets *driven = &space->driven;
    mp_read_rig_sizes(space, reader);
    driven->in_between_count = mp_read_size(reader, "in-betweens", reader->arrays);
    driven->corrective_count = mp_read_size(reader, "correctives", reader->arrays);
    driven->in_betweens = mp_allocate(&space->arena, (double)driven->in_between_count, sizeof(mp_in_between));
    driven->correctives = mp_allocate(&space->arena, (double)driven->corrective_count, sizeof(mp_corrective));
    if (space->arena.failed) {
        return;
    }
    for (size_t i = 0; i < driven->in_between_count; i++) {
        read_in_between(&driven->in_betweens[i], reader, &space->sizes);
    }
    for (size_t i = 0; i < driven->corrective_count; i++) {
        read_corrective(&driven->correctives[i], reader, &space->sizes);
        const size_t columns = driven->correctives[i].column_count;
        driven->most_columns = columns > driven->most_columns ? columns : driven->most_columns;
    }
    read_kernel_targets(&driven->fitted, reader, &space->sizes);
    space->sizes.targets =
        space->sizes.morphs + driven->in_between_count + driven->corrective_count + driven->fitted.count;
}

void mp_prepare_targets(mp_player *player) {
    const double columns = (double)player->space->driven.most_columns;
    player->corrective_offsets = mp_allocate(&player->arena, columns, sizeof(double));
}

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

static double in_between_weight(const mp_in_between *target, double amount) {
    size_t below = 0;
    while (below + 2 < target->stop_count && target->stops[below + 1] < amount) {
        below++;
    }
    const double *stops = target->stops + below, fraction = (amount - stops[0]) / (stops[1] - stops[0]);
    return below == target->stop ? 1 - fraction : below + 1 == target->stop ? fraction : 0;
}

static double value_at(const mp_blended *pose, size_t joints, size_t column) {
    return column < 3 * joints    ? pose->translation[column]
           : column < 7 * joints  ? pose->rotation[column - 3 * joints]
           : column < 10 * joints ? pose->scale[column - 7 * joints]
                                  : pose->morphs[column - 10 * joints];
}

static double corrective_weight(const mp_corrective *target, const mp_blended *pose, size_t joints,
                                double *offsets) {
    for (size_t i = 0; i < target->column_count; i++) {
        offsets[i] = value_at(pose, joints, (size_t)target->columns[i]);
    }
    double sign = 1, squared = 0;
    for (size_t i = 0; i < target->column_count; i++) {
        if (i % 4 == 0) { /* a quaternion takes the sign that is nearer to the target's */
            sign = i < 4 * target->rotation_count ? copysign(1, dot(offsets + i, target->values + i, 4)) : 1;
        }
        offsets[i] = sign * offsets[i] - target->values[i];
        squared += (offsets[i] * target->falloff[i]) * (offsets[i] * target->falloff[i]);
    }
    double drop = sqrt(squared);
    for (size_t ramp = 0; ramp < target->ramp_count; ramp++) {
        drop = fmax(drop, dot(offsets, target->ramps + ramp * target->column_count, target->column_count));
    }
    const double lowest = fmax(1 - drop, 0);
    return lowest * lowest * (3 - 2 * lowest);
}

static void weigh_kernel_targets(double *weights, const mp_kernel_targets *fit, const double *morphs) {
    memset(weights, 0, fit->count * sizeof *weights);
    for (size_t centre = 0; centre < fit->centre_count; centre++) {
        double squared = 0;
        for (size_t i = 0; i < fit->input_count; i++) {
            const double offset = morphs[fit->inputs[i]] - fit->centres[centre * fit->input_count + i];
            squared += offset * offset;
        }
        const double distance = sqrt(squared) / fit->width;
        const double kernel = (1 + distance + distance * distance / 3) * exp(-distance);
        for (size_t target = 0; target < fit->count; target++) {
            weights[target] += kernel * fit->coefficients[centre * fit->count + target];
        }
    }
}

void mp_weigh_targets(mp_player *player, double *weights, const mp_blended *pose) {
    const mp_sizes *sizes = &player->space->sizes;
    const mp_driven_targets *driven = &player->space->driven;
    if (!sizes->targets) {
        return;
    }
    memcpy(weights, pose->morphs, sizes->morphs * sizeof *weights);
    weights += sizes->morphs;
    for (size_t i = 0; i < driven->in_between_count; i++) {
        *weights++ = in_between_weight(&driven->in_betweens[i], pose->morphs[driven->in_betweens[i].morph]);
    }
    for (size_t i = 0; i < driven->corrective_count; i++) {
        *weights++ =
            corrective_weight(&driven->correctives[i], pose, sizes->joints, player->corrective_offsets);
    }
    weigh_kernel_targets(weights, &driven->fitted, pose->morphs);
}
