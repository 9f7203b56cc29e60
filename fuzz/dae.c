#include "core/parse/dae.h"

#include "target.h"

static void check(const mp_dae *dae, const mp_dae_mesh *mesh) {
    static const size_t WIDTHS[] = {3, 3, 2, 4};
    size_t faces = 0;
    for (size_t i = 0; i < mesh->attributes.count; i++) {
        const mp_dae_attribute *own = (const mp_dae_attribute *)mesh->attributes.rows + i;
        const mp_dae_array *values = mp_dae_array_at(dae, own->values),
                           *corners = mp_dae_array_at(dae, own->corners);
        faces = own->semantic == MP_DAE_POSITION ? corners->rows : faces;
        REQUIRE(faces > 0 && corners->rows == faces && values->width == WIDTHS[own->semantic]);
        require_indices(corners->values, 3 * faces, 0, (int64_t)values->rows);
    }
}

static mp_status read_element(const mp_runtime *runtime, mp_dae *dae, const mp_xml_element *element,
                              mp_error *error) {
    mp_status status = MP_OK;
    if (mp_xml_is(&dae->xml, element, "geometry")) {
        mp_dae_mesh mesh = {0};
        status = mp_dae_read_mesh(runtime, dae, &mesh, element, true, error);
        if (status == MP_OK) {
            check(dae, &mesh);
        }
        mp_dae_mesh_free(&mesh);
    }
    mp_dae_access access;
    if (mp_xml_is(&dae->xml, element, "source") &&
        mp_dae_find_access(dae, &access, element, false, 48, error) == MP_OK) {
        REQUIRE(access.start + access.count * access.stride <= 48);
    }
    return status;
}

mp_status fuzz_target(const mp_runtime *runtime, const uint8_t *bytes, size_t size) {
    mp_dae dae;
    mp_error error = {0};
    mp_status status = mp_dae_open(runtime, &dae, (const char *)bytes, size, &error);
    for (size_t i = 0; status == MP_OK && i < dae.xml.elements.count; i++) {
        status = read_element(runtime, &dae, mp_xml_at(&dae.xml, i), &error);
    }
    mp_dae_free(&dae);
    return require_explained(status, &error);
}
