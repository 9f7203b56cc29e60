#include "core/motion/limb.h"

#include "core/motion/similarity.h"

enum { MOST_STEPS = 60, SCANS_PER_HINGE = 6 };

static const mp_vec3 ORIGIN = {0, 0, 0};
static const double HALF_TURN = 3.141592653589793;
/* A hinge's extra bend is proportional to its angle plus this many radians, so a straight one bends too. */
static const double BASE_BEND = 0.02;

/* Converts `point` between frames along the chain. Frame n is that of its nth node, and 0 is the world. */
static mp_vec3 change_frame(const mp_figure *figure, const mp_quat *rotation, const int32_t *chain,
                            size_t from, size_t to, mp_vec3 point) {
    for (; from > to; from--) {
        int32_t node = chain[from - 1];
        mp_vec3 rotated = mp_quat_rotate(rotation[node], mp_vec3_times(point, figure->scale[node]));
        point = mp_vec3_add(figure->translation[node], rotated);
    }
    for (; from < to; from++) {
        int32_t node = chain[from];
        mp_vec3 scale = figure->scale[node];
        point =
            mp_quat_rotate(mp_quat_inverse(rotation[node]), mp_vec3_sub(point, figure->translation[node]));
        point = (mp_vec3){point.x / scale.x, point.y / scale.y, point.z / scale.z};
    }
    return point;
}

/* The vector from the node at `index` in the chain to the node at `other`, in the former's parent's frame. */
static mp_vec3 bone(const mp_figure *figure, const mp_limb *limb, size_t index, size_t other) {
    mp_vec3 point = figure->translation[limb->chain[other]];
    point = change_frame(figure, figure->rotation, limb->chain, other, index, point);
    return mp_vec3_sub(point, figure->translation[limb->chain[index]]);
}

static size_t next_hinge(const mp_limb *limb, size_t index) {
    do {
        index++;
    } while (index < limb->last && mp_vec3_dot(limb->hinges[index], limb->hinges[index]) == 0);
    return index;
}

static double angle_about(mp_vec3 axis, const mp_bend *bend) {
    return atan2(mp_vec3_dot(mp_vec3_cross(bend->upper, bend->lower), axis),
                 mp_vec3_dot(bend->upper, bend->lower));
}

/* A hinge keeps folding in its current plane. Its given axis counts only when it is nearly straight, where
 * that plane is noise. */
static mp_vec3 closing_axis(const mp_bend *bend, mp_vec3 given) {
    const mp_vec3 normal = mp_vec3_cross(bend->upper, bend->lower);
    const double along = mp_vec3_dot(bend->upper, bend->lower), across = mp_vec3_dot(normal, normal);
    if (along < 0 || across > 4 * mp_vec3_dot(given, given) * (along * along + across)) {
        return bend->opening; /* even the sine of its angle is past twice what counts as straight */
    }
    const double angle = angle_about(bend->opening, bend);
    const mp_vec3 upper = mp_vec3_unit(bend->upper);
    given = mp_vec3_scale(given, fmax(0, 1 - angle / (2 * mp_vec3_length(given))));
    given = mp_vec3_sub(given, mp_vec3_scale(upper, mp_vec3_dot(given, upper)));
    return mp_vec3_unit(mp_vec3_add(mp_vec3_scale(bend->opening, sin(angle)), given));
}

/* Fills `bends`, except for their angles, and returns the number of hinges. */
static size_t find_bends(mp_bend *bends, const mp_figure *figure, const mp_limb *limb) {
    mp_bend *bend = bends;
    for (size_t above = limb->first, index = next_hinge(limb, above); index < limb->last; bend++) {
        const size_t below = next_hinge(limb, index);
        bend->index = index, bend->rotation = figure->rotation[limb->chain[index]];
        bend->upper = mp_vec3_scale(bone(figure, limb, index, above), -1);
        bend->lower = bone(figure, limb, index, below);
        bend->opening = mp_vec3_unit(mp_vec3_cross(bend->upper, bend->lower));
        bend->closing = closing_axis(bend, limb->hinges[index]);
        above = index, index = below;
    }
    return (size_t)(bend - bends);
}

