/* Runs a target on each file truncated at every byte, then with each allocation failing in turn, and then
 * with Ctrl-C at each poll in turn. The sanitizers report any crash or leak. Link with --wrap for the three
 * allocators. */
#include <string.h>

#include "target.h"

/* How many more allocations succeed before one fails. Negative means that none fails. */
static long allocations_left = -1;

static bool fails(void) {
    return allocations_left >= 0 && allocations_left-- == 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);

void *__wrap_malloc(size_t size) {
    return fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size) {
    return fails() ? NULL : __real_realloc(block, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void cut_everywhere(const uint8_t *bytes, size_t size) {
    for (size_t kept = 0; kept < size; kept++) {
        uint8_t *block = malloc(kept + 1); /* the copy ends where the block does, so an overread is caught */
        REQUIRE(block != NULL);
        fuzz_target(&(mp_runtime){0}, memcpy(block + 1, bytes, kept), kept);
        free(block);
    }
}

static long fail_each_allocation(const uint8_t *bytes, size_t size) {
    for (long count = 0;; count++) {
        allocations_left = count;
        mp_status status = fuzz_target(&(mp_runtime){0}, bytes, size);
        bool failed = allocations_left < 0;
        allocations_left = -1;
        REQUIRE(status == (failed ? MP_NO_MEMORY : MP_OK));
        if (!failed) {
            return count;
        }
    }
}

static bool interrupts(void *polls_left) {
    return (*(long *)polls_left)-- <= 0;
}

static long interrupt_each_poll(const uint8_t *bytes, size_t size) {
    for (long count = 0;; count++) {
        long polls_left = count;
        mp_status status =
            fuzz_target(&(mp_runtime){.interrupted = interrupts, .context = &polls_left}, bytes, size);
        REQUIRE(status == (polls_left < 0 ? MP_INTERRUPTED : MP_OK));
        if (status == MP_OK) {
            return count;
        }
    }
}

int main(int count, char **paths) {
    static uint8_t bytes[1 << 16];
    REQUIRE(count > 1);
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        REQUIRE(file != NULL);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        REQUIRE(size < sizeof bytes);
        cut_everywhere(bytes, size);
        long allocations = fail_each_allocation(bytes, size), polls = interrupt_each_poll(bytes, size);
        printf("%s: %zu cuts, %ld failed allocations, %ld interruptions\n", paths[i], size, allocations,
               polls);
    }
    return 0;
}
