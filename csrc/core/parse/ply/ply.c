#include "core/parse/ply/ply.h"

#include <math.h>

#include "core/base/limits.h"
#include "core/parse/bytes.h"
#include "core/parse/ply/header.h"
#include "core/parse/text/numbers.h"

/* `text` is the cursor for binary rows too. A failure there gets an offset instead of a line. */
typedef struct {
    mp_text text;
    mp_ply *ply;
    mp_ply_header header;
    const char *row;       /* the start of the current row */
    mp_table indices, uvs; /* the current row's lists: int32_t and float */
    size_t triangles;
} ply_reader;

static inline double read_number(ply_reader *reader, mp_ply_type type) {
    mp_text *text = &reader->text;
    double value = 0;
    if (!reader->header.is_binary) {
        text->at = mp_skip_blanks(text->at, text->end);
        const char *stop = mp_scan_double(text->at, text->end, true, &value);
        if (!stop || (stop < text->end && !mp_is_space(*stop))) {
            mp_text_expected(text, "the row", "another number");
        } else {
            text->at = stop;
        }
    } else if ((size_t)(text->end - text->at) < type.size) {
        mp_text_fail(text, MP_BAD_FORMAT, "the file is cut off: it has fewer rows than its header says");
    } else {
        uint64_t bits = mp_load_bits((const uint8_t *)text->at, type.size, reader->header.big_endian);
        text->at += type.size;
        value = type.is_real     ? mp_bits_as_real(bits, type.size)
                : type.is_signed ? (double)mp_bits_as_signed(bits, type.size)
                                 : (double)bits;
    }
    return value;
}

static void append(ply_reader *reader, mp_table *table, const void *rows, size_t count, size_t row_bytes) {
    void *added = mp_text_add(&reader->text, table, count, row_bytes);
    if (added) {
        memcpy(added, rows, count * row_bytes);
    }
}

/* Reads a list property. In a triangle strip, the index -1 starts the next strip. */
static void read_list(ply_reader *reader, const mp_ply_property *property, bool in_strip) {
    mp_text *text = &reader->text;
    double count = read_number(reader, property->count_type);
    if (!(count >= 0 && count <= (double)(text->end - text->at)) || count != floor(count)) {
        mp_text_fail(text, MP_BAD_FORMAT, "a list of %g numbers doesn't fit in what is left of the file",
                     count);
        return;
    }
    for (size_t i = 0; i < (size_t)count && text->status == MP_OK; i++) {
        double value = read_number(reader, property->type);
        if (property->role == MP_PLY_CORNER_UVS) {
            append(reader, &reader->uvs, &(float){(float)value}, 1, sizeof(float));
        } else if (property->role != MP_PLY_INDICES) {
            continue;
        } else if (value >= -(double)in_strip && value < (double)reader->header.vertex_count &&
                   value == (int32_t)value) {
            append(reader, &reader->indices, &(int32_t){(int32_t)value}, 1, sizeof(int32_t));
        } else {
            mp_text_fail(text, MP_BAD_FORMAT, "a face uses vertex index %.15g, but the file has %zu vertices",
                         value, (size_t)reader->header.vertex_count);
        }
    }
}

static bool has(const mp_ply_element *element, mp_ply_role first, unsigned count) {
    unsigned wanted = ((1U << count) - 1) << first;
    return (element->roles & wanted) == wanted;
}

static void add_vertex(ply_reader *reader, const mp_ply_element *element, const float *values) {
    mp_ply *ply = reader->ply;
    append(reader, &ply->positions, values + MP_PLY_POSITION, 1, 3 * sizeof *values);
    if (has(element, MP_PLY_NORMAL, 3)) {
        append(reader, &ply->normals, values + MP_PLY_NORMAL, 1, 3 * sizeof *values);
    }
    if (has(element, MP_PLY_UV, 2)) {
        append(reader, &ply->uvs, values + MP_PLY_UV, 1, 2 * sizeof *values);
    }
    if (has(element, MP_PLY_COLOR, 3)) {
        append(reader, &ply->colors, values + MP_PLY_COLOR, 1, 4 * sizeof *values);
    }
}

static void add_polygon(ply_reader *reader, const int32_t *corners, size_t count) {
    reader->triangles += count - 2;
    if (reader->triangles > MP_MAX_TRIANGLES) {
        mp_text_over_limit(&reader->text, "triangles", MP_MAX_TRIANGLES);
        return;
    }
    append(reader, &reader->ply->sizes, &(int32_t){(int32_t)count}, 1, sizeof(int32_t));
    append(reader, &reader->ply->corners, corners, count, sizeof *corners);
}

