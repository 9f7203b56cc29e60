/* Opening a space's tables. */
#include <stdlib.h>

#include "core/base/limits.h"
#include "runtime/internal.h"

enum { NOTHING = -1, MOST_MORPHS = 1 << 24 };

/* The tables are read in the order of their kinds, so that each can be checked against those that it needs.
 */
static const struct {
    mp_table_reader *read;
    int needs;
    bool repeats;
} KINDS[MP_TABLE_KINDS] = {
    [MP_SCHEME_TABLE] = {mp_read_scheme, NOTHING, false},
    [MP_EASING_TABLE] = {mp_read_easing, MP_SCHEME_TABLE, false},
    [MP_KEYS_TABLE] = {mp_read_keys, NOTHING, false},
    [MP_CYCLE_TABLE] = {mp_read_cycle, MP_KEYS_TABLE, true},
    [MP_BOUNDS_TABLE] = {mp_read_bounds, MP_KEYS_TABLE, false},
    [MP_PINS_TABLE] = {mp_read_pins, MP_KEYS_TABLE, false},
    [MP_TRAVEL_TABLE] = {mp_read_travel, MP_KEYS_TABLE, false},
    [MP_TARGETS_TABLE] = {mp_read_targets, NOTHING, false},
    [MP_SKELETON_TABLE] = {mp_read_skeleton, MP_TARGETS_TABLE, false},
    [MP_GRADIENT_TABLE] = {mp_read_gradient, NOTHING, true},
    [MP_SURFACE_TABLE] = {mp_read_surface, MP_TARGETS_TABLE, false},
};

void mp_read_rig_sizes(mp_space *space, mp_reader *reader) {
    const size_t joints = mp_read_size(reader, "joints", MP_MAX_NODES);
    const size_t morphs = mp_read_size(reader, "morphs", MOST_MORPHS);
    if (!space->knows_rig) {
        space->sizes.joints = joints, space->sizes.morphs = morphs;
        space->knows_rig = true;
    }
    mp_require(reader, joints == space->sizes.joints && morphs == space->sizes.morphs, "joints or morphs");
}

static mp_status read_table(mp_space *space, mp_reader *reader) {
    const int needs = KINDS[reader->kind].needs;
    const bool is_expected = (needs == NOTHING || space->table_counts[needs]) &&
                             (KINDS[reader->kind].repeats || !space->table_counts[reader->kind]);
    if (mp_require(reader, is_expected, "companions")) {
        KINDS[reader->kind].read(space, reader);
        space->table_counts[reader->kind]++;
    }
    if (space->arena.failed) {
        return MP_NO_MEMORY;
    }
    return mp_require(reader, reader->next == reader->arrays, "arrays") ? MP_OK : MP_BAD_FORMAT;
}

static mp_status read_tables(mp_space *space, const mp_space_table *tables, size_t count, mp_error *error) {
    space->gradients = mp_allocate(&space->arena, (double)count, sizeof *space->gradients);
    mp_status status = space->gradients ? MP_OK : MP_NO_MEMORY;
    for (mp_table_kind kind = 0; kind < MP_TABLE_KINDS; kind++) {
        for (size_t i = 0; status == MP_OK && i < count; i++) {
            mp_reader reader = mp_reader_of(tables[i], error);
            if (!mp_is_read(&reader) || reader.kind == kind) {
                status = read_table(space, &reader);
            }
        }
    }
    if (status == MP_OK && space->keys.cycles_read != space->keys.cycle_count) {
        return mp_fail(error, MP_BAD_FORMAT, "a key that is a clip has no table");
    }
    return status;
}

mp_status mp_space_open(mp_space **space, const mp_space_table *tables, size_t count, mp_error *error) {
    *space = calloc(1, sizeof **space);
    const mp_status status = *space ? read_tables(*space, tables, count, error) : MP_NO_MEMORY;
    if (status != MP_OK) {
        mp_space_close(*space);
        *space = NULL;
    }
    return status;
}

void mp_space_close(mp_space *space) {
    if (space) {
        mp_arena_free(&space->arena);
        free(space);
    }
}

mp_sizes mp_space_sizes(const mp_space *space) {
    return space->sizes;
}

bool mp_space_has(const mp_space *space, mp_table_kind kind) {
    return space->table_counts[kind] > 0;
}
