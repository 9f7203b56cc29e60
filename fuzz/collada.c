#include "core/parse/collada/collada.h"

#include "target.h"

static void check(const mp_collada *collada, const mp_collada_mesh *mesh) {
    static const size_t WIDTHS[] = {3, 3, 2, 4};
    size_t faces = 0;
    for (size_t i = 0; i < mesh->attributes.count; i++) {
        const mp_collada_attribute *attribute = (const mp_collada_attribute *)mesh->attributes.rows + i;
        const mp_collada_array *values = mp_collada_array_at(collada, attribute->values),
                               *corners = mp_collada_array_at(collada, attribute->corners);
        faces = attribute->semantic == MP_COLLADA_POSITION ? corners->rows : faces;
        REQUIRE(faces > 0 && corners->rows == faces && values->width == WIDTHS[attribute->semantic]);
        require_indices(corners->values, 3 * faces, 0, (int64_t)values->rows);
    }
}

static mp_status read_element(const mp_runtime *runtime, mp_collada *collada, const mp_xml_element *element,
                              mp_error *error) {
    mp_status status = MP_OK;
    if (mp_xml_is(&collada->xml, element, "geometry")) {
        mp_collada_mesh mesh = {0};
        status = mp_collada_read_mesh(runtime, collada, &mesh, element, true, error);
        if (status == MP_OK) {
            check(collada, &mesh);
        }
        mp_collada_mesh_free(&mesh);
    }
    mp_collada_access access;
    if (mp_xml_is(&collada->xml, element, "source") &&
        mp_collada_find_access(collada, &access, element, false, 48, error) == MP_OK) {
        REQUIRE(access.start + access.count * access.stride <= 48);
    }
    return status;
}

mp_status fuzz_target(const mp_runtime *runtime, const uint8_t *bytes, size_t size) {
    mp_collada collada;
    mp_error error = {0};
    mp_status status = mp_collada_open(runtime, &collada, (const char *)bytes, size, &error);
    for (size_t i = 0; status == MP_OK && i < collada.xml.elements.count; i++) {
        status = read_element(runtime, &collada, mp_xml_at(&collada.xml, i), &error);
    }
    mp_collada_free(&collada);
    return require_explained(status, &error);
}
