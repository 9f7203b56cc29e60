/* Retargeting a motion from one skeleton to another. The caller works out which nodes and axes correspond,
 * and owns every array. */
#ifndef MP_RETARGET_H
#define MP_RETARGET_H

#include "core/deform/hierarchy.h"
#include "core/motion/similarity.h"

/* A node of the target whose world rotation follows that of a source node. All members are int32. */
typedef struct {
    int32_t source, target;
    int32_t parent;    /* the earlier link that it is attached to; -1 for the first link only */
    int32_t is_placed; /* whether to set its translation too, as its parent in the rig wouldn't move it */
    /* Two source nodes, or -1. The link is swung so that its shape's `line` runs from one to the other. So a
     * limb of one piece points along the source's whole limb, and not along its first bone. */
    int32_t line_start, line_end;
} mp_link;

typedef struct {
    mp_quat correction; /* from the target node's axes to the source's */
    mp_vec3 offset;     /* from the parent link, in that link's axes and in world units */
    mp_vec3 line;       /* a direction in the source node's axes; see mp_link */
} mp_link_shape;

/* A point that touches the ground. */
typedef struct {
    mp_vec3 offset;  /* from its node or link, in that one's axes and in world units */
    double standing; /* the point's height when it is on the ground */
} mp_contact;

typedef struct {
    size_t count;
    const int32_t *owners; /* nodes of the source, or links of the target */
    const mp_contact *contacts;
} mp_feet;

/* How the two skeletons' worlds relate. All members are doubles, so that it is a plain NumPy array. */
typedef struct {
    mp_similarity source_world, target_world; /* the transforms above each skeleton's roots */
    mp_quat rotation;                         /* from the source's world to the target's */
    mp_vec3 source_home, target_home;         /* the midpoint of each skeleton's hips before any travel */
    mp_vec3 up;                               /* in the target's world */
    double scale;                             /* the factor on the source's travel */
    double least_clearance; /* of the lowest foot over the ground: 0, or minus infinity if there is none */
} mp_retarget_frame;

typedef struct {
    mp_poses source, rest; /* `rest` is the target's rest pose: one frame */
    size_t link_count;     /* at least 1 */
    const mp_link *links;
    const mp_link_shape *shapes;
    mp_feet source_feet, target_feet; /* at least one each */
    const int32_t *hips;              /* (4): two nodes of the source, and then two links */
    const mp_retarget_frame *frame;
} mp_retargeting;

/* Fills the target's `translation` (frames, nodes, 3) and `rotation` (frames, nodes, 4). Its hips travel as
 * the source's do, times the scale. Its lowest foot is as far above the ground as the source's, times the
 * scale, and at least `least_clearance`. */
mp_status mp_retarget(const mp_runtime *runtime, double *translation, double *rotation,
                      const mp_retargeting *work);

#endif
