/* What the files that read COLLADA share. The first failure is kept, and later steps then do nothing. */
#ifndef MP_COLLADA_READER_H
#define MP_COLLADA_READER_H

#include "core/parse/collada/collada.h"

typedef struct {
    const mp_runtime *runtime;
    mp_collada *collada;
    mp_error *error;
    mp_table *notes;
    mp_status status;
} mp_collada_reader;

/* A <p>, or an <h> that is a hole in the one before. */
typedef struct {
    uint32_t length; /* counted in indices at first, and later in corners */
    bool is_hole;
} mp_collada_ring;

/* A parsed list: the floats of an array, or the indices and rings of a primitive. */
typedef struct {
    const mp_xml_element *element;
    mp_table values, rings;
    mp_status status;
} mp_collada_scan;

/* A primitive as triangles. */
typedef struct {
    mp_collada_scan lists;
    size_t stride, corners; /* the indices in each corner, and the number of corners */
    int32_t *triangles; /* (count, 3) corner indices; NULL if each three corners in order form a triangle */
    size_t count;
} mp_collada_faces;

static inline bool mp_collada_ok(const mp_collada_reader *reader) {
    return reader->status == MP_OK;
}

static inline uint32_t *mp_collada_known(const mp_collada *collada, const mp_xml_element *element) {
    return collada->known[mp_xml_index(&collada->xml, element)];
}

/* The position of the first of `count` indices, `stride` apart, that is `limit` or more; or else `count`. */
static inline size_t mp_collada_first_invalid(const uint32_t *indices, size_t count, size_t stride,
                                              size_t limit) {
    size_t i = 0;
    while (i < count && indices[i * stride] < limit) {
        i++;
    }
    return i;
}

/* collada.c */
void mp_collada_fail(mp_collada_reader *reader, mp_status status, const mp_xml_element *element,
                     const char *format, ...) __attribute__((format(printf, 4, 5)));
void mp_collada_warn(mp_collada_reader *reader, const mp_xml_element *element, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Each of these gives NULL or 0 after a failure. */
void *mp_collada_allocate(mp_collada_reader *reader, size_t count, size_t size);
void *mp_collada_add(mp_collada_reader *reader, mp_table *table, size_t count, size_t row_bytes);
/* Adds an array and returns its number. It takes ownership of the values, even if it fails. */
uint32_t mp_collada_add_array(mp_collada_reader *reader, mp_collada_array array);
const mp_xml_element *mp_collada_require(mp_collada_reader *reader, const mp_xml_element *parent,
                                         const char *tag);
/* Reads an attribute that is a count. If it is missing, gives `fallback`, or fails if that is negative. */
size_t mp_collada_count(mp_collada_reader *reader, const mp_xml_element *element, const char *name,
                        int64_t fallback);
/* The <source> that an <input> refers to. With `or_vertices`, it may be a <vertices> instead. */
const mp_xml_element *mp_collada_follow(mp_collada_reader *reader, const mp_xml_element *input,
                                        const mp_xml_element *mesh, bool or_vertices);

/* ids.c */
mp_status mp_collada_index_ids(mp_collada *collada);

/* lists.c */
bool mp_collada_is_surface(const mp_xml *xml, const mp_xml_element *element);
/* Appends the element's text to `values`, as floats or as int32_t. */
void mp_collada_scan_text(mp_collada_reader *reader, mp_table *values, const mp_xml_element *element,
                          bool as_floats);
mp_status mp_collada_scan_ahead(const mp_runtime *runtime, mp_collada *collada);
/* The parsed lists of an array or a primitive. The caller must free them with mp_collada_scan_free. */
mp_collada_scan mp_collada_take_scan(mp_collada_reader *reader, const mp_xml_element *element);
void mp_collada_scan_free(mp_collada_scan *scan);

/* sources.c: the number of the array of a source's entries, in the form that mp_collada_attribute gives */
uint32_t mp_collada_vectors(mp_collada_reader *reader, const mp_xml_element *source,
                            mp_collada_semantic semantic);

/* faces.c: fills `faces`, whose stride must be set. `offset` is that of the vertex index in each corner. */
void mp_collada_read_faces(mp_collada_reader *reader, mp_collada_faces *faces,
                           const mp_xml_element *primitive, size_t offset, mp_collada_array positions);
/* Adds an array (F, 3) of each triangle corner's index at `offset`, and returns its number. */
uint32_t mp_collada_column(mp_collada_reader *reader, const mp_collada_faces *faces, size_t offset);

#endif
