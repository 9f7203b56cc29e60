/* Carrying a figure over the ground, one step at a time. morphpose/_spaces/travel.py writes the table.
 *
 * The figure goes so that its planted foot stays put. A step can't look ahead, so it relies on the speed that
 * is expected: the weighted mean of the keys' own speeds, plus what the feet have lately added to that. The
 * expected speed tells a foot that pushes from one that skims the ground, and carries the figure in the air.
 */
#include <math.h>

#include "runtime/internal.h"

/* Heights above the ground, as fractions of the figure's size. */
static const double TIED = 0.001;     /* soles that are about this near in height share the figure's weight */
static const double SKIMMING = 0.035; /* a sole that swings counts as this much higher */
static const double GRAZING = 0.02, AIRBORNE = 0.035; /* between these, the lowest sole loses its grip */
static const double RISING = 0.03; /* a second; how fast the ground rises to a figure that stays above it */

/* Fractions of the expected speed. A sole that would carry the figure no faster than LAGGING is swinging,
 * unless no sole moves faster than STOPPED. */
static const double LAGGING = 0.5, STOPPED = 0.2;

/* Seconds over which the feet's addition is averaged on the ground, and over which it fades in the air. */
static const double STRIDE = 0.15, LONGEST_FLIGHT = 1.2;
static const double LONGEST_STEP = 0.1; /* seconds; over a longer one, the feet say nothing */
static const double SLIDING = 0.1;      /* of a stride's `unstepped`, which is mostly added in the air */
static const double WALKING = 0.2;      /* sizes a second; a slower figure turns on the spot, not on a foot */

void mp_read_travel(mp_space *space, mp_reader *reader) {
    mp_travel *travel = &space->travel;
    size_t joints;
    const mp_vec3 *frame = mp_read(reader, "front, left and home", MP_FLOAT64, 9);
    travel->size = mp_read_number(reader, "size");
    travel->parents = mp_read_parents(reader, &joints);
    mp_require(reader, joints == space->sizes.joints && travel->size > 0, "parents or size");
    travel->sole_nodes = mp_read_indices(reader, "sole nodes", &travel->sole_count, 1, 0, joints);
    travel->sole_points = mp_read(reader, "sole points", MP_FLOAT64, 3 * (double)travel->sole_count);
    travel->floors = mp_read(reader, "floors", MP_FLOAT64, (double)travel->sole_count);
    travel->strides = mp_read(reader, "strides", MP_FLOAT64,
                              (double)space->keys.cycle_count * sizeof(mp_stride) / sizeof(double));
    if (mp_is_read(reader)) {
        travel->front = frame[0], travel->left = frame[1], travel->home = frame[2];
        travel->up = mp_vec3_cross(travel->front, travel->left);
    }
}

void mp_prepare_travel(mp_player *player) {
    player->soles = mp_allocate(&player->arena, (double)player->space->travel.sole_count, sizeof(mp_sole));
}

static mp_ground_vector plus(mp_ground_vector a, mp_ground_vector b, double factor) {
    return (mp_ground_vector){a.ahead + factor * b.ahead, a.aside + factor * b.aside};
}

static double dot(mp_ground_vector a, mp_ground_vector b) {
    return a.ahead * b.ahead + a.aside * b.aside;
}

/* The weighted sum of the keys' strides, over some `cycles`. */
static mp_stride blended_stride(const mp_space *space, const double *weights, double cycles) {
    mp_stride sum = {{0, 0}, {0, 0}, 0};
    for (size_t i = 0; i < space->keys.cycle_count; i++) {
        const mp_stride *stride = &space->travel.strides[i];
        const double factor = weights[space->keys.cycles[i].key] * cycles;
        sum.whole = plus(sum.whole, stride->whole, factor);
        sum.unstepped = plus(sum.unstepped, stride->unstepped, factor);
        sum.turn += factor * stride->turn;
    }
    return sum;
}

static mp_vec3 sole_position(const mp_travel *travel, const mp_blended *pose, size_t sole) {
    mp_vec3 point = travel->sole_points[sole];
    for (int32_t node = travel->sole_nodes[sole]; node >= 0; node = travel->parents[node]) {
        point = mp_vec3_times(point, ((const mp_vec3 *)pose->scale)[node]);
        point = mp_quat_rotate(((const mp_quat *)pose->rotation)[node], point);
        point = mp_vec3_add(point, ((const mp_vec3 *)pose->translation)[node]);
    }
    return point;
}

