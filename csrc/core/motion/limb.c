#include "core/motion/limb.h"

#include "core/motion/similarity.h"

enum { MOST_STEPS = 60, SCANS_PER_HINGE = 6 };

static const mp_vec3 ORIGIN = {0, 0, 0};
static const double HALF_TURN = 3.141592653589793;
static const double SETTLED = 1e-12; /* as a share of the limb's length */
/* Hinges bend further in step with how bent they are. This many radians more give a straight one a share. */
static const double LEAST_SHARE = 0.02;

/* A point in the frame below the first `from` nodes of the line, in the frame below its first `to`. */
static mp_vec3 carried(const mp_figure *figure, const mp_quat *rotation, const int32_t *line, size_t from,
                       size_t to, mp_vec3 point) {
    for (; from > to; from--) {
        int32_t node = line[from - 1];
        mp_vec3 turned = mp_quat_turn(rotation[node], mp_vec3_times(point, figure->scale[node]));
        point = mp_vec3_add(figure->translation[node], turned);
    }
    for (; from < to; from++) {
        int32_t node = line[from];
        mp_vec3 scale = figure->scale[node];
        point = mp_quat_turn(mp_quat_inverse(rotation[node]), mp_vec3_sub(point, figure->translation[node]));
        point = (mp_vec3){point.x / scale.x, point.y / scale.y, point.z / scale.z};
    }
    return point;
}

/* From the node at `place` to the one at `other`, in the frame of the former's parent. */
static mp_vec3 bone(const mp_figure *figure, const mp_limb *limb, size_t place, size_t other) {
    mp_vec3 point = figure->translation[limb->line[other]];
    point = carried(figure, figure->rotation, limb->line, other, place, point);
    return mp_vec3_sub(point, figure->translation[limb->line[place]]);
}

static size_t next_hinge(const mp_limb *limb, size_t place) {
    do {
        place++;
    } while (place < limb->last && mp_vec3_dot(limb->hinges[place], limb->hinges[place]) == 0);
    return place;
}

/* A hinge bends on as it is bent. Only near straight, where that is noise, does its own axis count. */
static size_t find_bends(mp_bend *bends, const mp_figure *figure, const mp_limb *limb) {
    size_t count = 0;
    double widest = 0;
    for (size_t above = limb->first, place = next_hinge(limb, above); place < limb->last;) {
        size_t below = next_hinge(limb, place);
        mp_vec3 in = mp_vec3_unit(mp_vec3_scale(bone(figure, limb, place, above), -1));
        mp_vec3 out = mp_vec3_unit(bone(figure, limb, place, below)), across = mp_vec3_cross(in, out);
        double angle = atan2(mp_vec3_length(across), mp_vec3_dot(in, out));
        mp_vec3 own = mp_vec3_scale(limb->hinges[place],
                                    fmax(0, 1 - angle / (2 * mp_vec3_length(limb->hinges[place]))));
        own = mp_vec3_sub(own, mp_vec3_scale(in, mp_vec3_dot(own, in)));
        mp_vec3 closing = mp_vec3_unit(mp_vec3_add(across, own));
        double room = HALF_TURN - atan2(mp_vec3_dot(across, closing), mp_vec3_dot(in, out));
        bends[count++] = (mp_bend){place, figure->rotation[limb->line[place]], mp_vec3_unit(across), closing,
                                   angle, angle < HALF_TURN ? room : 0};
        widest = fmax(widest, angle);
        above = place, place = below;
    }
    for (size_t i = 0; i < count; i++) {
        bends[i].room *= (bends[i].angle + LEAST_SHARE) / (widest + LEAST_SHARE);
    }
    return count;
}

typedef struct {
    const mp_figure *figure;
    const mp_limb *limb;
    const mp_bend *bends;
    size_t count;
    double wanted; /* the squared length */
} bending;

/* Bends the limb by `amount`: -1 is straight, 0 as it was, and 1 folded. Returns how much too long it is. */
static double excess_at(const bending *work, double amount) {
    for (const mp_bend *bend = work->bends; bend < work->bends + work->count; bend++) {
        mp_vec3 turn = amount < 0 ? mp_vec3_scale(bend->opening, amount * bend->angle)
                                  : mp_vec3_scale(bend->closing, amount * bend->room);
        work->figure->rotation[work->limb->line[bend->place]] =
            mp_quat_multiply(mp_quat_of_vector(turn), bend->rotation);
    }
    mp_vec3 span = bone(work->figure, work->limb, work->limb->first, work->limb->last);
    return mp_vec3_dot(span, span) - work->wanted;
}

