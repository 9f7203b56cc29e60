/* Parsing text FBX: `Name: value, "string", *3 { a: 1,2,3 } { records }`. A semicolon starts a comment. */
#include <math.h>

#include "core/base/limits.h"
#include "core/parse/fbx/fbx.h"
#include "core/parse/text/numbers.h"

typedef struct {
    mp_text text;
    mp_fbx *fbx;
} text_reader;

/* Skips spaces and comments, and returns the next character, or 0 at the end. */
static char peek(mp_text *text) {
    for (mp_text_skip_spaces(text); text->at < text->end && *text->at == ';'; mp_text_skip_spaces(text)) {
        text->at = mp_line_end(text->at, text->end);
    }
    return (char)(text->at < text->end ? *text->at : 0);
}

static bool accept(mp_text *text, char letter) {
    bool found = peek(text) == letter;
    text->at += found;
    return found;
}

static const char *word_end(const char *at, const char *end) {
    while (at < end && !mp_is_space(*at) && *at != ',' && *at != ':' && *at != '{' && *at != '}' &&
           *at != ';' && *at != '"') {
        at++;
    }
    return at;
}

/* The end of the record name that comes next, or NULL if what comes next is not a name and a colon. */
static const char *name_end(mp_text *text) {
    peek(text);
    const char *stop = word_end(text->at, text->end), *colon = mp_skip_blanks(stop, text->end);
    return stop > text->at && colon < text->end && *colon == ':' ? stop : NULL;
}

/* Sets the value's span to the text up to `closer`, and moves past that character. */
static void read_up_to(mp_text *text, mp_fbx_value *value, char closer, const char *what) {
    const char *stop = memchr(text->at, closer, (size_t)(text->end - text->at));
    if (!stop) {
        mp_text_fail(text, MP_BAD_FORMAT, "the file is cut off inside %s", what);
        return;
    }
    value->start = (uint32_t)(text->at - text->start);
    value->stop = (uint32_t)(stop - text->start);
    for (const char *at = text->at; (at = memchr(at, '\n', (size_t)(stop - at))); at++) {
        text->line++;
    }
    text->at = stop + 1;
}

static void read_array(mp_text *text, mp_fbx_value *value) {
    const char *stop = mp_scan_integer(text->at, text->end, &value->whole);
    text->at = stop ? stop : text->at;
    if (!stop || value->whole < 0 || !accept(text, '{')) {
        mp_text_expected(text, "an array", "a length and a {");
    }
    if (accept(text, 'a') && !accept(text, ':')) {
        mp_text_expected(text, "an array", "a: before its numbers");
    }
    value->kind = MP_FBX_TEXT_ARRAY;
    size_t line = text->line;
    read_up_to(text, value, '}', "an array");
    if (value->whole > ((int64_t)value->stop - value->start + 1) / 2) {
        text->line = line;
        mp_text_fail(text, MP_BAD_FORMAT, "an array claims more numbers than it has room for");
    }
}

/* Reads a number, or else a string with no quotes, such as Y. */
static void read_word(mp_text *text, mp_fbx_value *value) {
    const char *first = text->at, *stop = word_end(first, text->end);
    double real = 0;
    text->at = stop;
    if (mp_scan_double(first, stop, false, &real) == stop) {
        *value = (mp_fbx_value){.kind = MP_FBX_NUMBER, .real = real};
        mp_scan_integer(first, stop, &value->whole);
    } else {
        value->start = (uint32_t)(first - text->start);
        value->stop = (uint32_t)(stop - text->start);
    }
}

static void read_value(text_reader *reader) {
    mp_text *text = &reader->text;
    mp_fbx_value value = {.kind = MP_FBX_STRING, .real = NAN};
    if (accept(text, '"')) {
        read_up_to(text, &value, '"', "a string");
    } else if (accept(text, '*')) {
        read_array(text, &value);
    } else {
        read_word(text, &value);
    }
    if (value.kind == MP_FBX_STRING) {
        value.whole = mp_fbx_key(text->start + value.start, text->start + value.stop);
    }
    if (reader->fbx->values.count == MP_FBX_MOST_ROWS) {
        mp_text_over_limit(text, "records or values", MP_FBX_MOST_ROWS);
    }
    mp_fbx_value *row = mp_text_add(text, &reader->fbx->values, 1, sizeof *row);
    if (row) {
        *row = value;
    }
}

