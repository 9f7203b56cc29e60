#include "core/parse/ply/ply.h"

#include "target.h"

static void check(const mp_ply *ply) {
    size_t vertices = ply->positions.count, corners = 0;
    for (size_t i = 0; i < ply->sizes.count; i++) {
        int32_t size = ((const int32_t *)ply->sizes.rows)[i];
        REQUIRE(size >= 3);
        corners += (size_t)size;
    }
    REQUIRE(corners == ply->corners.count);
    require_indices(ply->corners.rows, corners, 0, (int64_t)vertices);
    const size_t counts[][2] = {{ply->normals.count, vertices},
                                {ply->uvs.count, vertices},
                                {ply->colors.count, vertices},
                                {ply->face_colors.count, ply->sizes.count},
                                {ply->corner_uvs.count, corners}};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        REQUIRE(counts[i][0] == 0 || counts[i][0] == counts[i][1]);
    }
}

mp_status fuzz_target(const mp_runtime *runtime, const uint8_t *bytes, size_t size) {
    mp_ply ply;
    mp_error error = {0};
    mp_status status = mp_ply_parse(runtime, &ply, (const char *)bytes, size, &error);
    if (status == MP_OK) {
        check(&ply);
    }
    mp_ply_free(&ply);
    return require_explained(status, &error);
}
