#include "core/parse/obj/precheck.h"

#include "core/base/limits.h"
#include "core/parse/text/numbers.h"

enum {
    SHORTEST_TRIANGLE = sizeof " 1" - 1,
    SHORTEST_VERTEX = sizeof "v 0 0 0",
    LINES_BETWEEN_POLLS = 1 << 16
};

/* Adds the triangles of the face whose keyword is at `at`, and returns where its corners stop. */
static const char *count_triangles(size_t *triangles, const char *at, const char *end) {
    size_t corners = 0;
    for (at++; at < end && !mp_is_line_end(*at) && *at != '#'; at++) {
        corners += mp_is_space(at[-1]) && (mp_is_digit(*at) || *at == '-');
    }
    *triangles += corners > 2 ? corners - 2 : 0;
    return at;
}

static void refuse(mp_text *text, const char *what, int limit) {
    text->line = 0; /* no one line is at fault */
    mp_text_over_limit(text, what, limit);
}

void mp_obj_check_counts(mp_text *text) {
    const char *at = text->at, *end = text->end;
    if ((end - at) / SHORTEST_TRIANGLE < MP_MAX_TRIANGLES && (end - at) / SHORTEST_VERTEX < MP_MAX_VERTICES) {
        return;
    }
    size_t vertices = 0, triangles = 0;
    for (size_t lines = 0; end - at > 1 && vertices <= MP_MAX_VERTICES && triangles <= MP_MAX_TRIANGLES;
         lines++) {
        if (lines % LINES_BETWEEN_POLLS == 0 && mp_interrupted(text->runtime)) {
            mp_text_fail(text, MP_INTERRUPTED, "interrupted");
            return;
        }
        if (*at == 'f' && mp_is_space(at[1])) {
            at = count_triangles(&triangles, at, end);
        } else {
            vertices += *at == 'v' && mp_is_space(at[1]);
        }
        at = mp_line_end(at, end);
        at += at < end;
    }
    if (vertices > MP_MAX_VERTICES) {
        refuse(text, "vertices", MP_MAX_VERTICES);
    } else if (triangles > MP_MAX_TRIANGLES) {
        refuse(text, "triangles", MP_MAX_TRIANGLES);
    }
}
