/* A compiled space, as an argument of a call. */
#ifndef MPY_SPACE_H
#define MPY_SPACE_H

#include "python/core/poses.h"

#include "runtime/space.h"

/* The space in a capsule from open_space, or NULL. It sets the shape letters D, K, J and M to the space's
 * dimensions, keys, joints and morphs. */
const mp_space *mpy_input_space(mpy_call *call, PyObject *capsule);

void mpy_set_space_sizes(mpy_call *call, const mp_space *space);

#endif
