/* Growable arrays of rows. A zeroed table is empty. Callers pass the size of a row, which isn't stored. */
#ifndef MP_TABLE_H
#define MP_TABLE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    void *rows; /* from malloc */
    size_t count, capacity;
} mp_table;

/* Makes room for `count` rows in all. If out of memory, returns false and leaves the table unchanged. */
bool mp_table_reserve(mp_table *table, size_t count, size_t row_bytes);

/* Frees the rows and leaves the table empty. */
void mp_table_free(mp_table *table);
void mp_tables_free(mp_table *const *tables, size_t count);

/* Adds `count` ≥ 1 uninitialised rows and returns the first, or NULL if out of memory. Rows may move. */
static inline void *mp_table_add(mp_table *table, size_t count, size_t row_bytes) {
    size_t first = table->count;
    if (first + count > table->capacity && !mp_table_reserve(table, first + count, row_bytes)) {
        return NULL;
    }
    table->count = first + count;
    return (char *)table->rows + first * row_bytes;
}

#endif
