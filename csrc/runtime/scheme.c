/* From a point of the pad to the keys' weights. morphpose/schemes writes the tables. */
#include <math.h>

#include "core/weights/distance.h"
#include "runtime/internal.h"

static void read_pad(mp_pad *pad, mp_reader *reader) {
    pad->keys = mp_read_size(reader, "keys", UINT16_MAX);
    pad->padded = MP_KEY_PADDING * mp_chunks(pad->keys, MP_KEY_PADDING);
    pad->scale = mp_read_number(reader, "scale");
    pad->origin = mp_read_rows(reader, "origin", MP_FLOAT64, &pad->dims, 1);
    pad->axes = mp_read_rows(reader, "axes", MP_FLOAT64, &pad->rank, (double)pad->dims);
    pad->sites = mp_read(reader, "sites", MP_FLOAT64, (double)pad->dims * (double)pad->padded);
    pad->local = mp_read(reader, "local sites", MP_FLOAT64, (double)pad->rank * (double)pad->padded);
    mp_require(reader, pad->keys > 0, "keys");
}

static void read_radial(mp_radial_fit *fit, const mp_pad *pad, mp_reader *reader) {
    const double padded = (double)pad->padded, rank = (double)pad->rank;
    fit->kernel = (mp_kernel)mp_read_size(reader, "kernel", MP_MULTIQUADRIC);
    fit->sharpness = mp_read_number(reader, "sharpness");
    fit->centers = mp_read(reader, "centres", MP_FLOAT64, rank * padded);
    fit->panels = mp_read(reader, "panels", MP_FLOAT64, ((double)pad->keys + 1 + rank) * padded);
}

static void read_guards(mp_band_fit *fit, const mp_pad *pad, mp_reader *reader) {
    fit->guard_count = mp_read_size(reader, "guards", pad->keys);
    fit->guards = mp_read(reader, "guards", MP_FLOAT64,
                          (double)fit->guard_count * (double)pad->rank * (double)pad->padded);
}

static void read_triangulation(mp_triangulation *mesh, const mp_pad *pad, mp_reader *reader) {
    const double rank = (double)pad->rank;
    size_t cells;
    mesh->corners = mp_read_indices(reader, "corners", &mesh->count, pad->rank + 1, 0, pad->keys);
    mesh->neighbors =
        mp_read_exact_indices(reader, "neighbours", mesh->count * (pad->rank + 1), -1, mesh->count);
    mesh->hull = mp_read_indices(reader, "hull", &mesh->hull_count, 1, 0, pad->keys);
    mesh->gradients = mp_read(reader, "gradients", MP_FLOAT64, (double)mesh->count * rank * rank);
    mesh->centers = mp_read(reader, "circumcentres", MP_FLOAT64, (double)mesh->count * rank);
    mesh->starts = mp_read_indices(reader, "grid cells", &cells, 1, 0, mesh->count);
    mesh->side = mp_read_size(reader, "grid side", cells);
    mesh->grid = mp_read(reader, "grid", MP_FLOAT64, 2 * rank);
    mp_require(reader, rank > 0 && cells > 0 && pow((double)mesh->side, rank) == (double)cells, "grid");
}

static bool all_below(const uint16_t *indices, size_t count, size_t end) {
    bool are_below = indices != NULL;
    for (size_t i = 0; are_below && i < count; i++) {
        are_below = indices[i] < end;
    }
    return are_below;
}

static void read_samples(mp_samples *samples, const mp_pad *pad, mp_reader *reader) {
    size_t count, entries;
    samples->positions = mp_read_rows(reader, "positions", MP_FLOAT32, &count, 2);
    samples->triangles = mp_read_rows(reader, "triangles", MP_UINT16, &samples->triangle_count, 3);
    samples->starts = mp_read_starts(reader, "sample starts", count, &entries);
    samples->keys = mp_read(reader, "sampled keys", MP_UINT16, (double)entries);
    samples->weights = mp_read(reader, "sampled weights", MP_FLOAT32, (double)entries);
    mp_require(reader, all_below(samples->triangles, 3 * samples->triangle_count, count), "triangles");
    mp_require(reader, all_below(samples->keys, entries, pad->keys), "sampled keys");
}

void mp_read_scheme(mp_space *space, mp_reader *reader) {
    mp_fitted_scheme *scheme = &space->scheme;
    const mp_scheme_kind kind = scheme->kind = (mp_scheme_kind)mp_read_size(reader, "scheme", MP_SAMPLED);
    const mp_pad *pad = &scheme->pad;
    read_pad(&scheme->pad, reader);
    scheme->smooths = mp_read_size(reader, "smoothing", 1);
    space->sizes.keys = pad->keys, space->sizes.dims = pad->dims;
    const bool needs_plane = kind == MP_POLAR_BANDS || kind == MP_NATURAL_NEIGHBORS || kind == MP_SAMPLED;
    mp_require(reader, !needs_plane || pad->rank == 2, "axes");
    if (kind == MP_INVERSE_DISTANCE) {
        scheme->power = mp_read_number(reader, "power");
    }
    if (kind == MP_BANDS || kind == MP_POLAR_BANDS || kind == MP_LOCAL_FIELD) {
        read_guards(&scheme->bands, pad, reader);
    }
    if (kind == MP_POLAR_BANDS) {
        scheme->bands.polar = mp_read(reader, "polar sites", MP_FLOAT64, 2 * (double)pad->padded);
        scheme->bands.angle_weight = mp_read_number(reader, "angle weight");
    }
    if (kind == MP_RADIAL || kind == MP_LOCAL_FIELD) {
        read_radial(&scheme->bands.field, pad, reader);
    }
    if (kind == MP_BARYCENTRIC || kind == MP_NATURAL_NEIGHBORS) {
        read_triangulation(&scheme->mesh, pad, reader);
    }
    if (kind == MP_SAMPLED) {
        read_samples(&scheme->samples, pad, reader);
    }
}

