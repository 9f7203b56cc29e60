#include "core/parse/obj_census.h"

#include "core/base/limits.h"
#include "core/parse/numbers.h"

enum { SHORTEST_TRIANGLE = sizeof " 1" - 1, SHORTEST_VERTEX = sizeof "v 0 0 0" };

/* Passes the rest of a face's line, and returns how many triangles it makes. */
static size_t pass_face(mp_text *text) {
    const char *at = text->at + 1, *end = text->end;
    size_t corners = 0;
    for (; at < end && !mp_is_line_end(*at) && *at != '#'; at++) {
        corners += mp_is_space(at[-1]) && (mp_is_digit(*at) || *at == '-');
    }
    text->at = at;
    return corners > 2 ? corners - 2 : 0;
}

void mp_obj_take_census(mp_text *text) {
    ptrdiff_t size = text->end - text->at;
    if (size / SHORTEST_TRIANGLE < MP_MAX_TRIANGLES && size / SHORTEST_VERTEX < MP_MAX_VERTICES) {
        return;
    }
    mp_text start = *text;
    size_t vertices = 0, triangles = 0;
    for (mp_text_skip_spaces(text); mp_text_continues(text); mp_text_skip_spaces(text)) {
        bool one_letter = text->end - text->at > 1 && mp_is_space(text->at[1]);
        if (one_letter && *text->at == 'v' && ++vertices > MP_MAX_VERTICES) {
            mp_text_over_limit(text, "vertices", MP_MAX_VERTICES);
        } else if (one_letter && *text->at == 'f' && (triangles += pass_face(text)) > MP_MAX_TRIANGLES) {
            mp_text_over_limit(text, "triangles", MP_MAX_TRIANGLES);
        }
        text->at = mp_line_end(text->at, text->end);
    }
    if (text->status == MP_OK) {
        *text = start;
    }
}
