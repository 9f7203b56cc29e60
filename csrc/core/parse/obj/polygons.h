/* OBJ polygons are first stored as fans, because their vertices may come later in the file. For obj.c. */
#ifndef MP_OBJ_POLYGONS_H
#define MP_OBJ_POLYGONS_H

#include "core/parse/obj/obj.h"

typedef struct {
    int32_t first_triangle, corner_count;
} mp_obj_fan;

/* Replaces each fan, of at least 4 corners, with triangles that are right for a concave polygon too. */
mp_status mp_obj_cut_fans(const mp_runtime *runtime, mp_obj *obj, const mp_obj_fan *fans, size_t count);

#endif