/* Fills in the angles, which only a search for the amount of bend needs. */
static void measure_bends(mp_bend *bends, size_t count) {
    double widest = 0;
    for (mp_bend *bend = bends; bend < bends + count; bend++) {
        bend->angle = fabs(angle_about(bend->opening, bend));
        bend->room = bend->angle < HALF_TURN ? HALF_TURN - angle_about(bend->closing, bend) : 0;
        widest = fmax(widest, bend->angle);
    }
    for (mp_bend *bend = bends; bend < bends + count; bend++) {
        bend->room *= (bend->angle + BASE_BEND) / (widest + BASE_BEND);
    }
}

typedef struct {
    const mp_figure *figure;
    const mp_limb *limb;
    mp_bend *bends;
    size_t count;
    double wanted; /* the squared distance from the limb's first node to its goal */
} bending;

static void turn_hinge(const bending *work, const mp_bend *bend, mp_quat turn) {
    work->figure->rotation[work->limb->chain[bend->index]] = mp_quat_multiply(turn, bend->rotation);
}

/* The limb's squared length minus the wanted one. */
static double excess_of(const bending *work) {
    const mp_vec3 span = bone(work->figure, work->limb, work->limb->first, work->limb->last);
    return mp_vec3_dot(span, span) - work->wanted;
}

/* Bends a limb that has one hinge, by the law of cosines: its squared length, now `current`, is linear in the
 * cosine of the hinge's angle. Returns false if the limb is degenerate, or so unevenly scaled that it needs a
 * search. */
static bool bend_two_bones(const bending *work, double current) {
    const mp_bend *bend = work->bends;
    const mp_vec3 axis = current > work->wanted ? bend->closing : bend->opening;
    const mp_vec3 span = mp_vec3_add(bend->upper, bend->lower);
    /* The hinge's angle about `axis` is that of the point (x, y), and half of it is that of (radius + x, y).
     */
    const double x = mp_vec3_dot(bend->upper, bend->lower),
                 y = mp_vec3_dot(mp_vec3_cross(bend->upper, bend->lower), axis), radius = sqrt(x * x + y * y);
    const double half_radius = sqrt((radius + x) * (radius + x) + y * y);
    const double cosine_per_excess = mp_vec3_dot(span, span) / (2 * radius * current);
    if (!(half_radius > 0 && isfinite(cosine_per_excess) && mp_vec3_dot(axis, axis) > 0)) {
        return false;
    }
    const double half_cosine = (radius + x) / half_radius, half_sine = y / half_radius;
    double cosine = x / radius, excess = current - work->wanted;
    for (int pass = 0; pass < MP_TWO_BONE_PASSES; pass++) {
        cosine -= excess * cosine_per_excess;
        cosine = cosine < -1 ? -1 : cosine > 1 ? 1 : cosine;
        const double c = sqrt((1 + cosine) / 2), s = sqrt((1 - cosine) / 2);
        turn_hinge(
            work, bend,
            (mp_quat){mp_vec3_scale(axis, s * half_cosine - c * half_sine), c * half_cosine + s * half_sine});
        excess = excess_of(work);
        if (fabs(excess) <= MP_LIMB_TOLERANCE * (current + work->wanted) || cosine == (excess > 0 ? -1 : 1)) {
            return true;
        }
    }
    return false;
}

/* Bends the limb by `amount`: -1 is straight, 0 unchanged, and 1 folded. Returns its squared length minus the
 * wanted one. */
static double excess_at(const bending *work, double amount) {
    for (const mp_bend *bend = work->bends; bend < work->bends + work->count; bend++) {
        mp_vec3 rotvec = amount < 0 ? mp_vec3_scale(bend->opening, amount * bend->angle)
                                    : mp_vec3_scale(bend->closing, amount * bend->room);
        turn_hinge(work, bend, mp_quat_from_rotvec(rotvec));
    }
    return excess_of(work);
}

/* Root finding by the Illinois method, between an amount that is too long (`slack`, with the excess `over`)
 * and one that is too short (`tight`, with the excess `under`). */
static void bend_between(const bending *work, double slack, double over, double tight, double under) {
    const double tolerance = MP_LIMB_TOLERANCE * (over + work->wanted);
    int side = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        double amount = slack + (tight - slack) * over / (over - under), excess = excess_at(work, amount);
        if (fabs(excess) <= tolerance) {
            return;
        }
        if (excess > 0) {
            slack = amount, over = excess, under *= side > 0 ? 0.5 : 1, side = 1;
        } else {
            tight = amount, under = excess, over *= side < 0 ? 0.5 : 1, side = -1;
        }
    }
}

