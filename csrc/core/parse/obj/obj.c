#include "core/parse/obj/obj.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/parse/obj/polygons.h"
#include "core/parse/obj/precheck.h"
#include "core/parse/text/numbers.h"

static const struct {
    const char *keyword, *plural;
    size_t width, required;
    int limit;
} LISTS[MP_OBJ_LISTS] = {
    {"v", "vertices", 3, 3, MP_MAX_VERTICES},
    {"vt", "texture coordinates", 2, 1, 3 * MP_MAX_TRIANGLES},
    {"vn", "normals", 3, 3, 3 * MP_MAX_TRIANGLES},
};

/* In the order of mp_obj_setting. */
static const char *const SETTINGS[] = {"o", "g", "usemtl", "s", "mtllib", NULL};
static const char *const NOT_SURFACES[] = {"l", "p", NULL};
static const char *const FREE_FORM[] = {"vp",    "cstype", "deg",  "bmat",  "step",  "curv",
                                        "curv2", "surf",   "parm", "trim",  "hole",  "scrv",
                                        "sp",    "end",    "con",  "ctech", "stech", NULL};
static const char *const DISPLAY_HINTS[] = {"mg",     "bevel",  "c_interp",   "d_interp",  "lod",
                                            "usemap", "maplib", "shadow_obj", "trace_obj", NULL};

enum { REMEMBERED_NAMES = 1024 };

typedef struct {
    mp_text text;
    mp_obj *obj;
    mp_table fans;
    mp_text_span names[REMEMBERED_NAMES]; /* a cache of names, indexed by hash */
    int64_t highest[MP_OBJ_LISTS];        /* the greatest index in any face, counting from 1 */
    size_t highest_line[MP_OBJ_LISTS];    /* the line of that index */
    bool trailing_slash;                  /* whether the last corner ended with one, as in "1/2/" */
} obj_reader;

typedef struct {
    int32_t indices[MP_OBJ_LISTS];
} corner;

/* Skips spaces, and a backslash that continues the line. Returns whether the statement has another word. */
static inline bool has_word(mp_text *text) {
    for (; text->at < text->end; text->at++) {
        char letter = *text->at;
        if (letter == '\\' && (text->end - text->at == 1 || mp_is_space(text->at[1]))) {
            text->at++;
            mp_text_skip_spaces(text);
            text->at--;
        } else if (!mp_is_space(letter) || mp_is_line_end(letter)) {
            return !mp_is_line_end(letter) && letter != '#';
        }
    }
    return false;
}

static inline bool ends_word(const char *at, const char *end) {
    return at == end || mp_is_space(*at) || *at == '#' || *at == '\\';
}

/* Reads up to `most` numbers, and returns how many there were. */
static inline size_t read_numbers(mp_text *text, float *values, size_t most, mp_obj_list list) {
    size_t count = 0;
    for (; count < most && has_word(text); count++) {
        const char *stop = mp_scan_float(text->at, text->end, true, &values[count]);
        if (!stop || !ends_word(stop, text->end)) {
            mp_text_expected(text, LISTS[list].keyword, "a number");
            return count;
        }
        text->at = stop;
    }
    if (count < LISTS[list].required) {
        mp_text_expected(text, LISTS[list].keyword, "another number");
    }
    return count;
}

/* Grows the colours to `count` rows, with -1 in the new ones. */
static bool pad_colors(obj_reader *reader, size_t count) {
    mp_table *table = &reader->obj->colors;
    size_t missing = count - table->count;
    float *rows = missing ? mp_text_add(&reader->text, table, missing, 4 * sizeof *rows) : NULL;
    for (size_t i = 0; rows && i < 4 * missing; i++) {
        rows[i] = -1;
    }
    return table->count == count;
}

static void read_values(obj_reader *reader, mp_obj_list list) {
    mp_text *text = &reader->text;
    mp_table *table = &reader->obj->values[list];
    size_t width = LISTS[list].width;
    float numbers[7] = {0, 0, 0, 0, 0, 0, -1};
    size_t count = read_numbers(text, numbers, list == MP_OBJ_POSITIONS ? 7 : width, list);
    if (table->count == (size_t)LISTS[list].limit) {
        mp_text_over_limit(text, LISTS[list].plural, LISTS[list].limit);
    }
    float *row = mp_text_add(text, table, 1, width * sizeof *row);
    for (size_t i = 0; row && i < width; i++) {
        row[i] = list != MP_OBJ_UVS || isfinite(numbers[i]) ? numbers[i] : 0;
    }
    if (row && count >= 6 && pad_colors(reader, table->count)) {
        float *color = (float *)reader->obj->colors.rows + 4 * (table->count - 1);
        for (size_t i = 0; i < count - 3; i++) {
            color[i] = isfinite(numbers[3 + i]) ? fmaxf(numbers[3 + i], 0) : 0;
        }
    }
}

