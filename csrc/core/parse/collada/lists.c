/* Parsing the meshes' lists of numbers. That is most of a load, so it is done in advance, on every core. */
#include "core/parse/collada/reader.h"

#include "core/parse/text/numbers.h"

/* A longer list is left until it is needed, when Ctrl-C can interrupt it. */
enum { MOST_BYTES_AHEAD = 1 << 24 };

bool mp_collada_is_surface(const mp_xml *xml, const mp_xml_element *element) {
    return mp_xml_is(xml, element, "triangles") || mp_xml_is(xml, element, "polylist") ||
           mp_xml_is(xml, element, "polygons") || mp_xml_is(xml, element, "tristrips") ||
           mp_xml_is(xml, element, "trifans");
}

void mp_collada_scan_text(mp_collada_reader *reader, mp_table *values, const mp_xml_element *element,
                          bool as_floats) {
    _Static_assert(sizeof(float) == sizeof(int32_t), "one table holds either");
    if (!mp_collada_ok(reader)) {
        return;
    }
    mp_string text = mp_xml_string(&reader->collada->xml, element->text);
    size_t count = mp_count_words(text.start, text.length);
    void *added = count ? mp_collada_add(reader, values, count, sizeof(float)) : NULL;
    if (added) {
        mp_list_type type = as_floats ? MP_LIST_F32 : MP_LIST_I32;
        reader->status =
            mp_scan_list(reader->runtime, added, type, count, text.start, text.length, reader->error);
        reader->error->offset = mp_xml_index(&reader->collada->xml, element) + 1;
    }
}

static void scan_ring(mp_collada_reader *reader, mp_collada_scan *scan, const mp_xml_element *list,
                      bool is_hole) {
    size_t before = scan->values.count;
    mp_collada_scan_text(reader, &scan->values, list, false);
    mp_collada_ring *ring = mp_collada_add(reader, &scan->rings, 1, sizeof *ring);
    if (ring) {
        *ring = (mp_collada_ring){(uint32_t)(scan->values.count - before), is_hole};
        reader->status =
            scan->rings.count % 4096 == 0 && mp_interrupted(reader->runtime) ? MP_INTERRUPTED : MP_OK;
    }
}

static void scan_lists(mp_collada_reader *reader, mp_collada_scan *scan) {
    const mp_xml *xml = &reader->collada->xml;
    if (!mp_collada_is_surface(xml, scan->element)) {
        mp_collada_scan_text(reader, &scan->values, scan->element, true);
        return;
    }
    MP_XML_EACH(child, xml, scan->element, NULL) {
        if (mp_xml_is(xml, child, "p")) {
            scan_ring(reader, scan, child, false);
        } else if (mp_xml_is(xml, child, "ph") && mp_xml_is(xml, scan->element, "polygons")) {
            scan_ring(reader, scan, mp_collada_require(reader, child, "p"), false);
            MP_XML_EACH(hole, xml, child, "h") {
                scan_ring(reader, scan, hole, true);
            }
        }
    }
}

/* A list with an error may never be needed. If it is, it is parsed again to get the message. */
static void scan_task(void *context, size_t index, size_t worker) {
    (void)worker;
    mp_collada_reader reader = {&(mp_runtime){0}, context, .error = &(mp_error){0}};
    mp_collada_scan *scan = (mp_collada_scan *)reader.collada->scans.rows + index;
    scan_lists(&reader, scan);
    scan->status = reader.status;
}

static void plan(mp_collada_reader *reader, const mp_xml_element *element) {
    const mp_xml_element *last = element + element->descendants;
    size_t bytes = last->tag.start - element->tag.start + last->text.length;
    mp_collada_scan *scan =
        bytes <= MOST_BYTES_AHEAD ? mp_collada_add(reader, &reader->collada->scans, 1, sizeof *scan) : NULL;
    if (scan) {
        *scan = (mp_collada_scan){.element = element};
        *mp_collada_known(reader->collada, element) = (uint32_t)reader->collada->scans.count;
    }
}

mp_status mp_collada_scan_ahead(const mp_runtime *runtime, mp_collada *collada) {
    const mp_xml *xml = &collada->xml;
    mp_collada_reader reader = {runtime, collada, .status = MP_OK};
    MP_XML_EACH(library, xml, mp_xml_at(xml, 0), "library_geometries") {
        for (const mp_xml_element *element = library; element <= library + library->descendants; element++) {
            if (mp_xml_is(xml, element, "float_array") || mp_collada_is_surface(xml, element)) {
                plan(&reader, element);
            }
        }
    }
    mp_status status = mp_collada_ok(&reader)
                           ? mp_parallel_for(runtime, collada->scans.count, scan_task, collada)
                           : reader.status;
    for (size_t i = 0; i < collada->scans.count; i++) {
        status =
            ((const mp_collada_scan *)collada->scans.rows)[i].status == MP_NO_MEMORY ? MP_NO_MEMORY : status;
    }
    return status;
}

mp_collada_scan mp_collada_take_scan(mp_collada_reader *reader, const mp_xml_element *element) {
    uint32_t *number = mp_collada_known(reader->collada, element);
    mp_collada_scan taken = {.element = element},
                    *ahead = *number ? (mp_collada_scan *)reader->collada->scans.rows + *number - 1 : NULL;
    if (ahead && ahead->status == MP_OK) {
        taken = *ahead;
        *ahead = (mp_collada_scan){0};
    } else {
        scan_lists(reader, &taken);
    }
    *number = 0;
    return taken;
}

void mp_collada_scan_free(mp_collada_scan *scan) {
    mp_table_free(&scan->values);
    mp_table_free(&scan->rings);
}
