/* One primitive element of a <mesh>, as triangles. */
#include "core/parse/collada/reader.h"

#include <stdlib.h>

#include "core/base/limits.h"
#include "core/parse/triangulate/triangulate.h"

static mp_collada_ring *ring_at(const mp_collada_faces *faces, size_t index) {
    return (mp_collada_ring *)faces->lists.rings.rows + index;
}

static int32_t *corner_at(const mp_collada_faces *faces, size_t corner) {
    return (int32_t *)faces->lists.values.rows + corner * faces->stride;
}

/* Converts the rings' lengths from indices to corners, and checks that the vertex indices are in range. */
static void count_corners(mp_collada_reader *reader, mp_collada_faces *faces, size_t offset,
                          size_t vertices) {
    const mp_xml_element *primitive = faces->lists.element;
    for (size_t i = 0; mp_collada_ok(reader) && i < faces->lists.rings.count; i++) {
        if (ring_at(faces, i)->length % faces->stride) {
            mp_collada_fail(reader, MP_BAD_FORMAT, primitive,
                            "its inputs need %zu indices for each corner, and a <p> has some over",
                            faces->stride);
        }
        ring_at(faces, i)->length /= faces->stride;
    }
    faces->corners = mp_collada_ok(reader) ? faces->lists.values.count / faces->stride : 0;
    const uint32_t *indices = faces->corners ? (const uint32_t *)corner_at(faces, 0) + offset : NULL;
    size_t invalid = mp_collada_first_invalid(indices, faces->corners, faces->stride, vertices);
    if (invalid < faces->corners) {
        mp_collada_fail(reader, MP_BAD_FORMAT, primitive,
                        "vertex index %d is out of range: there are %zu positions",
                        corner_at(faces, invalid)[offset], vertices);
    }
}

static void check_count(mp_collada_reader *reader, const mp_xml_element *primitive, size_t found) {
    size_t declared = mp_collada_count(reader, primitive, "count", (int64_t)found);
    if (declared > found) {
        mp_collada_fail(reader, MP_BAD_FORMAT, primitive, "its count is %zu, but it holds %zu", declared,
                        found);
    } else if (declared < found) {
        mp_collada_warn(reader, primitive, "{} has a count of %zu, but holds %zu; all were read", declared,
                        found);
    }
}

static void take_rings_from_vcount(mp_collada_reader *reader, mp_collada_faces *faces) {
    const mp_xml_element *vcount = mp_xml_find(&reader->collada->xml, faces->lists.element, "vcount");
    mp_table sizes = {0};
    if (vcount) {
        mp_collada_scan_text(reader, &sizes, vcount, false);
    }
    faces->lists.rings.count = 0;
    mp_collada_ring *rings =
        sizes.count ? mp_collada_add(reader, &faces->lists.rings, sizes.count, sizeof *rings) : NULL;
    long long total = 0;
    bool any_negative = false;
    for (size_t i = 0; rings && i < sizes.count; i++) {
        int32_t size = ((const int32_t *)sizes.rows)[i];
        rings[i] = (mp_collada_ring){(uint32_t)size, false};
        total += size, any_negative |= size < 0;
    }
    if (any_negative || total != (long long)faces->corners) {
        mp_collada_fail(reader, MP_BAD_FORMAT, faces->lists.element,
                        "its <vcount> adds up to %lld corners, but <p> has %zu", total, faces->corners);
    }
    mp_table_free(&sizes);
}

static void allocate_triangles(mp_collada_reader *reader, mp_collada_faces *faces) {
    if (faces->count > MP_MAX_TRIANGLES) {
        mp_collada_fail(reader, MP_OVER_LIMIT, faces->lists.element,
                        "the number of triangles is past the limit of %d", MP_MAX_TRIANGLES);
    }
    faces->triangles = mp_collada_allocate(reader, 3 * faces->count, sizeof *faces->triangles);
}

/* Triangulates strips or fans. Exporters disagree on what their `count` counts, so it isn't checked. */
static void unroll(mp_collada_reader *reader, mp_collada_faces *faces, bool as_strips) {
    for (size_t i = 0; i < faces->lists.rings.count; i++) {
        faces->count += ring_at(faces, i)->length > 2 ? ring_at(faces, i)->length - 2 : 0;
    }
    allocate_triangles(reader, faces);
    int32_t *out = faces->triangles, first = 0;
    for (size_t i = 0; out && i < faces->lists.rings.count; first += (int32_t)ring_at(faces, i++)->length) {
        for (int32_t step = 0; step + 2 < (int32_t)ring_at(faces, i)->length; step++) {
            int32_t is_odd = as_strips & step;
            *out++ = as_strips ? first + step : first;
            *out++ = first + step + 1 + is_odd;
            *out++ = first + step + 2 - is_odd;
        }
    }
}

