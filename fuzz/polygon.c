/* Three bytes make a corner: x, y and flags. On so coarse a grid, corners often coincide or are collinear. */
#include <float.h>
#include <math.h>

#include "core/parse/triangulate/triangulate.h"
#include "target.h"

enum { MOST_CORNERS = 512, NEW_RING = 0x01, EXTREME_POSITION = 0x80 };

mp_status fuzz_target(const mp_runtime *runtime, const uint8_t *bytes, size_t size) {
    static const float extremes[] = {NAN, INFINITY, FLT_MAX, -FLT_MAX, FLT_TRUE_MIN, 1e-7F, 1, 300};
    float positions[MOST_CORNERS][3];
    int32_t vertices[MOST_CORNERS], starts[MOST_CORNERS] = {0};
    int32_t count = (int32_t)mp_min_size(size / 3, MOST_CORNERS);
    size_t rings = 1;
    if (count < 3) {
        return MP_OK;
    }
    for (int32_t corner = 0; corner < count; corner++, bytes += 3) {
        positions[corner][0] = bytes[0];
        positions[corner][1] = bytes[1];
        positions[corner][2] = 0;
        if (bytes[2] & EXTREME_POSITION) {
            positions[corner][(bytes[2] >> 4 & 7) % 3] += extremes[bytes[2] >> 1 & 7];
        }
        vertices[corner] = corner;
        if ((bytes[2] & NEW_RING) && corner - starts[rings - 1] >= 3 && count - corner >= 3) {
            starts[rings++] = corner;
        }
    }
    starts[rings] = count;
    mp_polygon polygon = {&positions[0][0], vertices, starts, rings};
    size_t corners = 3 * mp_triangle_count(&polygon);
    int32_t *triangles = malloc(corners * sizeof *triangles);
    mp_status status = triangles ? mp_triangulate_polygon(runtime, triangles, &polygon) : MP_NO_MEMORY;
    if (status == MP_OK) {
        require_indices(triangles, corners, 0, count);
    }
    free(triangles);
    return status;
}
