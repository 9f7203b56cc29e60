/* <source> elements: arrays, seen through their accessors. */
#include "core/parse/collada/reader.h"

#include <float.h>
#include <math.h>

#include "core/base/limits.h"

/* Accessors can read one array over and over, so a small file could ask for endless work. */
static const size_t MOST_VALUES_READ = MP_MAX_FILE_BYTES / 2;

enum { EVERY_COLUMN = 0, LISTED_COLUMNS = 4, FLOATS_KNOWN_AT = 1 };

static const mp_xml_element *accessor_of(const mp_xml *xml, const mp_xml_element *source) {
    return mp_xml_find(xml, mp_xml_find(xml, source, "technique_common"), "accessor");
}

static const mp_xml_element *array_of(mp_collada_reader *reader, const mp_xml_element *source,
                                      bool of_names) {
    static const char *const NUMBERS[] = {"float_array", "int_array"};
    static const char *const NAMES[] = {"Name_array", "IDREF_array", "SIDREF_array", "token_array"};
    const char *const *tags = of_names ? NAMES : NUMBERS;
    size_t tag_count = of_names ? sizeof NAMES / sizeof *NAMES : sizeof NUMBERS / sizeof *NUMBERS;
    const mp_xml *xml = &reader->collada->xml;
    const mp_xml_element *accessor = accessor_of(xml, source);
    const mp_xml_element *array =
        accessor
            ? mp_collada_lookup(reader->collada, mp_xml_get(xml, accessor, "source"), tags, tag_count, source)
            : NULL;
    for (size_t i = 0; !array && i < tag_count; i++) {
        array = mp_xml_find(xml, source, tags[i]);
    }
    return array ? array : mp_collada_require(reader, source, tags[0]);
}

/* Chooses the columns to read, and returns the last. A <param> with no name is skipped, unless that leaves
 * fewer than `least`, in which case the exporter just forgot the names. */
static size_t choose_columns(mp_collada_access *access, const mp_xml *xml, const mp_xml_element *accessor,
                             size_t least) {
    size_t params = 0, last = 0;
    MP_XML_EACH(param, xml, accessor, "param") {
        if (params < access->stride && mp_xml_get(xml, param, "name").length) {
            if (access->width < LISTED_COLUMNS) {
                access->columns[access->width] = params;
            }
            access->width++, last = params;
        }
        params++;
    }
    if (least != EVERY_COLUMN && access->width >= least) {
        return last;
    }
    access->width =
        least == EVERY_COLUMN ? access->stride : mp_min_size(access->stride, params > least ? params : least);
    memcpy(access->columns, (size_t[]){0, 1, 2, 3}, sizeof access->columns);
    return access->width - 1;
}

/* How a source reads `array`, which has `count` values. An entry usually has `least` values. */
static mp_collada_access access_of(mp_collada_reader *reader, const mp_xml_element *source,
                                   const mp_xml_element *array, size_t count, size_t least) {
    const mp_xml_element *accessor = accessor_of(&reader->collada->xml, source);
    size_t usual = least == EVERY_COLUMN ? 1 : least, declared = mp_collada_count(reader, array, "count", 0);
    mp_collada_access plain = {0, usual, accessor ? 0 : count / usual, usual, {0, 1, 2, 3}}, access = {0};
    if (declared > count) {
        mp_collada_fail(reader, MP_BAD_FORMAT, array, "its count is %zu, but it holds %zu values", declared,
                        count);
    } else if (accessor) {
        access.count = mp_collada_count(reader, accessor, "count", -1);
        access.stride = mp_collada_count(reader, accessor, "stride", 1);
        access.start = mp_min_size(mp_collada_count(reader, accessor, "offset", 0), count);
    } else if (count % usual) {
        mp_collada_fail(reader, MP_BAD_FORMAT, source,
                        "it has no <accessor>, and its %zu values don't make whole entries", count);
    }
    size_t left = count - access.start,
           last = choose_columns(&access, &reader->collada->xml, accessor, least);
    if (access.count &&
        (!access.stride || access.stride > left || access.count - 1 > (left - 1 - last) / access.stride)) {
        mp_collada_fail(reader, MP_BAD_FORMAT, source,
                        "its accessor reads %zu entries of %zu values, but there are %zu", access.count,
                        access.stride, left);
    }
    access = access.count ? access : plain;
    if (mp_collada_ok(reader) &&
        (reader->collada->values_read += access.count * access.width) > MOST_VALUES_READ) {
        mp_collada_fail(reader, MP_OVER_LIMIT, source, "the number of source values is past the limit of %zu",
                        MOST_VALUES_READ);
    }
    return access;
}

