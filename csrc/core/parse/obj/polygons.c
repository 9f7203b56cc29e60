#include "core/parse/obj/polygons.h"

#include <stdlib.h>

#include "core/parse/triangulate/triangulate.h"

enum { FANS_BETWEEN_POLLS = 4096 };

/* The polygon's corners in order, from its fan. */
static void unfold(int32_t *ring, const int32_t *fan, size_t corner_count) {
    ring[0] = fan[0];
    ring[1] = fan[1];
    for (size_t corner = 2; corner < corner_count; corner++) {
        ring[corner] = fan[3 * (corner - 2) + 2];
    }
}

/* Triangulates one polygon in place. `scratch` is (4 * corner_count). */
static mp_status cut_fan(const mp_runtime *runtime, mp_obj *obj, mp_obj_fan fan, int32_t *scratch) {
    size_t count = (size_t)fan.corner_count, first = 3 * (size_t)fan.first_triangle;
    int32_t *ring = scratch, *triangles = scratch + count;
    unfold(ring, (int32_t *)obj->corners[MP_OBJ_POSITIONS].rows + first, count);
    mp_status status = mp_triangulate(runtime, triangles, obj->values[MP_OBJ_POSITIONS].rows, ring, count);
    for (size_t list = 0; status == MP_OK && list < MP_OBJ_LISTS; list++) {
        if (obj->corners[list].count) {
            int32_t *corners = (int32_t *)obj->corners[list].rows + first;
            unfold(ring, corners, count);
            for (size_t i = 0; i < 3 * (count - 2); i++) {
                corners[i] = ring[triangles[i]];
            }
        }
    }
    return status;
}

mp_status mp_obj_cut_fans(const mp_runtime *runtime, mp_obj *obj, const mp_obj_fan *fans, size_t count) {
    mp_table scratch = {0};
    mp_status status = MP_OK;
    for (size_t i = 0; status == MP_OK && i < count; i++) {
        if (i % FANS_BETWEEN_POLLS == 0 && mp_interrupted(runtime)) {
            status = MP_INTERRUPTED;
        } else if (!mp_table_reserve(&scratch, (size_t)fans[i].corner_count, 4 * sizeof(int32_t))) {
            status = MP_NO_MEMORY;
        } else {
            status = cut_fan(runtime, obj, fans[i], scratch.rows);
        }
    }
    mp_table_free(&scratch);
    return status;
}
