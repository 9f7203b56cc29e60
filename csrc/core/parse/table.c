#include "core/parse/table.h"

#include <stdint.h>
#include <stdlib.h>

bool mp_table_reserve(mp_table *table, size_t count, size_t row_bytes) {
    if (count <= table->capacity) {
        return true;
    }
    size_t capacity = count + table->capacity / 2;
    void *rows = capacity <= SIZE_MAX / row_bytes ? realloc(table->rows, capacity * row_bytes) : NULL;
    if (rows) {
        table->rows = rows;
        table->capacity = capacity;
    }
    return rows != NULL;
}

void mp_table_free(mp_table *table) {
    free(table->rows);
    *table = (mp_table){0};
}

void mp_tables_free(mp_table *const *tables, size_t count) {
    for (size_t i = 0; i < count; i++) {
        mp_table_free(tables[i]);
    }
}
