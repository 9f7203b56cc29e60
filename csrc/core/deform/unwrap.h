/* Turns as vectors that change gradually over a mesh, past half a turn and past a whole one. */
#ifndef MP_UNWRAP_H
#define MP_UNWRAP_H

#include <stddef.h>
#include <stdint.h>

/* vectors: (count, 3), each the nearest to its parent's. turns: (count, 4) quaternions; one of length 0 takes
 * its parent's vector. A parent comes before its children, and -1 stands for no turn. */
void mp_unwrap_turns(double *vectors, const double *turns, const int32_t *parents, size_t count);

#endif
