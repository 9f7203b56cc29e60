/* What the parts of the ASE parser share: its state, its grammar and its tokens. */
#ifndef MP_ASE_READER_H
#define MP_ASE_READER_H

#include "core/base/limits.h"
#include "core/parse/ase/ase.h"
#include "core/parse/text/numbers.h"

/* Kinds of block, as bits, so that a keyword can belong in several. */
enum {
    MP_ASE_IN_TOP = 1 << 0, /* the file itself, or a *GROUP */
    MP_ASE_IN_SCENE = 1 << 1,
    MP_ASE_IN_MATERIAL_LIST = 1 << 2,
    MP_ASE_IN_MATERIAL = 1 << 3,
    MP_ASE_IN_MAP = 1 << 4,
    MP_ASE_IN_OBJECT = 1 << 5,
    MP_ASE_IN_MATRIX = 1 << 6,
    MP_ASE_IN_MESH = 1 << 7,
    MP_ASE_IN_LIST = 1 << 8,
    MP_ASE_IN_FRAMES = 1 << 9,
    MP_ASE_IN_ANIMATION = 1 << 10,
    MP_ASE_IN_TRACK = 1 << 11,
    MP_ASE_IN_UNKNOWN = 1 << 12 /* a block whose contents are skipped */
};

typedef struct mp_ase_reader mp_ase_reader;

/* One keyword of the grammar. A table of these ends with a zeroed one. */
typedef struct {
    char name[28];
    unsigned within;                                    /* the kinds of block in which it is valid */
    void (*read)(mp_ase_reader *reader, size_t detail); /* reads its arguments; may be NULL */
    size_t detail;                                      /* passed to `read` */
    unsigned opens;                                     /* the kind of block that follows it, or 0 */
    void (*close)(mp_ase_reader *reader);               /* called at the end of that block; may be NULL */
} mp_ase_keyword;

extern const mp_ase_keyword mp_ase_mesh_keywords[], mp_ase_scene_keywords[], mp_ase_key_keywords[];

typedef struct {
    const mp_ase_keyword *keyword; /* the keyword that opened the block; NULL if it is unknown */
    unsigned kind;
    size_t line;
    mp_text_span word; /* the keyword as written */
} mp_ase_block;

/* What is known of the mesh being read. */
typedef struct {
    int64_t declared[MP_ASE_LISTS];    /* -1 where the file gives no count */
    int64_t given[MP_ASE_LISTS];       /* the number of rows read so far */
    int64_t highest[MP_ASE_LISTS];     /* the greatest index in each list of faces */
    size_t highest_line[MP_ASE_LISTS]; /* the line of that index */
    int64_t face;                      /* the latest *MESH_FACE, or -1 */
    int64_t normal_face, face_normals; /* the latest *MESH_FACENORMAL, and the vertex normals since */
    bool normals_by_vertex;            /* the vertex normals don't all come in threes after a face normal */
} mp_ase_mesh_state;

/* Lists repeat every 1, 3 or 4 keywords, so the keyword from 12 ago nearly always comes next. */
enum { MP_ASE_PERIOD = 12 };

typedef struct {
    const mp_ase_keyword *keyword;
    size_t length; /* of its name */
} mp_ase_guess;

struct mp_ase_reader {
    mp_text text;
    mp_ase *ase;
    const mp_ase_keyword *keyword;           /* the one being read */
    mp_text_span word;                       /* the latest keyword, known or not */
    mp_ase_block blocks[MP_MAX_NESTING + 1]; /* the file itself comes first */
    size_t depth;
    mp_ase_guess guesses[MP_ASE_PERIOD];
    size_t next_guess;
    bool skip_block; /* set by a keyword's `read` to skip the block that it opens */

