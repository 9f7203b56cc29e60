/* Nearly all of a large COLLADA file is the text of a few elements, so text is only searched for its end. */
#include "core/parse/xml/xml.h"

#include "core/base/limits.h"
#include "core/parse/xml/references.h"

enum { LONGEST_REFERENCE = 64, MOST_NAMESPACES = 256 };

typedef struct {
    mp_text text; /* its line is only worked out for a failure */
    mp_xml *xml;
    size_t depth;
    struct {
        size_t element;
        mp_string name; /* with its prefix */
        const char *content;
        size_t outer_namespaces; /* how many were declared before it */
    } open[MP_MAX_NESTING];
    size_t namespace_count;
    struct {
        mp_string attribute; /* "xmlns", or "xmlns:" and a prefix */
        bool is_foreign;
    } namespaces[MOST_NAMESPACES]; /* those that the open elements declare, outermost first */
} parser;

size_t mp_xml_line(const mp_xml *xml, size_t offset) {
    size_t line = 1;
    for (size_t i = 0; i < offset; i++) {
        line +=
            (xml->text[i] == '\n') | ((xml->text[i] == '\r') & (xml->text[i + (i + 1 < xml->size)] != '\n'));
    }
    return line;
}

static mp_text *cursor_at(parser *self, const char *at) {
    self->text.line =
        self->text.status == MP_OK ? mp_xml_line(self->xml, (size_t)(at - self->text.start)) : 0;
    return &self->text;
}

static void damaged(parser *self, const char *at, const char *cause) {
    const mp_xml *xml = self->xml;
    if (!self->depth) {
        mp_text_fail(cursor_at(self, at), MP_BAD_FORMAT, "the XML is damaged or cut off: %s", cause);
        return;
    }
    const mp_xml_element *inside = mp_xml_at(xml, self->open[self->depth - 1].element);
    mp_string tag = mp_xml_string(xml, inside->tag), id = mp_xml_get(xml, inside, "id");
    mp_text_fail(cursor_at(self, at), MP_BAD_FORMAT, "the XML is damaged or cut off in <%.*s>%s%.*s%s: %s",
                 MP_QUOTED(tag), id.length ? " '" : "", MP_QUOTED(id), id.length ? "'" : "", cause);
}

static void refuse_entity(parser *self, mp_string name) {
    mp_text_fail(cursor_at(self, name.start), MP_BAD_FORMAT,
                 "XML entities, such as '%.*s' here, are refused: COLLADA needs none", MP_QUOTED(name));
}

static bool starts_with(const char *at, const char *end, const char *word) {
    return (size_t)(end - at) >= strlen(word) && memcmp(at, word, strlen(word)) == 0;
}

/* The next occurrence of `word`, or `end` if there is none. */
static const char *find(const char *at, const char *end, const char *word) {
    while ((at = memchr(at, *word, (size_t)(end - at))) && !starts_with(at, end, word)) {
        at++;
    }
    return at ? at : end;
}

static const char *past_spaces(const char *at, const char *end) {
    while (at < end && mp_is_space(*at)) {
        at++;
    }
    return at;
}

static mp_string name_at(const char *at, const char *end) {
    const char *stop = at;
    for (; stop < end; stop++) {
        unsigned char letter = (unsigned char)*stop;
        bool can_start =
            (unsigned char)((letter | 0x20) - 'a') < 26 || letter == '_' || letter == ':' || letter > 0x7f;
        if (!can_start &&
            (stop == at || !((unsigned char)(letter - '0') < 10 || letter == '-' || letter == '.'))) {
            break;
        }
    }
    return (mp_string){at, (size_t)(stop - at)};
}

static mp_xml_span span_of(const parser *self, const char *first, const char *stop) {
    return (mp_xml_span){(uint32_t)(first - self->text.start), (uint32_t)(stop - first)};
}

/* A comment, processing instruction or CDATA. `kept` is CDATA's text. `stop` is NULL if there is none. */
typedef struct {
    mp_string kept;
    const char *stop;
} section;

