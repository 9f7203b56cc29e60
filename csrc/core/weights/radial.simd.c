/* Points are taken in strips. The kernel is evaluated at each centre for a strip, and the result is
 * multiplied by the fit's matrix, tile by tile. */
#include "core/weights/radial.h"

#include "core/weights/elementary.h"
#include "core/weights/fused.h"
#include "core/weights/lanes.h"

/* A tile is two vectors of keys for as many points as leave a few registers free. */
enum { TILE_POINTS = MP_VECTOR_BYTES == 64 ? 12 : 6, TILE_KEYS = 2 * MP_F64_LANES };

/* The matrix for this many keys stays in a fast cache, so a strip need be only one tile high. */
enum { FEW_KEYS = 64 };

/* A point is remote if its squared distance from the origin exceeds this times the pad's dimensions. For a
 * key, that ratio is at most 4. */
static const double REMOTE = 64;

/* The next strip's squared distances. Their roots are almost free if interleaved with multiplications. */
typedef struct {
    double *next, *end;
} pending_roots;

static inline void take_root(pending_roots *roots) {
    mp_f64v_store(roots->next, mp_f64v_sqrt(mp_f64v_load(roots->next)));
    roots->next += MP_F64_LANES;
}

/* The kernel's value at a squared distance. The linear kernel's square root is taken later, by take_root. */
MP_SPECIALISED mp_f64v kernel_at(mp_kernel kernel, double stretch, mp_f64v squared) {
    switch (kernel) {
    case MP_THIN_PLATE:
        return -0.5 * squared * mp_f64v_log(squared);
    case MP_CUBIC_KERNEL:
        return -squared * mp_f64v_sqrt(squared);
    case MP_GAUSSIAN:
        return -mp_f64v_exp(-stretch * squared);
    case MP_MULTIQUADRIC:
        return mp_f64v_sqrt(1 + stretch * squared);
    default:
        return squared;
    }
}

/* The length of a row of terms: the number of keys, rounded up to whole tiles. */
static inline size_t row_length(const mp_pad *pad) {
    return TILE_KEYS * mp_chunks(pad->keys, TILE_KEYS);
}

/* Far from the keys, kernels that grow faster than the distance would cancel catastrophically. The matrix
 * ignores any part of a term that is linear in the centre, so this returns the term without that part.
 * `remoteness` is |point|^2, `center_square` is |centre|^2, and `along` is their dot product. */
static double remote_term(mp_kernel kernel, double remoteness, double center_square, double along) {
    double excess =
        (center_square - 2 * along) / remoteness; /* squared distance = remoteness * (1 + excess) */
    if (kernel == MP_THIN_PLATE) {
        return -0.5 *
               (center_square * (log(remoteness) + 1) + remoteness * ((1 + excess) * log1p(excess) - excess));
    }
    double longer = excess / (1 + sqrt(1 + excess));
    return -sqrt(remoteness) * (1.5 * center_square + remoteness * longer * longer * (1.5 + longer));
}

static void replace_remote_terms(const mp_block *strip, mp_kernel kernel) {
    const mp_pad *centers = strip->pad;
    for (size_t i = 0; i < strip->count; i++) {
        const double *point = strip->points + i * centers->rank;
        double remoteness = 0;
        for (size_t r = 0; r < centers->rank; r++) {
            remoteness += point[r] * point[r];
        }
        for (size_t k = 0; remoteness > REMOTE * (double)centers->dims && k < centers->keys; k++) {
            double center_square = 0, along = 0;
            for (size_t r = 0; r < centers->rank; r++) {
                double coordinate = centers->local[r * centers->padded + k];
                center_square += coordinate * coordinate, along += coordinate * point[r];
            }
            strip->scratch[i * row_length(centers) + k] =
                remote_term(kernel, remoteness, center_square, along);
        }
    }
}

MP_SPECIALISED pending_roots fill_terms(const mp_block *strip, mp_kernel kernel, double stretch) {
    const size_t length = row_length(strip->pad);
    for (size_t i = 0; i < strip->count; i++) {
        const double *point = strip->points + i * strip->pad->rank;
        double *terms = strip->scratch + i * length;
        for (size_t k = 0; k < length; k += TILE_KEYS) {
            mp_f64v left = mp_squared_distances(strip->pad, point, k);
            mp_f64v right = mp_squared_distances(strip->pad, point, k + MP_F64_LANES);
            mp_f64v_store(terms + k, kernel_at(kernel, stretch, left));
            mp_f64v_store(terms + k + MP_F64_LANES, kernel_at(kernel, stretch, right));
        }
    }
    if (kernel == MP_THIN_PLATE || kernel == MP_CUBIC_KERNEL) {
        replace_remote_terms(strip, kernel);
    }
    return (pending_roots){strip->scratch,
                           strip->scratch + (kernel == MP_LINEAR_KERNEL ? strip->count * length : 0)};
}

