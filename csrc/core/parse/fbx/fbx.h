/* FBX 7, binary or text: a tree of named records, each with a list of values.
 *
 * Both forms give the same two tables. Arrays stay in the file until they are wanted. */
#ifndef MP_FBX_H
#define MP_FBX_H

#include "core/parse/text/text.h"

enum { MP_FBX_OLDEST = 7000, MP_FBX_MOST_ROWS = 1 << 25 }; /* rows in each table */

typedef struct {
    int64_t key;    /* the hash of its name */
    int32_t parent; /* an earlier record, or -1 */
    int32_t first_value, value_count;
    uint32_t location; /* its byte offset in a binary file, or its line in a text file */
} mp_fbx_record;

/* The kinds of value that aren't binary arrays. Those have the file's letters: b, c, i, l, f and d. */
enum { MP_FBX_NUMBER = 'N', MP_FBX_STRING = 'S', MP_FBX_BYTES = 'R', MP_FBX_TEXT_ARRAY = 'a' };

typedef struct {
    int64_t whole;        /* an exact integer, a string's hash, or an array's length */
    double real;          /* a number; NaN for anything else */
    uint32_t start, stop; /* the byte range in the file of a string, bytes or an array */
    char kind;
    bool deflated;
} mp_fbx_value;

typedef struct {
    mp_table records, values;
    mp_table notes;
    int64_t version;
} mp_fbx;

/* The FNV-1a hash of some text, by which names and strings are compared. */
static inline int64_t mp_fbx_key(const char *first, const char *stop) {
    uint64_t hash = 0xcbf29ce484222325;
    for (; first < stop; first++) {
        hash = (hash ^ (unsigned char)*first) * 0x100000001b3;
    }
    return (int64_t)hash;
}

/* Parses binary or text FBX. The arrays, once inflated, take at most MP_MAX_FILE_BYTES in all, and none
 * claims more numbers than its bytes could hold. Call mp_fbx_free afterwards, even on failure. */
mp_status mp_fbx_parse(const mp_runtime *runtime, mp_fbx *fbx, const char *bytes, size_t size,
                       mp_error *error);
void mp_fbx_free(mp_fbx *fbx);

/* Reads exactly `count` numbers from an MP_FBX_TEXT_ARRAY. An error's line counts from the array's start. */
mp_status mp_fbx_scan_array(const mp_runtime *runtime, double *values, size_t count, const char *bytes,
                            size_t size, mp_error *error);

/* Parses text FBX. Only mp_fbx_parse calls this. */
mp_status mp_fbx_parse_text(const mp_runtime *runtime, mp_fbx *fbx, const char *bytes, size_t size,
                            mp_error *error);
#define MP_FBX_TOO_OLD                                                                                       \
    "FBX %d.%d is not supported; save it as FBX 2011 or later, or convert it with Autodesk's FBX Converter"

#endif