/* With several hinges, the limb curls up before each has folded, so its length is not monotonic. A scan finds
 * the first amount that shortens it enough. */
static void shorten(const bending *work, double excess) {
    const size_t scans = work->count == 1 ? 1 : SCANS_PER_HINGE * work->count;
    double best = 0, least = excess;
    for (size_t scan = 1; scan <= scans; scan++) {
        double amount = (double)scan / (double)scans, next = excess_at(work, amount);
        if (next <= 0) {
            bend_between(work, (double)(scan - 1) / (double)scans, excess, amount, next);
            return;
        }
        if (next < least) {
            best = amount, least = next;
        } else if (best > 0) {
            break;
        }
        excess = next;
    }
    excess_at(work, best);
}

/* Bends the limb from the squared length `current` to the wanted one, or as near to that as it can. */
static void bend_to(const bending *work, double current) {
    const double excess = current - work->wanted;
    if (work->count == 0 || fabs(excess) <= MP_LIMB_TOLERANCE * work->wanted ||
        (work->count == 1 && bend_two_bones(work, current))) {
        return;
    }
    measure_bends(work->bends, work->count);
    if (excess > 0) {
        shorten(work, excess);
        return;
    }
    double straight = excess_at(work, -1);
    if (straight > 0) {
        bend_between(work, -1, straight, 0, excess);
    }
}

/* The product of the rotations of the nodes from `first` up to `end`, with those that mirroring makes. */
static mp_quat rotation_along(const mp_figure *figure, const mp_quat *rotation, const int32_t *first,
                              const int32_t *end) {
    mp_quat total = MP_QUAT_IDENTITY;
    for (const int32_t *node = first; node < end; node++) {
        const mp_vec3 scale = figure->scale[*node];
        total = node == first ? rotation[*node] : mp_quat_multiply(total, rotation[*node]);
        if (scale.x < 0 || scale.y < 0 || scale.z < 0) {
            total = mp_quat_multiply(total, mp_rotation_of_signs(scale));
        }
    }
    return total;
}

static bool has_turned(const mp_figure *figure, int32_t node) {
    const mp_quat now = figure->rotation[node], then = figure->original[node];
    return now.v.x != then.v.x || now.v.y != then.v.y || now.v.z != then.v.z || now.w != then.w;
}

/* Restores the world orientation of the node at `index` in the chain, after its ancestors have rotated. */
static void keep_orientation(const mp_figure *figure, const mp_limb *limb, size_t index) {
    const int32_t *top = limb->chain, *end = limb->chain + index;
    while (top < end && !has_turned(figure, *top)) { /* these would only cancel out */
        top++;
    }
    const mp_quat now = rotation_along(figure, figure->rotation, top, end);
    const mp_quat change =
        mp_quat_multiply(mp_quat_inverse(now), rotation_along(figure, figure->original, top, end));
    mp_quat *rotation = &figure->rotation[limb->chain[index]];
    *rotation = mp_quat_unit(mp_quat_multiply(change, *rotation));
}

/* The squared length that a soft limb takes in place of work->wanted. A hinge's angle goes as the square root
 * of the slack, by which the limb is short of straight, so it would pop there. This eases the change of slack
 * to make the angle's rate finite. A limb that already has the wanted length keeps it. */
static double softened(const bending *work, double current) {
    measure_bends(work->bends, work->count);
    const double full = sqrt(excess_at(work, -1) + work->wanted), zone = work->limb->softness * full;
    excess_at(work, 0);
    const double before = full - sqrt(current), after = full - sqrt(work->wanted);
    if (!(after < zone)) {
        return work->wanted;
    }
    const double start = fmin(fmax(before, 0), zone), depth = fmax(start, after) / zone;
    const double eased = (after - start) * depth * (2 - depth);
    const double slack = after > start ? start + eased : start > 0 ? start * exp(eased / start) : 0;
    return (full - slack) * (full - slack);
}

