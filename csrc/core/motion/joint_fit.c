#include "core/motion/joint_fit.h"

#include <stdbool.h>

#include "core/base/mat3.h"
#include "core/blend/mix.h"

enum { MOST_HALVINGS = 8 };

static const double CONVERGED = 2e-3;    /* radians; the fit ends after a step that rotates no joint more */
static const double LONGEST_STEP = 0.6;  /* radians, for any joint */
static const double ROOT_DAMPING = 1e-6; /* keeps a root that no goal determines where it is */
static const double TURN_DAMPING = 0.3;  /* likewise for its rotation, as a spring's stiffness */
static const double DEPTH_FALLOFF =
    0.25; /* each bone between a goal and the root scales its say in aligning */

/* A cost to second order in a small rotation, given as a rotation vector in the world. */
typedef struct {
    mp_mat3 hessian;
    mp_vec3 gradient;
} rotation_cost;

/* A subtree's cost to second order in its top joint's shift and rotation, if all below it follow at best. */
typedef struct {
    mp_mat3 shift_shift, shift_turn; /* the Hessian's blocks that involve the shift */
    mp_vec3 by_shift;                /* the gradient with respect to the shift */
    rotation_cost turn;
} subtree_cost;

typedef struct {
    mp_vec3 position;
    mp_quat world;
    rotation_cost springs; /* as a function of the rotation relative to the parent */
    subtree_cost below;
    mp_mat3 compliance;  /* the inverse Hessian for that relative rotation */
    mp_vec3 shift, turn; /* the step, in the world */
    mp_quat start;       /* `world` before the step */
    double align_weight;
} joint_state;

size_t mp_fit_scratch_size(size_t joints) {
    return joints * sizeof(joint_state);
}

static bool is_known(mp_vec3 goal) {
    return !isnan(goal.x);
}

/* Adds a residual with this value and gradient to `cost`, and returns its square. */
static double add_residual(rotation_cost *cost, double value, mp_vec3 gradient) {
    cost->hessian = mp_mat3_add(cost->hessian, mp_mat3_outer(gradient));
    cost->gradient = mp_vec3_add(cost->gradient, mp_vec3_scale(gradient, value));
    return value * value;
}

/* Adds a spring against a rotation in the world, and returns its cost. That is 8 (1 - cos(angle / 2)), which
 * is the squared angle at first, and still pulls at 180°. */
static double add_spring(rotation_cost *cost, mp_quat rotation, double stiffness) {
    cost->hessian = mp_mat3_add(cost->hessian, mp_mat3_diagonal(stiffness));
    cost->gradient =
        mp_vec3_add(cost->gradient, mp_vec3_scale(rotation.v, copysign(2 * stiffness, rotation.w)));
    return 8 * stiffness * mp_vec3_dot(rotation.v, rotation.v) / (1 + fabs(rotation.w));
}

/* Adds the springs that keep a joint near its neutral rotation, and returns their cost. */
static double add_joint_springs(rotation_cost *cost, const mp_joint *joint, mp_quat parent, mp_quat world,
                                double noise) {
    const mp_quat change = mp_quat_multiply(world, mp_quat_inverse(parent)); /* about the world's axes */
    const mp_vec3 twist = mp_quat_rotate(parent, mp_vec3_scale(joint->twist, noise));
    double total = add_spring(cost, change, joint->stiffness * noise * noise);
    total += add_residual(cost, 2 * mp_vec3_dot(change.v, twist),
                          mp_vec3_add(mp_vec3_scale(twist, change.w), mp_vec3_cross(change.v, twist)));
    if (mp_vec3_dot(joint->sideways, joint->sideways) > 0) {
        const mp_vec3 bone = mp_quat_rotate(world, mp_vec3_scale(joint->bone, noise));
        const mp_vec3 sideways = mp_quat_rotate(parent, joint->sideways);
        const mp_vec3 backward = mp_quat_rotate(parent, joint->backward);
        total += add_residual(cost, mp_vec3_dot(bone, sideways), mp_vec3_cross(bone, sideways));
        if (mp_vec3_dot(bone, backward) > 0) {
            total += add_residual(cost, mp_vec3_dot(bone, backward), mp_vec3_cross(bone, backward));
        }
    }
    return total;
}

