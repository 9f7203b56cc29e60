#include "core/mesh/normal_changes.h"

#include "core/base/triples.h"

/* In single precision, the normal of a face whose width over length is below this is rounding noise. */
static const float THINNEST_FACE = 1e-6f;
/* A sum of normals that is shorter than this has cancelled out. */
static const float CANCELLED = 1e-5f;
static const float PI = 3.14159265f;
/* Formula 4.4.49 of Abramowitz and Stegun, for slopes from -1 to 1. Angles are measured from a diagonal. */
static const float ARCTANGENT[] = {1,
                                   -0.3333314528f,
                                   0.1999355085f,
                                   -0.1420889944f,
                                   0.1065626393f,
                                   -0.0752896400f,
                                   0.0429096138f,
                                   -0.0161657367f,
                                   0.0028662257f};

enum { FACES_PER_RUN = 64 };

static inline mp_f32v magnitude(mp_f32v value) {
    return (mp_f32v)((mp_i32v)value & INT32_MAX);
}

static inline mp_f32v largest(mp_triple a) {
    return mp_f32v_max(mp_f32v_max(magnitude(a.x), magnitude(a.y)), magnitude(a.z));
}

static inline mp_triple only_where(mp_i32v mask, mp_triple a) {
    return (mp_triple){(mp_f32v)(mask & (mp_i32v)a.x), (mp_f32v)(mask & (mp_i32v)a.y),
                       (mp_f32v)(mask & (mp_i32v)a.z)};
}

/* The position of one corner of each lane's face. `rows` is (vertices, 4). */
static inline mp_triple corner_of(const float *rows, const int32_t *faces, size_t corner) {
    mp_f32v quads[4];
    for (size_t lane = 0; lane < 4; lane++) {
        const float *addresses[MP_F32_LANES / 4];
        for (size_t quad = 0; quad < MP_F32_LANES / 4; quad++) {
            addresses[quad] = rows + 4 * (size_t)faces[3 * (4 * quad + lane) + corner];
        }
        quads[lane] = mp_f32v_load_quads(addresses);
    }
    mp_f32v_transpose_quads(quads);
    return (mp_triple){quads[0], quads[1], quads[2]};
}

/* Adds FACES_PER_RUN faces' normals to `sums`. Each stage covers them all, to hide division's latency. */
static void add_faces(float *sums, const float *rows, const int32_t *faces) {
    enum { VECTORS = FACES_PER_RUN / MP_F32_LANES };
    mp_triple firsts[VECTORS], seconds[VECTORS], normals[VECTORS];
    mp_f32v slopes[2 * VECTORS], sides[2 * VECTORS], angles[2 * VECTORS];
    for (size_t i = 0; i < VECTORS; i++) {
        const int32_t *lane_faces = faces + 3 * i * MP_F32_LANES;
        mp_triple origin = corner_of(rows, lane_faces, 0);
        mp_triple first = mp_triple_sub(corner_of(rows, lane_faces, 1), origin),
                  second = mp_triple_sub(corner_of(rows, lane_faces, 2), origin);
        mp_f32v shrink =
            1 / mp_f32v_max(largest(first), largest(second)); /* or fourth powers would overflow */
        firsts[i] = mp_triple_scale(first, shrink);
        seconds[i] = mp_triple_scale(second, shrink);
    }
    for (size_t i = 0; i < VECTORS; i++) {
        mp_triple normal = mp_triple_cross(firsts[i], seconds[i]);
        mp_f32v length = mp_f32v_sqrt(mp_triple_dot(normal, normal));
        normals[i] = only_where(length > THINNEST_FACE, mp_triple_scale(normal, 1 / length));
        sides[i] = mp_triple_dot(firsts[i], seconds[i]);
        sides[VECTORS + i] = mp_triple_dot(firsts[i], firsts[i]) - sides[i];
        for (size_t at = i; at < 2 * (size_t)VECTORS; at += VECTORS) {
            slopes[at] = mp_f32v_max((length - magnitude(sides[at])) / (length + magnitude(sides[at])),
                                     mp_f32v_splat(-1));
        }
    }
    for (size_t at = 0; at < 2 * (size_t)VECTORS; at++) {
        mp_f32v acute = PI / 4 + slopes[at] * mp_f32v_polynomial(ARCTANGENT, 9, slopes[at] * slopes[at]);
        angles[at] = mp_f32v_select(sides[at] < 0, PI - acute, acute);
    }
    for (size_t i = 0; i < VECTORS; i++) {
        mp_triple weighted[3] = {mp_triple_scale(normals[i], angles[i]),
                                 mp_triple_scale(normals[i], angles[VECTORS + i]),
                                 mp_triple_scale(normals[i], PI - angles[i] - angles[VECTORS + i])};
        mp_add_at_corners(sums, faces + 3 * i * MP_F32_LANES, weighted);
    }
}

