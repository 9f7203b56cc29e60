/* Opening a document, and the helpers that reader.h declares for the other files. */
#include "core/parse/collada/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/parse/text/numbers.h"

void mp_collada_fail(mp_collada_reader *reader, mp_status status, const mp_xml_element *element,
                     const char *format, ...) {
    if (mp_collada_ok(reader)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(reader->error->cause, sizeof reader->error->cause, format, arguments);
        va_end(arguments);
        reader->error->offset = mp_xml_index(&reader->collada->xml, element) + 1;
        reader->status = status;
    }
}

void mp_collada_warn(mp_collada_reader *reader, const mp_xml_element *element, const char *format, ...) {
    mp_collada_note *note = mp_collada_add(reader, reader->notes, 1, sizeof *note);
    if (note) {
        note->element = element;
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(note->message, sizeof note->message, format, arguments);
        va_end(arguments);
    }
}

static void *required(mp_collada_reader *reader, void *memory) {
    reader->status = memory ? MP_OK : MP_NO_MEMORY;
    return memory;
}

void *mp_collada_allocate(mp_collada_reader *reader, size_t count, size_t size) {
    return mp_collada_ok(reader) ? required(reader, malloc(count * size + 1)) : NULL;
}

void *mp_collada_add(mp_collada_reader *reader, mp_table *table, size_t count, size_t row_bytes) {
    return mp_collada_ok(reader) ? required(reader, mp_table_add(table, count, row_bytes)) : NULL;
}

uint32_t mp_collada_add_array(mp_collada_reader *reader, mp_collada_array array) {
    mp_collada_array *added = mp_collada_add(reader, &reader->collada->arrays, 1, sizeof array);
    if (!added) {
        free(array.values);
        return 0;
    }
    *added = array;
    return (uint32_t)reader->collada->arrays.count;
}

const mp_xml_element *mp_collada_require(mp_collada_reader *reader, const mp_xml_element *parent,
                                         const char *tag) {
    const mp_xml_element *found =
        mp_collada_ok(reader) ? mp_xml_find(&reader->collada->xml, parent, tag) : NULL;
    if (!found) {
        mp_collada_fail(reader, MP_BAD_FORMAT, parent, "it has no <%s>", tag);
    }
    return found;
}

size_t mp_collada_count(mp_collada_reader *reader, const mp_xml_element *element, const char *name,
                        int64_t fallback) {
    mp_string text = mp_xml_get(&reader->collada->xml, element, name);
    int64_t value = fallback;
    if (text.start) {
        const char *end = text.start + text.length, *first = mp_skip_blanks(text.start, end);
        const char *stop = mp_scan_integer(first, end, &value);
        value = stop && mp_skip_blanks(stop, end) == end ? value : -1;
    }
    if (value < 0) {
        mp_collada_fail(reader, MP_BAD_FORMAT, element, "%s must be a whole number from 0 up, not '%.*s'",
                        name, MP_QUOTED(text));
    }
    return mp_collada_ok(reader) ? (size_t)value : 0;
}

const mp_xml_element *mp_collada_follow(mp_collada_reader *reader, const mp_xml_element *input,
                                        const mp_xml_element *mesh, bool or_vertices) {
    static const char *const TAGS[] = {"vertices", "source"};
    mp_string url = mp_xml_get(&reader->collada->xml, input, "source");
    const mp_xml_element *found =
        mp_collada_lookup(reader->collada, url, TAGS + !or_vertices, 1 + or_vertices, mesh);
    if (!found) {
        mp_collada_fail(reader, MP_BAD_FORMAT, input,
                        "its source '%.*s' is not the id of a %s<source> in this file", MP_QUOTED(url),
                        or_vertices ? "<vertices> or " : "");
    }
    return mp_collada_ok(reader) ? found : NULL;
}

mp_status mp_collada_open(const mp_runtime *runtime, mp_collada *collada, const char *text, size_t size,
                          mp_error *error) {
    *collada = (mp_collada){0};
    mp_status status = mp_xml_parse(runtime, &collada->xml, text, size, error);
    status = status == MP_OK ? mp_collada_index_ids(collada) : status;
    if (status != MP_OK) {
        return status;
    }
    collada->known = calloc(collada->xml.elements.count, sizeof *collada->known);
    return collada->known ? mp_collada_scan_ahead(runtime, collada) : MP_NO_MEMORY;
}

void mp_collada_free(mp_collada *collada) {
    for (uint32_t number = 1; number <= collada->arrays.count; number++) {
        const mp_collada_array *array = mp_collada_array_at(collada, number);
        free(array->is_taken ? NULL : array->values);
    }
    for (size_t i = 0; i < collada->scans.count; i++) {
        mp_collada_scan_free((mp_collada_scan *)collada->scans.rows + i);
    }
    mp_table_free(&collada->arrays);
    mp_table_free(&collada->scans);
    free(collada->known);
    free(collada->ids);
    mp_xml_free(&collada->xml);
}
