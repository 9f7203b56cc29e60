#include "core/parse/fbx/index.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t owner, key;
} entry;

static entry entry_of(const mp_fbx_index *index, mp_fbx_relation relation, int32_t row) {
    const mp_fbx_record *record = &index->records[row];
    return relation == MP_FBX_CHILD
               ? (entry){record->parent, record->key}
               : (entry){index->records[record->parent].parent, index->values[record->first_value].whole};
}

/* The slot that has `wanted`, or else the empty one where it belongs. */
static int32_t *slot_for(const mp_fbx_index *index, mp_fbx_relation relation, entry wanted) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const uint64_t hash = ((uint64_t)wanted.owner * golden_ratio ^ (uint64_t)wanted.key) * golden_ratio;
    const size_t last = ((size_t)1 << index->slot_bits) - 1;
    for (size_t at = (size_t)(hash >> (64 - index->slot_bits));; at = (at + 1) & last) {
        int32_t *slot = &index->slots[relation][at];
        const entry found = *slot < 0 ? wanted : entry_of(index, relation, *slot);
        if (found.owner == wanted.owner && found.key == wanted.key) {
            return slot;
        }
    }
}

mp_fbx_index *mp_fbx_index_new(const mp_fbx *fbx) {
    const size_t count = fbx->records.count;
    size_t bits = 1;
    while ((size_t)1 << bits <= count + count / 2) {
        bits++;
    }
    const size_t slots = (size_t)1 << bits;
    mp_fbx_index *index = malloc(sizeof *index + (2 * slots + count) * sizeof(int32_t));
    if (!index) {
        return NULL;
    }
    int32_t *numbers = memset(index + 1, -1, 2 * slots * sizeof *numbers);
    *index = (mp_fbx_index){fbx->records.rows,          fbx->values.rows,   count, bits,
                            {numbers, numbers + slots}, numbers + 2 * slots};
    const char *const name = "P";
    const int64_t property = mp_fbx_key(name, name + 1);
    for (int32_t row = (int32_t)count - 1; row >= 0; row--) {
        int32_t *slot = slot_for(index, MP_FBX_CHILD, entry_of(index, MP_FBX_CHILD, row));
        index->following[row] = *slot;
        *slot = row;
        const mp_fbx_record *record = &index->records[row];
        if (record->key == property && record->parent >= 0 && record->value_count > 0) {
            slot = slot_for(index, MP_FBX_PROPERTY, entry_of(index, MP_FBX_PROPERTY, row));
            *slot = *slot < 0 ? row : *slot;
        }
    }
    return index;
}

int32_t mp_fbx_find(const mp_fbx_index *index, mp_fbx_relation relation, int64_t owner, int64_t key) {
    const int32_t row = *slot_for(index, relation, (entry){owner, key});
    return row < 0 ? MP_FBX_MISSING : row;
}