/* Updates the soles for a step in which the figure turns by `turn`, and returns the lowest one's lift. */
static double follow_soles(mp_player *player, const mp_blended *pose, double turn) {
    const mp_travel *travel = &player->space->travel;
    double lowest = INFINITY;
    for (size_t i = 0; i < travel->sole_count; i++) {
        mp_sole *sole = &player->soles[i];
        const mp_vec3 point = sole_position(travel, pose, i), arm = mp_vec3_sub(point, travel->home);
        const mp_ground_vector position = {mp_vec3_dot(arm, travel->front), mp_vec3_dot(arm, travel->left)};
        sole->push = plus(plus(sole->position, position, -1),
                          (mp_ground_vector){position.aside, -position.ahead}, turn);
        sole->position = position;
        sole->lift = (mp_vec3_dot(point, travel->up) - travel->floors[i]) / travel->size;
        lowest = fmin(lowest, sole->lift);
    }
    return lowest;
}

/* Finds the step that keeps the planted sole still, and returns that sole's grip, from 0 to 1. */
static double find_push(mp_ground_vector *push, mp_player *player, mp_ground_vector expected) {
    mp_sole *soles = player->soles, *end = soles + player->space->travel.sole_count;
    const double squared = dot(expected, expected);
    double fastest = 0, lowest = INFINITY, total = 0;
    for (const mp_sole *sole = soles; sole < end; sole++) {
        fastest = fmax(fastest, dot(sole->push, sole->push));
    }
    for (mp_sole *sole = soles; sole < end; sole++) {
        const bool swings =
            dot(sole->push, expected) < LAGGING * squared && fastest > STOPPED * STOPPED * squared;
        sole->lift += SKIMMING * swings - player->last_root.ground;
        lowest = fmin(lowest, sole->lift);
    }
    *push = (mp_ground_vector){0, 0};
    for (const mp_sole *sole = soles; sole < end; sole++) {
        const double load = exp((lowest - sole->lift) / TIED);
        total += load;
        *push = plus(*push, plus(sole->push, *push, -1), total > 0 ? load / total : 0);
    }
    return fmin(fmax((AIRBORNE - lowest) / (AIRBORNE - GRAZING), 0), 1);
}

/* The step is taken along an arc, as the heading changes steadily. */
static void move_root(mp_root *root, mp_ground_vector step, double turn) {
    const double half = turn / 2, chord = half != 0 ? sin(half) / half : 1;
    const double cosine = chord * cos(root->heading + half), sine = chord * sin(root->heading + half);
    root->ahead += cosine * step.ahead - sine * step.aside;
    root->aside += sine * step.ahead + cosine * step.aside;
    root->heading += turn;
}

mp_root mp_advance_root(mp_player *player, const mp_blended *pose, const double *weights, double phase,
                        double seconds, double turn) {
    const mp_space *space = player->space;
    mp_root_memory *last = &player->last_root;
    if (!player->soles) {
        return player->progress.root;
    }
    const double cycles = last->is_set ? phase - last->phase : seconds / mp_blended_period(space, weights);
    const mp_stride keyed = blended_stride(space, weights, cycles);
    const mp_ground_vector expected = plus(keyed.whole, last->drift, seconds);
    const double walking = fmin(sqrt(dot(expected, expected)) / (WALKING * space->travel.size * seconds), 1);
    const double lowest = follow_soles(player, pose, keyed.turn + walking * turn * seconds);
    last->ground = fmax(fmin(lowest, last->ground + RISING * seconds), 0);

    mp_ground_vector push = expected;
    const double grip = last->is_set && seconds <= LONGEST_STEP ? find_push(&push, player, expected) : 0;
    const mp_ground_vector surplus = plus(push, expected, -1);
    move_root(&player->progress.root,
              plus(plus(expected, surplus, grip), keyed.unstepped, SLIDING + 1 - grip),
              keyed.turn + turn * seconds);

    const double fading = 1 - exp((grip - 1) * seconds / LONGEST_FLIGHT);
    last->drift =
        plus(plus(last->drift, last->drift, -fading), surplus, seconds > 0 ? grip / (STRIDE + seconds) : 0);
    last->phase = phase, last->is_set = true;
    return player->progress.root;
}

void mp_place(const mp_space *space, const mp_blended *pose, mp_root root) {
    const mp_travel *travel = &space->travel;
    const mp_quat turn = mp_quat_from_rotvec(mp_vec3_scale(travel->up, root.heading));
    const mp_vec3 shift =
        mp_vec3_add(mp_vec3_scale(travel->front, root.ahead), mp_vec3_scale(travel->left, root.aside));
    for (size_t node = 0; travel->parents && node < space->sizes.joints; node++) {
        mp_vec3 *translation = (mp_vec3 *)pose->translation + node;
        mp_quat *rotation = (mp_quat *)pose->rotation + node;
        if (travel->parents[node] < 0) {
            const mp_vec3 arm = mp_vec3_sub(*translation, travel->home);
            *translation =
                mp_vec3_add(mp_vec3_add(*translation, shift), mp_vec3_sub(mp_quat_rotate(turn, arm), arm));
            *rotation = mp_quat_multiply(turn, *rotation);
        }
    }
}