static void add_face(ply_reader *reader, const mp_ply_element *element, const float *values) {
    size_t count = reader->indices.count;
    if (count < 3) {
        mp_text_note(&reader->text, "faces with fewer than three corners are left out");
        return;
    }
    add_polygon(reader, reader->indices.rows, count);
    if (has(element, MP_PLY_COLOR, 3)) {
        append(reader, &reader->ply->face_colors, values + MP_PLY_COLOR, 1, 4 * sizeof *values);
    }
    /* A face with no texture has an empty list. */
    for (size_t i = 0; has(element, MP_PLY_CORNER_UVS, 1) && i < count; i++) {
        const float *uv =
            reader->uvs.count == 2 * count ? (const float *)reader->uvs.rows + 2 * i : (const float[]){0, 0};
        append(reader, &reader->ply->corner_uvs, uv, 1, 2 * sizeof *uv);
    }
}

static void add_strips(ply_reader *reader) {
    const int32_t *indices = reader->indices.rows;
    for (size_t i = 0, run = 0; i < reader->indices.count && reader->text.status == MP_OK; i++) {
        run = indices[i] < 0 ? 0 : run + 1;
        if (run >= 3) {
            size_t odd = (run + 1) % 2;
            add_polygon(reader, (const int32_t[]){indices[i - 2 + odd], indices[i - 1 - odd], indices[i]}, 3);
        }
    }
}

static float color_scale(mp_ply_type type) {
    return type.is_real ? 1.0F : type.size == 2 ? 65535.0F : 255.0F;
}

static void read_row(ply_reader *reader, const mp_ply_element *element) {
    const mp_ply_property *property =
        (const mp_ply_property *)reader->header.properties.rows + element->first_property;
    float values[MP_PLY_IGNORED + 1] = {[MP_PLY_COLOR + 3] = 1};
    reader->indices.count = reader->uvs.count = 0;
    for (size_t i = 0; i < element->property_count; i++, property++) {
        if (property->count_type.size) {
            read_list(reader, property, element->kind == MP_PLY_STRIPS);
        } else {
            float value = (float)read_number(reader, property->type);
            values[property->role] =
                property->role < MP_PLY_COLOR ? value : value / color_scale(property->type);
        }
    }
    if (element->kind == MP_PLY_VERTEX) {
        add_vertex(reader, element, values);
    } else if (element->kind == MP_PLY_FACE) {
        add_face(reader, element, values);
    } else if (element->kind == MP_PLY_STRIPS) {
        add_strips(reader);
    }
}

static void read_element(ply_reader *reader, const mp_ply_element *element) {
    mp_text *text = &reader->text;
    bool is_text = !reader->header.is_binary;
    for (int64_t row = 0; row < element->count && element->property_count && text->status == MP_OK; row++) {
        if (is_text) {
            mp_text_skip_spaces(text);
        }
        reader->row = text->at;
        if (!mp_text_continues(text)) {
            mp_text_fail(text, MP_BAD_FORMAT, "the file is cut off: it has fewer rows than its header says");
        }
        read_row(reader, element);
        const char *rest = is_text ? mp_skip_blanks(text->at, text->end) : text->end;
        if (rest < text->end && !mp_is_line_end(*rest)) {
            mp_text_fail(text, MP_BAD_FORMAT, "the row has more numbers than the header says");
        }
    }
}

static void read_rows(ply_reader *reader) {
    mp_text *text = &reader->text;
    mp_ply *ply = reader->ply;
    for (size_t i = 0; i < reader->header.elements.count; i++) {
        read_element(reader, (const mp_ply_element *)reader->header.elements.rows + i);
    }
    mp_text_skip_spaces(text);
    if (text->at < text->end) {
        mp_text_note(text, "the file goes on after the rows that its header gives, and the rest is left out");
    }
    if (text->status != MP_OK && reader->header.is_binary) {
        text->error->line = 0;
        text->error->offset = (size_t)(reader->row - text->start) + 1;
    }
    /* Strips have no face colours or corner UVs, so in a file with strips, those of the faces are dropped. */
    ply->face_colors.count *= ply->face_colors.count == ply->sizes.count;
    ply->corner_uvs.count *= ply->corner_uvs.count == ply->corners.count;
}

mp_status mp_ply_parse(const mp_runtime *runtime, mp_ply *ply, const char *bytes, size_t size,
                       mp_error *error) {
    *ply = (mp_ply){0};
    size_t header_size = mp_ply_header_size(bytes, size);
    ply_reader reader = {.text = mp_text_open(runtime, bytes, header_size, &ply->notes, error), .ply = ply};
    mp_text *text = &reader.text;
    mp_ply_read_header(text, &reader.header, &ply->textures);
    if (text->status == MP_OK) {
        text->line++;
        text->at = reader.row = bytes + header_size;
        text->end = bytes + size;
        read_rows(&reader);
    }
    mp_table *scratch[] = {&reader.header.elements, &reader.header.properties, &reader.indices, &reader.uvs};
    mp_tables_free(scratch, sizeof scratch / sizeof(mp_table *));
    return text->status;
}

void mp_ply_free(mp_ply *ply) {
    mp_table *tables[] = {&ply->positions,   &ply->normals, &ply->uvs,        &ply->colors,   &ply->sizes,
                          &ply->face_colors, &ply->corners, &ply->corner_uvs, &ply->textures, &ply->notes};
    mp_tables_free(tables, sizeof tables / sizeof(mp_table *));
}
