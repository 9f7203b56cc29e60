/* The bulk of a COLLADA file: its tree, its ids, its sources and its meshes.
 *
 * Once it is open, a failure is about one element. The error's offset is then that element's index plus 1,
 * and its line, if it has one, counts from the element's own. One thread may use a document at a time. */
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
    bool is_taken; /* the caller will free it, but only after the document */
} mp_collada_array;

/* Values at the corners of a primitive's triangles. Each primitive starts with its positions, whose corners
 * are its faces. UVs are finite and run from the top, colours are RGBA, and every index is in range. */
typedef struct {
    mp_collada_semantic semantic;
    mp_string label;          /* the set; or for positions, the symbol of the primitive's material */
    uint32_t values, corners; /* arrays; the second is (F, 3) */
} mp_collada_attribute;

/* Something that was repaired. A "{}" in the message stands for the element. */
typedef struct {
    const mp_xml_element *element;
    char message[160];
} mp_collada_note;

/* Start from a zeroed one, and call mp_collada_mesh_free afterwards, whatever the status. */
typedef struct {
    uint32_t positions; /* an array */
    mp_table attributes, notes;
    bool has_more; /* the geometry or its mesh has children that weren't read */
} mp_collada_mesh;

/* Entry i has its column c at start + i * stride + columns[c]. */
typedef struct {
    size_t start, stride, count;
    size_t width, columns[4]; /* only the first four are listed */
} mp_collada_access;

typedef struct {
    mp_xml xml;
    struct mp_collada_id *ids;
    size_t id_slots;
    mp_table arrays;
    mp_table scans;                          /* lists that were read ahead */
    uint32_t (*known)[MP_COLLADA_SEMANTICS]; /* for each element, what has been made of it; 0 for nothing */
    size_t values_read;
} mp_collada;

/* `text` must outlive the document. Call mp_collada_free afterwards, whatever the status. */
mp_status mp_collada_open(const mp_runtime *runtime, mp_collada *collada, const char *text, size_t size,
                          mp_error *error);
void mp_collada_free(mp_collada *collada);

/* The element that a URL names and that has one of the tags, or NULL. Exporters repeat ids, so the children
 * of `near`, which may be NULL, come first. */
const mp_xml_element *mp_collada_lookup(const mp_collada *collada, mp_string url, const char *const *tags,
                                        size_t tag_count, const mp_xml_element *near);

/* The array that a <source> reads: one of names, or else of numbers. */
mp_status mp_collada_find_array(mp_collada *collada, const mp_xml_element **array,
                                const mp_xml_element *source, bool of_names, mp_error *error);

/* How a source reads the `count` values of that array: the first column of names, or every one of numbers. */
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
