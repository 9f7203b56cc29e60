/* The usual case of limb.h, for several frames at once: two bones with a bent hinge between them, no pole,
 * and a goal within reach. One frame's arithmetic is a long chain of dependent steps, so only vectors speed
 * it up.
 */
#ifndef MP_TWO_BONES_H
#define MP_TWO_BONES_H

#include "core/base/simd.h"
#include "core/motion/limb.h"

typedef struct {
    size_t lanes; /* the frames in a call */
    /* Solves `limb` in figures (lanes) for goals (lanes), as mp_limb_reach would. Returns a mask with a bit
     * for each frame that is the usual case. The limb's rotations in any other are left undefined. */
    unsigned (*reach)(const mp_figure *figures, const mp_limb *limb, const mp_goal *goals);
} mp_two_bone_kernels;

enum { MP_MOST_TWO_BONE_LANES = 8 };

MP_SIMD_DECLARE(mp_two_bone_kernels, mp_two_bones);

#endif
