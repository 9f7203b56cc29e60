/* Looking over what a reader has made, whatever the format. */
#ifndef MP_CHECKS_H
#define MP_CHECKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A file may have thousands of meshes, so only this many faces of each are looked at. */
enum { MP_SAMPLED_FACES = 32 };

bool mp_all_finite(const float *values, size_t count);

/* The spacing of float32 where a mesh is, if that is coarse for its triangles; or else 0.
 * `corners` (count, 3, 3) has a sample of them, and `matrix` (4, 4) places them in the world.
 * `stored_single`: the file had no more precision than is kept. */
double mp_harmful_step(const float *corners, size_t count, const double *matrix, bool stored_single);

/* How deep the arrays and objects of valid JSON are nested. */
size_t mp_json_depth(const char *text, size_t size);

#endif