static mp_scheme band_scheme(const mp_fitted_scheme *fitted, const mp_band_kernels *kernels) {
    const mp_pad *pad = &fitted->pad;
    const size_t candidates = mp_min_size(pad->keys, 2 * pad->rank * pad->rank);
    mp_scheme scheme = {fitted->kind == MP_POLAR_BANDS ? kernels->polar : kernels->cartesian, &fitted->bands,
                        .scratch_per_block = mp_band_scratch(pad),
                        .cost = 8 * pad->padded * pad->rank * (fitted->bands.guard_count + candidates)};
    if (fitted->kind == MP_LOCAL_FIELD) {
        scheme.weigh = kernels->local_field;
        scheme.scratch_per_point = pad->padded;
        scheme.cost += pad->padded * pad->keys;
    }
    return scheme;
}

mp_scheme mp_scheme_of(const mp_fitted_scheme *fitted, mp_simd simd) {
    const size_t padded = fitted->pad.padded, square = fitted->pad.rank * fitted->pad.rank;
    const mp_distance_kernels *distance = MP_SIMD_SELECT(mp_distance, simd);
    switch (fitted->kind) {
    case MP_INVERSE_DISTANCE:
        return (mp_scheme){distance->inverse, &fitted->power, .cost = 16 * padded};
    case MP_NEAREST:
        return (mp_scheme){distance->nearest, NULL, .cost = 16 * padded};
    case MP_RADIAL:
        return (mp_scheme){MP_SIMD_SELECT(mp_radial, simd)->weigh, &fitted->bands.field, padded,
                           .cost = padded * (fitted->pad.keys + 16), .smooths = fitted->smooths};
    case MP_BARYCENTRIC:
    case MP_NATURAL_NEIGHBORS:
        return (mp_scheme){fitted->kind == MP_BARYCENTRIC ? mp_weigh_barycentric : mp_weigh_natural_neighbors,
                           &fitted->mesh,
                           .scratch_per_block = mp_simplex_scratch(&fitted->pad, &fitted->mesh),
                           .cost = 16 * square * (square + fitted->mesh.hull_count)};
    case MP_SAMPLED:
        return (mp_scheme){mp_weigh_samples, &fitted->samples, .cost = 16 * fitted->samples.triangle_count,
                           .smooths = true};
    default:
        return band_scheme(fitted, MP_SIMD_SELECT(mp_band, simd));
    }
}

void mp_prepare_scheme(mp_player *player) {
    const mp_space *space = player->space;
    player->scheme = mp_scheme_of(&space->scheme, player->simd);
    const size_t scratch = mp_weigh_scratch(&space->scheme.pad, &player->scheme, 1);
    player->weighing = mp_allocate(&player->arena, (double)scratch, sizeof(double));
}

bool mp_weigh_keys(mp_player *player, double *weights, const double *point) {
    return player->weighing && mp_weigh_block(player->simd, weights, &player->space->scheme.pad,
                                              &player->scheme, point, 1, player->weighing);
}

/* The space's scheme must be MP_BARYCENTRIC, whose mean of the sites is the nearest point of their hull. */
void mp_read_easing(mp_space *space, mp_reader *reader) {
    const double dims = (double)space->sizes.dims;
    space->easing.axes = mp_read(reader, "axes", MP_FLOAT64, dims * dims);
    space->easing.margins = mp_read(reader, "margins", MP_FLOAT64, dims);
}

void mp_ease_cursor(mp_player *player, double *point) {
    const mp_easing *easing = &player->space->easing;
    const mp_pad *pad = &player->space->scheme.pad;
    if (!easing->axes || !mp_weigh_keys(player, player->weights, point)) {
        return;
    }
    /* The axes are perpendicular, so a move along one leaves the excess along the others as it was. */
    for (size_t i = 0; i < pad->dims; i++) {
        const double *axis = easing->axes + i * pad->dims;
        double excess = 0;
        for (size_t d = 0; d < pad->dims; d++) {
            double nearest = 0;
            for (size_t key = 0; key < pad->keys; key++) {
                nearest += player->weights[key] * pad->sites[d * pad->padded + key];
            }
            excess += axis[d] * (point[d] - nearest) / easing->margins[i];
        }
        const double beyond = fmax(fabs(excess) - 1, 0);
        for (size_t d = 0; d < pad->dims; d++) {
            point[d] -= copysign(beyond - tanh(beyond), excess) * easing->margins[i] * axis[d];
        }
    }
}
