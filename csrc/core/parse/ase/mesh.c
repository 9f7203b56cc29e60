/* The keywords of ASE's *MESH, and the checks that make its indices safe to use. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/parse/ase/reader.h"

/* Rows are numbered, and may come in any order. A row that hasn't been read yet is filled with this byte,
 * which makes an index of -1, or a NaN that parsing never produces. */
enum { UNSET = 0xff };

static const struct {
    const char *plural;
    size_t row_bytes;
} LISTS[MP_ASE_LISTS] = {
    [MP_ASE_POSITIONS] = {"vertices", 3 * sizeof(float)},
    [MP_ASE_FACES] = {"faces", 3 * sizeof(int32_t)},
    [MP_ASE_FACE_TRAITS] = {"faces", sizeof(mp_ase_traits)},
    [MP_ASE_UVS] = {"texture vertices", 2 * sizeof(float)},
    [MP_ASE_UV_FACES] = {"texture faces", 3 * sizeof(int32_t)},
    [MP_ASE_COLORS] = {"vertex colours", 3 * sizeof(float)},
    [MP_ASE_COLOR_FACES] = {"colour faces", 3 * sizeof(int32_t)},
    [MP_ASE_NORMALS] = {"normals", 3 * sizeof(float)},
    [MP_ASE_NORMAL_FACES] = {"normal faces", 3 * sizeof(int32_t)},
};

size_t mp_ase_row_bytes(mp_ase_list list) {
    return LISTS[list].row_bytes;
}

static void open_mesh(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    mp_ase *ase = reader->ase;
    mp_ase_mesh *mesh = mp_text_add(&reader->text, &ase->meshes, 1, sizeof *mesh);
    if (!mesh) {
        return;
    }
    bool is_frame = reader->blocks[reader->depth].kind == MP_ASE_IN_FRAMES;
    reader->meshes++;
    *mesh = (mp_ase_mesh){.object = (int64_t)ase->objects.count - 1, .is_frame = is_frame};
    reader->mesh = (mp_ase_mesh_state){.face = -1, .normal_face = -1};
    reader->normal_owners.count = 0;
    for (size_t list = 0; list < MP_ASE_LISTS; list++) {
        mesh->starts[list] = mesh->stops[list] = (int64_t)ase->lists[list].count;
        reader->mesh.declared[list] = reader->mesh.highest[list] = -1;
    }
}

static void read_time(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    mp_ase_current_mesh(reader)->ticks = (double)mp_ase_integer(reader);
}

static bool within_limit(mp_ase_reader *reader, mp_ase_list list, int64_t count) {
    int limit = list == MP_ASE_POSITIONS ? MP_MAX_VERTICES
                : list == MP_ASE_FACES   ? MP_MAX_TRIANGLES
                                         : 3 * MP_MAX_TRIANGLES;
    if (count > limit) {
        mp_text_over_limit(&reader->text, LISTS[list].plural, limit);
    }
    return count <= limit;
}

static inline int64_t read_index(mp_ase_reader *reader) {
    int64_t index = mp_ase_integer(reader);
    if (index < 0) {
        mp_text_fail(&reader->text, MP_BAD_FORMAT, "%s holds the negative number %" PRId64,
                     reader->keyword->name, index);
    }
    return index < 0 ? 0 : index;
}

static void read_count(mp_ase_reader *reader, size_t list) {
    reader->mesh.declared[list] = read_index(reader);
    within_limit(reader, (mp_ase_list)list, reader->mesh.declared[list]);
}

/* The mesh's row `index` of a list, which grows to hold it. NULL on failure. */
static inline void *row_at(mp_ase_reader *reader, mp_ase_list list, int64_t index) {
    mp_table *table = &reader->ase->lists[list];
    size_t row_bytes = LISTS[list].row_bytes;
    int64_t skipped = index - mp_ase_row_count(reader, list);
    if (skipped >= 0) {
        void *rows = mp_text_add(&reader->text, table, (size_t)skipped + 1, row_bytes);
        if (!rows) {
            return NULL;
        }
        if (skipped) {
            memset(rows, UNSET, (size_t)skipped * row_bytes);
        }
    }
    return (char *)table->rows + (size_t)(mp_ase_current_mesh(reader)->starts[list] + index) * row_bytes;
}

