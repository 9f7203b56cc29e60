/* Finding an FBX file's records by name in constant time, however many siblings they have. */
#ifndef MP_FBX_INDEX_H
#define MP_FBX_INDEX_H

#include "core/parse/fbx/fbx.h"

enum { MP_FBX_MISSING = -2 }; /* -1 is the parent of the top records */

/* A record is found as a child of its parent, by its own name. A "P" record is also found as a property of
 * its grandparent, by the name that is its first value. */
typedef enum { MP_FBX_CHILD, MP_FBX_PROPERTY } mp_fbx_relation;

/* It borrows the file's two tables. */
typedef struct {
    const mp_fbx_record *records;
    const mp_fbx_value *values;
    size_t count;       /* of records */
    size_t slot_bits;   /* each hash table has 2^slot_bits slots */
    int32_t *slots[2];  /* for each relation, records or -1, with linear probing */
    int32_t *following; /* (count): the next sibling that has the same name, or -1 */
} mp_fbx_index;

/* Returns NULL if out of memory. The result is one block, for `free`. */
mp_fbx_index *mp_fbx_index_new(const mp_fbx *fbx);

/* The first child, or the last property, of `owner` whose name has the hash `key`; or else MP_FBX_MISSING. */
int32_t mp_fbx_find(const mp_fbx_index *index, mp_fbx_relation relation, int64_t owner, int64_t key);

#endif
