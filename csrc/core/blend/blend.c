/* Blending one pose, and the table of rotation methods. */
#include <math.h>
#include <string.h>

#include "core/blend/mix.h"

/* A sum of weights counts as exactly 1 if it differs by at most this fraction of their absolute sum. */
static const double ROUNDING = 1e-13;

double mp_total_weight(const double *weights, size_t keys) {
    double total = 0, size = 0;
    for (size_t key = 0; key < keys; key++) {
        total += weights[key];
        size += fabs(weights[key]);
    }
    return fabs(total - 1) <= ROUNDING * size ? 1 : total;
}

static mp_mix mix_of(mp_term *terms, const double *weights, size_t keys) {
    mp_mix mix = {
        .terms = terms, .heaviest = mp_heaviest(weights, keys), .total = mp_total_weight(weights, keys)};
    double largest = 0;
    for (size_t key = 0; key < keys; key++) {
        double weight = weights[key];
        terms[mix.count] = (mp_term){.key = key, .weight = weight};
        mix.count += weight != 0;
        largest = fabs(weight) > largest ? fabs(weight) : largest;
    }
    for (size_t i = 0; i < mix.count; i++) {
        terms[i].relative_weight = terms[i].weight / largest;
    }
    return mix;
}

static void matrix_mean(double *out, const mp_key_poses *keys, const mp_mix *mix, const mp_mixer *mixer) {
    mixer->kernels->matrix_mean(out, keys, mix);
}

static void nlerp(double *out, const mp_key_poses *keys, const mp_mix *mix, const mp_mixer *mixer) {
    mixer->kernels->nlerp(out, keys, mix);
}

static void geodesic_mean(double *out, const mp_key_poses *keys, const mp_mix *mix, const mp_mixer *mixer) {
    matrix_mean(out, keys, mix, mixer);
    mp_geodesic_mean(out, keys, mix, mixer->logs);
}

/* To add a method, add a row. Halfway between keys 150° apart, "matrix" rotates at nearly three times the
 * even speed. The others fail only near 180°, where both directions of rotation are equally short. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wmissing-field-initializers"
const mp_rotation_method mp_rotation_methods[] = {
    {"matrix", "Even among many keys; snaps past 150°", 150.5, false, 24, matrix_mean},
    {"nlerp", "The fastest; less even on wide turns", 179.5, true, 24, nlerp},
    {"geodesic", "Even on turns of up to 180°", 179.5, false, 1000, geodesic_mean},
};
#pragma GCC diagnostic pop
const size_t mp_rotation_method_count = sizeof mp_rotation_methods / sizeof *mp_rotation_methods;

void mp_mix_pose(const mp_blended *out, const mp_key_poses *keys, const double *weights,
                 const mp_mixer *mixer) {
    const mp_mix mix = mix_of(mixer->terms, weights, keys->keys);
    mixer->kernels->linear(out->translation, keys->translation, 3 * keys->joints, &mix);
    const mp_mix alike = {mix.terms, 0, mix.heaviest, mix.total}; /* skips every key but the heaviest */
    if (out->scale) {
        mixer->kernels->linear(out->scale, keys->scale, 3 * keys->joints,
                               mixer->scales_agree ? &alike : &mix);
    }
    mixer->kernels->linear(out->morphs, keys->morphs, keys->targets, &mix);
    memcpy(out->rotation, keys->rotation + mix.heaviest * keys->joints * 4,
           keys->joints * 4 * sizeof(double));
    const bool is_one_key = mix.count == 1 && mix.total > 0;
    if (!is_one_key) {
        keys->method->blend(out->rotation, keys, &mix, mixer);
    }
}

void mp_pack_quaternions(double *quaternions, const mp_key_poses *keys, size_t key) {
    for (size_t slot = 0; slot < keys->padded; slot++) {
        /* The padding repeats a joint, so that its lanes converge when that joint's does. */
        const size_t joint = (size_t)keys->rotating_joints[mp_min_size(slot, keys->rotating - 1)];
        for (size_t part = 0; part < 4; part++) {
            quaternions[(4 * key + part) * keys->padded + slot] =
                keys->rotation[4 * (key * keys->joints + joint) + part];
        }
    }
}

static double strided_dot(const double *a, size_t stride, const double b[4]) {
    return a[0] * b[0] + a[stride] * b[1] + a[2 * stride] * b[2] + a[3 * stride] * b[3];
}

void mp_align_signs(double *quaternions, const mp_key_poses *keys, const mp_mixer *mixer, double *means) {
    /* Half a turn from the mean, both signs are equally near. An arbitrary direction then decides, so that
     * the result depends neither on the signs that were given nor on the order of the keys. */
    static const double ARBITRARY[4] = {0.13, 0.17, 0.29, 1}, TIE = 1e-12;
    if (!keys->method->aligns_signs) {
        return;
    }
    for (size_t key = 0; key < keys->keys; key++) {
        mixer->terms[key] = (mp_term){key, 1, 1};
    }
    memcpy(means, keys->rotation, mp_alignment_scratch(keys) * sizeof *means);
    mixer->kernels->matrix_mean(means, keys, &(mp_mix){mixer->terms, keys->keys, 0, (double)keys->keys});
    for (size_t key = 0; key < keys->keys; key++) {
        for (size_t slot = 0; slot < keys->rotating; slot++) {
            const double *mean = means + 4 * (size_t)keys->rotating_joints[slot];
            double *quaternion = quaternions + key * 4 * keys->padded + slot;
            double toward = strided_dot(quaternion, keys->padded, mean);
            if (fabs(toward) <= TIE) {
                toward = strided_dot(quaternion, keys->padded, ARBITRARY) * strided_dot(mean, 1, ARBITRARY);
            }
            for (size_t part = 0; toward < 0 && part < 4; part++) {
                quaternion[part * keys->padded] *= -1;
            }
        }
    }
}