static section section_at(parser *self, const char *at) {
    static const char *const MARKS[][2] = {{"<![CDATA[", "]]>"}, {"<!--", "-->"}, {"<?", "?>"}};
    const char *end = self->text.end;
    for (size_t kind = 0; kind < sizeof MARKS / sizeof *MARKS; kind++) {
        if (starts_with(at, end, MARKS[kind][0])) {
            const char *first = at + strlen(MARKS[kind][0]), *last = find(first, end, MARKS[kind][1]);
            if (last == end) {
                damaged(self, at, "a comment or the like never ends");
            }
            return (section){{first, kind ? 0 : (size_t)(last - first)},
                             last == end ? end : last + strlen(MARKS[kind][1])};
        }
    }
    return (section){0};
}

/* Appends the character for the reference at `at`, and returns the end of the reference. */
static const char *resolve(parser *self, char **out, const char *at, const char *end) {
    const char *semicolon = memchr(at, ';', mp_min_size((size_t)(end - at), LONGEST_REFERENCE));
    mp_string name = {at + 1, semicolon ? (size_t)(semicolon - at - 1) : 0};
    size_t length = mp_xml_resolve(*out, name);
    if (!length && name.length && name_at(at + 1, end).length == name.length) {
        refuse_entity(self, name);
    } else if (!length) {
        damaged(self, at, "an & starts no valid reference");
    }
    *out += length;
    return length ? semicolon + 1 : end;
}

/* Decodes text or an attribute's value into xml->decoded. In a value, line ends and tabs become spaces. */
static mp_xml_span decoded(parser *self, const char *at, const char *end, bool is_value) {
    mp_table *table = &self->xml->decoded;
    char *first = mp_text_add(&self->text, table, (size_t)(end - at), 1), *out = first;
    if (!first) {
        return (mp_xml_span){0};
    }
    while (at < end && self->text.status == MP_OK) {
        section skipped = *at == '<' ? section_at(self, at) : (section){0};
        if (skipped.stop) {
            out = (char *)memcpy(out, skipped.kept.start, skipped.kept.length) + skipped.kept.length;
            at = skipped.stop;
        } else if (*at == '&') {
            at = resolve(self, &out, at, end);
        } else {
            at += starts_with(at, end, "\r\n");
            *out++ = (char)(is_value && mp_is_space(*at) ? ' ' : *at);
            at++;
        }
    }
    size_t start = (size_t)(first - (char *)table->rows);
    table->count = start + (size_t)(out - first);
    return (mp_xml_span){out > first ? (uint32_t)(self->xml->size + start) : 0, (uint32_t)(out - first)};
}

/* Reads an attribute and returns its end, or NULL if there is none at `at`. */
static const char *read_attribute(parser *self, const char *at) {
    const char *end = self->text.end;
    mp_string name = name_at(at, end);
    const char *sign = past_spaces(at + name.length, end);
    const char *quote = name.length && sign < end && *sign == '=' ? past_spaces(sign + 1, end) : end;
    if (quote == end || (*quote != '"' && *quote != '\'')) {
        return NULL;
    }
    const char *stop = quote + 1;
    bool is_plain = true;
    for (; stop < end && *stop != *quote && *stop != '<'; stop++) {
        is_plain &= *stop != '&' && (unsigned char)*stop >= ' ';
    }
    if (stop == end || *stop == '<') {
        return NULL;
    }
    mp_xml_span value = is_plain ? span_of(self, quote + 1, stop) : decoded(self, quote + 1, stop, true);
    mp_xml_attribute *added = mp_text_add(&self->text, &self->xml->attributes, 1, sizeof *added);
    if (added) {
        *added = (mp_xml_attribute){span_of(self, at, at + name.length), value};
    }
    return self->text.status == MP_OK ? stop + 1 : NULL;
}

