/* Tests the runtime with no Python linked: `harness TABLE...`, where the files are one space's tables.
 *
 * It plays the space, and prints a pose for test_runtime.py to compare. It then requires that a step
 * allocates nothing, that a table which is cut short is refused, and that no change to one word of a table
 * leads to a bad read or write. That last needs the sanitizers. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/space.h"

#define REQUIRE(condition)                                                                                   \
    if (!(condition)) {                                                                                      \
        (void)fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                                        \
        abort();                                                                                             \
    }

enum { MOST_TABLES = 32, MOST_DIMS = 16, CHANGES = 150 };
static const size_t MOST_BYTES = 1 << 26; /* a changed size may ask for any amount */

/* The build defines calloc and malloc as these, for the runtime's files. */
static size_t allocations;

void *counted_calloc(size_t count, size_t size) {
    allocations++;
    return count * size < MOST_BYTES ? calloc(count, size) : NULL;
}

void *counted_malloc(size_t size) {
    return counted_calloc(1, size);
}

/* Each array is allocated at its exact size, so that the sanitizer sees any overrun. */
static void *exactly(size_t count, size_t size) {
    void *memory = calloc(count * size + !count, 1);
    REQUIRE(memory)
    return memory;
}

/* Takes some steps, and runs every stage after each. With `prints`, it writes out the last pose. */
static void play(const mp_space *space, int steps, bool prints) {
    const mp_sizes sizes = mp_space_sizes(space);
    mp_player *player = mp_player_new(space, MP_BASELINE);
    if (!player || sizes.dims > MOST_DIMS || sizes.targets + sizes.joints > MOST_BYTES / 64) {
        mp_player_free(player);
        return;
    }
    const mp_blended pose = {exactly(sizes.joints, 24), exactly(sizes.joints, 32), exactly(sizes.joints, 24),
                             exactly(sizes.morphs, 8)};
    double *targets = exactly(sizes.targets, 8), point[MOST_DIMS] = {0};
    float *bones = exactly(sizes.bones, 48), *offsets = exactly(sizes.surface_vertices, 32);
    const size_t before = allocations;
    for (int step = 1; step <= steps; step++) {
        point[0] = 0.6 * step / steps, point[1] = 0.3;
        mp_ease_cursor(player, point);
        mp_player_step(player, &pose, &(mp_step){point, NULL, 1.0 / 60, 0, true});
        mp_weigh_targets(player, targets, &pose);
        mp_pose_bones(player, bones, &pose);
        mp_offset_vertices(player, offsets, targets);
    }
    REQUIRE(!mp_player_step(player, &pose, &(mp_step){point, .seconds = NAN}))
    REQUIRE(allocations == before)
    for (size_t i = 0; prints && i < 7 * sizes.joints + sizes.morphs; i++) {
        const size_t joints = sizes.joints;
        printf("%.17g\n", i < 3 * joints   ? pose.translation[i]
                          : i < 7 * joints ? pose.rotation[i - 3 * joints]
                                           : pose.morphs[i - 7 * joints]);
    }
    void *arrays[] = {pose.translation, pose.rotation, pose.scale, pose.morphs, targets, bones, offsets};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        free(arrays[i]);
    }
    mp_player_free(player);
}

static bool opens(const mp_space_table *tables, size_t count, int steps, bool prints) {
    mp_space *space;
    mp_error error = {0};
    const mp_status status = mp_space_open(&space, tables, count, &error);
    REQUIRE(status == MP_OK || (!space && (status == MP_NO_MEMORY || error.cause[0])))
    if (space) {
        play(space, steps, prints);
        mp_space_close(space);
    }
    return status == MP_OK;
}

/* Where each of a table's arrays starts, and after those, where the last one ends. */
static size_t array_start(const uint32_t *words, size_t array) {
    static const size_t ITEM_SIZES[] = {2, 4, 4, 8};
    size_t end = 8 * (1 + (size_t)words[1]);
    for (size_t i = 0; i < words[1]; i++) {
        const size_t start = MP_TABLE_ALIGNMENT * mp_chunks(end, MP_TABLE_ALIGNMENT);
        if (i == array) {
            return start;
        }
        end = start + words[3 + 2 * i] * ITEM_SIZES[words[2 + 2 * i]];
    }
    return end;
}

static void cut_short(mp_space_table *tables, size_t count, size_t chosen) {
    const mp_space_table whole = tables[chosen];
    const size_t end = array_start(whole.bytes, SIZE_MAX);
    for (size_t size = 0; size < end; size += 1 + mp_min_size(size, end - size) / 8) {
        void *bytes = memcpy(exactly(size, 1), whole.bytes, size);
        tables[chosen] = (mp_space_table){bytes, size};
        REQUIRE(!opens(tables, count, 1, false))
        free(bytes);
    }
    tables[chosen] = whole;
}

static void try_changing(mp_space_table *tables, size_t count, uint32_t *word) {
    const uint32_t old = *word, values[] = {0, old + 1, old - 1, UINT32_MAX, INT32_MAX, 0x7ff80000, 1000};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        *word = values[i];
        opens(tables, count, 1, false);
    }
    *word = old;
}

/* Changes each word of the directory, the first two words of each array, and some others. */
static void change_words(mp_space_table *tables, size_t count, size_t chosen) {
    uint32_t *words = (uint32_t *)tables[chosen].bytes;
    const size_t length = tables[chosen].size / 4, arrays = words[1];
    for (size_t i = 0; i < 2 * (1 + arrays); i++) {
        try_changing(tables, count, words + i);
    }
    for (size_t i = 0; i < 2 * arrays; i++) {
        try_changing(tables, count, words + mp_min_size(array_start(words, i / 2) / 4 + i % 2, length - 1));
    }
    for (size_t i = 0; i < length; i += 1 + length / CHANGES) {
        try_changing(tables, count, words + i);
    }
}

static mp_space_table read_table(const char *path) {
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fseek(file, 0, SEEK_END) == 0)
    const size_t size = (size_t)ftell(file);
    void *bytes = exactly(size, 1);
    REQUIRE(fseek(file, 0, SEEK_SET) == 0 && fread(bytes, 1, size, file) == size && fclose(file) == 0)
    return (mp_space_table){bytes, size};
}

int main(int word_count, char **words) {
    static mp_space_table tables[MOST_TABLES];
    const size_t count = (size_t)word_count - 1;
    REQUIRE(count <= MOST_TABLES)
    for (size_t i = 0; i < count; i++) {
        tables[i] = read_table(words[i + 1]);
    }
    REQUIRE(opens(tables, count, 30, true))
    for (size_t i = 0; i < count; i++) {
        cut_short(tables, count, i);
        change_words(tables, count, i);
    }
    return 0;
}
