/* A target feeds bytes to one parser, and aborts if the result breaks a promise of the parser's header.
 * Each is linked once with libfuzzer.c and once with inject_failures.c. */
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/runtime.h"

mp_status fuzz_target(const mp_runtime *runtime, const uint8_t *bytes, size_t size);

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)

static inline void require(bool holds, const char *condition, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: %s doesn't hold\n", file, line, condition);
        abort();
    }
}

static inline void require_indices(const int32_t *indices, size_t count, int64_t lowest, int64_t end) {
    for (size_t i = 0; i < count; i++) {
        REQUIRE(indices[i] >= lowest && indices[i] < end);
    }
}

/* Requires a parser's error to have a cause, and MP_BAD_FORMAT to have a line or an offset too. */
static inline mp_status require_explained(mp_status status, const mp_error *error) {
    REQUIRE((status != MP_BAD_FORMAT && status != MP_OVER_LIMIT) || error->cause[0]);
    REQUIRE(status != MP_BAD_FORMAT || error->line || error->offset);
    return status;
}

#endif
