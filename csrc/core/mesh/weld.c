#include "core/mesh/weld.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS_BETWEEN_POLLS = 1 << 16 };

static size_t hash_row(const uint32_t *row, size_t width) {
    uint64_t hash = 0;
    for (size_t i = 0; i < width; i++) {
        hash = (hash ^ row[i]) * 0x9E3779B97F4A7C15ULL;
        hash ^= hash >> 32;
    }
    return (size_t)hash;
}

mp_status mp_weld(const mp_runtime *runtime, int32_t *labels, int32_t *firsts, size_t *distinct,
                  const uint32_t *rows, size_t count, size_t width) {
    size_t slots = 2;
    while (slots < count + count / 2) {
        slots *= 2;
    }
    uint32_t *table = calloc(slots, sizeof *table); /* a row's index plus 1, or 0 */
    if (!table) {
        return MP_NO_MEMORY;
    }
    *distinct = 0;
    size_t index = 0;
    for (; index < count && (index % ROWS_BETWEEN_POLLS || !mp_interrupted(runtime)); index++) {
        const uint32_t *row = rows + index * width;
        size_t slot = hash_row(row, width) & (slots - 1);
        while (table[slot] && memcmp(rows + (table[slot] - 1) * width, row, width * sizeof *row) != 0) {
            slot = (slot + 1) & (slots - 1);
        }
        if (table[slot]) {
            labels[index] = labels[table[slot] - 1];
        } else {
            table[slot] = (uint32_t)index + 1;
            labels[index] = (int32_t)*distinct;
            firsts[(*distinct)++] = (int32_t)index;
        }
    }
    free(table);
    return index < count ? MP_INTERRUPTED : MP_OK;
}
