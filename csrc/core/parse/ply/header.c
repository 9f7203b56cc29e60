#include "core/parse/ply/header.h"

#include "core/base/limits.h"
#include "core/parse/text/numbers.h"

enum { MOST_PROPERTIES = 4096 }; /* properties and elements together */

static const struct {
    const char *name, *sized_name;
    mp_ply_type type;
} TYPES[] = {
    {"char", "int8", {1, true, false}},    {"uchar", "uint8", {1, false, false}},
    {"short", "int16", {2, true, false}},  {"ushort", "uint16", {2, false, false}},
    {"int", "int32", {4, true, false}},    {"uint", "uint32", {4, false, false}},
    {"long", "int64", {8, true, false}},   {"ulong", "uint64", {8, false, false}},
    {"float", "float32", {4, true, true}}, {"double", "float64", {8, true, true}},
};

enum { SPELLINGS = 4 };

static const char *const ROLES[][SPELLINGS] = {
    [MP_PLY_POSITION] = {"x"},
    {"y"},
    {"z"},
    [MP_PLY_NORMAL] = {"nx", "normal_x"},
    {"ny", "normal_y"},
    {"nz", "normal_z"},
    [MP_PLY_UV] = {"s", "u", "texture_u", "texture_s"},
    {"t", "v", "texture_v", "texture_t"},
    [MP_PLY_COLOR] = {"red", "r", "diffuse_red"},
    {"green", "g", "diffuse_green"},
    {"blue", "b", "diffuse_blue"},
    {"alpha", "a", "diffuse_alpha"},
    [MP_PLY_INDICES] = {"vertex_indices", "vertex_index"},
    [MP_PLY_CORNER_UVS] = {"texcoord"},
};

size_t mp_ply_header_size(const char *bytes, size_t size) {
    const char *end = bytes + size, *line = bytes;
    for (bool is_last = false; line < end && !is_last;) {
        const char *word = mp_skip_blanks(line, end), *stop = mp_line_end(word, end);
        is_last = mp_is_keyword(word, mp_word_end(word, end), "end_header");
        /* Binary data may start with LF, which isn't part of a header whose lines end in a bare CR. */
        bool has_pair =
            end - stop > 1 && stop[0] == '\r' && stop[1] == '\n' && (line == bytes || line[-1] == '\n');
        line = stop + (stop < end) + has_pair;
    }
    return (size_t)(line - bytes);
}

/* Consumes the line's next word if it is `keyword`, and returns whether it was. */
static bool accept(mp_text *text, const char *keyword) {
    text->at = mp_skip_blanks(text->at, text->end);
    const char *stop = mp_word_end(text->at, text->end);
    bool found = keyword && mp_is_keyword(text->at, stop, keyword);
    text->at = found ? stop : text->at;
    return found;
}

static mp_ply_type read_type(mp_text *text) {
    for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++) {
        if (accept(text, TYPES[i].name) || accept(text, TYPES[i].sized_name)) {
            return TYPES[i].type;
        }
    }
    mp_text_expected(text, "a property", "a type such as float or uchar");
    return TYPES[0].type;
}

static int read_role(mp_text *text, bool is_list) {
    for (int role = 0; role <= MP_PLY_CORNER_UVS; role++) {
        for (size_t i = 0; i < SPELLINGS; i++) {
            if (is_list == (role > MP_PLY_IGNORED) && accept(text, ROLES[role][i])) {
                return role;
            }
        }
    }
    return MP_PLY_IGNORED;
}

static void read_property(mp_text *text, mp_ply_header *header) {
    if (!header->elements.count) {
        mp_text_fail(text, MP_BAD_FORMAT, "a property comes before any element");
        return;
    }
    mp_ply_element *element = (mp_ply_element *)header->elements.rows + header->elements.count - 1;
    mp_ply_property property = {0};
    if (accept(text, "list")) {
        property.count_type = read_type(text);
    }
    property.type = read_type(text);
    property.role = read_role(text, property.count_type.size > 0);
    bool has_corners =
        element->kind == MP_PLY_FACE || (element->kind == MP_PLY_STRIPS && property.role == MP_PLY_INDICES);
    if (element->roles >> property.role & 1 || (property.role > MP_PLY_IGNORED && !has_corners)) {
        property.role = MP_PLY_IGNORED;
    }
    element->roles |= 1U << property.role;
    mp_ply_property *row = mp_text_add(text, &header->properties, 1, sizeof *row);
    if (row) {
        *row = property;
        element->property_count++;
    }
}

