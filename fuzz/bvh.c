#include "core/parse/bvh/bvh.h"

#include <math.h>

#include "target.h"

static void check(const mp_bvh *bvh, size_t size) {
    REQUIRE(bvh->joints.count > 0 && bvh->values.count == bvh->frames * bvh->columns);
    REQUIRE(bvh->frames < 2 || bvh->frame_time > 0);
    for (size_t i = 0; i < bvh->joints.count; i++) {
        const mp_bvh_joint *joint = (const mp_bvh_joint *)bvh->joints.rows + i;
        REQUIRE(joint->parent >= -1 + joint->is_end && joint->parent < (int64_t)i);
        REQUIRE(joint->name.start <= joint->name.stop && (size_t)joint->name.stop <= size);
        for (size_t kind = 0; kind < MP_BVH_KINDS; kind++) {
            REQUIRE(joint->columns[kind] < 0 ||
                    (size_t)joint->columns[kind] + 3 + (kind == MP_BVH_ROTATION) <= bvh->columns);
        }
    }
    for (size_t i = 0; i < bvh->values.count; i++) {
        REQUIRE(isfinite(((const double *)bvh->values.rows)[i]));
    }
}

mp_status fuzz_target(const mp_runtime *runtime, const uint8_t *bytes, size_t size) {
    mp_bvh bvh;
    mp_error error = {0};
    mp_status status = mp_bvh_parse(runtime, &bvh, (const char *)bytes, size, &error);
    if (status == MP_OK) {
        check(&bvh, size);
    }
    mp_bvh_free(&bvh);
    return require_explained(status, &error);
}
