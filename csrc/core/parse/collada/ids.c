/* A hash table of elements by tag and id. A duplicate is keyed by its parent too. */
#include "core/parse/collada/reader.h"

#include <stdlib.h>

#include "core/parse/xml/references.h"

enum { LONGEST_ESCAPED_URL = 1024 };

struct mp_collada_id {
    const mp_xml_element *element, *parent; /* `parent` is NULL for the first with its tag and id */
};

static uint64_t hashed(uint64_t hash, mp_string text) {
    for (size_t i = 0; i < text.length; i++) {
        hash = (hash ^ (unsigned char)text.start[i]) * 0x100000001b3; /* FNV-1a */
    }
    return hash;
}

/* The slot of the element with this parent, tag and id, or the empty slot where it would go. */
static struct mp_collada_id *slot_of(const mp_collada *collada, const mp_xml_element *parent, mp_string tag,
                                     mp_string id) {
    const mp_xml *xml = &collada->xml;
    uint64_t hash =
        hashed(hashed(0x9e3779b97f4a7c15 * (parent ? mp_xml_index(xml, parent) + 2 : 1), tag), id);
    for (hash ^= hash >> 32;; hash++) {
        struct mp_collada_id *slot = &collada->ids[hash & (collada->id_slots - 1)];
        if (!slot->element ||
            (slot->parent == parent && mp_strings_equal(mp_xml_get(xml, slot->element, "id"), id) &&
             mp_strings_equal(mp_xml_string(xml, slot->element->tag), tag))) {
            return slot;
        }
    }
}

static void add_descendants(mp_collada *collada,
                            const mp_xml_element *parent) { // NOLINT(misc-no-recursion): nesting has a limit
    MP_XML_EACH(child, &collada->xml, parent, NULL) {
        mp_string id = mp_xml_get(&collada->xml, child, "id"), tag = mp_xml_string(&collada->xml, child->tag);
        if (id.start) {
            struct mp_collada_id *first = slot_of(collada, NULL, tag, id),
                                 *slot = first->element ? slot_of(collada, parent, tag, id) : first;
            *slot = slot->element ? *slot : (struct mp_collada_id){child, slot == first ? NULL : parent};
        }
        add_descendants(collada, child);
    }
}

mp_status mp_collada_index_ids(mp_collada *collada) {
    size_t count = 0;
    for (size_t i = 0; i < collada->xml.elements.count; i++) {
        count += mp_xml_get(&collada->xml, mp_xml_at(&collada->xml, i), "id").start != NULL;
    }
    for (collada->id_slots = 1; collada->id_slots <= 2 * count;) {
        collada->id_slots *= 2;
    }
    collada->ids = calloc(collada->id_slots, sizeof *collada->ids);
    if (!collada->ids) {
        return MP_NO_MEMORY;
    }
    add_descendants(collada, mp_xml_at(&collada->xml, 0));
    return MP_OK;
}

static const mp_xml_element *with_id(const mp_collada *collada, mp_string id, const char *const *tags,
                                     size_t tag_count, const mp_xml_element *near) {
    const mp_xml_element *found = NULL;
    for (size_t i = 0; i < tag_count && !found; i++) {
        found = near ? slot_of(collada, near, mp_string_of(tags[i]), id)->element : NULL;
        found = found ? found : slot_of(collada, NULL, mp_string_of(tags[i]), id)->element;
    }
    return found;
}

static mp_string fragment_of(mp_string url) {
    while (url.length && mp_is_space(url.start[url.length - 1])) {
        url.length--;
    }
    while (url.length && mp_is_space(*url.start)) {
        url.start++, url.length--;
    }
    return url.length && *url.start == '#' ? (mp_string){url.start + 1, url.length - 1} : url;
}

const mp_xml_element *mp_collada_lookup(const mp_collada *collada, mp_string url, const char *const *tags,
                                        size_t tag_count, const mp_xml_element *near) {
    mp_string id = fragment_of(url);
    const mp_xml_element *found = with_id(collada, id, tags, tag_count, near);
    if (found || id.length > LONGEST_ESCAPED_URL) {
        return found;
    }
    char plain[LONGEST_ESCAPED_URL];
    size_t length = 0;
    for (size_t i = 0; i < id.length; i++) {
        const char *at = id.start + i;
        bool is_escape =
            *at == '%' && i + 2 < id.length && mp_hex_digit(at[1]) >= 0 && mp_hex_digit(at[2]) >= 0;
        plain[length++] = (char)(is_escape ? 16 * mp_hex_digit(at[1]) + mp_hex_digit(at[2]) : *at);
        i += is_escape ? 2 : 0;
    }
    return length < id.length ? with_id(collada, (mp_string){plain, length}, tags, tag_count, near) : NULL;
}
