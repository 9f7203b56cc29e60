/* The header of a PLY file, which says what its rows hold. */
#ifndef MP_PLY_HEADER_H
#define MP_PLY_HEADER_H

#include "core/parse/text/text.h"

/* What a property is for. Roles up to MP_PLY_IGNORED are single numbers, and later ones are lists. */
typedef enum {
    MP_PLY_POSITION = 0,
    MP_PLY_NORMAL = 3,
    MP_PLY_UV = 6,
    MP_PLY_COLOR = 8,
    MP_PLY_IGNORED = 12,
    MP_PLY_INDICES,
    MP_PLY_CORNER_UVS
} mp_ply_role;

typedef struct {
    size_t size; /* in bytes; 0 for no type */
    bool is_signed, is_real;
} mp_ply_type;

typedef struct {
    int role;                     /* an mp_ply_role, plus the axis or channel */
    mp_ply_type type, count_type; /* `count_type` is that of a list's length, with size 0 for a scalar */
} mp_ply_property;

typedef enum { MP_PLY_VERTEX, MP_PLY_FACE, MP_PLY_STRIPS, MP_PLY_OTHER } mp_ply_kind;

typedef struct {
    mp_ply_kind kind; /* an element that repeats a name is MP_PLY_OTHER */
    int64_t count;
    size_t first_property, property_count;
    unsigned roles; /* a bit for each role that its properties have */
} mp_ply_element;

typedef struct {
    bool is_binary, big_endian;
    int64_t vertex_count;
    mp_table elements, properties;
} mp_ply_header;

/* The header's size in bytes, including its last line end, or `size` if it has no end_header. */
size_t mp_ply_header_size(const char *bytes, size_t size);

/* Parses all of `text` as the header. The caller frees the header's tables and `textures`. */
void mp_ply_read_header(mp_text *text, mp_ply_header *header, mp_table *textures);

#endif
