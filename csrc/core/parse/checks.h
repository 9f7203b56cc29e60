/* Checks on what a reader has produced, whatever the format. */
#ifndef MP_CHECKS_H
#define MP_CHECKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A file may have thousands of meshes, so only this many faces of each are looked at. */
enum { MP_SAMPLED_FACES = 32 };

bool mp_all_finite(const float *values, size_t count);

/* The spacing of float32 values at a mesh's world position, if it is coarse enough to distort the mesh's
 * triangles; otherwise 0. `corners` (count, 3, 3) is a sample of the triangles, and `matrix` (4, 4) their
 * world matrix. `stored_single` says that the file itself held only single precision. */
double mp_coarse_float_spacing(const float *corners, size_t count, const double *matrix, bool stored_single);

/* How deep the arrays and objects of valid JSON are nested. */
size_t mp_json_depth(const char *text, size_t size);

#endif
