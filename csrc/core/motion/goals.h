/* Inverse kinematics. Each limb reaches for its own goal; see limb.h. Only where that leaves a goal unmet do
 * the helping joints turn too, such as a collar bone, a heel or the spine. */
#ifndef MP_GOALS_H
#define MP_GOALS_H

#include "core/deform/hierarchy.h"
#include "core/motion/limb.h"

enum { MP_MAX_HELPERS = 256 };

typedef struct {
    mp_poses poses;
    size_t limb_count;
    const int32_t *starts;  /* (limb_count + 1) into the next two; an ancestor's limb comes first */
    const int32_t *lines;   /* see mp_limb */
    const mp_vec3 *hinges;  /* likewise */
    const int32_t *ends;    /* (limb_count, 2) each limb's first and last */
    const mp_vec3 *goals;   /* (frames, limb_count) */
    size_t helper_count;    /* at most MP_MAX_HELPERS */
    const int32_t *helpers; /* nodes */
    const double *levers;   /* (helper_count) about how far a radian of each moves a goal; above 0 */
    double tolerance;       /* a goal that is this near is met */
} mp_reaching;

/* rotation: (frames, nodes, 4). A frame's result depends on no other frame. */
mp_status mp_reach_goals(const mp_runtime *runtime, double *rotation, const mp_reaching *work);

#endif
