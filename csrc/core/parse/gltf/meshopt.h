/* Decoding EXT_meshopt_compression and KHR_meshopt_compression, as the latter's appendices specify them. */
#ifndef MP_MESHOPT_H
#define MP_MESHOPT_H

#include <stdint.h>

#include "core/base/runtime.h"

typedef enum { MP_MESHOPT_ATTRIBUTES, MP_MESHOPT_TRIANGLES, MP_MESHOPT_INDICES } mp_meshopt_mode;

typedef enum {
    MP_MESHOPT_NONE,
    MP_MESHOPT_OCTAHEDRAL,
    MP_MESHOPT_QUATERNION,
    MP_MESHOPT_EXPONENTIAL,
    MP_MESHOPT_COLOR
} mp_meshopt_filter;

typedef struct {
    const uint8_t *bytes;
    size_t size;
    size_t count, stride; /* of the decoded elements */
    mp_meshopt_mode mode;
    mp_meshopt_filter filter;
} mp_meshopt;

/* Fails if a stream's settings are inconsistent, or if it is too short for the elements that it claims. Call
 * this before allocating the output. Offsets in errors count from the start of the stream. */
mp_status mp_meshopt_check(const mp_meshopt *stream, mp_error *error);

/* Decodes a checked stream into `out` (count, stride), little-endian. */
mp_status mp_meshopt_decode(const mp_runtime *runtime, uint8_t *out, const mp_meshopt *stream,
                            mp_error *error);

#endif
