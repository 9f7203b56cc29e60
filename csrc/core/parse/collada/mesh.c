/* A <mesh>, whose vertices are the entries of its position source, in order. */
#include "core/parse/collada/reader.h"

#include <stdlib.h>

const char *const MP_COLLADA_SEMANTIC_NAMES[] = {"POSITION", "NORMAL", "TEXCOORD", "COLOR"};

enum { MOST_UV_SETS = 8, MOST_ATTRIBUTES = MOST_UV_SETS + 3 };

typedef struct {
    mp_collada_reader *reader;
    const mp_xml_element *mesh;
    mp_collada_faces faces;
    size_t count;
    mp_collada_attribute attributes[MOST_ATTRIBUTES];
    size_t offsets[MOST_ATTRIBUTES];
    uint32_t columns[MOST_ATTRIBUTES]; /* the arrays of indices, before any repair */
} primitive;

static const mp_xml_element *input_with(const mp_xml *xml, const mp_xml_element *owner,
                                        const char *semantic) {
    MP_XML_EACH(input, xml, owner, "input") {
        if (mp_string_is(mp_xml_get(xml, input, "semantic"), semantic)) {
            return input;
        }
    }
    return NULL;
}

static uint32_t column_at(primitive *self, size_t offset) {
    size_t same = 0;
    self->offsets[self->count] = offset;
    while (self->offsets[same] != offset) {
        same++;
    }
    return self->columns[self->count] = same < self->count
                                            ? self->columns[same]
                                            : mp_collada_column(self->reader, &self->faces, offset);
}

/* If any index is out of range, gives every corner its own row, with a default for the bad ones. A zero
 * normal is recomputed later. */
static void repair_indices(mp_collada_reader *reader, mp_collada_attribute *attribute,
                           const mp_xml_element *source) {
    static const char *const NOUNS[] = {"position", "normal", "texcoord", "color"};
    const mp_collada_array values = *mp_collada_array_at(reader->collada, attribute->values),
                           corners = *mp_collada_array_at(reader->collada, attribute->corners);
    const uint32_t *indices = corners.values;
    size_t count = 3 * corners.rows, invalid = mp_collada_first_invalid(indices, count, 1, values.rows);
    if (invalid == count) {
        return;
    }
    mp_collada_warn(reader, source,
                    "%s index %d is out of range: {} has %zu entries; such corners were left without one",
                    NOUNS[attribute->semantic], (int32_t)indices[invalid], values.rows);
    float *rows = mp_collada_allocate(reader, count * values.width, sizeof *rows),
          none = attribute->semantic == MP_COLLADA_COLOR ? 1.0F : 0.0F;
    int32_t *new_indices = mp_collada_allocate(reader, count, sizeof *new_indices);
    for (size_t i = 0; rows && new_indices && i < count; i++) {
        new_indices[i] = (int32_t)i;
        for (size_t c = 0; c < values.width; c++) {
            rows[i * values.width + c] = indices[i] < values.rows
                                             ? ((const float *)values.values)[indices[i] * values.width + c]
                                             : none;
        }
    }
    attribute->values = mp_collada_add_array(reader, (mp_collada_array){rows, count, .width = values.width});
    attribute->corners =
        mp_collada_add_array(reader, (mp_collada_array){new_indices, corners.rows, 3, .holds_indices = true});
}

static bool has_room_for(const primitive *self, const mp_collada_attribute *added) {
    size_t sets = 0;
    for (const mp_collada_attribute *existing = self->attributes; existing < self->attributes + self->count;
         existing++) {
        sets += existing->semantic != added->semantic             ? 0
                : mp_strings_equal(existing->label, added->label) ? MOST_UV_SETS
                                                                  : 1;
    }
    return sets < (added->semantic == MP_COLLADA_TEXCOORD ? MOST_UV_SETS : 1);
}

static void add_input(primitive *self, const mp_xml_element *input, size_t offset) {
    mp_collada_reader *reader = self->reader;
    mp_string name = mp_xml_get(&reader->collada->xml, input, "semantic"),
              set = mp_xml_get(&reader->collada->xml, input, "set");
    mp_collada_attribute added = {MP_COLLADA_NORMAL, .label = set.start ? set : mp_string_of("0")};
    while (added.semantic < MP_COLLADA_SEMANTICS &&
           !mp_string_is(name, MP_COLLADA_SEMANTIC_NAMES[added.semantic])) {
        added.semantic++;
    }
    if (added.semantic == MP_COLLADA_SEMANTICS || !has_room_for(self, &added)) {
        return;
    }
    const mp_xml_element *source = mp_collada_follow(reader, input, self->mesh, false);
    added.values = mp_collada_vectors(reader, source, added.semantic);
    added.corners = column_at(self, offset);
    if (mp_collada_ok(reader)) {
        repair_indices(reader, &added, source);
        self->attributes[self->count++] = added;
    }
}