/* Places the joints by their world rotations, expands each one's own cost, and returns the total. */
static double evaluate(joint_state *states, const mp_joint_tree *tree, const mp_frame_goals *frame) {
    const double variance = frame->noise * frame->noise;
    double total = 0;
    for (size_t j = 0; j < tree->count; j++) {
        joint_state *state = &states[j];
        const mp_quat parent = j ? states[tree->parents[j]].world : MP_QUAT_IDENTITY;
        state->springs = (rotation_cost){0};
        state->below = (subtree_cost){0};
        if (j) {
            const mp_vec3 offset = mp_quat_rotate(parent, tree->joints[j].offset);
            state->position = mp_vec3_add(states[tree->parents[j]].position, offset);
            if (!frame->has_springs || frame->has_springs[j]) {
                total +=
                    add_joint_springs(&state->springs, &tree->joints[j], parent, state->world, frame->noise);
            }
        } else {
            state->springs.hessian = mp_mat3_diagonal(TURN_DAMPING * variance);
        }
        if (frame->anchor_stiffness > 0) {
            const mp_quat anchor = mp_quat_multiply(parent, frame->anchors[j]);
            total += add_spring(&state->springs, mp_quat_multiply(state->world, mp_quat_inverse(anchor)),
                                frame->anchor_stiffness * variance);
        }
        if (is_known(frame->goals[j])) {
            state->below.shift_shift = mp_mat3_diagonal(1);
            state->below.by_shift = mp_vec3_sub(state->position, frame->goals[j]);
            total += mp_vec3_dot(state->below.by_shift, state->below.by_shift);
        }
    }
    return total;
}

/* The joint's subtree cost, with its rotation relative to its parent chosen at best. */
static subtree_cost without_own_rotation(joint_state *state) {
    const subtree_cost *cost = &state->below;
    state->compliance = mp_mat3_symmetric_inverse(mp_mat3_add(cost->turn.hessian, state->springs.hessian));
    const mp_mat3 shift_gain = mp_mat3_multiply(cost->shift_turn, state->compliance),
                  turn_gain = mp_mat3_multiply(cost->turn.hessian, state->compliance);
    const mp_vec3 pull = mp_vec3_add(cost->turn.gradient, state->springs.gradient);
    return (subtree_cost){
        mp_mat3_sub(cost->shift_shift, mp_mat3_multiply(shift_gain, mp_mat3_transposed(cost->shift_turn))),
        mp_mat3_multiply(shift_gain, state->springs.hessian),
        mp_vec3_sub(cost->by_shift, mp_mat3_apply(shift_gain, pull)),
        {mp_mat3_multiply(turn_gain, state->springs.hessian),
         mp_vec3_sub(cost->turn.gradient, mp_mat3_apply(turn_gain, pull))},
    };
}

/* Adds a child's cost to its parent's. The parent's rotation shifts the child by its cross product with
 * `arm`. */
static void add_child(subtree_cost *parent, const subtree_cost *child, mp_vec3 arm) {
    const mp_mat3 shift_turn = mp_mat3_add(child->shift_turn, mp_mat3_cross_rows(arm, child->shift_shift));
    const mp_mat3 levered =
        mp_mat3_add(mp_mat3_transposed(mp_mat3_cross_rows(arm, mp_mat3_transposed(shift_turn))),
                    mp_mat3_cross_rows(arm, mp_mat3_transposed(child->shift_turn)));
    const mp_vec3 torque = mp_vec3_add(child->turn.gradient, mp_vec3_cross(arm, child->by_shift));
    parent->shift_shift = mp_mat3_add(parent->shift_shift, child->shift_shift);
    parent->shift_turn = mp_mat3_add(parent->shift_turn, shift_turn);
    parent->by_shift = mp_vec3_add(parent->by_shift, child->by_shift);
    parent->turn.hessian = mp_mat3_add(parent->turn.hessian, mp_mat3_add(child->turn.hessian, levered));
    parent->turn.gradient = mp_vec3_add(parent->turn.gradient, torque);
}

/* Finds the Gauss-Newton step for the expanded costs, and returns its largest rotation. */
static double find_step(joint_state *states, const mp_joint_tree *tree) {
    for (size_t j = tree->count; j-- > 1;) {
        joint_state *parent = &states[tree->parents[j]];
        const subtree_cost cost = without_own_rotation(&states[j]);
        add_child(&parent->below, &cost, mp_vec3_sub(states[j].position, parent->position));
    }
    const subtree_cost whole = without_own_rotation(states);
    const mp_mat3 damped = mp_mat3_add(whole.shift_shift, mp_mat3_diagonal(ROOT_DAMPING));
    states->shift = mp_vec3_scale(mp_mat3_apply(mp_mat3_symmetric_inverse(damped), whole.by_shift), -1);
    double largest = 0;
    for (size_t j = 0; j < tree->count; j++) {
        joint_state *state = &states[j];
        mp_vec3 carried = {0};
        if (j) {
            const joint_state *parent = &states[tree->parents[j]];
            carried = parent->turn;
            state->shift = mp_vec3_add(
                parent->shift, mp_vec3_cross(carried, mp_vec3_sub(state->position, parent->position)));
        }
        const mp_vec3 pull =
            mp_vec3_add(mp_vec3_add(state->below.turn.gradient, state->springs.gradient),
                        mp_vec3_add(mp_mat3_apply_transposed(state->below.shift_turn, state->shift),
                                    mp_mat3_apply(state->below.turn.hessian, carried)));
        state->turn = mp_vec3_sub(carried, mp_mat3_apply(state->compliance, pull));
        state->start = state->world;
        largest = fmax(largest, mp_vec3_dot(state->turn, state->turn));
    }
    return sqrt(largest);
}

