#include "core/parse/text/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { BYTES_BETWEEN_POLLS = 1 << 20, MOST_NOTES = 20, LONGEST_QUOTE = 40, DOS_END_OF_FILE = 0x1a };

mp_text mp_text_open(const mp_runtime *runtime, const char *bytes, size_t size, mp_table *notes,
                     mp_error *error) {
    while (size && (bytes[size - 1] == 0 || bytes[size - 1] == DOS_END_OF_FILE)) {
        size--;
    }
    mp_text text = {bytes, bytes, bytes + size, 1, MP_OK, error, notes, runtime, bytes};
    const char *zero = size ? memchr(bytes, 0, size) : NULL;
    if (zero) {
        mp_text_fail(
            &text, MP_BAD_FORMAT,
            "a zero byte: the file is binary or damaged, or is UTF-16 that has no byte order mark and "
            "needs encoding=");
        error->line = 0;
        error->offset = (size_t)(zero - bytes) + 1;
    }
    return text;
}

void mp_text_fail(mp_text *text, mp_status status, const char *format, ...) {
    if (text->status == MP_OK) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text->error->cause, sizeof text->error->cause, format, arguments);
        va_end(arguments);
        text->error->line = text->line;
        text->status = status;
    }
    text->at = text->end;
}

void mp_text_expected(mp_text *text, const char *owner, const char *wanted) {
    int length = (int)mp_min_size((size_t)(mp_word_end(text->at, text->end) - text->at), LONGEST_QUOTE);
    if (length) {
        mp_text_fail(text, MP_BAD_FORMAT, "%s needs %s, not '%.*s'", owner, wanted, length, text->at);
    } else {
        mp_text_fail(text, MP_BAD_FORMAT, "%s needs %s, but the %s ends", owner, wanted,
                     text->at < text->end ? "line" : "file");
    }
}

void mp_text_over_limit(mp_text *text, const char *what, int limit) {
    mp_text_fail(text, MP_OVER_LIMIT, "the number of %s is past the limit of %d", what, limit);
}

void mp_text_note(mp_text *text, const char *format, ...) {
    if (text->notes->count >= MOST_NOTES) {
        return;
    }
    mp_note note = {.line = (int64_t)text->line};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.message, sizeof note.message, format, arguments);
    va_end(arguments);
    const mp_note *earlier = text->notes->rows;
    for (size_t i = 0; i < text->notes->count; i++) {
        if (strcmp(earlier[i].message, note.message) == 0) {
            return;
        }
    }
    mp_note *row = mp_text_add(text, text->notes, 1, sizeof note);
    if (row) {
        *row = note;
    }
}

void mp_text_poll(mp_text *text) {
    text->next_poll = text->at + mp_min_size((size_t)(text->end - text->at), BYTES_BETWEEN_POLLS);
    if (mp_interrupted(text->runtime)) {
        mp_text_fail(text, MP_INTERRUPTED, "interrupted");
    }
}