/* Notes the namespaces that an element declares. Any is foreign unless it is empty or one of COLLADA's. */
static void declare_namespaces(parser *self, const mp_xml_element *element) {
    for (size_t i = 0; i < element->attribute_count; i++) {
        const mp_xml_attribute *attribute = mp_xml_attribute_at(self->xml, element, i);
        mp_string name = mp_xml_string(self->xml, attribute->name);
        if (!mp_string_is(name, "xmlns") && !starts_with(name.start, name.start + name.length, "xmlns:")) {
            continue;
        }
        if (self->namespace_count == MOST_NAMESPACES) {
            mp_text_fail(cursor_at(self, name.start), MP_OVER_LIMIT,
                         "the number of XML namespaces in force is past the limit of %d", MOST_NAMESPACES);
            return;
        }
        mp_string uri = mp_xml_string(self->xml, attribute->value);
        const char *end = uri.start + uri.length;
        self->namespaces[self->namespace_count].attribute = name;
        self->namespaces[self->namespace_count++].is_foreign =
            uri.length && find(uri.start, end, "collada.org") == end;
    }
}

/* The index of the innermost declaration of a prefix, which is empty for the default; or -1. */
static ptrdiff_t namespace_of(const parser *self, mp_string prefix) {
    size_t skipped = strlen("xmlns") + (prefix.length > 0);
    for (size_t i = self->namespace_count; i-- > 0;) {
        mp_string name = self->namespaces[i].attribute;
        if (name.length >= skipped &&
            mp_strings_equal((mp_string){name.start + skipped, name.length - skipped}, prefix)) {
            return (ptrdiff_t)i;
        }
    }
    return -1;
}

/* Whether an element is in a foreign namespace. The root's never is, however an exporter has misspelt it. */
static bool is_foreign(parser *self, mp_string prefix) {
    ptrdiff_t index = namespace_of(self, prefix);
    if (index >= 0 && !self->depth) {
        self->namespaces[index].is_foreign = false;
    }
    return index >= 0 && self->namespaces[index].is_foreign;
}

static void open_element(parser *self) {
    mp_xml *xml = self->xml;
    const char *end = self->text.end;
    mp_string name = name_at(self->text.at + 1, end);
    const char *tag = name.start + name.length, *at = past_spaces(tag, end);
    while (tag > name.start && tag[-1] != ':') {
        tag--;
    }
    mp_xml_element element = {span_of(self, tag, name.start + name.length),
                              .first_attribute = (uint32_t)xml->attributes.count};
    for (const char *stop; (stop = read_attribute(self, at)); at = past_spaces(stop, end)) {
        element.attribute_count++;
    }
    size_t outer_namespaces = self->namespace_count;
    if (self->text.status == MP_OK) {
        declare_namespaces(self, &element);
    }
    if (is_foreign(self, (mp_string){name.start, (size_t)(tag - name.start) - (tag > name.start)})) {
        element.tag.length = 0;
    }
    bool is_empty = starts_with(at, end, "/>");
    if (!name.length || (!is_empty && !starts_with(at, end, ">"))) {
        damaged(self, at, "a tag is not well-formed");
    } else if (!self->depth && xml->elements.count) {
        damaged(self, at, "there is more after the root element");
    } else if (self->depth == MP_MAX_NESTING) {
        mp_text_fail(cursor_at(self, at), MP_OVER_LIMIT, "the XML is nested past the limit of %d levels",
                     MP_MAX_NESTING);
    }
    mp_xml_element *added =
        self->text.status == MP_OK ? mp_text_add(&self->text, &xml->elements, 1, sizeof *added) : NULL;
    if (added) {
        *added = element;
        self->text.at = at + 1 + is_empty;
        self->open[self->depth].element = xml->elements.count - 1;
        self->open[self->depth].name = name;
        self->open[self->depth].content = self->text.at;
        self->open[self->depth].outer_namespaces = outer_namespaces;
        self->namespace_count = is_empty ? outer_namespaces : self->namespace_count;
        self->depth += !is_empty;
    }
}

