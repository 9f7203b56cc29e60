/* The syntax of ASE: keywords, strings and nested blocks. scene.c, mesh.c and keys.c give them meaning. */
#include <string.h>

#include "core/parse/ase/reader.h"

enum { SHORTEST_ROW_TEXT = 16 };

/* Some exporters leave quotes inside names, so a quote ends a string only if the statement ends after it. */
static bool closes_string(const char *quote, const char *end) {
    const char *at = mp_skip_blanks(quote + 1, end);
    return mp_ase_ends_word(at, end) || *at == '/' || *at == '#';
}

mp_text_span mp_ase_string(mp_text *text) {
    mp_text_skip_spaces(text);
    const char *first = text->at, *at = first, *end = text->end;
    if (at == end || *at != '"') {
        while (!mp_ase_ends_word(at, end)) {
            at++;
        }
        text->at = at;
        return mp_text_span_of(text, first, at);
    }
    const char *quote = NULL;
    for (at++; at < end && !mp_is_line_end(*at) && !(quote == at - 1 && closes_string(quote, end)); at++) {
        quote = *at == '"' ? at : quote;
    }
    text->at = at;
    return mp_text_span_of(text, first + 1, quote ? quote : at);
}

bool mp_ase_find_argument(mp_ase_reader *reader, const char *wanted) {
    mp_text *text = &reader->text;
    const char *tried = text->at = mp_skip_blanks(text->at, text->end);
    if (mp_ase_has_argument(text) && text->at != tried) {
        return true;
    }
    mp_text_expected(text, reader->keyword->name, wanted);
    return false;
}

static bool is_named(const mp_ase_keyword *keyword, const char *word, size_t length) {
    const char *name = keyword->name;
    return length < sizeof keyword->name && !name[length] && name[length - 1] && !memcmp(name, word, length);
}

/* The keyword named `word` that is valid in one of these `kinds` of block, or NULL. */
static const mp_ase_keyword *find_keyword(const char *word, size_t length, unsigned kinds) {
    const mp_ase_keyword *tables[] = {mp_ase_mesh_keywords, mp_ase_key_keywords, mp_ase_scene_keywords};
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++) {
        for (const mp_ase_keyword *keyword = tables[i]; keyword->within; keyword++) {
            if ((keyword->within & kinds) && is_named(keyword, word, length)) {
                return keyword;
            }
        }
    }
    return NULL;
}

static void fail_unclosed(mp_ase_reader *reader, const char *before) {
    const mp_ase_block *block = &reader->blocks[reader->depth];
    int length =
        (int)mp_min_size((size_t)(block->word.stop - block->word.start), sizeof block->keyword->name);
    mp_text_fail(&reader->text, MP_BAD_FORMAT, "%.*s, which opens on line %zu, has no closing } before %s",
                 length, reader->text.start + block->word.start, block->line, before);
}

static void fail_misplaced(mp_ase_reader *reader, const mp_ase_keyword *keyword) {
    for (size_t depth = 0; depth < reader->depth; depth++) {
        if (reader->blocks[depth].kind & keyword->within) {
            fail_unclosed(reader, keyword->name);
        }
    }
    mp_text_fail(&reader->text, MP_BAD_FORMAT, "%s is outside its block: a { is missing, or a } is extra",
                 keyword->name);
}

static void open_block(mp_ase_reader *reader, const mp_ase_keyword *keyword, unsigned kind) {
    if (reader->depth == MP_MAX_NESTING) {
        mp_text_over_limit(&reader->text, "nested blocks", MP_MAX_NESTING);
        return;
    }
    reader->blocks[++reader->depth] = (mp_ase_block){keyword, kind, reader->text.line, reader->word};
    reader->text.at++;
}

static void close_block(mp_ase_reader *reader) {
    reader->text.at++;
    if (reader->depth == 0) {
        mp_text_note(&reader->text, "a } closes no block");
        return;
    }
    const mp_ase_block *block = &reader->blocks[reader->depth];
    if (block->kind != MP_ASE_IN_UNKNOWN && block->keyword->close) {
        block->keyword->close(reader);
    }
    reader->depth--;
}

static void read_statement(mp_ase_reader *reader, const mp_ase_keyword *keyword) {
    mp_text *text = &reader->text;
    reader->keyword = keyword;
    reader->skip_block = false;
    if (keyword->read) {
        keyword->read(reader, keyword->detail);
    }
    if (!keyword->opens) {
        return;
    }
    if (mp_ase_has_argument(text)) {
        mp_ase_string(text);
    }
    size_t line = text->line;
    mp_text_skip_spaces(text);
    if (text->at < text->end && *text->at == '{') {
        open_block(reader, keyword, reader->skip_block ? MP_ASE_IN_UNKNOWN : keyword->opens);
    } else {
        text->line = line;
        mp_text_expected(text, keyword->name, "a {");
    }
}

static bool is_next(const mp_text *text, mp_ase_guess guess, unsigned kind) {
    return guess.keyword && (guess.keyword->within & kind) && (size_t)(text->end - text->at) > guess.length &&
           mp_is_space(text->at[guess.length]) && !memcmp(text->at, guess.keyword->name, guess.length);
}

static size_t keyword_length(const mp_text *text) {
    const char *stop = text->at + 1;
    while (!mp_ase_ends_word(stop, text->end) && *stop != '"') {
        stop++;
    }
    return (size_t)(stop - text->at);
}

