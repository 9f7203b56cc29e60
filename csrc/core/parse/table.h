/* Arrays that grow a row at a time. A zeroed one is empty; whoever uses it knows the size of a row. */
#ifndef MP_TABLE_H
#define MP_TABLE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    void *rows; /* from malloc */
    size_t count, capacity;
} mp_table;

/* Makes room for `count` rows in all. Returns false without memory, and leaves the table as it was. */
bool mp_table_reserve(mp_table *table, size_t count, size_t row_bytes);

/* Frees the rows and leaves the table empty. */
void mp_table_free(mp_table *table);
void mp_tables_free(mp_table *const *tables, size_t count);

/* Adds `count` ≥ 1 uninitialised rows and returns the first, or NULL without memory. Rows may move. */
static inline void *mp_table_add(mp_table *table, size_t count, size_t row_bytes) {
    size_t first = table->count;
    if (first + count > table->capacity && !mp_table_reserve(table, first + count, row_bytes)) {
        return NULL;
    }
    table->count = first + count;
    return (char *)table->rows + first * row_bytes;
}

#endif