/* Converts an index in the file to a zero-based one, or -1 for none. check_indices tests the upper bound. */
static inline int32_t resolve_index(obj_reader *reader, mp_obj_list list, int64_t index) {
    int64_t count = (int64_t)reader->obj->values[list].count;
    if (index > reader->highest[list]) {
        reader->highest[list] = index;
        reader->highest_line[list] = reader->text.line;
    }
    if (index == 0 && list == MP_OBJ_POSITIONS) {
        mp_text_fail(&reader->text, MP_BAD_FORMAT, "a face uses vertex index 0, but indices start at 1");
    } else if (index < -count) {
        mp_text_fail(&reader->text, MP_BAD_FORMAT,
                     "a face uses index %" PRId64 ", but only %" PRId64 " %s come before it", index, count,
                     LISTS[list].plural);
    }
    return index > INT32_MAX || index < -count ? -1 : (int32_t)(index < 0 ? count + index : index - 1);
}

/* Reads "v", "v/vt", "v//vn" or "v/vt/vn". Any index but the first may be empty. */
static inline corner read_corner(obj_reader *reader) {
    mp_text *text = &reader->text;
    int64_t written[MP_OBJ_LISTS] = {0};
    const char *at = mp_scan_integer(text->at, text->end, &written[0]), *end = text->end;
    size_t count = 1;
    for (; at && count < MP_OBJ_LISTS && at < end && *at == '/'; count++) {
        const char *stop = mp_scan_integer(at + 1, end, &written[count]);
        at = stop ? stop : at + 1;
    }
    corner result = {{-1, -1, -1}};
    /* A slash at the end of the file means truncation, unless the previous corner ended with one too. */
    bool trailing_slash = at && at[-1] == '/',
         cut_off = trailing_slash && at == end && !reader->trailing_slash;
    reader->trailing_slash = trailing_slash;
    if (!at || cut_off || !ends_word(at, end)) {
        mp_text_expected(text, "f", "indices such as 1, 1/2, 1//3 or 1/2/3");
        return result;
    }
    text->at = at;
    for (size_t list = 0; list < count; list++) {
        result.indices[list] = resolve_index(reader, (mp_obj_list)list, written[list]);
    }
    return result;
}

/* Grows a list's corners to `count` triangles, with -1 in the new ones. */
static bool pad_corners(obj_reader *reader, mp_obj_list list, size_t count) {
    mp_table *table = &reader->obj->corners[list];
    size_t missing = count - table->count;
    int32_t *rows = missing ? mp_text_add(&reader->text, table, missing, 3 * sizeof *rows) : NULL;
    if (rows) {
        memset(rows, -1, missing * 3 * sizeof *rows);
    }
    return table->count == count;
}

static inline void add_triangle(obj_reader *reader, const corner *corners) {
    size_t before = reader->obj->corners[MP_OBJ_POSITIONS].count;
    if (before == MP_MAX_TRIANGLES) {
        mp_text_over_limit(&reader->text, "triangles", MP_MAX_TRIANGLES);
    }
    for (size_t list = 0; list < MP_OBJ_LISTS; list++) {
        mp_table *table = &reader->obj->corners[list];
        int32_t indices[] = {corners[0].indices[list], corners[1].indices[list], corners[2].indices[list]};
        bool wanted = list == MP_OBJ_POSITIONS || (indices[0] & indices[1] & indices[2]) >= 0;
        if (wanted && (table->count == before || pad_corners(reader, (mp_obj_list)list, before))) {
            int32_t *row = mp_text_add(&reader->text, table, 1, sizeof indices);
            if (!row) {
                return;
            }
            memcpy(row, indices, sizeof indices);
        }
    }
}

static void read_face(obj_reader *reader) {
    mp_text *text = &reader->text;
    mp_obj_fan fan = {(int32_t)reader->obj->corners[MP_OBJ_POSITIONS].count, 0};
    corner corners[3];
    while (has_word(text) && mp_text_continues(text)) {
        corners[fan.corner_count < 2 ? fan.corner_count : 2] = read_corner(reader);
        if (++fan.corner_count >= 3) {
            add_triangle(reader, corners);
            corners[1] = corners[2];
        }
    }
    if (fan.corner_count < 3 && text->at == text->end) {
        mp_text_expected(text, "f", "three corners");
    } else if (fan.corner_count < 3) {
        mp_text_note(text, "faces with fewer than three corners are left out");
    } else if (fan.corner_count > 3) {
        mp_obj_fan *row = mp_text_add(text, &reader->fans, 1, sizeof fan);
        if (row) {
            *row = fan;
        }
    }
}

/* Returns an earlier span with the same text if one is cached. A file may switch between a few groups at
 * every face, and the caller makes a string for each distinct span. */
static mp_text_span shared_span(obj_reader *reader, const char *first, const char *stop) {
    size_t hash = 0;
    for (const char *at = first; at < stop; at++) {
        hash = 31 * hash + (unsigned char)*at;
    }
    mp_text_span *known = &reader->names[hash % REMEMBERED_NAMES];
    if (known->stop - known->start != stop - first ||
        memcmp(reader->text.start + known->start, first, (size_t)(stop - first)) != 0) {
        *known = mp_text_span_of(&reader->text, first, stop);
    }
    return *known;
}