/* Like row_at, for a row that the file numbers. It fails if the row was given before. The caller fills it. */
static inline void *new_row(mp_ase_reader *reader, mp_ase_list list, int64_t index) {
    mp_text *text = &reader->text;
    int64_t skipped = index - mp_ase_row_count(reader, list);
    if (skipped > reader->rows_to_skip) {
        mp_text_fail(text, MP_BAD_FORMAT, "%s has the number %" PRId64 ", but the file can't hold so many",
                     reader->keyword->name, index);
        return NULL;
    }
    reader->rows_to_skip -= skipped > 0 ? skipped : 0;
    reader->mesh.given[list]++;
    uint8_t *row = within_limit(reader, list, index + 1) ? row_at(reader, list, index) : NULL;
    if (skipped < 0 && row && (row[0] & row[1] & row[2] & row[3]) != UNSET) {
        mp_text_fail(text, MP_BAD_FORMAT, "%s %" PRId64 " is given twice", reader->keyword->name, index);
    }
    return row;
}

static void read_row_of_values(mp_ase_reader *reader, mp_ase_list list, int64_t index) {
    float *row = new_row(reader, list, index);
    for (size_t i = 0; row && i < LISTS[list].row_bytes / sizeof *row; i++) {
        float value = (float)mp_ase_number(reader);
        row[i] = list == MP_ASE_POSITIONS || isfinite(value) ? value : 0;
    }
}

static void read_values(mp_ase_reader *reader, size_t list) {
    read_row_of_values(reader, (mp_ase_list)list, read_index(reader));
}

/* Skips a corner's label, such as "A:". */
static void skip_label(mp_text *text) {
    mp_text_skip_spaces(text);
    if (text->at < text->end && *text->at == ':') {
        text->at++;
        mp_text_skip_spaces(text);
    }
    if (text->end - text->at > 1 && *text->at >= 'A' && *text->at <= 'C') {
        text->at++;
        mp_text_skip_spaces(text);
        text->at += text->at < text->end && *text->at == ':';
    }
}

/* Stores an index, and tracks the highest, since the range can be checked only at the end of the mesh. */
static void set_corner(mp_ase_reader *reader, mp_ase_list list, int32_t *corner, int64_t index) {
    if (index > reader->mesh.highest[list]) {
        reader->mesh.highest[list] = index;
        reader->mesh.highest_line[list] = reader->text.line;
    }
    *corner = (int32_t)(index & INT32_MAX);
}

static void read_corners(mp_ase_reader *reader, size_t list) {
    int64_t face = read_index(reader);
    int32_t *row = new_row(reader, (mp_ase_list)list, face);
    for (size_t corner = 0; row && corner < 3; corner++) {
        if (list == MP_ASE_FACES) {
            skip_label(&reader->text);
        }
        set_corner(reader, (mp_ase_list)list, &row[corner], read_index(reader));
    }
    mp_ase_traits *traits = row && list == MP_ASE_FACES ? row_at(reader, MP_ASE_FACE_TRAITS, face) : NULL;
    if (traits) {
        *traits = (mp_ase_traits){0};
        reader->mesh.face = face;
    }
}

/* Under a face-mapped material, each face is followed by the UVs of its own three corners. */
static void open_face_map(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    int64_t first = reader->mesh.given[MP_ASE_UVS];
    int32_t *row = new_row(reader, MP_ASE_UV_FACES, read_index(reader));
    for (size_t corner = 0; row && corner < 3; corner++) {
        set_corner(reader, MP_ASE_UV_FACES, &row[corner], first + (int64_t)corner);
    }
}

static void read_face_map_corner(mp_ase_reader *reader, size_t list) {
    read_row_of_values(reader, (mp_ase_list)list, reader->mesh.given[list]);
}

static mp_ase_traits *current_traits(mp_ase_reader *reader) {
    return reader->mesh.face < 0 ? NULL : row_at(reader, MP_ASE_FACE_TRAITS, reader->mesh.face);
}

