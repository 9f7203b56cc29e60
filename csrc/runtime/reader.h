/* Reading a table's arrays in order, and checking them. After a failure every step does nothing and every
 * array is NULL, so one test of `mp_is_read` serves for all the steps before it. */
#ifndef MP_READER_H
#define MP_READER_H

#include "runtime/space.h"

/* Allocations that are freed together. A zeroed arena is empty. */
typedef struct {
    struct mp_allocation *latest;
    bool failed;
} mp_arena;

/* Zeroed memory for `count` items, or NULL. Counts are doubles, so that a product of sizes can't wrap. */
void *mp_allocate(mp_arena *arena, double count, size_t item_size);
void mp_arena_free(mp_arena *arena);

typedef struct {
    mp_space_table table;
    mp_table_kind kind;
    size_t arrays, next; /* how many the table has, and which is to be read next */
    size_t offset;       /* where the last one read ends */
    mp_error *error;
    bool failed;
} mp_reader;

mp_reader mp_reader_of(mp_space_table table, mp_error *error);

/* Fails unless `condition` holds. `what` completes "a table has wrong ...". */
bool mp_require(mp_reader *reader, bool condition, const char *what);

static inline bool mp_is_read(const mp_reader *reader) {
    return !reader->failed;
}

/* The next array, which must have exactly `length` items. */
const void *mp_read(mp_reader *reader, const char *what, mp_array_type type, double length);
/* The next array, which may have any number of rows of `width` items, at least 1 wide. */
const void *mp_read_rows(mp_reader *reader, const char *what, mp_array_type type, size_t *rows, double width);

/* Arrays of one item. A size must be from 0 to `most`, and a number finite. */
size_t mp_read_size(mp_reader *reader, const char *what, size_t most);
double mp_read_number(mp_reader *reader, const char *what);

/* These read an int32 array of any length, and require each index to be in [low, end). */
const int32_t *mp_read_indices(mp_reader *reader, const char *what, size_t *rows, size_t width, int32_t low,
                               size_t end);
/* Reads `count` + 1 offsets that rise from 0, as in a CSR matrix, and sets `total` to the last. */
const int32_t *mp_read_starts(mp_reader *reader, const char *what, size_t count, size_t *total);
/* Reads a hierarchy, in which each node's parent is -1 or an earlier node. */
const int32_t *mp_read_parents(mp_reader *reader, size_t *count);

/* Like mp_read_indices, for exactly `length` indices. */
const int32_t *mp_read_exact_indices(mp_reader *reader, const char *what, size_t length, int32_t low,
                                     size_t end);

#endif