static void read_primitive(primitive *self, const mp_xml_element *element, const mp_xml_element *vertices,
                           uint32_t positions) {
    mp_collada_reader *reader = self->reader;
    const mp_xml *xml = &reader->collada->xml;
    MP_XML_EACH(input, xml, element, "input") {
        size_t needed = mp_collada_count(reader, input, "offset", 0) + 1;
        self->faces.stride = needed > self->faces.stride ? needed : self->faces.stride;
    }
    const mp_xml_element *vertex = input_with(xml, element, "VERTEX");
    if (!vertex) {
        mp_collada_fail(reader, MP_BAD_FORMAT, element, "it has no VERTEX <input>");
    }
    if (!vertex || !mp_collada_follow(reader, vertex, self->mesh, true)) {
        return;
    }
    size_t offset = mp_collada_count(reader, vertex, "offset", 0);
    mp_collada_read_faces(reader, &self->faces, element, offset,
                          *mp_collada_array_at(reader->collada, positions));
    if (!self->faces.count) {
        return;
    }
    self->attributes[0] = (mp_collada_attribute){MP_COLLADA_POSITION, mp_xml_get(xml, element, "material"),
                                                 positions, column_at(self, offset)};
    self->count = 1;
    MP_XML_EACH(input, xml, element, "input") {
        add_input(self, input, mp_collada_count(reader, input, "offset", 0));
    }
    MP_XML_EACH(input, xml, vertices, "input") {
        add_input(self, input, offset);
    }
}

static void read_primitives(mp_collada_reader *reader, mp_collada_mesh *out, const mp_xml_element *mesh,
                            const mp_xml_element *vertices) {
    const mp_xml *xml = &reader->collada->xml;
    MP_XML_EACH(child, xml, mesh, NULL) {
        if (!mp_collada_is_surface(xml, child)) {
            out->has_more |= !mp_xml_is(xml, child, "source") && !mp_xml_is(xml, child, "vertices") &&
                             !mp_xml_is(xml, child, "extra");
        } else if (child->descendants && mp_collada_ok(reader)) {
            primitive self = {reader, mesh, .count = 0};
            read_primitive(&self, child, vertices, out->positions);
            void *added = self.count
                              ? mp_collada_add(reader, &out->attributes, self.count, sizeof *self.attributes)
                              : NULL;
            if (added) {
                memcpy(added, self.attributes, self.count * sizeof *self.attributes);
                reader->status = mp_interrupted(reader->runtime) ? MP_INTERRUPTED : MP_OK;
            }
            mp_collada_scan_free(&self.faces.lists);
            free(self.faces.triangles);
        }
    }
}

mp_status mp_collada_read_mesh(const mp_runtime *runtime, mp_collada *collada, mp_collada_mesh *mesh,
                               const mp_xml_element *geometry, bool with_faces, mp_error *error) {
    const mp_xml *xml = &collada->xml;
    mp_collada_reader reader = {runtime, collada, error, &mesh->notes, MP_OK};
    const mp_xml_element *element = mp_xml_find(xml, geometry, "mesh");
    if (with_faces && (!element || !element->descendants)) {
        mesh->has_more = true;
        mesh->positions = mp_collada_add_array(&reader, (mp_collada_array){.width = 3});
        return reader.status;
    }
    const mp_xml_element *vertices =
        mp_collada_require(&reader, mp_collada_require(&reader, geometry, "mesh"), "vertices");
    const mp_xml_element *input = input_with(xml, vertices, "POSITION");
    if (!input) {
        mp_collada_fail(&reader, MP_BAD_FORMAT, vertices, "it has no POSITION <input>");
        return reader.status;
    }
    mesh->positions =
        mp_collada_vectors(&reader, mp_collada_follow(&reader, input, element, false), MP_COLLADA_POSITION);
    mesh->has_more = mp_xml_find(xml, geometry, "asset");
    if (with_faces) {
        read_primitives(&reader, mesh, element, vertices);
    }
    return reader.status;
}

void mp_collada_mesh_free(mp_collada_mesh *mesh) {
    mp_table_free(&mesh->attributes);
    mp_table_free(&mesh->notes);
}