mp_status mp_collada_find_array(mp_collada *collada, const mp_xml_element **array,
                                const mp_xml_element *source, bool of_names, mp_error *error) {
    mp_collada_reader reader = {.collada = collada, .error = error};
    const mp_xml_element *accessor = accessor_of(&collada->xml, source);
    size_t count = accessor ? mp_collada_count(&reader, accessor, "count", -1) : 0;
    if (count > MP_MAX_VERTICES) {
        mp_collada_fail(&reader, MP_OVER_LIMIT, source, "%zu entries is past the limit of %d", count,
                        MP_MAX_VERTICES);
    }
    *array = array_of(&reader, source, of_names);
    return reader.status;
}

mp_status mp_collada_find_access(mp_collada *collada, mp_collada_access *access, const mp_xml_element *source,
                                 bool of_names, size_t count, mp_error *error) {
    mp_collada_reader reader = {.collada = collada, .error = error};
    const mp_xml_element *array = array_of(&reader, source, of_names);
    if (array) {
        *access = access_of(&reader, source, array, count, of_names ? 1 : EVERY_COLUMN);
    }
    return reader.status;
}

static uint32_t floats_of(mp_collada_reader *reader, const mp_xml_element *array) {
    uint32_t *known = mp_collada_known(reader->collada, array) + FLOATS_KNOWN_AT;
    if (!*known) {
        mp_table floats = mp_collada_take_scan(reader, array).values;
        *known = mp_collada_add_array(reader, (mp_collada_array){floats.rows, floats.count, .width = 1});
    }
    return *known;
}

/* Flips v, clamps colours, and zeroes either if it isn't finite, as in the UVs of unmapped faces. */
static inline float tidied(float value, mp_collada_semantic semantic, size_t column) {
    float finite = fabsf(value) <= FLT_MAX ? value : 0;
    if (semantic == MP_COLLADA_TEXCOORD) {
        return column ? 1 - finite : finite;
    }
    return semantic != MP_COLLADA_COLOR ? value : finite < 0 ? 0 : finite > 1 ? 1 : finite;
}

static uint32_t gathered(mp_collada_reader *reader, const float *values, mp_collada_access access,
                         mp_collada_semantic semantic, size_t width) {
    float *rows = mp_collada_allocate(reader, access.count * width, sizeof *rows);
    for (size_t column = 0; rows && column < width; column++) {
        size_t first = access.start + access.columns[column];
        for (size_t row = 0; row < access.count; row++) {
            rows[row * width + column] =
                column < access.width ? tidied(values[first + row * access.stride], semantic, column) : 1;
        }
    }
    return mp_collada_add_array(reader, (mp_collada_array){rows, access.count, .width = width});
}

uint32_t mp_collada_vectors(mp_collada_reader *reader, const mp_xml_element *source,
                            mp_collada_semantic semantic) {
    if (!mp_collada_ok(reader)) {
        return 0;
    }
    uint32_t *known = mp_collada_known(reader->collada, source) + semantic;
    const mp_xml_element *array = NULL;
    if (*known) {
        return *known;
    }
    reader->status = mp_collada_find_array(reader->collada, &array, source, false, reader->error);
    uint32_t number = mp_collada_ok(reader) ? floats_of(reader, array) : 0;
    if (!number) {
        return 0;
    }
    mp_collada_array *floats = mp_collada_array_at(reader->collada, number);
    size_t least = semantic == MP_COLLADA_TEXCOORD ? 2 : 3, count = floats->rows * floats->width;
    mp_collada_access access = access_of(reader, source, array, count, least);
    if (access.width < least) {
        mp_collada_fail(reader, MP_BAD_FORMAT, source, "each entry needs %zu numbers, but has %zu", least,
                        access.width);
    }
    if (mp_collada_ok(reader) && semantic <= MP_COLLADA_NORMAL && access.stride == 3 &&
        3 * access.count == count) {
        floats->rows = access.count, floats->width = 3; /* the usual layout needs no copy */
        return *known = number;
    }
    return *known =
               gathered(reader, floats->values, access, semantic, semantic == MP_COLLADA_COLOR ? 4 : least);
}