static void note_version(text_reader *reader, const mp_fbx_value *value) {
    int64_t version = reader->fbx->version = value->whole;
    if (value->kind != MP_FBX_NUMBER || version < 0) {
        mp_text_fail(&reader->text, MP_BAD_FORMAT, "FBXVersion needs a number");
    } else if (version < MP_FBX_OLDEST) {
        mp_text_fail(&reader->text, MP_BAD_FORMAT, MP_FBX_TOO_OLD, (int)version / 1000,
                     (int)version / 100 % 10);
    }
}

static void read_record(text_reader *reader, int32_t parent) {
    mp_text *text = &reader->text;
    mp_fbx *fbx = reader->fbx;
    const char *stop = name_end(text), *name = text->at;
    if (!stop) {
        mp_text_expected(text, fbx->records.count ? "a record" : "an FBX file", "a name and a colon");
        return;
    }
    mp_fbx_record record = {mp_fbx_key(name, stop), parent, (int32_t)fbx->values.count, 0,
                            (uint32_t)text->line};
    text->at = stop;
    accept(text, ':');
    do { /* a list may start or end with a comma */
        if (!strchr(",{}", peek(text)) && !name_end(text)) {
            read_value(reader);
        }
    } while (accept(text, ',') && mp_text_continues(text));
    record.value_count = (int32_t)fbx->values.count - record.first_value;
    if (record.value_count && mp_is_keyword(name, stop, "fbxversion")) {
        note_version(reader, (const mp_fbx_value *)fbx->values.rows + record.first_value);
    }
    if (fbx->records.count == MP_FBX_MOST_ROWS) {
        mp_text_over_limit(text, "records or values", MP_FBX_MOST_ROWS);
    }
    mp_fbx_record *row = mp_text_add(text, &fbx->records, 1, sizeof *row);
    if (row) {
        *row = record;
    }
}

mp_status mp_fbx_parse_text(const mp_runtime *runtime, mp_fbx *fbx, const char *bytes, size_t size,
                            mp_error *error) {
    text_reader reader = {mp_text_open(runtime, bytes, size, &fbx->notes, error), fbx};
    mp_text *text = &reader.text;
    int32_t open = -1;
    for (int depth = 0; peek(text) && mp_text_continues(text);) {
        if (depth && accept(text, '}')) {
            open = ((const mp_fbx_record *)fbx->records.rows)[open].parent;
            depth--;
            continue;
        }
        read_record(&reader, open);
        if (accept(text, '{')) {
            open = (int32_t)fbx->records.count - 1;
            if (++depth > MP_MAX_NESTING) {
                mp_text_over_limit(text, "nested records", MP_MAX_NESTING);
            }
        }
    }
    if (open >= 0) {
        mp_text_fail(text, MP_BAD_FORMAT, "the file is cut off: the block at line %u has no closing }",
                     ((const mp_fbx_record *)fbx->records.rows)[open].location);
    }
    return text->status;
}

mp_status mp_fbx_scan_array(const mp_runtime *runtime, double *values, size_t count, const char *bytes,
                            size_t size, mp_error *error) {
    mp_text text = mp_text_open(runtime, bytes, size, NULL, error);
    for (size_t i = 0; i < count && text.status == MP_OK; i++) {
        peek(&text);
        const char *stop =
            mp_text_continues(&text) ? mp_scan_double(text.at, text.end, false, &values[i]) : NULL;
        if (stop && (stop == text.end || *stop == ',' || mp_is_space(*stop))) {
            text.at = stop;
            accept(&text, ',');
        } else if (text.at == text.end) {
            mp_text_fail(&text, MP_BAD_FORMAT, "an array has %zu numbers, but says that it has %zu", i,
                         count);
        } else {
            mp_text_expected(&text, "an array", "a number");
        }
    }
    if (peek(&text)) {
        mp_text_fail(&text, MP_BAD_FORMAT, "an array has more than the %zu numbers that it says", count);
    }
    return text.status;
}