/* Drops rings with fewer than 3 corners. Dropping an outline drops its holes too. */
static void drop_short_rings(mp_collada_reader *reader, mp_collada_faces *faces) {
    size_t kept = 0, short_rings = 0, from = 0, to = 0;
    bool has_outline = false;
    for (size_t i = 0; i < faces->lists.rings.count; i++) {
        mp_collada_ring ring = *ring_at(faces, i);
        has_outline = ring.is_hole ? has_outline : ring.length >= 3;
        short_rings += ring.length < 3;
        if (has_outline && ring.length >= 3) {
            if (to < from) {
                memmove(corner_at(faces, to), corner_at(faces, from),
                        ring.length * faces->stride * sizeof(int32_t));
            }
            *ring_at(faces, kept++) = ring;
            faces->count += ring.is_hole ? ring.length + 2 : ring.length - 2;
            to += ring.length;
        }
        from += ring.length;
    }
    faces->lists.rings.count = kept, faces->corners = to;
    if (short_rings) {
        mp_collada_warn(reader, faces->lists.element,
                        "%zu polygon%s with fewer than 3 corners had to be left out", short_rings,
                        short_rings > 1 ? "s" : "");
    }
}

static void cut_polygons(mp_collada_reader *reader, mp_collada_faces *faces, size_t offset,
                         const float *positions) {
    size_t outlines = 0;
    for (size_t i = 0; i < faces->lists.rings.count; i++) {
        outlines += !ring_at(faces, i)->is_hole;
    }
    check_count(reader, faces->lists.element, outlines);
    drop_short_rings(reader, faces);
    size_t rings = faces->lists.rings.count;
    if (faces->count == rings) { /* all are triangles */
        return;
    }
    allocate_triangles(reader, faces);
    int32_t *vertices = mp_collada_allocate(reader, faces->corners, sizeof *vertices);
    int32_t *starts = mp_collada_allocate(reader, rings + 1, sizeof *starts);
    uint8_t *holes = mp_collada_allocate(reader, rings, sizeof *holes);
    if (vertices && starts && holes) {
        for (size_t i = 0; i < faces->corners; i++) {
            vertices[i] = corner_at(faces, i)[offset];
        }
        starts[0] = 0;
        for (size_t i = 0; i < rings; i++) {
            starts[i + 1] = starts[i] + (int32_t)ring_at(faces, i)->length;
            holes[i] = ring_at(faces, i)->is_hole;
        }
        reader->status = mp_triangulate_all(reader->runtime, faces->triangles,
                                            (mp_polygon){positions, vertices, starts, rings}, holes);
    }
    free(vertices);
    free(starts);
    free(holes);
}

void mp_collada_read_faces(mp_collada_reader *reader, mp_collada_faces *faces,
                           const mp_xml_element *primitive, size_t offset, mp_collada_array positions) {
    const mp_xml *xml = &reader->collada->xml;
    faces->lists = mp_collada_take_scan(reader, primitive);
    count_corners(reader, faces, offset, positions.rows);
    if (mp_xml_is(xml, primitive, "polylist")) {
        take_rings_from_vcount(reader, faces);
    }
    if (!mp_collada_ok(reader)) {
        return;
    }
    if (mp_xml_is(xml, primitive, "triangles")) {
        if (faces->corners % 3) {
            mp_collada_fail(reader, MP_BAD_FORMAT, primitive, "its %zu corners don't make whole triangles",
                            faces->corners);
        }
        faces->count = faces->corners / 3;
        check_count(reader, primitive, faces->count);
    } else if (mp_xml_is(xml, primitive, "tristrips") || mp_xml_is(xml, primitive, "trifans")) {
        unroll(reader, faces, mp_xml_is(xml, primitive, "tristrips"));
    } else {
        cut_polygons(reader, faces, offset, positions.values);
    }
}

uint32_t mp_collada_column(mp_collada_reader *reader, const mp_collada_faces *faces, size_t offset) {
    int32_t *column = mp_collada_allocate(reader, 3 * faces->count, sizeof *column);
    for (size_t i = 0; column && i < 3 * faces->count; i++) {
        column[i] = corner_at(faces, faces->triangles ? (size_t)faces->triangles[i] : i)[offset];
    }
    return mp_collada_add_array(reader, (mp_collada_array){column, faces->count, 3, .holds_indices = true});
}
