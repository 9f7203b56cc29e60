#include "core/parse/text/numbers.h"

#include <math.h>
#include <string.h>

#include "target.h"

/* strtod is the reference for each number that it reads in full. This program's locale is "C". */
static void compare_with_strtod(const char *text, const char *end) {
    char copy[1024], *theirs_stop;
    double ours;
    const char *stop = mp_scan_double(text, end, false, &ours);
    REQUIRE(!stop || (stop > text && stop <= end));
    if (stop && (size_t)(stop - text) < sizeof copy) {
        memcpy(copy, text, (size_t)(stop - text));
        copy[stop - text] = 0;
        double theirs = strtod(copy, &theirs_stop);
        bool same = isnan(theirs) ? isnan(ours) : ours == theirs && !signbit(ours) == !signbit(theirs);
        REQUIRE(*theirs_stop || same);
    }
}

mp_status fuzz_target(const mp_runtime *runtime, const uint8_t *bytes, size_t size) {
    static const size_t widths[] = {[MP_LIST_F32] = 4, [MP_LIST_F64] = 8, [MP_LIST_I32] = 4};
    const char *text = (const char *)bytes;
    for (size_t i = 0; i < size; i++) {
        if (i == 0 || bytes[i - 1] <= ' ') {
            compare_with_strtod(text + i, text + size);
        }
    }
    size_t count = mp_count_words(text, size);
    for (mp_list_type type = MP_LIST_F32; count && type <= MP_LIST_I32; type++) {
        mp_error error = {0};
        void *values = malloc(count * widths[type]);
        mp_status status =
            values ? mp_scan_list(runtime, values, type, count, text, size, &error) : MP_NO_MEMORY;
        free(values);
        if (require_explained(status, &error) != MP_OK && status != MP_BAD_FORMAT) {
            return status;
        }
    }
    return MP_OK;
}
