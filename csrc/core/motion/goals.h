/* Inverse kinematics. Each limb reaches for its own goal; see limb.h. Only if a goal is still unmet do the
 * helper joints rotate too, such as a collar bone, a heel or the spine. The caller owns every array. */
#ifndef MP_GOALS_H
#define MP_GOALS_H

#include "core/deform/hierarchy.h"
#include "core/motion/limb.h"

enum { MP_MAX_HELPERS = 256 };

typedef struct {
    mp_poses poses;
    size_t limb_count;
    const int32_t *starts;  /* (limb_count + 1) offsets into the next two; ancestors' limbs come first */
    const int32_t *chains;  /* every limb's mp_limb.chain, end to end */
    const mp_vec3 *hinges;  /* every limb's mp_limb.hinges, end to end */
    const int32_t *ends;    /* (limb_count, 3): each mp_limb's first, last and keeps_orientation */
    const mp_goal *goals;   /* (frames, limb_count) */
    size_t helper_count;    /* at most MP_MAX_HELPERS */
    const int32_t *helpers; /* (helper_count) node indices */
    const double *levers;   /* (helper_count) roughly how far a radian at each moves a tip; above 0 */
    double tolerance;       /* a goal within this distance of its limb's tip is met */
    double softness;        /* see mp_limb */
} mp_ik_problem;

mp_limb mp_limb_of(const mp_ik_problem *work, size_t index);

/* Roughly, the most operations that mp_reach_frame takes. */
static inline size_t mp_reach_cost(const mp_ik_problem *work) {
    enum { LIMB_COST = 4000, SEARCH_STEPS = 64 };
    return LIMB_COST * work->limb_count * (1 + SEARCH_STEPS * work->helper_count * work->helper_count);
}

/* The bytes of scratch that mp_reach_frame needs. */
size_t mp_reach_scratch(const mp_ik_problem *work);

/* Solves one frame for `goals` (limb_count), and reads neither work->poses nor work->goals. The figure's
 * rotations must start as its originals. */
void mp_reach_frame(const mp_figure *figure, const mp_ik_problem *work, const mp_goal *goals, void *scratch);

/* Fills `rotation` (frames, nodes, 4). Each frame is solved independently. */
mp_status mp_reach_goals(const mp_runtime *runtime, double *rotation, const mp_ik_problem *work);

#endif
