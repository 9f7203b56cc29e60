#include "runtime/reader.h"

#include <math.h>
#include <stdlib.h>

static const size_t ITEM_SIZES[] = {[MP_UINT16] = 2, [MP_INT32] = 4, [MP_FLOAT32] = 4, [MP_FLOAT64] = 8};

typedef struct mp_allocation {
    struct mp_allocation *previous;
    max_align_t content[];
} mp_allocation;

void *mp_allocate(mp_arena *arena, double count, size_t item_size) {
    const bool fits = !arena->failed && count * (double)item_size < (double)(SIZE_MAX / 2);
    mp_allocation *added = fits ? calloc(1, sizeof *added + (size_t)count * item_size) : NULL;
    if (!added) {
        arena->failed = true;
        return NULL;
    }
    added->previous = arena->latest;
    arena->latest = added;
    return added->content;
}

void mp_arena_free(mp_arena *arena) {
    for (mp_allocation *next = arena->latest, *freed; (freed = next);) {
        next = freed->previous;
        free(freed);
    }
}

bool mp_require(mp_reader *reader, bool condition, const char *what) {
    if (!reader->failed && !condition) {
        mp_fail(reader->error, MP_BAD_FORMAT, "a table of kind %d has wrong %s", (int)reader->kind, what);
        reader->failed = true;
    }
    return !reader->failed;
}

mp_reader mp_reader_of(mp_space_table table, mp_error *error) {
    mp_reader reader = {table, .error = error};
    const uint32_t *words = table.bytes;
    if (mp_require(&reader, (uintptr_t)words % 8 == 0 && table.size >= 8, "size or alignment") &&
        mp_require(&reader, words[0] < MP_TABLE_KINDS && words[1] < table.size / 8, "first words")) {
        reader.kind = (mp_table_kind)words[0];
        reader.arrays = words[1];
        reader.offset = 8 * (1 + reader.arrays);
    }
    return reader;
}

const void *mp_read_rows(mp_reader *reader, const char *what, mp_array_type type, size_t *rows,
                         double width) {
    *rows = 0;
    if (!mp_require(reader, reader->next < reader->arrays && width >= 1, what)) {
        return NULL;
    }
    const uint32_t *entry = (const uint32_t *)reader->table.bytes + 2 * ++reader->next;
    const size_t start = MP_TABLE_ALIGNMENT * mp_chunks(reader->offset, MP_TABLE_ALIGNMENT),
                 length = entry[1];
    const bool fits = start <= reader->table.size && length <= INT32_MAX &&
                      length <= (reader->table.size - start) / ITEM_SIZES[type];
    if (!mp_require(reader, entry[0] == type && fits && fmod((double)length, width) == 0, what)) {
        return NULL;
    }
    reader->offset = start + length * ITEM_SIZES[type];
    *rows = (size_t)((double)length / width);
    return (const char *)reader->table.bytes + start;
}

const void *mp_read(mp_reader *reader, const char *what, mp_array_type type, double length) {
    size_t found;
    const void *array = mp_read_rows(reader, what, type, &found, 1);
    return mp_require(reader, (double)found == length, what) ? array : NULL;
}

size_t mp_read_size(mp_reader *reader, const char *what, size_t most) {
    const int32_t *size = mp_read_exact_indices(reader, what, 1, 0, most + 1);
    return size ? (size_t)*size : 0;
}

double mp_read_number(mp_reader *reader, const char *what) {
    const double *number = mp_read(reader, what, MP_FLOAT64, 1);
    return number && mp_require(reader, isfinite(*number), what) ? *number : 0;
}

const int32_t *mp_read_indices(mp_reader *reader, const char *what, size_t *rows, size_t width, int32_t low,
                               size_t end) {
    const int32_t *indices = mp_read_rows(reader, what, MP_INT32, rows, (double)width);
    bool are_within = true;
    for (size_t i = 0; indices && i < *rows * width; i++) {
        are_within &= indices[i] >= low && (int64_t)indices[i] < (int64_t)end;
    }
    *rows *= are_within;
    return mp_require(reader, are_within, what) ? indices : NULL;
}

const int32_t *mp_read_exact_indices(mp_reader *reader, const char *what, size_t length, int32_t low,
                                     size_t end) {
    size_t found;
    const int32_t *indices = mp_read_indices(reader, what, &found, 1, low, end);
    return mp_require(reader, found == length, what) ? indices : NULL;
}

const int32_t *mp_read_starts(mp_reader *reader, const char *what, size_t count, size_t *total) {
    const int32_t *starts = mp_read(reader, what, MP_INT32, (double)count + 1);
    bool rises = starts && starts[0] == 0;
    for (size_t i = 0; rises && i < count; i++) {
        rises = starts[i] <= starts[i + 1];
    }
    *total = rises ? (size_t)starts[count] : 0;
    return mp_require(reader, rises, what) ? starts : NULL;
}

const int32_t *mp_read_parents(mp_reader *reader, size_t *count) {
    const int32_t *parents = mp_read_indices(reader, "parents", count, 1, -1, INT32_MAX);
    for (size_t node = 0; parents && node < *count; node++) {
        mp_require(reader, parents[node] < (int32_t)node, "parents");
    }
    return mp_is_read(reader) ? parents : NULL;
}