/* Checks a keyword that isn't valid in the current block. A stray setting does no harm, but a stray block or
 * row means that the braces don't pair up. */
static void check_stray(mp_ase_reader *reader, const char *word, size_t length) {
    const mp_ase_keyword *keyword = find_keyword(word, length, ~0U);
    if (keyword && (keyword->opens || (keyword->within & (MP_ASE_IN_LIST | MP_ASE_IN_TRACK)))) {
        fail_misplaced(reader, keyword);
    } else if (reader->text.at == reader->text.end && reader->depth == 0) {
        mp_text_fail(&reader->text, MP_BAD_FORMAT, "the file is cut off in the middle of a keyword");
    }
}

/* Reads a keyword and its statement. Returns whether the keyword is a known one. */
static bool read_keyword(mp_ase_reader *reader) {
    mp_text *text = &reader->text;
    const char *word = text->at;
    unsigned kind = reader->blocks[reader->depth].kind;
    mp_ase_guess *guess = &reader->guesses[reader->next_guess];
    reader->next_guess = reader->next_guess == MP_ASE_PERIOD - 1 ? 0 : reader->next_guess + 1;
    if (!is_next(text, *guess, kind)) {
        guess->length = keyword_length(text);
        guess->keyword = kind == MP_ASE_IN_UNKNOWN ? NULL : find_keyword(word, guess->length, kind);
    }
    text->at += guess->length;
    reader->word = mp_text_span_of(text, word, text->at);
    if (guess->keyword) {
        read_statement(reader, guess->keyword);
    } else if (kind != MP_ASE_IN_UNKNOWN) {
        check_stray(reader, word, guess->length);
    }
    return guess->keyword != NULL;
}

/* Skips arguments that no keyword has read, up to the next keyword, brace, string, comment or line. */
static void skip_arguments(mp_text *text) {
    static const bool stops[256] = {['\n'] = true, ['\r'] = true, ['*'] = true, ['{'] = true,
                                    ['}'] = true,  ['"'] = true,  ['#'] = true, ['/'] = true};
    const char *first = text->at, *at = first, *end = text->end;
    while (at < end && !stops[(unsigned char)*at]) {
        at++;
    }
    text->at = at;
    if (at == first || !mp_is_space(at[-1])) {
        while (!mp_ase_ends_word(text->at, end)) { /* the # of "-1.#IND" starts no comment */
            text->at++;
        }
    }
}

mp_status mp_ase_read_all(mp_ase_reader *reader) {
    mp_text *text = &reader->text;
    bool recognised = false;
    for (mp_text_skip_spaces(text); mp_text_continues(text); mp_text_skip_spaces(text)) {
        char letter = *text->at;
        if (letter == '*') {
            recognised |= read_keyword(reader);
        } else if (letter == '{') {
            open_block(reader, NULL, MP_ASE_IN_UNKNOWN);
        } else if (letter == '}') {
            close_block(reader);
        } else if (letter == '#' || (letter == '/' && text->end - text->at > 1 && text->at[1] == '/')) {
            text->at = mp_line_end(text->at, text->end);
        } else if (letter == '"') {
            mp_ase_string(text);
        } else {
            skip_arguments(text);
        }
    }
    if (!recognised) {
        text->line = 1;
        mp_text_fail(text, MP_BAD_FORMAT, "not a 3ds Max ASCII scene, which starts with *3DSMAX_ASCIIEXPORT");
    } else if (reader->depth) {
        fail_unclosed(reader, "the end of the file");
    }
    mp_table_free(&reader->normal_owners);
    return text->status;
}

mp_ase_reader mp_ase_open(const mp_runtime *runtime, mp_ase *ase, const char *text, mp_text_span span,
                          mp_error *error) {
    size_t size = (size_t)(span.stop - span.start);
    *ase = (mp_ase){.frame_speed = 30, .ticks_per_frame = 160};
    mp_ase_reader reader = {
        .text = mp_text_open(runtime, text + span.start, size, &ase->notes, error),
        .ase = ase,
        .blocks = {{.kind = MP_ASE_IN_TOP}},
        .version = 200,
        .material = -1,
        .rows_to_skip = (int64_t)(size / SHORTEST_ROW_TEXT),
    };
    reader.text.start = text;
    return reader;
}

mp_status mp_ase_parse(const mp_runtime *runtime, mp_ase *ase, const char *text, size_t size,
                       mp_error *error) {
    mp_status status = mp_ase_parse_in_pieces(runtime, ase, text, size);
    if (status != MP_BAD_FORMAT) {
        return status;
    }
    mp_ase_free(ase);
    mp_ase_reader reader = mp_ase_open(runtime, ase, text, (mp_text_span){0, (int64_t)size}, error);
    return mp_ase_read_all(&reader);
}

void mp_ase_free(mp_ase *ase) {
    mp_table *tables[] = {&ase->materials, &ase->objects, &ase->meshes,
                          &ase->tracks,    &ase->keys,    &ase->notes};
    mp_tables_free(tables, sizeof tables / sizeof(mp_table *));
    for (size_t list = 0; list < MP_ASE_LISTS; list++) {
        mp_table_free(&ase->lists[list]);
    }
}