/* Reads smoothing groups, from 1 to 32 and separated by commas. There may be none, and 0 means none. */
static void read_smoothing(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    mp_text *text = &reader->text;
    mp_ase_traits *traits = current_traits(reader);
    while (traits && mp_ase_has_argument(text)) {
        int64_t group = 0;
        const char *stop = *text->at == ',' ? text->at + 1 : mp_scan_integer(text->at, text->end, &group);
        if (!stop) {
            mp_text_expected(text, reader->keyword->name, "whole numbers");
            return;
        }
        traits->smoothing |= group > 0 ? 1U << (group - 1) % 32 : 0;
        text->at = stop;
    }
}

static void read_material_id(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    mp_ase_traits *traits = current_traits(reader);
    if (traits && mp_ase_has_argument(&reader->text)) {
        int64_t id = mp_ase_integer(reader);
        traits->material = id > 0 ? (uint32_t)id : 0;
    }
}

/* Notes which face the next vertex normals belong to. The face's normal is computed later instead. */
static void read_face_normal(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    reader->mesh.normal_face = read_index(reader);
    reader->mesh.face_normals = 0;
}

static void read_vertex_normal(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    mp_ase_mesh_state *state = &reader->mesh;
    int64_t vertex = read_index(reader);
    mp_ase_normal_owner *owner = mp_text_add(&reader->text, &reader->normal_owners, 1, sizeof *owner);
    float *row = mp_text_add(&reader->text, &reader->ase->lists[MP_ASE_NORMALS], 1, 3 * sizeof *row);
    if (!owner || !row) {
        return;
    }
    state->normals_by_vertex |= state->normal_face < 0 || ++state->face_normals > 3;
    *owner = (mp_ase_normal_owner){(int32_t)(state->normal_face & INT32_MAX), (int32_t)(vertex & INT32_MAX)};
    for (size_t axis = 0; axis < 3; axis++) {
        row[axis] = (float)mp_ase_number(reader);
    }
}

static void drop_rows(mp_ase_reader *reader, mp_ase_list list) {
    reader->ase->lists[list].count = (size_t)mp_ase_current_mesh(reader)->starts[list];
}

static bool has_gaps(const mp_ase_reader *reader, mp_ase_list list) {
    return reader->mesh.given[list] != mp_ase_row_count(reader, list);
}

static void check_complete(mp_ase_reader *reader, mp_ase_list list) {
    int64_t given = reader->mesh.given[list], declared = reader->mesh.declared[list];
    size_t line = reader->blocks[reader->depth].line;
    if (declared > given || has_gaps(reader, list)) {
        int64_t wanted = declared > given ? declared : mp_ase_row_count(reader, list);
        mp_text_fail(&reader->text, MP_BAD_FORMAT,
                     "the *MESH that opens on line %zu should have %" PRId64 " %s, but lists %" PRId64, line,
                     wanted, LISTS[list].plural, given);
    } else if (declared >= 0 && declared < given) {
        mp_text_note(&reader->text, "a *MESH declares %" PRId64 " %s, but lists %" PRId64, declared,
                     LISTS[list].plural, given);
    }
}

static void check_faces(mp_ase_reader *reader) {
    int64_t highest = reader->mesh.highest[MP_ASE_FACES], count = mp_ase_row_count(reader, MP_ASE_POSITIONS);
    if (highest >= count) {
        reader->text.line = reader->mesh.highest_line[MP_ASE_FACES];
        mp_text_fail(&reader->text, MP_BAD_FORMAT,
                     "*MESH_FACE uses vertex index %" PRId64 ", but the mesh has %" PRId64 " vertices",
                     highest, count);
    }
}

/* UVs or colours that don't cover the mesh are left out, since its shape is still good. */
static void check_attribute(mp_ase_reader *reader, mp_ase_list values, mp_ase_list faces) {
    mp_text *text = &reader->text;
    const mp_ase_mesh_state *state = &reader->mesh;
    size_t line = text->line;
    if (!state->given[faces]) {
        return;
    }
    if (has_gaps(reader, faces) || state->given[faces] != state->given[MP_ASE_FACES]) {
        mp_text_note(text, "a *MESH has %" PRId64 " %s for %" PRId64 " faces, so they are left out",
                     state->given[faces], LISTS[faces].plural, state->given[MP_ASE_FACES]);
        drop_rows(reader, faces);
    } else if (has_gaps(reader, values) || state->highest[faces] >= state->given[values]) {
        text->line = state->highest_line[faces];
        mp_text_note(text, "%s use index %" PRId64 ", but %" PRId64 " %s are listed, so they are left out",
                     LISTS[faces].plural, state->highest[faces], state->given[values], LISTS[values].plural);
        text->line = line;
        drop_rows(reader, faces);
    }
}

