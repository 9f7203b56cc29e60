/* Moving one skeleton as another moves. The caller works out which nodes correspond, and how their axes do.
 */
#ifndef MP_RETARGET_H
#define MP_RETARGET_H

#include "core/deform/hierarchy.h"
#include "core/motion/similarity.h"

/* A node of the target that turns in the world as one of the source does. All int32. */
typedef struct {
    int32_t source, target;
    int32_t parent;    /* the earlier link that it hangs from, or -1 for the first alone */
    int32_t is_placed; /* it is moved there too, since its own parent wouldn't carry it */
} mp_link;

typedef struct {
    mp_quat correction; /* from the target node's axes to the source's */
    mp_vec3 offset;     /* from the parent link, along that one's axes, in world units */
} mp_link_shape;

/* A point that touches the ground. */
typedef struct {
    mp_vec3 offset;  /* from its node or link, as above */
    double standing; /* its height when it does */
} mp_contact;

typedef struct {
    size_t count;
    const int32_t *owners; /* nodes of the source, or links of the target */
    const mp_contact *contacts;
} mp_feet;

/* All doubles. */
typedef struct {
    mp_similarity source_world, target_world; /* what the roots hang from */
    mp_quat turn;                             /* from the source's world to the target's */
    mp_vec3 source_home, target_home;         /* where the middles of the hips are when they haven't moved */
    mp_vec3 up;                               /* in the target's world */
    double scale;                             /* of travel */
} mp_retarget_frame;

typedef struct {
    mp_poses source, rest; /* the latter is one frame, of the target */
    size_t link_count;     /* at least 1 */
    const mp_link *links;
    const mp_link_shape *shapes;
    mp_feet source_feet, target_feet; /* at least one each */
    const int32_t *hips;              /* two nodes of the source, and then two links */
    const mp_retarget_frame *frame;
} mp_retargeting;

/* The hips travel as the source's do, times the scale. The lowest foot is as far above the ground as the
 * source's is, times the scale, and never below it. translation: (frames, nodes, 3); rotation: (frames,
 * nodes, 4). */
mp_status mp_retarget(const mp_runtime *runtime, double *translation, double *rotation,
                      const mp_retargeting *work);

#endif
