/* A cursor in a text file, shared by the text parsers.
 *
 * The first failure is kept in `status`, and moves the cursor to the end. Every later step then finds nothing
 * to read, so one check at the end is enough. */
#ifndef MP_TEXT_H
#define MP_TEXT_H

#include <stdint.h>

#include "core/base/runtime.h"
#include "core/parse/table.h"

/* A range of the text, as byte offsets. */
typedef struct {
    int64_t start, stop;
} mp_text_span;

/* A warning about something that was repaired or left out. */
typedef struct {
    int64_t line;
    char message[200]; /* UTF-8, possibly truncated, and padded with zeros */
} mp_note;

typedef struct {
    const char *start, *at, *end;
    size_t line;
    mp_status status;
    mp_error *error;
    mp_table *notes; /* of mp_note */
    const mp_runtime *runtime;
    const char *next_poll;
} mp_text;

/* Creates a cursor at line 1, already failed if the bytes aren't text. It borrows all of its pointers. */
mp_text mp_text_open(const mp_runtime *runtime, const char *bytes, size_t size, mp_table *notes,
                     mp_error *error);

/* Records a failure at the current line, unless there has been one already. */
void mp_text_fail(mp_text *text, mp_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Fails because `owner` needs `wanted`, such as "a number", and quotes the word that it has instead. */
void mp_text_expected(mp_text *text, const char *owner, const char *wanted);
/* Fails because there are more than `limit` of `what`. */
void mp_text_over_limit(mp_text *text, const char *what, int limit);
/* Adds a note about the current line, unless the same was noted before or there are already many. */
void mp_text_note(mp_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Fails if the runtime was interrupted. */
void mp_text_poll(mp_text *text);

/* Whether there is more to read. Call it once for each statement, since it also polls for Ctrl-C. */
static inline bool mp_text_continues(mp_text *text) {
    if (text->at >= text->next_poll) {
        mp_text_poll(text);
    }
    return text->at < text->end;
}

/* Like mp_table_add, but records a failure if out of memory. */
static inline void *mp_text_add(mp_text *text, mp_table *table, size_t count, size_t row_bytes) {
    void *rows = mp_table_add(table, count, row_bytes);
    if (!rows) {
        mp_text_fail(text, MP_NO_MEMORY, "out of memory");
    }
    return rows;
}

static inline bool mp_is_space(char letter) {
    return (unsigned char)letter <= ' ';
}

static inline bool mp_is_line_end(char letter) {
    return letter == '\n' || letter == '\r';
}

static inline const char *mp_skip_blanks(const char *at, const char *end) {
    while (at < end && (*at == ' ' || *at == '\t')) {
        at++;
    }
    return at;
}

static inline const char *mp_word_end(const char *at, const char *end) {
    while (at < end && !mp_is_space(*at)) {
        at++;
    }
    return at;
}

static inline const char *mp_line_end(const char *at, const char *end) {
    while (at < end && !mp_is_line_end(*at)) {
        at++;
    }
    return at;
}

/* Skips spaces and line ends of any convention, and counts the lines. */
static inline void mp_text_skip_spaces(mp_text *text) {
    const char *at = text->at, *end = text->end;
    size_t line = text->line;
    for (; at < end && mp_is_space(*at); at++) {
        line += *at == '\n' || (*at == '\r' && (end - at == 1 || at[1] != '\n'));
    }
    text->at = at;
    text->line = line;
}

/* Whether the text from `first` to `stop` matches the lower-case `keyword`, ignoring case. */
static inline bool mp_is_keyword(const char *first, const char *stop, const char *keyword) {
    for (; first < stop && *keyword; first++, keyword++) {
        if (*first + (*first >= 'A' && *first <= 'Z' ? 'a' - 'A' : 0) != *keyword) {
            return false;
        }
    }
    return first == stop && !*keyword;
}

static inline mp_text_span mp_text_span_of(const mp_text *text, const char *first, const char *stop) {
    return (mp_text_span){first - text->start, stop - text->start};
}

#endif