/* Normalises `rows` (count, 4) in place. A row's fourth float becomes 1 if it has a direction, or else 0. */
static void make_rows_unit(float *rows, size_t count) {
    for (size_t first = 0; first < 4 * count; first += 4 * (size_t)MP_F32_LANES) {
        mp_f32v unused;
        mp_triple sum = mp_load_rows(rows + first, &unused);
        mp_f32v length = mp_f32v_sqrt(mp_triple_dot(sum, sum));
        mp_store_rows(rows + first, only_where(length > CANCELLED, mp_triple_scale(sum, 1 / length)),
                      mp_f32v_select(length > CANCELLED, mp_f32v_splat(1), (mp_f32v){0}));
    }
}

static inline mp_f32x4 load_xyz(const float *from) {
    return (mp_f32x4){from[0], from[1], from[2], 0};
}

static void changes(float *out, const mp_clustered_mesh *mesh, const float *points, float *scratch) {
    size_t count = mesh->vertices, whole = mesh->face_count - mesh->face_count % FACES_PER_RUN;
    float *sums = scratch, *rows = scratch + 4 * count;
    if (!count) {
        return;
    }
    for (size_t vertex = 0; vertex < count; vertex++) {
        mp_f32x4_store(rows + 4 * vertex, load_xyz(points + 3 * vertex));
    }
    memset(sums, 0, 4 * count * sizeof *sums);
    for (size_t face = 0; face < whole; face += FACES_PER_RUN) {
        add_faces(sums, rows, mesh->faces + 3 * face);
    }
    int32_t last[3 * FACES_PER_RUN] = {0};
    memcpy(last, mesh->faces + 3 * whole, 3 * (mesh->face_count - whole) * sizeof *last);
    add_faces(sums, rows, last);

    memset(rows, 0, (4 * count + MP_NORMAL_SCRATCH_PADDING) * sizeof *rows);
    for (size_t vertex = 0; vertex < count; vertex++) {
        float *shared = rows + 4 * (size_t)mesh->clusters[vertex];
        mp_f32x4_store(shared, mp_f32x4_load(shared) + mp_f32x4_load(sums + 4 * vertex));
    }
    make_rows_unit(rows, count);
    for (size_t vertex = 0; vertex < count; vertex++) {
        const float *shared = rows + 4 * (size_t)mesh->clusters[vertex];
        mp_f32x4_store_xyz(out + 3 * vertex,
                           mp_f32x4_load(shared) - shared[3] * load_xyz(mesh->before + 3 * vertex));
    }
}

static void make_unit(float *vectors, size_t count, int up) {
    enum { RUN = 256 };
    float rows[4 * RUN] = {0};
    mp_f32x4 fallback = {0};
    fallback[up] = 1;
    for (size_t first = 0; first < count; first += RUN) {
        size_t size = mp_min_size(count - first, RUN);
        for (size_t i = 0; i < size; i++) {
            mp_f32x4_store(rows + 4 * i, load_xyz(vectors + 3 * (first + i)));
        }
        make_rows_unit(rows, size);
        for (size_t i = 0; i < size; i++) {
            mp_f32x4_store_xyz(vectors + 3 * (first + i),
                               rows[4 * i + 3] != 0 ? mp_f32x4_load(rows + 4 * i) : fallback);
        }
    }
}

const mp_normal_kernels MP_SIMD_NAME(mp_normal_kernel) = {changes, make_unit};
