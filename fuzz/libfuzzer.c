#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_target(&(mp_runtime){0}, bytes, size);
    return 0;
}