/* A name runs to the end of its line. It may hold a #, as 3ds Max's "Material #1" does. */
static void read_setting(obj_reader *reader, int setting) {
    mp_text *text = &reader->text;
    has_word(text);
    const char *first = text->at, *stop = mp_line_end(first, text->end);
    text->at = stop;
    while (stop > first && mp_is_space(stop[-1])) {
        stop--;
    }
    mp_obj_statement *statement = mp_text_add(text, &reader->obj->statements, 1, sizeof *statement);
    if (statement) {
        int64_t triangles = (int64_t)reader->obj->corners[MP_OBJ_POSITIONS].count;
        *statement = (mp_obj_statement){setting, triangles, shared_span(reader, first, stop)};
    }
}

static int index_in(const char *const *keywords, const char *word, size_t length) {
    for (int i = 0; keywords[i]; i++) {
        if (strlen(keywords[i]) == length && memcmp(keywords[i], word, length) == 0) {
            return i;
        }
    }
    return -1;
}

static void read_rare_statement(obj_reader *reader, const char *word, size_t length) {
    mp_text *text = &reader->text;
    int setting = index_in(SETTINGS, word, length);
    if (setting >= 0) {
        read_setting(reader, setting);
    } else if (index_in(NOT_SURFACES, word, length) >= 0) {
        mp_text_note(text, "lines and points are left out");
    } else if (index_in(FREE_FORM, word, length) >= 0) {
        mp_text_note(text, "free-form curves and surfaces are left out");
    } else if (index_in(DISPLAY_HINTS, word, length) < 0) {
        mp_text_note(text, "the unknown statement '%.*s' is left out", (int)mp_min_size(length, 40), word);
    }
}

static void read_statement(obj_reader *reader) {
    mp_text *text = &reader->text;
    const char *word = text->at;
    text->at = mp_word_end(word, text->end);
    size_t length = (size_t)(text->at - word);
    if (length == 1 && *word == 'f') {
        read_face(reader);
    } else if (length == 1 && *word == 'v') {
        read_values(reader, MP_OBJ_POSITIONS);
    } else if (length == 2 && *word == 'v' && (word[1] == 't' || word[1] == 'n')) {
        read_values(reader, word[1] == 't' ? MP_OBJ_UVS : MP_OBJ_NORMALS);
    } else {
        read_rare_statement(reader, word, length);
    }
    while (has_word(text)) {
        text->at = mp_word_end(text->at + 1, text->end);
    }
}

/* A bad vertex index is an error. With a bad UV or normal the shape is still good, so only those are lost. */
static void check_indices(obj_reader *reader, mp_obj_list list) {
    mp_text *text = &reader->text;
    mp_table *corners = &reader->obj->corners[list];
    size_t count = reader->obj->values[list].count;
    text->line = reader->highest_line[list];
    if (reader->highest[list] <= (int64_t)count) {
        if (corners->count) {
            pad_corners(reader, list, reader->obj->corners[MP_OBJ_POSITIONS].count);
        }
    } else if (list == MP_OBJ_POSITIONS) {
        mp_text_fail(text, MP_BAD_FORMAT,
                     "a face uses vertex index %" PRId64 ", but the file has %zu vertices",
                     reader->highest[list], count);
    } else {
        mp_text_note(text, "a face uses index %" PRId64 ", but the file has %zu %s, so they are left out",
                     reader->highest[list], count, LISTS[list].plural);
        corners->count = 0;
    }
}

mp_status mp_obj_parse(const mp_runtime *runtime, mp_obj *obj, const char *bytes, size_t size,
                       mp_error *error) {
    *obj = (mp_obj){0};
    obj_reader reader = {.text = mp_text_open(runtime, bytes, size, &obj->notes, error), .obj = obj};
    mp_text *text = &reader.text;
    mp_obj_check_counts(text);
    for (mp_text_skip_spaces(text); mp_text_continues(text); mp_text_skip_spaces(text)) {
        if (*text->at != '#') {
            read_statement(&reader);
        }
        text->at = mp_line_end(text->at, text->end);
    }
    for (size_t list = 0; text->status == MP_OK && list < MP_OBJ_LISTS; list++) {
        check_indices(&reader, (mp_obj_list)list);
    }
    if (text->status == MP_OK && obj->colors.count) {
        pad_colors(&reader, obj->values[MP_OBJ_POSITIONS].count);
    }
    if (text->status == MP_OK) {
        text->status = mp_obj_cut_fans(runtime, obj, reader.fans.rows, reader.fans.count);
    }
    mp_table_free(&reader.fans);
    return text->status;
}

void mp_obj_free(mp_obj *obj) {
    for (size_t list = 0; list < MP_OBJ_LISTS; list++) {
        mp_table_free(&obj->values[list]);
        mp_table_free(&obj->corners[list]);
    }
    mp_table_free(&obj->colors);
    mp_table_free(&obj->statements);
    mp_table_free(&obj->notes);
}
