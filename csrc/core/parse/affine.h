/* Applying an affine transform to a file's positions, normals or UVs. */
#ifndef MP_AFFINE_H
#define MP_AFFINE_H

#include <stddef.h>

/* `result` and `rows` are (count, width). `matrix` is (width, width + 1), for column vectors, with the
 * translation last. Sums are in double precision, and a constant width lets the compiler unroll them. */
static inline void mp_transform_rows(float *result, const float *rows, size_t count, size_t width,
                                     const double *matrix) {
    for (size_t row = 0; row < count; row++, rows += width) {
        for (size_t axis = 0; axis < width; axis++) {
            const double *factors = matrix + axis * (width + 1);
            double sum = factors[width];
            for (size_t i = 0; i < width; i++) {
                sum += factors[i] * rows[i];
            }
            *result++ = (float)sum;
        }
    }
}

#endif
