/* 3ds Max's ASCII scene export, read into flat tables. Values keep the file's spaces and conventions. */
#ifndef MP_ASE_H
#define MP_ASE_H

#include "core/parse/text/text.h"

typedef struct {
    mp_text_span bitmap;
    double offset[2], tiling[2], angle;
} mp_ase_map;

typedef struct {
    mp_text_span name;
    int64_t owner;  /* the index of the parent of this sub-material, or -1 */
    int64_t number; /* the material's number in the file, or -1 */
    double diffuse[3], transparency, self_illumination;
    mp_ase_map diffuse_map, opacity_map;
    int64_t has_other_maps; /* whether it has maps that aren't read, such as bump and specular ones */
} mp_ase_material;

/* A node of the hierarchy: geometry, a helper, a shape, a camera or a light. */
typedef struct {
    mp_text_span name, parent;
    int64_t line;
    int64_t material; /* a material's number, or -1 */
    double color[3];  /* the wireframe colour */
    int64_t has_rows; /* whether `rows` is given; if not, the next four members define the world matrix */
    double position[3], axis[3], angle, scale[3];
    double rows[4][3]; /* the world matrix, for row vectors */
} mp_ase_object;

/* The lists of a mesh. Each is a table that all meshes share. */
typedef enum {
    MP_ASE_POSITIONS,    /* float[3], in world space */
    MP_ASE_FACES,        /* int32_t[3] */
    MP_ASE_FACE_TRAITS,  /* mp_ase_traits, one for each face */
    MP_ASE_UVS,          /* float[2], finite */
    MP_ASE_UV_FACES,     /* int32_t[3] */
    MP_ASE_COLORS,       /* float[3] */
    MP_ASE_COLOR_FACES,  /* int32_t[3] */
    MP_ASE_NORMALS,      /* float[3], in the object's space */
    MP_ASE_NORMAL_FACES, /* int32_t[3] */
    MP_ASE_LISTS
} mp_ase_list;

typedef struct {
    uint32_t smoothing; /* a bit for each group */
    uint32_t material;  /* chooses among sub-materials */
} mp_ase_traits;

/* A mesh, which has the rows from `starts` to `stops` in each list. Indices count from its own first row, and
 * are all in range. A list of UV, colour or normal faces has a row for every face, or none. */
typedef struct {
    int64_t object;
    /* Part of a *MESH_ANIMATION, where only an object's first mesh has more than positions. */
    int64_t is_frame;
    double ticks;
    int64_t starts[MP_ASE_LISTS], stops[MP_ASE_LISTS];
} mp_ase_mesh;

typedef enum { MP_ASE_POSITION, MP_ASE_ROTATION, MP_ASE_SCALE } mp_ase_channel;
typedef enum { MP_ASE_LINEAR, MP_ASE_TCB, MP_ASE_BEZIER } mp_ase_curve;

/* A key is a row of finite doubles: its time in ticks, a value, and then what its curve needs.
 *     position  x y z
 *     rotation  x y z w of the parent-relative quaternion, then the axis and angle as written
 *     scale     x y z, then the axis and angle of the frame in which it applies
 *     TCB       tension, continuity, bias, ease to, ease from
 *     Bezier    the tangent in, the tangent out, flags */
typedef struct {
    int64_t object, channel, curve;
    int64_t start, stop, width; /* the range in `keys`, and the number of doubles in a key */
} mp_ase_track;

typedef struct {
    double frame_speed, ticks_per_frame;
    mp_table materials, objects, meshes, tracks;
    mp_table lists[MP_ASE_LISTS];
    mp_table keys; /* double */
    mp_table notes;
} mp_ase;

/* Parses `text`, which the spans in the result refer to. Call mp_ase_free afterwards, even on failure. */
mp_status mp_ase_parse(const mp_runtime *runtime, mp_ase *ase, const char *text, size_t size,
                       mp_error *error);
void mp_ase_free(mp_ase *ase);

#endif