/* Adds a row of the panel, times one term for each point. The points' terms are `stride` apart. */
MP_SPECIALISED void accumulate(mp_f64v sums[][2], const double *row, const double *terms, size_t stride,
                               size_t points) {
    const mp_f64v left = mp_f64v_load(row), right = mp_f64v_load(row + MP_F64_LANES);
#pragma GCC unroll 12
    for (size_t i = 0; i < points; i++) {
        mp_f64v term = mp_f64v_splat(terms[i * stride]);
        sums[i][0] = mp_f64v_fma(term, left, sums[i][0]);
        sums[i][1] = mp_f64v_fma(term, right, sums[i][1]);
    }
}

/* Computes one tile of weights: the keys from `key` on, at `points` points from `first` on. */
MP_SPECIALISED void multiply_tile(const mp_block *strip, const double *panel, size_t first, size_t key,
                                  size_t points, pending_roots *roots) {
    const size_t keys = strip->pad->keys, rank = strip->pad->rank, length = row_length(strip->pad);
    const double *terms = strip->scratch + first * length, *plane = panel + keys * MP_KEY_PADDING;
    mp_f64v sums[TILE_POINTS][2];
#pragma GCC unroll 12
    for (size_t i = 0; i < points; i++) {
        sums[i][0] = mp_f64v_load(plane), sums[i][1] = mp_f64v_load(plane + MP_F64_LANES);
    }
    for (size_t r = 0; r < rank; r++) {
        accumulate(sums, plane + (1 + r) * MP_KEY_PADDING, strip->points + first * rank + r, rank, points);
    }
    size_t t = 0;
    for (; t + 1 < keys && roots->next < roots->end; t += 2) {
        take_root(roots);
        accumulate(sums, panel + t * MP_KEY_PADDING, terms + t, length, points);
        accumulate(sums, panel + (t + 1) * MP_KEY_PADDING, terms + t + 1, length, points);
    }
    for (; t < keys; t++) {
        accumulate(sums, panel + t * MP_KEY_PADDING, terms + t, length, points);
    }
#pragma GCC unroll 12
    for (size_t i = 0; i < points; i++) {
        double *weights = strip->weights + (first + i) * strip->pad->padded + key;
        mp_f64v_store(weights, sums[i][0]);
        mp_f64v_store(weights + MP_F64_LANES, sums[i][1]);
    }
}

/* Computes a strip's weights, and takes all the pending square roots meanwhile. */
MP_SPECIALISED void multiply(const mp_block *strip, const double *panels, pending_roots roots) {
    const mp_pad *pad = strip->pad;
    for (size_t key = 0; key < pad->keys; key += TILE_KEYS) {
        size_t column = key % MP_KEY_PADDING, i = 0;
        const double *panel = panels + (key - column) * (pad->keys + 1 + pad->rank) + column;
        for (; i + TILE_POINTS <= strip->count; i += TILE_POINTS) {
            multiply_tile(strip, panel, i, key, TILE_POINTS, &roots);
        }
        for (; i < strip->count; i++) {
            multiply_tile(strip, panel, i, key, 1, &roots);
        }
    }
    while (roots.next < roots.end) {
        take_root(&roots);
    }
}

/* Each round fills one strip's terms and multiplies the previous strip's, in two alternating buffers. */
MP_SPECIALISED void weigh_points(const mp_block *block, const mp_radial_fit *fit, mp_kernel kernel,
                                 size_t rank) {
    const mp_pad centers = {block->pad->keys, block->pad->padded, block->pad->dims, rank,
                            .local = fit->centers};
    const size_t height = centers.keys <= FEW_KEYS ? TILE_POINTS : block->count;
    mp_block strip = {.pad = &centers};
    for (size_t round = 0, first = 0; round == 0 || strip.count; round++, first += strip.count) {
        mp_block next = {&centers, mp_min_size(height, block->count - first), block->points + first * rank,
                         block->weights + first * centers.padded,
                         block->scratch + mp_min_size(round % 2 * height, first) * row_length(&centers)};
        multiply(&strip, fit->panels, fill_terms(&next, kernel, fit->sharpness * fit->sharpness));
        strip = next;
    }
}

static void weigh(const mp_block *block, const void *radial) {
    const mp_radial_fit *fit = radial;
    if (fit->kernel == MP_LINEAR_KERNEL && block->pad->rank == 2) {
        weigh_points(block, fit, MP_LINEAR_KERNEL, 2);
    } else {
        weigh_points(block, fit, fit->kernel, block->pad->rank);
    }
}

const mp_radial_kernels MP_SIMD_NAME(mp_radial) = {weigh};
