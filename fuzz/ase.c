#include "core/parse/ase/ase.h"

#include <math.h>

#include "target.h"

static void require_span(mp_text_span span, size_t size) {
    REQUIRE(0 <= span.start && span.start <= span.stop && (size_t)span.stop <= size);
}

static int64_t rows_in(const mp_ase_mesh *mesh, mp_ase_list list) {
    return mesh->stops[list] - mesh->starts[list];
}

static void check_corners(const mp_ase *ase, const mp_ase_mesh *mesh, mp_ase_list faces, mp_ase_list values) {
    int64_t count = rows_in(mesh, faces);
    if (count) {
        REQUIRE(count == rows_in(mesh, MP_ASE_FACES));
        const int32_t *corners = ase->lists[faces].rows;
        require_indices(corners + 3 * mesh->starts[faces], 3 * (size_t)count, 0, rows_in(mesh, values));
    }
}

static void check_mesh(const mp_ase *ase, const mp_ase_mesh *mesh) {
    REQUIRE((size_t)mesh->object < ase->objects.count);
    for (size_t list = 0; list < MP_ASE_LISTS; list++) {
        REQUIRE(mesh->starts[list] <= mesh->stops[list] &&
                (size_t)mesh->stops[list] <= ase->lists[list].count);
    }
    REQUIRE(rows_in(mesh, MP_ASE_FACE_TRAITS) == rows_in(mesh, MP_ASE_FACES));
    check_corners(ase, mesh, MP_ASE_FACES, MP_ASE_POSITIONS);
    check_corners(ase, mesh, MP_ASE_UV_FACES, MP_ASE_UVS);
    check_corners(ase, mesh, MP_ASE_COLOR_FACES, MP_ASE_COLORS);
    check_corners(ase, mesh, MP_ASE_NORMAL_FACES, MP_ASE_NORMALS);
}

static void check_track(const mp_ase *ase, const mp_ase_track *track) {
    REQUIRE((size_t)track->object < ase->objects.count && (size_t)track->stop <= ase->keys.count);
    REQUIRE(track->start < track->stop && (track->stop - track->start) % track->width == 0);
    for (int64_t i = track->start; i < track->stop; i++) {
        REQUIRE(isfinite(((const double *)ase->keys.rows)[i]));
    }
}

static void check(const mp_ase *ase, size_t size) {
    for (size_t i = 0; i < ase->materials.count; i++) {
        const mp_ase_material *material = (const mp_ase_material *)ase->materials.rows + i;
        REQUIRE(material->owner >= -1 && material->owner < (int64_t)i);
        require_span(material->name, size);
        require_span(material->diffuse_map.bitmap, size);
        require_span(material->opacity_map.bitmap, size);
    }
    for (size_t i = 0; i < ase->objects.count; i++) {
        require_span(((const mp_ase_object *)ase->objects.rows)[i].name, size);
        require_span(((const mp_ase_object *)ase->objects.rows)[i].parent, size);
    }
    for (size_t i = 0; i < ase->meshes.count; i++) {
        check_mesh(ase, (const mp_ase_mesh *)ase->meshes.rows + i);
    }
    for (size_t i = 0; i < ase->tracks.count; i++) {
        check_track(ase, (const mp_ase_track *)ase->tracks.rows + i);
    }
}

mp_status fuzz_target(const mp_runtime *runtime, const uint8_t *bytes, size_t size) {
    mp_ase ase;
    mp_error error = {0};
    mp_status status = mp_ase_parse(runtime, &ase, (const char *)bytes, size, &error);
    if (status == MP_OK) {
        check(&ase, size);
    }
    mp_ase_free(&ase);
    return require_explained(status, &error);
}