    int64_t version;
    int64_t material;          /* the index of the current material, or -1 */
    size_t map;                /* the offset of the current map in that material */
    size_t meshes;             /* how many the current object has had, animation frames included */
    size_t matrices;           /* how many the current object has had; a second is its look-at target's */
    bool animating_target;     /* the current *TM_ANIMATION is that target's */
    const mp_ase_keyword *key; /* the keyword of the current track's keys; NULL before the first */
    int64_t rows_to_skip;      /* the budget for gaps in row numbers, set by the size of the file */
    mp_ase_mesh_state mesh;
    mp_table normal_owners; /* of mp_ase_normal_owner, one for each normal of the mesh */
};

typedef struct {
    int32_t face, vertex;
} mp_ase_normal_owner;

/* Creates a reader of one span of the text. It counts lines from the span's start. */
mp_ase_reader mp_ase_open(const mp_runtime *runtime, mp_ase *ase, const char *text, mp_text_span span,
                          mp_error *error);
mp_status mp_ase_read_all(mp_ase_reader *reader);

/* Like mp_ase_parse, on every core. MP_BAD_FORMAT means only that the file needs a single pass. */
mp_status mp_ase_parse_in_pieces(const mp_runtime *runtime, mp_ase *ase, const char *text, size_t size);

size_t mp_ase_row_bytes(mp_ase_list list);

/* Fills the current mesh's normal faces, or leaves them empty if some corner has no normal. */
void mp_ase_match_normals(mp_ase_reader *reader);

/* Reads a quoted string, or else one word. */
mp_text_span mp_ase_string(mp_text *text);

static inline mp_ase_object *mp_ase_current_object(const mp_ase_reader *reader) {
    return (mp_ase_object *)reader->ase->objects.rows + reader->ase->objects.count - 1;
}

static inline mp_ase_mesh *mp_ase_current_mesh(const mp_ase_reader *reader) {
    return (mp_ase_mesh *)reader->ase->meshes.rows + reader->ase->meshes.count - 1;
}

/* How many rows of a list belong to the current mesh. */
static inline int64_t mp_ase_row_count(const mp_ase_reader *reader, mp_ase_list list) {
    return (int64_t)reader->ase->lists[list].count - mp_ase_current_mesh(reader)->starts[list];
}

static inline bool mp_ase_ends_word(const char *at, const char *end) {
    return at == end || mp_is_space(*at) || *at == '*' || *at == '{' || *at == '}';
}

/* Whether the current keyword has another argument. If so, the cursor moves to it. */
static inline bool mp_ase_has_argument(mp_text *text) {
    const char *at = text->at;
    size_t line = text->line;
    mp_text_skip_spaces(text);
    if (!mp_ase_ends_word(text->at, text->end) && *text->at != '/' && *text->at != '#') {
        return true;
    }
    text->at = at;
    text->line = line;
    return false;
}

/* Moves to an argument on a later line. If there is none, fails with a message that asks for `wanted`. */
bool mp_ase_find_argument(mp_ase_reader *reader, const char *wanted);

static inline double mp_ase_number(mp_ase_reader *reader) {
    mp_text *text = &reader->text;
    do {
        double value;
        const char *stop = mp_scan_double(mp_skip_blanks(text->at, text->end), text->end, true, &value);
        if (stop && mp_ase_ends_word(stop, text->end)) {
            text->at = stop;
            return value;
        }
    } while (mp_ase_find_argument(reader, "another number"));
    return 0;
}

/* Reads an integer, and the colon that may follow it. */
static inline int64_t mp_ase_integer(mp_ase_reader *reader) {
    mp_text *text = &reader->text;
    do {
        int64_t value;
        const char *stop = mp_scan_integer(mp_skip_blanks(text->at, text->end), text->end, &value);
        if (stop && (mp_ase_ends_word(stop, text->end) || *stop == ':')) {
            text->at = stop + (stop < text->end && *stop == ':');
            return value;
        }
    } while (mp_ase_find_argument(reader, "a whole number"));
    return 0;
}

#endif
