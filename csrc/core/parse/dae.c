/* Opening a document, and the small steps that its readers share. */
#include "core/parse/dae_reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/parse/numbers.h"

void mp_dae_fail(mp_dae_reader *reader, mp_status status, const mp_xml_element *element, const char *format,
                 ...) {
    if (mp_dae_ok(reader)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(reader->error->cause, sizeof reader->error->cause, format, arguments);
        va_end(arguments);
        reader->error->offset = mp_xml_index(&reader->dae->xml, element) + 1;
        reader->status = status;
    }
}

void mp_dae_warn(mp_dae_reader *reader, const mp_xml_element *element, const char *format, ...) {
    mp_dae_note *note = mp_dae_add(reader, reader->notes, 1, sizeof *note);
    if (note) {
        note->element = element;
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(note->message, sizeof note->message, format, arguments);
        va_end(arguments);
    }
}

static void *required(mp_dae_reader *reader, void *memory) {
    reader->status = memory ? MP_OK : MP_NO_MEMORY;
    return memory;
}

void *mp_dae_allocate(mp_dae_reader *reader, size_t count, size_t size) {
    return mp_dae_ok(reader) ? required(reader, malloc(count * size + 1)) : NULL;
}

void *mp_dae_add(mp_dae_reader *reader, mp_table *table, size_t count, size_t row_bytes) {
    return mp_dae_ok(reader) ? required(reader, mp_table_add(table, count, row_bytes)) : NULL;
}

uint32_t mp_dae_add_array(mp_dae_reader *reader, mp_dae_array array) {
    mp_dae_array *added = mp_dae_add(reader, &reader->dae->arrays, 1, sizeof array);
    if (!added) {
        free(array.values);
        return 0;
    }
    *added = array;
    return (uint32_t)reader->dae->arrays.count;
}

const mp_xml_element *mp_dae_require(mp_dae_reader *reader, const mp_xml_element *parent, const char *tag) {
    const mp_xml_element *found = mp_dae_ok(reader) ? mp_xml_find(&reader->dae->xml, parent, tag) : NULL;
    if (!found) {
        mp_dae_fail(reader, MP_BAD_FORMAT, parent, "it has no <%s>", tag);
    }
    return found;
}

size_t mp_dae_whole(mp_dae_reader *reader, const mp_xml_element *element, const char *name,
                    int64_t fallback) {
    mp_string text = mp_xml_get(&reader->dae->xml, element, name);
    int64_t value = fallback;
    if (text.start) {
        const char *end = text.start + text.length, *first = mp_skip_blanks(text.start, end);
        const char *stop = mp_scan_integer(first, end, &value);
        value = stop && mp_skip_blanks(stop, end) == end ? value : -1;
    }
    if (value < 0) {
        mp_dae_fail(reader, MP_BAD_FORMAT, element, "%s must be a whole number from 0 up, not '%.*s'", name,
                    MP_QUOTED(text));
    }
    return mp_dae_ok(reader) ? (size_t)value : 0;
}

const mp_xml_element *mp_dae_follow(mp_dae_reader *reader, const mp_xml_element *input,
                                    const mp_xml_element *mesh, bool or_vertices) {
    static const char *const TAGS[] = {"vertices", "source"};
    mp_string url = mp_xml_get(&reader->dae->xml, input, "source");
    const mp_xml_element *found = mp_dae_lookup(reader->dae, url, TAGS + !or_vertices, 1 + or_vertices, mesh);
    if (!found) {
        mp_dae_fail(reader, MP_BAD_FORMAT, input,
                    "its source '%.*s' is not the id of a %s<source> in this file", MP_QUOTED(url),
                    or_vertices ? "<vertices> or " : "");
    }
    return mp_dae_ok(reader) ? found : NULL;
}

mp_status mp_dae_open(const mp_runtime *runtime, mp_dae *dae, const char *text, size_t size,
                      mp_error *error) {
    *dae = (mp_dae){0};
    mp_status status = mp_xml_parse(runtime, &dae->xml, text, size, error);
    status = status == MP_OK ? mp_dae_index_ids(dae) : status;
    if (status != MP_OK) {
        return status;
    }
    dae->known = calloc(dae->xml.elements.count, sizeof *dae->known);
    return dae->known ? mp_dae_scan_ahead(runtime, dae) : MP_NO_MEMORY;
}

void mp_dae_free(mp_dae *dae) {
    for (uint32_t number = 1; number <= dae->arrays.count; number++) {
        const mp_dae_array *array = mp_dae_array_at(dae, number);
        free(array->is_taken ? NULL : array->values);
    }
    for (size_t i = 0; i < dae->scans.count; i++) {
        mp_dae_scan_free((mp_dae_scan *)dae->scans.rows + i);
    }
    mp_table_free(&dae->arrays);
    mp_table_free(&dae->scans);
    free(dae->known);
    free(dae->ids);
    mp_xml_free(&dae->xml);
}
