#include "core/interp/radial.h"

#include "core/interp/lanes.h"

/* A tile of the product is two vectors of keys for as many points as leave a few registers free. */
enum { TILE_POINTS = MP_VECTOR_BYTES == 64 ? 12 : 6, TILE_KEYS = 2 * MP_F64_LANES };

static inline mp_f64v kernel_at(mp_kernel kernel, mp_f64v squared) {
    switch (kernel) {
    case MP_THIN_PLATE:
        for (int lane = 0; lane < MP_F64_LANES; lane++) {
            squared[lane] *= squared[lane] > 0 ? 0.5 * log(squared[lane]) : 0;
        }
        return squared;
    case MP_CUBIC_KERNEL:
        return squared * mp_f64v_sqrt(squared);
    case MP_GAUSSIAN:
        for (int lane = 0; lane < MP_F64_LANES; lane++) {
            squared[lane] = exp(-squared[lane]);
        }
        return squared;
    case MP_MULTIQUADRIC:
        return -mp_f64v_sqrt(1 + squared);
    default:
        return -mp_f64v_sqrt(squared);
    }
}

static void fill_terms(double *terms, const mp_pad *pad, const mp_radial_fit *fit, const double *point) {
    const mp_kernel kernel = fit->kernel;
    const double stretch = fit->sharpness * fit->sharpness;
    for (size_t k = 0; k < pad->keys; k += MP_F64_LANES) {
        mp_f64v_store(terms + k, kernel_at(kernel, stretch * mp_squared_distances(pad, point, k)));
    }
    terms[pad->keys] = 1;
    for (size_t r = 0; r < pad->rank; r++) {
        terms[pad->keys + 1 + r] = point[r];
    }
}

MP_SPECIALISED void multiply_tile(double *weights, const mp_pad *pad, const double *terms,
                                  const double *panel, size_t points) {
    const size_t stride = mp_radial_scratch(pad), count = pad->keys + 1 + pad->rank;
    mp_f64v low[TILE_POINTS], high[TILE_POINTS];
#pragma GCC unroll 12
    for (size_t i = 0; i < points; i++) {
        low[i] = high[i] = (mp_f64v){0};
    }
    for (size_t t = 0; t < count; t++, panel += MP_KEY_PADDING) {
        mp_f64v left = mp_f64v_load(panel), right = mp_f64v_load(panel + MP_F64_LANES);
#pragma GCC unroll 12
        for (size_t i = 0; i < points; i++) {
            mp_f64v term = mp_f64v_splat(terms[i * stride + t]);
            low[i] += term * left;
            high[i] += term * right;
        }
    }
#pragma GCC unroll 12
    for (size_t i = 0; i < points; i++) {
        mp_f64v_store(weights + i * pad->padded, low[i]);
        mp_f64v_store(weights + i * pad->padded + MP_F64_LANES, high[i]);
    }
}

static void weigh(const mp_block *block, const void *radial) {
    const mp_radial_fit *fit = radial;
    mp_pad pad = *block->pad;
    pad.local = fit->centers;
    const size_t stride = mp_radial_scratch(&pad);
    for (size_t i = 0; i < block->count; i++) {
        fill_terms(block->scratch + i * stride, &pad, fit, block->points + i * pad.rank);
    }
    for (size_t k = 0; k < pad.keys; k += TILE_KEYS) {
        size_t column = k % MP_KEY_PADDING, i = 0;
        const double *panel = fit->panels + (k - column) * (pad.keys + 1 + pad.rank) + column;
        for (; i + TILE_POINTS <= block->count; i += TILE_POINTS) {
            multiply_tile(block->weights + i * pad.padded + k, &pad, block->scratch + i * stride, panel,
                          TILE_POINTS);
        }
        for (; i < block->count; i++) {
            multiply_tile(block->weights + i * pad.padded + k, &pad, block->scratch + i * stride, panel, 1);
        }
    }
}

const mp_radial_kernels MP_SIMD_NAME(mp_radial) = {weigh};
