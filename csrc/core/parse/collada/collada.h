/* The parts of a COLLADA file that are slow to read: its XML tree, ids, sources and meshes.
 *
 * Once a document is open, each failure concerns one element. The error's offset is then that element's index
 * plus 1, and its line, if any, counts from the element's line. Only one thread may use a document at a
 * time. */
#ifndef MP_COLLADA_H
#define MP_COLLADA_H

#include "core/parse/xml/xml.h"

typedef enum {
    MP_COLLADA_POSITION,
    MP_COLLADA_NORMAL,
    MP_COLLADA_TEXCOORD,
    MP_COLLADA_COLOR,
    MP_COLLADA_SEMANTICS
} mp_collada_semantic;

extern const char *const MP_COLLADA_SEMANTIC_NAMES[MP_COLLADA_SEMANTICS];

/* Rows of floats or of indices. Meshes that share a source share its array. Arrays are numbered from 1. */
typedef struct {
    void *values; /* from malloc */
    size_t rows, width;
    bool holds_indices;
    bool is_taken; /* the caller has taken ownership, and must keep it for as long as the document */
} mp_collada_array;

/* One attribute at the corners of a primitive's triangles. A primitive's first attribute is its positions,
 * whose corners are its faces. UVs are finite with v from the top, colours are RGBA, and indices are in
 * range. */
typedef struct {
    mp_collada_semantic semantic;
    mp_string label;          /* the input's set; for positions, the primitive's material symbol */
    uint32_t values, corners; /* array numbers: the values, and (F, 3) indices into them */
} mp_collada_attribute;

/* A warning about something that was repaired. A "{}" in the message stands for the element. */
typedef struct {
    const mp_xml_element *element;
    char message[160];
} mp_collada_note;

/* A mesh. Zero it before reading, and call mp_collada_mesh_free afterwards, even on failure. */
typedef struct {
    uint32_t positions; /* an array number */
    mp_table attributes, notes;
    bool has_more; /* the geometry or its mesh has children that weren't read */
} mp_collada_mesh;

/* An accessor's layout: column c of entry i is the value at start + i * stride + columns[c]. */
typedef struct {
    size_t start, stride, count;
    size_t width, columns[4]; /* the number of columns, and the offsets of the first four */
} mp_collada_access;

typedef struct {
    mp_xml xml;
    struct mp_collada_id *ids;
    size_t id_slots;
    mp_table arrays;
    mp_table scans; /* of mp_collada_scan: lists of numbers that were parsed in advance */
    uint32_t (*known)[MP_COLLADA_SEMANTICS]; /* for each element, its cached array or scan numbers, or 0 */
    size_t values_read;
} mp_collada;

/* Opens a document. `text` must outlive it. Call mp_collada_free afterwards, even on failure. */
mp_status mp_collada_open(const mp_runtime *runtime, mp_collada *collada, const char *text, size_t size,
                          mp_error *error);
void mp_collada_free(mp_collada *collada);

/* The element that a URL names and that has one of the tags, or NULL. Exporters repeat ids, so the children
 * of `near`, which may be NULL, are preferred. */
const mp_xml_element *mp_collada_lookup(const mp_collada *collada, mp_string url, const char *const *tags,
                                        size_t tag_count, const mp_xml_element *near);

/* Finds the array element that a <source> reads: an array of names if `of_names`, or else of numbers. */
mp_status mp_collada_find_array(mp_collada *collada, const mp_xml_element **array,
                                const mp_xml_element *source, bool of_names, mp_error *error);

/* Finds how a source reads the `count` values of its array: the first column of names, or all of numbers. */
mp_status mp_collada_find_access(mp_collada *collada, mp_collada_access *access, const mp_xml_element *source,
                                 bool of_names, size_t count, mp_error *error);

/* Reads a <geometry>: its positions, and if `with_faces`, its primitives that have triangles. */
mp_status mp_collada_read_mesh(const mp_runtime *runtime, mp_collada *collada, mp_collada_mesh *mesh,
                               const mp_xml_element *geometry, bool with_faces, mp_error *error);
void mp_collada_mesh_free(mp_collada_mesh *mesh);

static inline mp_collada_array *mp_collada_array_at(const mp_collada *collada, uint32_t number) {
    return (mp_collada_array *)collada->arrays.rows + (number - 1);
}

#endif
