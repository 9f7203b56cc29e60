/* A player's memory, and the stages of one step in their order. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/internal.h"

static mp_stage_preparer *const PREPARERS[MP_TABLE_KINDS] = {
    [MP_SCHEME_TABLE] = mp_prepare_scheme,   [MP_KEYS_TABLE] = mp_prepare_keys,
    [MP_PINS_TABLE] = mp_prepare_pins,       [MP_TRAVEL_TABLE] = mp_prepare_travel,
    [MP_TARGETS_TABLE] = mp_prepare_targets, [MP_SKELETON_TABLE] = mp_prepare_skeleton,
    [MP_SURFACE_TABLE] = mp_prepare_surface,
};

mp_player *mp_player_new(const mp_space *space, mp_simd simd) {
    mp_player *player = calloc(1, sizeof *player);
    if (!player) {
        return NULL;
    }
    player->space = space, player->simd = simd;
    player->weights = mp_allocate(&player->arena, 4 * (double)space->sizes.keys, sizeof(double));
    if (player->weights) {
        player->last_phase.weights = player->weights + space->sizes.keys;
        player->between =
            player->weights + 2 * space->sizes.keys; /* and the weights that a step starts from */
    }
    for (mp_table_kind kind = 0; kind < MP_TABLE_KINDS; kind++) {
        if (PREPARERS[kind] && mp_space_has(space, kind)) {
            PREPARERS[kind](player);
        }
    }
    if (player->arena.failed) {
        mp_player_free(player);
        return NULL;
    }
    return player;
}

void mp_player_free(mp_player *player) {
    if (player) {
        mp_arena_free(&player->arena);
        free(player);
    }
}

const mp_space *mp_player_space(const mp_player *player) {
    return player->space;
}

mp_progress mp_player_progress(const mp_player *player) {
    return player->progress;
}

void mp_player_seek(mp_player *player, mp_progress progress) {
    player->progress = progress;
    player->last_phase.is_set = false;
    player->last_root = (mp_root_memory){0};
}

static void advance(mp_player *player, const mp_blended *pose, const double *weights, double seconds) {
    const double phase = mp_advance_phase(player, weights, seconds);
    mp_blend_keys(player, pose, weights, &phase);
    mp_bound_morphs(player, pose);
    mp_solve_pins(player, pose, weights);
}

/* The feet are followed at MP_STEP_RATE, so that where the figure gets to doesn't depend on the frame rate.
 */
static void travel(mp_player *player, const mp_blended *pose, const double *weights, const mp_step *step) {
    const size_t keys = player->space->sizes.keys;
    const size_t parts = mp_step_parts(step->seconds);
    double *between = player->between, *first = between + keys;
    memcpy(first, mp_is_steady(player, weights) ? player->last_phase.weights : weights, keys * sizeof *first);
    /* Part 0 takes no time. It finds where the feet start from, if that isn't known. */
    for (size_t part = player->last_root.is_set; part <= parts; part++) {
        const double seconds = part ? step->seconds / (double)parts : 0;
        for (size_t key = 0; key < keys; key++) {
            between[key] =
                weights[key] + (first[key] - weights[key]) * (double)(parts - part) / (double)parts;
        }
        advance(player, pose, between, seconds);
        mp_advance_root(player, pose, between, player->progress.phase, seconds, step->turn);
    }
    mp_place(player->space, pose, player->progress.root);
}

bool mp_player_step(mp_player *player, const mp_blended *pose, const mp_step *step) {
    const double *weights = step->weights ? step->weights : player->weights;
    if (!player->blended || !isfinite(step->seconds + step->turn) || step->seconds < 0 ||
        (!step->weights && !mp_weigh_keys(player, player->weights, step->point))) {
        return false;
    }
    for (size_t key = 0; key < player->space->sizes.keys; key++) {
        if (!isfinite(weights[key])) {
            return false;
        }
    }
    if (step->travels && mp_space_has(player->space, MP_TRAVEL_TABLE)) {
        travel(player, pose, weights, step);
    } else {
        advance(player, pose, weights, step->seconds);
    }
    return true;
}