/* Reads an end tag. `last_text` is where the text since the previous tag or comment starts. */
static void close_element(parser *self, const char *last_text) {
    const char *at = self->text.at, *end = self->text.end;
    mp_string name = name_at(at + 2, end);
    const char *stop = past_spaces(name.start + name.length, end);
    if (!self->depth || !mp_strings_equal(name, self->open[self->depth - 1].name) ||
        !starts_with(stop, end, ">")) {
        damaged(self, at, "mismatched tag");
        return;
    }
    const char *content = self->open[self->depth - 1].content;
    size_t index = self->open[self->depth - 1].element;
    mp_xml_element *element = (mp_xml_element *)self->xml->elements.rows + index;
    element->descendants = (uint32_t)(self->xml->elements.count - index - 1);
    self->text.at = stop + 1;
    if (!element->descendants) {
        bool is_plain = content == last_text && !memchr(content, '&', (size_t)(at - content));
        element->text = is_plain ? span_of(self, content, at) : decoded(self, content, at, false);
    }
    self->namespace_count = self->open[--self->depth].outer_namespaces;
}

/* Skips a declaration up to its > or [, so those inside a DOCTYPE are met in turn. Refuses an entity. */
static void skip_declaration(parser *self) {
    const char *at = self->text.at, *end = self->text.end;
    if (starts_with(at, end, "<!ENTITY")) {
        at = past_spaces(at + strlen("<!ENTITY"), end);
        refuse_entity(self, name_at(starts_with(at, end, "%") ? past_spaces(at + 1, end) : at, end));
        return;
    }
    for (char quote = 0; at < end && (quote || (*at != '>' && *at != '[')); at++) {
        quote = (char)(*at == quote ? 0 : !quote && (*at == '"' || *at == '\'') ? *at : quote);
    }
    self->text.at = at + (at < end);
}

/* Outside the root there may be only spaces, and before it, the end of a DOCTYPE's declarations. */
static void check_outside(parser *self, const char *at, const char *stop) {
    while (at < stop && (mp_is_space(*at) || (!self->xml->elements.count && (*at == ']' || *at == '>')))) {
        at++;
    }
    if (at < stop) {
        damaged(self, at, "there is text outside the root element");
    }
}

static void read_markup(parser *self, const char *last_text) {
    mp_text *text = &self->text;
    int kind = text->end - text->at > 1 ? text->at[1] : 0;
    section skipped = kind == '!' || kind == '?' ? section_at(self, text->at) : (section){0};
    if (skipped.stop) {
        text->at = skipped.stop;
    } else if (kind == '/') {
        close_element(self, last_text);
    } else if (kind == '!' && !self->xml->elements.count) {
        skip_declaration(self);
    } else {
        open_element(self);
    }
}

mp_status mp_xml_parse(const mp_runtime *runtime, mp_xml *xml, const char *text, size_t size,
                       mp_error *error) {
    *xml = (mp_xml){.text = text, .size = size};
    if (size > MP_MAX_FILE_BYTES) { /* spans have 32 bits */
        return mp_fail(error, MP_OVER_LIMIT, "as UTF-8, the text is past the limit of %lld bytes",
                       MP_MAX_FILE_BYTES);
    }
    parser self = {.text = mp_text_open(runtime, text, size, NULL, error), .xml = xml};
    while (mp_text_continues(&self.text)) {
        const char *last_text = self.text.at;
        self.text.at = find(last_text, self.text.end, "<");
        if (!self.depth) {
            check_outside(&self, last_text, self.text.at);
        }
        if (self.text.at < self.text.end) {
            read_markup(&self, last_text);
        }
    }
    if (self.depth || !xml->elements.count) {
        damaged(&self, self.text.end, self.depth ? "the file ends there" : "it has no element");
    }
    return self.text.status;
}

void mp_xml_free(mp_xml *xml) {
    mp_tables_free((mp_table *[]){&xml->elements, &xml->attributes, &xml->decoded}, 3);
}
