#include "core/parse/gltf/rows.h"

#include <string.h>

/* A constant `size` lets the compiler make one load of each value. */
static inline void widen(uint32_t *values, mp_gltf_rows rows, size_t size) {
    for (size_t row = 0; row < rows.count; row++) {
        const uint8_t *at = rows.bytes + row * rows.stride;
        for (size_t column = 0; column < rows.width; column++, at += size) {
            uint32_t value = 0;
            for (size_t byte = 0; byte < size; byte++) {
                value |= (uint32_t)at[byte] << 8 * byte;
            }
            memcpy(values++, &value, sizeof value);
        }
    }
}

void mp_gltf_unsigned(uint32_t *values, mp_gltf_rows rows) {
    size_t size = mp_gltf_component_bytes(rows.component);
    if (rows.stride == size * rows.width) { /* one long row vectorises */
        rows.width *= rows.count, rows.count = 1;
    }
    if (size == 1) {
        widen(values, rows, 1);
    } else if (size == 2) {
        widen(values, rows, 2);
    } else {
        widen(values, rows, 4);
    }
}

void mp_gltf_floats(float *values, mp_gltf_rows rows, bool normalized) {
    mp_gltf_unsigned((uint32_t *)values, rows);
    bool is_signed = rows.component == MP_GLTF_BYTE || rows.component == MP_GLTF_SHORT;
    int64_t span = (int64_t)1 << 8 * mp_gltf_component_bytes(rows.component),
            largest = (span >> is_signed) - 1;
    for (size_t i = 0; rows.component != MP_GLTF_FLOAT && i < rows.count * rows.width; i++) {
        uint32_t bits;
        memcpy(&bits, values + i, sizeof bits);
        float value = (float)(bits > largest ? bits - span : bits);
        values[i] = !normalized ? value : value < (float)-largest ? -1 : value / (float)largest;
    }
}
