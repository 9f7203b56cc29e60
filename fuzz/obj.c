#include "core/parse/obj/obj.h"

#include "target.h"

static void check(const mp_obj *obj, size_t size) {
    size_t triangles = obj->corners[MP_OBJ_POSITIONS].count;
    for (size_t list = 0; list < MP_OBJ_LISTS; list++) {
        const mp_table *corners = &obj->corners[list];
        REQUIRE(corners->count == 0 || corners->count == triangles);
        require_indices(corners->rows, 3 * corners->count, list == MP_OBJ_POSITIONS ? 0 : -1,
                        (int64_t)obj->values[list].count);
    }
    REQUIRE(obj->colors.count == 0 || obj->colors.count == obj->values[MP_OBJ_POSITIONS].count);
    for (size_t i = 0; i < obj->statements.count; i++) {
        const mp_obj_statement *statement = (const mp_obj_statement *)obj->statements.rows + i;
        REQUIRE((size_t)statement->first_triangle <= triangles);
        REQUIRE(statement->name.start <= statement->name.stop && (size_t)statement->name.stop <= size);
    }
}

mp_status fuzz_target(const mp_runtime *runtime, const uint8_t *bytes, size_t size) {
    mp_obj obj;
    mp_error error = {0};
    mp_status status = mp_obj_parse(runtime, &obj, (const char *)bytes, size, &error);
    if (status == MP_OK) {
        check(&obj, size);
    }
    mp_obj_free(&obj);
    return require_explained(status, &error);
}
