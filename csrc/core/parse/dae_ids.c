/* A hash table of elements by tag and id. One that repeats an earlier one's is filed under its parent too. */
#include "core/parse/dae_reader.h"

#include <stdlib.h>

#include "core/parse/xml_references.h"

enum { LONGEST_ESCAPED_URL = 1024 };

struct mp_dae_id {
    const mp_xml_element *element, *parent; /* the first with its tag and id has no parent */
};

static uint64_t hashed(uint64_t hash, mp_string text) {
    for (size_t i = 0; i < text.length; i++) {
        hash = (hash ^ (unsigned char)text.start[i]) * 0x100000001b3; /* FNV-1a */
    }
    return hash;
}

/* Where such an element is, or else the empty slot where it would go. */
static struct mp_dae_id *slot_of(const mp_dae *dae, const mp_xml_element *parent, mp_string tag,
                                 mp_string id) {
    const mp_xml *xml = &dae->xml;
    uint64_t hash =
        hashed(hashed(0x9e3779b97f4a7c15 * (parent ? mp_xml_index(xml, parent) + 2 : 1), tag), id);
    for (hash ^= hash >> 32;; hash++) {
        struct mp_dae_id *slot = &dae->ids[hash & (dae->id_slots - 1)];
        if (!slot->element ||
            (slot->parent == parent && mp_strings_equal(mp_xml_get(xml, slot->element, "id"), id) &&
             mp_strings_equal(mp_xml_string(xml, slot->element->tag), tag))) {
            return slot;
        }
    }
}

static void add_descendants(mp_dae *dae,
                            const mp_xml_element *parent) { // NOLINT(misc-no-recursion): nesting has a limit
    MP_XML_EACH(child, &dae->xml, parent, NULL) {
        mp_string id = mp_xml_get(&dae->xml, child, "id"), tag = mp_xml_string(&dae->xml, child->tag);
        if (id.start) {
            struct mp_dae_id *first = slot_of(dae, NULL, tag, id),
                             *slot = first->element ? slot_of(dae, parent, tag, id) : first;
            *slot = slot->element ? *slot : (struct mp_dae_id){child, slot == first ? NULL : parent};
        }
        add_descendants(dae, child);
    }
}

mp_status mp_dae_index_ids(mp_dae *dae) {
    size_t count = 0;
    for (size_t i = 0; i < dae->xml.elements.count; i++) {
        count += mp_xml_get(&dae->xml, mp_xml_at(&dae->xml, i), "id").start != NULL;
    }
    for (dae->id_slots = 1; dae->id_slots <= 2 * count;) {
        dae->id_slots *= 2;
    }
    dae->ids = calloc(dae->id_slots, sizeof *dae->ids);
    if (!dae->ids) {
        return MP_NO_MEMORY;
    }
    add_descendants(dae, mp_xml_at(&dae->xml, 0));
    return MP_OK;
}

static const mp_xml_element *with_id(const mp_dae *dae, mp_string id, const char *const *tags,
                                     size_t tag_count, const mp_xml_element *near) {
    const mp_xml_element *found = NULL;
    for (size_t i = 0; i < tag_count && !found; i++) {
        found = near ? slot_of(dae, near, mp_string_of(tags[i]), id)->element : NULL;
        found = found ? found : slot_of(dae, NULL, mp_string_of(tags[i]), id)->element;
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

const mp_xml_element *mp_dae_lookup(const mp_dae *dae, mp_string url, const char *const *tags,
                                    size_t tag_count, const mp_xml_element *near) {
    mp_string id = fragment_of(url);
    const mp_xml_element *found = with_id(dae, id, tags, tag_count, near);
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
    return length < id.length ? with_id(dae, (mp_string){plain, length}, tags, tag_count, near) : NULL;
}