/* Rotates the limb about the line from its first node to its last, so that `hinge` aims at `pole`. */
static void aim_hinge(const mp_figure *figure, const mp_limb *limb, const mp_bend *hinge, mp_vec3 pole) {
    const int32_t top = limb->chain[limb->first];
    /* A straight limb's hinge lies on that line, so it is nudged to the side that it would bend to. */
    mp_vec3 side = mp_vec3_cross(hinge->closing, bone(figure, limb, hinge->index, limb->first));
    mp_vec3 knee = mp_vec3_add(figure->translation[limb->chain[hinge->index]], mp_vec3_scale(side, 1e-6));
    knee = change_frame(figure, figure->rotation, limb->chain, hinge->index, limb->first, knee);
    pole = change_frame(figure, figure->rotation, limb->chain, 0, limb->first, pole);
    const mp_vec3 axis = mp_vec3_unit(bone(figure, limb, limb->first, limb->last));
    const mp_vec3 from = mp_vec3_cross(axis, mp_vec3_sub(knee, figure->translation[top]));
    const mp_vec3 to = mp_vec3_cross(axis, mp_vec3_sub(pole, figure->translation[top]));
    const double angle = atan2(mp_vec3_dot(mp_vec3_cross(from, to), axis), mp_vec3_dot(from, to));
    if (isfinite(angle)) {
        figure->rotation[top] =
            mp_quat_multiply(mp_quat_from_rotvec(mp_vec3_scale(axis, angle)), figure->rotation[top]);
    }
}

/* Brings the limb's last node to the goal. */
static void bend_and_swing(const mp_figure *figure, const mp_limb *limb, mp_goal goal, mp_bend *bends) {
    const int32_t top = limb->chain[limb->first];
    mp_vec3 aim = change_frame(figure, figure->rotation, limb->chain, 0, limb->first, goal.point);
    aim = mp_vec3_sub(aim, figure->translation[top]);
    mp_vec3 before = bone(figure, limb, limb->first, limb->last);
    const double current = mp_vec3_dot(before, before), wanted = mp_vec3_dot(aim, aim);
    if (limb->first >= limb->last || !isfinite(current - wanted)) { /* as under a scale of 0 */
        return;
    }
    bending work = {figure, limb, bends, find_bends(bends, figure, limb), wanted};
    if (limb->softness > 0 && work.count == 1) {
        work.wanted = softened(&work, current);
    }
    bend_to(&work, current);
    /* Swinging by way of the old direction keeps a deep bend from twisting the limb. */
    mp_vec3 bent = bone(figure, limb, limb->first, limb->last);
    mp_quat swing = mp_quat_multiply(mp_quat_between(before, aim), mp_quat_between(bent, before));
    figure->rotation[top] = mp_quat_unit(mp_quat_multiply(swing, figure->rotation[top]));
    if (work.count > 0 && !isnan(goal.pole.x)) {
        aim_hinge(figure, limb, bends, goal.pole);
    }
}

/* The world vector from the limb's last node to its tip, with that node's ancestors rotated by `above`. */
static mp_vec3 foot_of(const mp_figure *figure, const mp_quat *above, const mp_limb *limb) {
    mp_vec3 tip = change_frame(figure, figure->rotation, limb->chain, limb->length, limb->last, ORIGIN);
    return mp_vec3_sub(change_frame(figure, above, limb->chain, limb->last, 0, tip),
                       change_frame(figure, above, limb->chain, limb->last + 1, 0, ORIGIN));
}

void mp_limb_reach(const mp_figure *figure, const mp_limb *limb, mp_goal goal, mp_bend *bends) {
    if (!limb->keeps_orientation) {
        bend_and_swing(figure, limb, goal, bends);
        return;
    }
    if (limb->last + 1 < limb->length) {
        mp_quat *ankle = &figure->rotation[limb->chain[limb->last]], held = *ankle;
        mp_vec3 foot = foot_of(figure, figure->original, limb);
        /* A non-uniform scale distorts the foot as the limb rotates. Otherwise one pass is exact. */
        for (int pass = 0; pass < MOST_STEPS; pass++) {
            bend_and_swing(figure, limb, (mp_goal){mp_vec3_sub(goal.point, foot), goal.pole}, bends);
            *ankle = held;
            keep_orientation(figure, limb, limb->last);
            mp_vec3 change = mp_vec3_sub(foot_of(figure, figure->rotation, limb), foot);
            if (!(mp_vec3_length(change) > MP_LIMB_TOLERANCE * mp_vec3_length(foot))) {
                break;
            }
            foot = mp_vec3_add(foot, change);
        }
    } else {
        bend_and_swing(figure, limb, goal, bends);
    }
    keep_orientation(figure, limb, limb->length - 1);
}

mp_vec3 mp_limb_tip(const mp_figure *figure, const mp_limb *limb) {
    return change_frame(figure, figure->rotation, limb->chain, limb->length, 0, ORIGIN);
}
