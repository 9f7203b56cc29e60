/* Which corner of which face each *MESH_VERTEXNORMAL belongs to. */
#include <stdlib.h>
#include <string.h>

#include "core/parse/ase/reader.h"

/* 3ds Max writes each face's normal and then its corners' normals. A mirrored object has them in another
 * order, so they are matched by vertex index where possible. */
static void match_by_face(int32_t *corners, const int32_t *faces, size_t face_count,
                          const mp_ase_normal_owner *owners, size_t count) {
    for (size_t normal = 0; normal < count; normal++) {
        size_t face = (size_t)owners[normal].face, chosen = 3;
        for (size_t corner = 3; face < face_count && corner-- > 0;) {
            bool taken = corners[3 * face + corner] >= 0;
            bool chosen_matches = chosen < 3 && faces[3 * face + chosen] == owners[normal].vertex;
            if (!taken && (!chosen_matches || faces[3 * face + corner] == owners[normal].vertex)) {
                chosen = corner;
            }
        }
        if (chosen < 3) {
            corners[3 * face + chosen] = (int32_t)normal;
        }
    }
}

/* Other exporters list one normal for each vertex. Returns false if out of memory. */
static bool match_by_vertex(int32_t *corners, const int32_t *faces, size_t face_count,
                            const mp_ase_normal_owner *owners, size_t count, size_t vertex_count) {
    int32_t *normals = malloc(vertex_count * sizeof *normals);
    if (!normals) {
        return false;
    }
    memset(normals, -1, vertex_count * sizeof *normals);
    for (size_t normal = 0; normal < count; normal++) {
        if ((size_t)owners[normal].vertex < vertex_count) {
            normals[owners[normal].vertex] = (int32_t)normal;
        }
    }
    for (size_t corner = 0; corner < 3 * face_count; corner++) {
        corners[corner] = normals[faces[corner]];
    }
    free(normals);
    return true;
}

void mp_ase_match_normals(mp_ase_reader *reader) {
    mp_text *text = &reader->text;
    mp_table *table = &reader->ase->lists[MP_ASE_NORMAL_FACES];
    size_t face_count = (size_t)mp_ase_row_count(reader, MP_ASE_FACES), count = reader->normal_owners.count;
    if (text->status != MP_OK || !face_count || !count) {
        return;
    }
    int32_t *corners = mp_text_add(text, table, face_count, 3 * sizeof *corners);
    if (!corners) {
        return;
    }
    memset(corners, -1, face_count * 3 * sizeof *corners);
    const int32_t *faces = reader->ase->lists[MP_ASE_FACES].rows;
    faces += 3 * mp_ase_current_mesh(reader)->starts[MP_ASE_FACES];
    const mp_ase_normal_owner *owners = reader->normal_owners.rows;
    size_t vertex_count = (size_t)mp_ase_row_count(reader, MP_ASE_POSITIONS);
    if (!reader->mesh.normals_by_vertex) {
        match_by_face(corners, faces, face_count, owners, count);
    } else if (!match_by_vertex(corners, faces, face_count, owners, count, vertex_count)) {
        mp_text_fail(text, MP_NO_MEMORY, "out of memory");
    }
    for (size_t corner = 0; corner < 3 * face_count; corner++) {
        if (corners[corner] < 0) {
            mp_text_note(text, "*MESH_NORMALS doesn't cover every face, so normals are computed instead");
            table->count -= face_count;
            return;
        }
    }
}
