/* Holding nodes, through every blend, where the keys have them. morphpose/motion/_limbs.py writes the
 * table. */
#include <math.h>
#include <string.h>

#include "runtime/internal.h"

/* Weights whose sum is nearer to 0 than this are used as they are, and not divided by it. */
static const double LEAST_TOTAL = 1e-9;

static mp_vec3 position_in_key(const mp_ik_problem *problem, size_t limb, const mp_key_poses *keys,
                               size_t key) {
    const size_t first = key * keys->joints;
    const mp_figure figure = {(const mp_vec3 *)keys->translation + first,
                              (const mp_vec3 *)keys->scale + first, (mp_quat *)keys->rotation + first, NULL};
    const mp_limb chain = mp_limb_of(problem, limb);
    return mp_limb_tip(&figure, &chain);
}

static void read_problem(mp_ik_problem *problem, mp_reader *reader, size_t joints) {
    size_t links;
    problem->ends = mp_read_indices(reader, "limb ends", &problem->limb_count, 3, 0, INT32_MAX);
    problem->starts = mp_read_starts(reader, "limb starts", problem->limb_count, &links);
    problem->chains = mp_read_exact_indices(reader, "chains", links, 0, joints);
    problem->hinges = mp_read(reader, "hinges", MP_FLOAT64, 3 * (double)links);
    problem->helpers = mp_read_indices(reader, "helpers", &problem->helper_count, 1, 0, joints);
    problem->levers = mp_read(reader, "levers", MP_FLOAT64, (double)problem->helper_count);
    problem->tolerance = mp_read_number(reader, "tolerance");
    problem->softness = mp_read_number(reader, "softness");
    mp_require(reader, problem->helper_count <= MP_MAX_HELPERS, "helpers");
    for (size_t i = 0; mp_is_read(reader) && i < problem->limb_count; i++) {
        const mp_limb limb = mp_limb_of(problem, i);
        mp_require(reader, limb.first < limb.length && limb.last < limb.length, "limb ends");
    }
}

void mp_read_pins(mp_space *space, mp_reader *reader) {
    const mp_ik_problem *problem = &space->pins.problem;
    read_problem(&space->pins.problem, reader, space->sizes.joints);
    const size_t keys = space->sizes.keys, limbs = problem->limb_count;
    mp_vec3 *positions = mp_allocate(&space->arena, (double)keys * (double)limbs, sizeof *positions);
    for (size_t i = 0; positions && mp_is_read(reader) && i < keys * limbs; i++) {
        positions[i] = position_in_key(problem, i % limbs, &space->keys.poses, i / limbs);
    }
    space->pins.positions = positions;
}

void mp_prepare_pins(mp_player *player) {
    const mp_ik_problem *problem = &player->space->pins.problem;
    player->goals = mp_allocate(&player->arena, (double)problem->limb_count, sizeof(mp_goal));
    player->unpinned = mp_allocate(&player->arena, (double)player->space->sizes.joints, sizeof(mp_quat));
    player->reaching = mp_allocate(&player->arena, (double)mp_reach_scratch(problem), 1);
}

static void find_goals(mp_player *player, const double *weights) {
    const mp_space *space = player->space;
    const mp_pins *pins = &space->pins;
    const size_t limbs = pins->problem.limb_count;
    double total = 0;
    for (size_t key = 0; key < space->sizes.keys; key++) {
        total += weights[key];
    }
    for (size_t limb = 0; limb < limbs; limb++) {
        player->goals[limb] = (mp_goal){.pole = {NAN, NAN, NAN}};
    }
    for (size_t key = 0; key < space->sizes.keys; key++) {
        const double share = weights[key] / (fabs(total) > LEAST_TOTAL ? total : 1);
        const bool is_sampled = player->blended == &player->sampled && space->keys.key_cycles[key] >= 0;
        for (size_t limb = 0; share != 0 && limb < limbs; limb++) {
            const mp_vec3 position = is_sampled ? position_in_key(&pins->problem, limb, player->blended, key)
                                                : pins->positions[key * limbs + limb];
            player->goals[limb].point =
                mp_vec3_add(player->goals[limb].point, mp_vec3_scale(position, share));
        }
    }
}

void mp_solve_pins(mp_player *player, const mp_blended *pose, const double *weights) {
    if (!player->goals) {
        return;
    }
    find_goals(player, weights);
    memcpy(player->unpinned, pose->rotation, player->space->sizes.joints * sizeof(mp_quat));
    const mp_figure figure = {(const mp_vec3 *)pose->translation, (const mp_vec3 *)pose->scale,
                              (mp_quat *)pose->rotation, player->unpinned};
    mp_reach_frame(&figure, &player->space->pins.problem, player->goals, player->reaching);
}