/* Applies a fraction of the step. World rotations are stepped, so twisting a bone moves nothing below it. */
static void take_step(joint_state *states, size_t count, mp_vec3 root, double fraction) {
    states->position = mp_vec3_add(root, mp_vec3_scale(states->shift, fraction));
    for (joint_state *state = states; state < states + count; state++) {
        const mp_quat turn = {mp_vec3_scale(state->turn, fraction / 2), 1};
        state->world = mp_quat_unit(mp_quat_multiply(turn, state->start));
    }
}

void mp_fit_frame(mp_vec3 *position, mp_quat *rotations, const mp_joint_tree *tree,
                  const mp_frame_goals *frame, int steps, void *scratch) {
    joint_state *states = scratch;
    states->position = *position;
    for (size_t j = 0; j < tree->count; j++) {
        states[j].world = j ? mp_quat_multiply(states[tree->parents[j]].world, rotations[j]) : rotations[0];
    }
    double cost = evaluate(states, tree, frame);
    for (int step = 0; step < steps; step++) {
        const mp_vec3 root = states->position;
        const double length = find_step(states, tree), before = cost;
        double fraction = fmin(1, LONGEST_STEP / length);
        take_step(states, tree->count, root, fraction);
        if (length < CONVERGED) {
            break;
        }
        for (int halving = 0; !((cost = evaluate(states, tree, frame)) <= before); halving++) {
            fraction /= 2;
            take_step(states, tree->count, root, fraction);
            if (halving == MOST_HALVINGS) {
                step = steps;
                break;
            }
        }
    }
    *position = states->position;
    for (size_t j = 0; j < tree->count; j++) {
        const mp_quat parent = j ? states[tree->parents[j]].world : MP_QUAT_IDENTITY;
        rotations[j] = mp_quat_unit(mp_quat_multiply(mp_quat_inverse(parent), states[j].world));
    }
}

/* The rotation that best takes vectors to others, from the sum of their outer products (Horn, 1987). */
static mp_quat best_rotation(mp_mat3 m) {
    double matrix[4][4] = {
        {m.x.x - m.y.y - m.z.z, m.x.y + m.y.x, m.z.x + m.x.z, m.y.z - m.z.y},
        {m.x.y + m.y.x, m.y.y - m.x.x - m.z.z, m.y.z + m.z.y, m.z.x - m.x.z},
        {m.z.x + m.x.z, m.y.z + m.z.y, m.z.z - m.x.x - m.y.y, m.x.y - m.y.x},
        {m.y.z - m.z.y, m.z.x - m.x.z, m.x.y - m.y.x,
         m.x.x + m.y.y + m.z.z + 1e-9}, /* a tie stays unrotated */
    };
    double best[4];
    mp_top_eigenvector(best, matrix);
    return mp_quat_unit((mp_quat){{best[0], best[1], best[2]}, best[3]});
}

void mp_align_frame(mp_vec3 *position, mp_quat *rotations, const mp_joint_tree *tree, const mp_vec3 *goals,
                    void *scratch) {
    joint_state *states = scratch;
    mp_vec3 from = {0}, to = {0};
    double total = 0;
    states->position = (mp_vec3){0};
    states->align_weight = 1;
    for (size_t j = 0; j < tree->count; j++) {
        rotations[j] = MP_QUAT_IDENTITY;
        if (j) {
            const joint_state *parent = &states[tree->parents[j]];
            const mp_vec3 offset = tree->joints[j].offset;
            states[j].position = mp_vec3_add(parent->position, offset);
            const double falloff = mp_vec3_dot(offset, offset) > 0 ? DEPTH_FALLOFF : 1;
            states[j].align_weight = fmax(parent->align_weight * falloff, 1e-9);
        }
        if (is_known(goals[j])) {
            from = mp_vec3_add(from, mp_vec3_scale(states[j].position, states[j].align_weight));
            to = mp_vec3_add(to, mp_vec3_scale(goals[j], states[j].align_weight));
            total += states[j].align_weight;
        }
    }
    if (total == 0) {
        *position = tree->joints->offset;
        return;
    }
    from = mp_vec3_scale(from, 1 / total), to = mp_vec3_scale(to, 1 / total);
    mp_mat3 products = {0};
    for (size_t j = 0; j < tree->count; j++) {
        if (is_known(goals[j])) {
            const mp_vec3 a = mp_vec3_scale(mp_vec3_sub(states[j].position, from),
                                            states[j].align_weight / total),
                          b = mp_vec3_sub(goals[j], to);
            products = mp_mat3_add(
                products, (mp_mat3){mp_vec3_scale(b, a.x), mp_vec3_scale(b, a.y), mp_vec3_scale(b, a.z)});
        }
    }
    rotations[0] = best_rotation(products);
    *position = mp_vec3_sub(to, mp_quat_rotate(rotations[0], from));
}