static void close_mesh(mp_ase_reader *reader) {
    mp_ase_mesh *mesh = mp_ase_current_mesh(reader);
    check_complete(reader, MP_ASE_POSITIONS);
    if (mesh->is_frame && reader->meshes > 1) {
        for (size_t list = MP_ASE_FACES; list < MP_ASE_LISTS; list++) {
            drop_rows(reader, (mp_ase_list)list);
        }
    } else {
        check_complete(reader, MP_ASE_FACES);
        check_faces(reader);
        check_attribute(reader, MP_ASE_UVS, MP_ASE_UV_FACES);
        check_attribute(reader, MP_ASE_COLORS, MP_ASE_COLOR_FACES);
        mp_ase_match_normals(reader);
    }
    for (size_t list = 0; list < MP_ASE_LISTS; list++) {
        mesh->stops[list] = (int64_t)reader->ase->lists[list].count;
    }
}

#define ROW(name, read, detail)                                                                              \
    { name, MP_ASE_IN_LIST, read, detail, 0, NULL }
#define COUNT(name, list)                                                                                    \
    { name, MP_ASE_IN_MESH, read_count, list, 0, NULL }
#define LIST(name)                                                                                           \
    { name, MP_ASE_IN_MESH, NULL, 0, MP_ASE_IN_LIST, NULL }

const mp_ase_keyword mp_ase_mesh_keywords[] = {
    ROW("*MESH_VERTEXNORMAL", read_vertex_normal, 0),
    ROW("*MESH_FACE", read_corners, MP_ASE_FACES),
    ROW("*MESH_SMOOTHING", read_smoothing, 0),
    ROW("*MESH_MTLID", read_material_id, 0),
    ROW("*MESH_FACENORMAL", read_face_normal, 0),
    ROW("*MESH_TFACE", read_corners, MP_ASE_UV_FACES),
    ROW("*MESH_VERTEX", read_values, MP_ASE_POSITIONS),
    ROW("*MESH_TVERT", read_values, MP_ASE_UVS),
    ROW("*MESH_CFACE", read_corners, MP_ASE_COLOR_FACES),
    ROW("*MESH_VERTCOL", read_values, MP_ASE_COLORS),
    ROW("*MESH_FACEMAPVERT", read_face_map_corner, MP_ASE_UVS),
    {"*MESH_FACEMAP", MP_ASE_IN_LIST, open_face_map, 0, MP_ASE_IN_LIST, NULL},
    {"*MESH", MP_ASE_IN_OBJECT | MP_ASE_IN_FRAMES, open_mesh, 0, MP_ASE_IN_MESH, close_mesh},
    {"*MESH_ANIMATION", MP_ASE_IN_OBJECT, NULL, 0, MP_ASE_IN_FRAMES, NULL},
    {"*TIMEVALUE", MP_ASE_IN_MESH, read_time, 0, 0, NULL},
    COUNT("*MESH_NUMVERTEX", MP_ASE_POSITIONS),
    COUNT("*MESH_NUMFACES", MP_ASE_FACES),
    COUNT("*MESH_NUMTVERTEX", MP_ASE_UVS),
    COUNT("*MESH_NUMTVFACES", MP_ASE_UV_FACES),
    COUNT("*MESH_NUMCVERTEX", MP_ASE_COLORS),
    COUNT("*MESH_NUMCVFACES", MP_ASE_COLOR_FACES),
    LIST("*MESH_VERTEX_LIST"),
    LIST("*MESH_FACE_LIST"),
    LIST("*MESH_TVERTLIST"),
    LIST("*MESH_TFACELIST"),
    LIST("*MESH_FACEMAPLIST"),
    LIST("*MESH_CVERTLIST"),
    LIST("*MESH_CFACELIST"),
    LIST("*MESH_NORMALS"),
    {.name = ""},
};
