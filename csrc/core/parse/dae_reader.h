/* What the files that read COLLADA share. The first failure is kept, and later steps then do nothing. */
#ifndef MP_DAE_READER_H
#define MP_DAE_READER_H

#include "core/parse/dae.h"

typedef struct {
    const mp_runtime *runtime;
    mp_dae *dae;
    mp_error *error;
    mp_table *notes;
    mp_status status;
} mp_dae_reader;

/* A <p>, or an <h> that is a hole in the one before. */
typedef struct {
    uint32_t length; /* in indices, until they are cut into corners */
    bool is_hole;
} mp_dae_ring;

/* The floats of an array, or the indices and rings of a primitive. */
typedef struct {
    const mp_xml_element *element;
    mp_table values, rings;
    mp_status status;
} mp_dae_scan;

/* A primitive as triangles. */
typedef struct {
    mp_dae_scan lists;
    size_t stride, corners;
    int32_t *triangles; /* (count, 3) of corners; NULL if every three corners are one */
    size_t count;
} mp_dae_faces;

static inline bool mp_dae_ok(const mp_dae_reader *reader) {
    return reader->status == MP_OK;
}

static inline uint32_t *mp_dae_known(const mp_dae *dae, const mp_xml_element *element) {
    return dae->known[mp_xml_index(&dae->xml, element)];
}

/* The place of the first of `count` indices, `stride` apart, that is not below `limit`; or else `count`. */
static inline size_t mp_dae_first_stray(const uint32_t *indices, size_t count, size_t stride, size_t limit) {
    size_t stray = 0;
    while (stray < count && indices[stray * stride] < limit) {
        stray++;
    }
    return stray;
}

/* dae.c */
void mp_dae_fail(mp_dae_reader *reader, mp_status status, const mp_xml_element *element, const char *format,
                 ...) __attribute__((format(printf, 4, 5)));
void mp_dae_warn(mp_dae_reader *reader, const mp_xml_element *element, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Each of these gives NULL or 0 after a failure. */
void *mp_dae_allocate(mp_dae_reader *reader, size_t count, size_t size);
void *mp_dae_add(mp_dae_reader *reader, mp_table *table, size_t count, size_t row_bytes);
/* Takes over the array's values, even if it fails. */
uint32_t mp_dae_add_array(mp_dae_reader *reader, mp_dae_array array);
const mp_xml_element *mp_dae_require(mp_dae_reader *reader, const mp_xml_element *parent, const char *tag);
/* An attribute that is a count. With a `fallback` below 0, it must be there. */
size_t mp_dae_whole(mp_dae_reader *reader, const mp_xml_element *element, const char *name, int64_t fallback);
/* What an <input> refers to: a <source>, or with `or_vertices`, that or a <vertices>. */
const mp_xml_element *mp_dae_follow(mp_dae_reader *reader, const mp_xml_element *input,
                                    const mp_xml_element *mesh, bool or_vertices);

/* dae_ids.c */
mp_status mp_dae_index_ids(mp_dae *dae);

/* dae_lists.c */
bool mp_dae_is_surface(const mp_xml *xml, const mp_xml_element *element);
/* Appends the element's text to `values`, as floats or as int32_t. */
void mp_dae_scan_text(mp_dae_reader *reader, mp_table *values, const mp_xml_element *element, bool as_floats);
mp_status mp_dae_scan_ahead(const mp_runtime *runtime, mp_dae *dae);
/* The lists of an array or a primitive, which the caller then owns. */
mp_dae_scan mp_dae_take_scan(mp_dae_reader *reader, const mp_xml_element *element);
void mp_dae_scan_free(mp_dae_scan *scan);

/* dae_sources.c: the array of a source's entries, in the form that mp_dae_attribute describes */
uint32_t mp_dae_vectors(mp_dae_reader *reader, const mp_xml_element *source, mp_dae_semantic semantic);

/* dae_faces.c: `faces` starts with only its stride, and each corner has its vertex at `offset` */
void mp_dae_read_faces(mp_dae_reader *reader, mp_dae_faces *faces, const mp_xml_element *primitive,
                       size_t offset, mp_dae_array positions);
/* The array (F, 3) of the indices at one offset. */
uint32_t mp_dae_column(mp_dae_reader *reader, const mp_dae_faces *faces, size_t offset);

#endif
