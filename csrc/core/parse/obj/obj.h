/* Wavefront OBJ, read into flat tables, with its polygons cut into triangles. */
#ifndef MP_OBJ_H
#define MP_OBJ_H

#include "core/parse/text/text.h"

/* What a face's corner refers to, in the order of "f v/vt/vn". */
typedef enum { MP_OBJ_POSITIONS, MP_OBJ_UVS, MP_OBJ_NORMALS, MP_OBJ_LISTS } mp_obj_list;

/* Statements that name something, and apply to the faces after them. */
typedef enum {
    MP_OBJ_OBJECT,
    MP_OBJ_GROUP,
    MP_OBJ_MATERIAL,
    MP_OBJ_SMOOTHING,
    MP_OBJ_LIBRARY
} mp_obj_setting;

typedef struct {
    int64_t setting;
    int64_t first_triangle;
    mp_text_span name; /* the rest of the line; equal names usually share one span */
} mp_obj_statement;

typedef struct {
    mp_table values[MP_OBJ_LISTS]; /* float[3], finite float[2] and float[3] */
    /* int32_t[3] for each triangle, counting from 0 and in range. For UVs and normals, -1 is a corner without
     * one, and the table is empty if no corner has one. */
    mp_table corners[MP_OBJ_LISTS];
    mp_table colors; /* finite float[4] for each position, or empty; -1 where a vertex gives none */
    mp_table statements;
    mp_table notes;
} mp_obj;

/* Parses `bytes`, which the spans in the result refer to. Call mp_obj_free afterwards, even on failure. */
mp_status mp_obj_parse(const mp_runtime *runtime, mp_obj *obj, const char *bytes, size_t size,
                       mp_error *error);
void mp_obj_free(mp_obj *obj);

#endif