/* The Illinois method, between an amount that leaves the limb too long and one that leaves it too short. */
static void bend_between(const bending *work, double slack, double over, double tight, double under) {
    const double settled = SETTLED * (over + work->wanted);
    int side = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        double amount = slack + (tight - slack) * over / (over - under), excess = excess_at(work, amount);
        if (fabs(excess) <= settled) {
            return;
        }
        if (excess > 0) {
            slack = amount, over = excess, under *= side > 0 ? 0.5 : 1, side = 1;
        } else {
            tight = amount, under = excess, over *= side < 0 ? 0.5 : 1, side = -1;
        }
    }
}

/* Many hinges curl up before each has folded, so the first amount that is enough is found by a scan. */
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

static void bend_to(const bending *work, double excess) {
    if (work->count == 0 || fabs(excess) <= SETTLED * work->wanted) {
        return;
    }
    if (excess > 0) {
        shorten(work, excess);
        return;
    }
    double straight = excess_at(work, -1);
    if (straight > 0) {
        bend_between(work, -1, straight, 0, excess);
    }
}

static mp_quat turn_below(const mp_figure *figure, const mp_quat *rotation, const int32_t *line,
                          size_t count) {
    mp_quat turn = MP_NO_TURN;
    for (const int32_t *node = line; node < line + count; node++) {
        turn =
            mp_quat_multiply(turn, mp_quat_multiply(rotation[*node], mp_turn_of_signs(figure->scale[*node])));
    }
    return turn;
}

/* Undoes, at the node at `place`, the turns that its ancestors have been given. */
static void keep_orientation(const mp_figure *figure, const mp_limb *limb, size_t place) {
    mp_quat now = turn_below(figure, figure->rotation, limb->line, place);
    mp_quat change =
        mp_quat_multiply(mp_quat_inverse(now), turn_below(figure, figure->original, limb->line, place));
    mp_quat *own = &figure->rotation[limb->line[place]];
    *own = mp_quat_unit(mp_quat_multiply(change, *own));
}

/* Brings the limb's last node to `point`. */
static void bend_and_swing(const mp_figure *figure, const mp_limb *limb, mp_vec3 point, mp_bend *bends) {
    const int32_t top = limb->line[limb->first];
    mp_vec3 aim = carried(figure, figure->rotation, limb->line, 0, limb->first, point);
    aim = mp_vec3_sub(aim, figure->translation[top]);
    mp_vec3 before = bone(figure, limb, limb->first, limb->last);
    const double wanted = mp_vec3_dot(aim, aim), excess = mp_vec3_dot(before, before) - wanted;
    if (limb->first >= limb->last || !isfinite(excess)) { /* as under a scale of 0 */
        return;
    }
    bend_to(&(bending){figure, limb, bends, find_bends(bends, figure, limb), wanted}, excess);
    /* Going by way of the old direction keeps a deep bend from twisting the limb. */
    mp_vec3 bent = bone(figure, limb, limb->first, limb->last);
    mp_quat swing = mp_quat_multiply(mp_quat_between(before, aim), mp_quat_between(bent, before));
    figure->rotation[top] = mp_quat_unit(mp_quat_multiply(swing, figure->rotation[top]));
}

/* From the limb's last node to its tip, in the world, with these rotations above the former. */
static mp_vec3 foot_of(const mp_figure *figure, const mp_quat *above, const mp_limb *limb) {
    mp_vec3 tip = carried(figure, figure->rotation, limb->line, limb->length, limb->last, ORIGIN);
    return mp_vec3_sub(carried(figure, above, limb->line, limb->last, 0, tip),
                       carried(figure, above, limb->line, limb->last + 1, 0, ORIGIN));
}

void mp_limb_reach(const mp_figure *figure, const mp_limb *limb, mp_vec3 goal, mp_bend *bends) {
    if (limb->last + 1 < limb->length) {
        mp_quat *ankle = &figure->rotation[limb->line[limb->last]], held = *ankle;
        mp_vec3 foot = foot_of(figure, figure->original, limb);
        /* Under an uneven scale, the foot changes its shape as the limb turns. Otherwise one pass is exact.
         */
        for (int pass = 0; pass < MOST_STEPS; pass++) {
            bend_and_swing(figure, limb, mp_vec3_sub(goal, foot), bends);
            *ankle = held;
            keep_orientation(figure, limb, limb->last);
            mp_vec3 change = mp_vec3_sub(foot_of(figure, figure->rotation, limb), foot);
            if (!(mp_vec3_length(change) > SETTLED * mp_vec3_length(foot))) {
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
    return carried(figure, figure->rotation, limb->line, limb->length, 0, ORIGIN);
}
