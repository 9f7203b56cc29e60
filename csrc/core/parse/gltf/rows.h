/* The elements of a glTF accessor, which are little-endian and may be strided or quantised. */
#ifndef MP_GLTF_ROWS_H
#define MP_GLTF_ROWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    MP_GLTF_BYTE = 5120,
    MP_GLTF_UNSIGNED_BYTE,
    MP_GLTF_SHORT,
    MP_GLTF_UNSIGNED_SHORT,
    MP_GLTF_UNSIGNED_INT = 5125,
    MP_GLTF_FLOAT
} mp_gltf_component;

typedef struct {
    const uint8_t *bytes;
    size_t count, width, stride;
    mp_gltf_component component;
} mp_gltf_rows;

static inline size_t mp_gltf_component_bytes(mp_gltf_component component) {
    return component < MP_GLTF_SHORT ? 1 : component < MP_GLTF_UNSIGNED_INT ? 2 : 4;
}

/* Each fills `values` (count, width). `normalized` maps integers to [0, 1], or signed ones to [-1, 1]. */
void mp_gltf_floats(float *values, mp_gltf_rows rows, bool normalized);
void mp_gltf_unsigned(uint32_t *values, mp_gltf_rows rows);

#endif
