#include "core/parse/tga/tga.h"

#include "target.h"

mp_status fuzz_target(const mp_runtime *runtime, const uint8_t *bytes, size_t size) {
    mp_tga image;
    mp_error error = {0};
    mp_status status = mp_tga_open(&image, bytes, size, &error);
    if (status == MP_OK) {
        REQUIRE(image.width * image.height <= 64 * size); /* a packet of 2 bytes gives 128 pixels at most */
        uint8_t *rgba = malloc(4 * image.width * image.height);
        status = rgba ? mp_tga_decode(runtime, rgba, &image, &error) : MP_NO_MEMORY;
        free(rgba);
    }
    return require_explained(status, &error);
}
