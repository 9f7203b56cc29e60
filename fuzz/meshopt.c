/* The input is a mode, a filter, half a stride and a count, in a byte each, and then the stream. */
#include "core/parse/gltf/meshopt.h"

#include "target.h"

enum { SETTINGS = 4 };

mp_status fuzz_target(const mp_runtime *runtime, const uint8_t *bytes, size_t size) {
    if (size < SETTINGS) {
        return MP_BAD_FORMAT;
    }
    mp_meshopt stream = {bytes + SETTINGS,     size - SETTINGS, 3 * (size_t)bytes[3],
                         2 * (size_t)bytes[2], bytes[0] % 3,    bytes[1] % 5};
    mp_error error = {0};
    mp_status status = mp_meshopt_check(&stream, &error);
    if (status == MP_OK) {
        REQUIRE(stream.count * stream.stride <= 1024 * size);
        uint8_t *block = malloc(stream.count * stream.stride + 1); /* so that an overrun is caught */
        status = block ? mp_meshopt_decode(runtime, block + 1, &stream, &error) : MP_NO_MEMORY;
        free(block);
    }
    return require_explained(status, &error);
}
