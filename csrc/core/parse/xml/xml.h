/* XML in UTF-8, as a tree that points into its text. It reads no DTD, and refuses entities other than XML's
 * own five. Prefixes are dropped from tags, and an element of a namespace other than COLLADA's has an empty
 * tag. */
#ifndef MP_XML_H
#define MP_XML_H

#include <string.h>

#include "core/parse/text/text.h"

/* A range of bytes in the text. A `start` at or past the text's size refers to `decoded` instead. */
typedef struct {
    uint32_t start, length;
} mp_xml_span;

typedef struct {
    mp_xml_span name, value;
} mp_xml_attribute;

/* Elements are stored in document order, so each is followed by all its descendants. */
typedef struct {
    mp_xml_span tag;
    mp_xml_span text;     /* empty if it has children */
    uint32_t descendants; /* how many there are */
    uint32_t first_attribute, attribute_count;
} mp_xml_element;

typedef struct {
    const char *text;
    size_t size;
    mp_table elements; /* the root comes first */
    mp_table attributes;
    mp_table decoded; /* char: the strings that held references, comments or CDATA */
} mp_xml;

/* A borrowed string with no terminator. `start` is NULL for an attribute that is missing. */
typedef struct {
    const char *start;
    size_t length;
} mp_string;

/* Parses `text`, which must outlive the tree. Call mp_xml_free afterwards, even on failure. */
mp_status mp_xml_parse(const mp_runtime *runtime, mp_xml *xml, const char *text, size_t size,
                       mp_error *error);
void mp_xml_free(mp_xml *xml);

/* The line at a byte offset. It counts from the start of the text, so use it only for messages. */
size_t mp_xml_line(const mp_xml *xml, size_t offset);

static inline mp_string mp_xml_string(const mp_xml *xml, mp_xml_span span) {
    bool is_decoded = span.length && span.start >= xml->size;
    const char *start =
        is_decoded ? (const char *)xml->decoded.rows + (span.start - xml->size) : xml->text + span.start;
    return (mp_string){start, span.length};
}

static inline bool mp_strings_equal(mp_string one, mp_string other) {
    return one.length == other.length && (!one.length || memcmp(one.start, other.start, one.length) == 0);
}

static inline mp_string mp_string_of(const char *word) {
    return (mp_string){word, strlen(word)};
}

static inline bool mp_string_is(mp_string string, const char *word) {
    return mp_strings_equal(string, mp_string_of(word));
}

static inline const mp_xml_element *mp_xml_at(const mp_xml *xml, size_t index) {
    return (const mp_xml_element *)xml->elements.rows + index;
}

static inline size_t mp_xml_index(const mp_xml *xml, const mp_xml_element *element) {
    return (size_t)(element - mp_xml_at(xml, 0));
}

static inline bool mp_xml_is(const mp_xml *xml, const mp_xml_element *element, const char *tag) {
    return mp_string_is(mp_xml_string(xml, element->tag), tag);
}

/* The first child of `parent` after `previous` that has this tag, or NULL. A NULL `parent` has no children, a
 * NULL `previous` starts from the first child, and a NULL `tag` matches any. */
static inline const mp_xml_element *mp_xml_next(const mp_xml *xml, const mp_xml_element *parent,
                                                const mp_xml_element *previous, const char *tag) {
    if (!parent) {
        return NULL;
    }
    const mp_xml_element *child = previous ? previous + 1 + previous->descendants : parent + 1;
    for (; child <= parent + parent->descendants; child += 1 + child->descendants) {
        if (!tag || mp_xml_is(xml, child, tag)) {
            return child;
        }
    }
    return NULL;
}

static inline const mp_xml_element *mp_xml_find(const mp_xml *xml, const mp_xml_element *parent,
                                                const char *tag) {
    return mp_xml_next(xml, parent, NULL, tag);
}

#define MP_XML_EACH(child, xml, parent, tag)                                                                 \
    for (const mp_xml_element *(child) = mp_xml_find(xml, parent, tag); (child);                             \
         (child) = mp_xml_next(xml, parent, child, tag))

static inline const mp_xml_attribute *mp_xml_attribute_at(const mp_xml *xml, const mp_xml_element *element,
                                                          size_t index) {
    return (const mp_xml_attribute *)xml->attributes.rows + element->first_attribute + index;
}

/* The value of an element's attribute. If the attribute is repeated, the last counts. */
static inline mp_string mp_xml_get(const mp_xml *xml, const mp_xml_element *element, const char *name) {
    for (size_t i = element->attribute_count; i-- > 0;) {
        const mp_xml_attribute *attribute = mp_xml_attribute_at(xml, element, i);
        if (mp_string_is(mp_xml_string(xml, attribute->name), name)) {
            return mp_xml_string(xml, attribute->value);
        }
    }
    return (mp_string){0};
}

/* The two printf arguments for "%.*s", which print at most 60 bytes of the string. */
#define MP_QUOTED(string) (int)mp_min_size((string).length, 60), (string).start ? (string).start : ""

#endif
