#include "core/parse/fbx/fbx.h"

#include "target.h"

static void check_records(const mp_fbx *fbx) {
    for (size_t i = 0; i < fbx->records.count; i++) {
        const mp_fbx_record *record = (const mp_fbx_record *)fbx->records.rows + i;
        REQUIRE(record->parent >= -1 && record->parent < (int32_t)i);
        REQUIRE((size_t)record->first_value + (size_t)record->value_count <= fbx->values.count);
    }
}

static mp_status read_value(const mp_runtime *runtime, const mp_fbx_value *value, const char *bytes,
                            size_t size, mp_error *error) {
    REQUIRE(value->start <= value->stop && value->stop <= size);
    if (value->kind != MP_FBX_TEXT_ARRAY) {
        return MP_OK;
    }
    REQUIRE(value->whole >= 0 && (size_t)value->whole <= size);
    double *numbers = malloc((size_t)value->whole * sizeof *numbers + 1);
    mp_status status = numbers ? mp_fbx_scan_array(runtime, numbers, (size_t)value->whole,
                                                   bytes + value->start, value->stop - value->start, error)
                               : MP_NO_MEMORY;
    free(numbers);
    return status;
}

mp_status fuzz_target(const mp_runtime *runtime, const uint8_t *bytes, size_t size) {
    mp_fbx fbx;
    mp_error error = {0};
    mp_status status = mp_fbx_parse(runtime, &fbx, (const char *)bytes, size, &error);
    if (status == MP_OK) {
        check_records(&fbx);
    }
    for (size_t i = 0; status == MP_OK && i < fbx.values.count; i++) {
        status =
            read_value(runtime, (const mp_fbx_value *)fbx.values.rows + i, (const char *)bytes, size, &error);
    }
    mp_fbx_free(&fbx);
    return require_explained(status, &error);
}