static void read_element(mp_text *text, mp_ply_header *header) {
    static const char *const NAMES[] = {"vertex", "face", "tristrips"};
    mp_ply_element element = {.kind = MP_PLY_VERTEX, .first_property = header->properties.count};
    while (element.kind < MP_PLY_OTHER && !accept(text, NAMES[element.kind])) {
        element.kind++;
    }
    bool is_edges = element.kind == MP_PLY_OTHER && accept(text, "edge");
    if (element.kind == MP_PLY_OTHER && !is_edges) {
        text->at = mp_word_end(text->at, text->end);
    }
    text->at = mp_skip_blanks(text->at, text->end);
    if (!mp_scan_integer(text->at, text->end, &element.count) || element.count < 0) {
        mp_text_expected(text, "an element", "a name and a count");
    }
    for (size_t i = 0; i < header->elements.count; i++) {
        if (((const mp_ply_element *)header->elements.rows)[i].kind == element.kind) {
            element.kind = MP_PLY_OTHER;
        }
    }
    if (is_edges && element.count) {
        mp_text_note(text, "edges are left out");
    } else if (element.kind == MP_PLY_VERTEX && (header->vertex_count = element.count) > MP_MAX_VERTICES) {
        mp_text_over_limit(text, "vertices", MP_MAX_VERTICES);
    } else if (element.kind == MP_PLY_FACE && element.count > MP_MAX_TRIANGLES) {
        mp_text_over_limit(text, "triangles", MP_MAX_TRIANGLES);
    }
    mp_ply_element *row = mp_text_add(text, &header->elements, 1, sizeof *row);
    if (row) {
        *row = element;
    }
}

static void read_comment(mp_text *text, mp_table *textures) {
    if (accept(text, "texturefile")) {
        const char *first = mp_skip_blanks(text->at, text->end), *stop = mp_line_end(first, text->end);
        while (stop > first && mp_is_space(stop[-1])) {
            stop--;
        }
        mp_text_span *row = mp_text_add(text, textures, 1, sizeof *row);
        if (row) {
            *row = mp_text_span_of(text, first, stop);
        }
    }
}

static void read_format(mp_text *text, mp_ply_header *header) {
    header->big_endian = accept(text, "binary_big_endian");
    header->is_binary = header->big_endian || accept(text, "binary_little_endian");
    if (!header->is_binary && !accept(text, "ascii")) {
        mp_text_expected(text, "format", "ascii, binary_little_endian or binary_big_endian");
    }
}

static void require_positions(mp_text *text, const mp_ply_header *header) {
    const unsigned xyz = 7U << MP_PLY_POSITION;
    for (size_t i = 0; i < header->elements.count; i++) {
        const mp_ply_element *element = (const mp_ply_element *)header->elements.rows + i;
        if (element->kind == MP_PLY_VERTEX && (element->roles & xyz) != xyz) {
            mp_text_fail(text, MP_BAD_FORMAT, "the header gives the vertices no x, y and z");
        }
    }
}

void mp_ply_read_header(mp_text *text, mp_ply_header *header, mp_table *textures) {
    mp_text_skip_spaces(text);
    if (!accept(text, "ply")) {
        mp_text_expected(text, "a PLY file", "to start with ply");
    }
    /* Lines that start with no keyword are comments too, as some exporters write them. */
    for (mp_text_skip_spaces(text); !accept(text, "end_header"); mp_text_skip_spaces(text)) {
        if (!mp_text_continues(text)) {
            mp_text_expected(text, "the header", "an end_header");
            return;
        }
        if (header->elements.count + header->properties.count == MOST_PROPERTIES) {
            mp_text_over_limit(text, "elements and properties", MOST_PROPERTIES);
        } else if (accept(text, "format")) {
            read_format(text, header);
        } else if (accept(text, "element")) {
            read_element(text, header);
        } else if (accept(text, "property")) {
            read_property(text, header);
        } else if (accept(text, "comment")) {
            read_comment(text, textures);
        }
        text->at = mp_line_end(text->at, text->end);
    }
    require_positions(text, header);
}
