#include "core/motion/two_bones.h"

#include "core/base/quaternion_lanes.h"

enum { LANES = MP_F64_LANES };

/* Directions whose cosine is within this of -1 are too nearly opposite for `between` to be precise. */
static const double NEARLY_OPPOSITE = 1e-3;

typedef struct {
    mp_vec3v translation, scale;
    mp_quatv rotation;
} joint;

/* One column of some rows (LANES). */
MP_SPECIALISED mp_f64v gather(const double *const *rows, int column) {
    mp_f64v values = {0};
    for (int lane = 0; lane < LANES; lane++) {
        values[lane] = rows[lane][column];
    }
    return values;
}

MP_SPECIALISED mp_vec3v gather_xyz(const double *const *rows) {
    return (mp_vec3v){gather(rows, 0), gather(rows, 1), gather(rows, 2)};
}

MP_SPECIALISED joint load_joint(const mp_figure *figures, int32_t node) {
    const double *translations[LANES], *scales[LANES], *rotations[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        translations[lane] = (const double *)(figures[lane].translation + node);
        scales[lane] = (const double *)(figures[lane].scale + node);
        rotations[lane] = (const double *)(figures[lane].original + node);
    }
    return (joint){
        gather_xyz(translations), gather_xyz(scales), {gather_xyz(rotations), gather(rotations, 3)}};
}

MP_SPECIALISED void store_rotation(const mp_figure *figures, int32_t node, mp_quatv rotation) {
    for (int lane = 0; lane < LANES; lane++) {
        figures[lane].rotation[node] =
            (mp_quat){{rotation.v.x[lane], rotation.v.y[lane], rotation.v.z[lane]}, rotation.w[lane]};
    }
}

MP_SPECIALISED mp_i64v is_positive(mp_vec3v scale) {
    return (scale.x > 0) & (scale.y > 0) & (scale.z > 0);
}

/* The smallest rotation from one direction to another, not normalised. Its w is 1 plus their cosine. */
MP_SPECIALISED mp_quatv between(mp_vec3v from, mp_vec3v to) {
    const mp_f64v factor = 1 / mp_f64v_sqrt(mp_vec3v_dot(from, from) * mp_vec3v_dot(to, to));
    return (mp_quatv){mp_vec3v_scale(mp_vec3v_cross(from, to), factor), 1 + mp_vec3v_dot(from, to) * factor};
}

/* The goals, in the frame of the parent of the limb's first node. A lane that has a pole gets NaN. */
MP_SPECIALISED mp_vec3v local_goals(const mp_figure *figures, const mp_limb *limb, const mp_goal *goals) {
    static const mp_vec3 NOWHERE = {NAN, NAN, NAN};
    const double *points[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        points[lane] = (const double *)(isnan(goals[lane].pole.x) ? &goals[lane].point : &NOWHERE);
    }
    mp_vec3v point = gather_xyz(points);
    for (size_t index = 0; index < limb->first; index++) {
        const joint above = load_joint(figures, limb->chain[index]);
        point = mp_quatv_rotate(mp_quatv_inverse(above.rotation), mp_vec3v_sub(point, above.translation));
        point = (mp_vec3v){point.x / above.scale.x, point.y / above.scale.y, point.z / above.scale.z};
    }
    return point;
}

/* The joints are named as a leg's, but an arm is solved alike. Each lane follows bend_and_swing and
 * bend_two_bones in limb.c. */
static unsigned reach(const mp_figure *figures, const mp_limb *limb, const mp_goal *goals) {
    const int32_t *nodes = limb->chain + limb->first;
    const joint hip = load_joint(figures, nodes[0]), knee = load_joint(figures, nodes[1]),
                ankle = load_joint(figures, nodes[2]);
    const mp_vec3v aim = mp_vec3v_sub(local_goals(figures, limb, goals), hip.translation);
    const mp_vec3v upper = knee.translation, shin = mp_vec3v_times(ankle.translation, knee.scale);
    const mp_vec3v lower = mp_quatv_rotate(knee.rotation, shin), span = mp_vec3v_add(upper, lower);
    const mp_vec3v before = mp_vec3v_times(span, hip.scale), normal = mp_vec3v_cross(upper, lower);
    const mp_f64v current = mp_vec3v_dot(before, before), wanted = mp_vec3v_dot(aim, aim);

    const mp_f64v x = mp_vec3v_dot(upper, lower), across = mp_vec3v_dot(normal, normal);
    const mp_f64v y = mp_f64v_sqrt(across), radius = mp_f64v_sqrt(x * x + across);
    const mp_vec3v axis = mp_vec3v_scale(normal, 1 / y);
    const mp_f64v half_factor = 1 / mp_f64v_sqrt((radius + x) * (radius + x) + across);
    const mp_f64v half_cosine = (radius + x) * half_factor, half_sine = y * half_factor;
    const mp_f64v cosine_per_excess = mp_vec3v_dot(span, span) / (2 * radius * current);
    mp_f64v cosine = x / radius, excess = current - wanted;
    mp_quatv new_knee = knee.rotation;
    mp_vec3v bent = before;
    for (int pass = 0; pass < MP_TWO_BONE_PASSES; pass++) {
        cosine -= excess * cosine_per_excess; /* past ±1, as for a goal out of reach, NaN follows */
        const mp_f64v c = mp_f64v_sqrt((1 + cosine) / 2), s = mp_f64v_sqrt((1 - cosine) / 2);
        const mp_quatv turn = {mp_vec3v_scale(axis, s * half_cosine - c * half_sine),
                               c * half_cosine + s * half_sine};
        new_knee = mp_quatv_multiply(turn, knee.rotation);
        bent = mp_vec3v_times(mp_vec3v_add(upper, mp_quatv_rotate(new_knee, shin)), hip.scale);
        excess = mp_vec3v_dot(bent, bent) - wanted;
    }

    const mp_quatv back = between(bent, before), swing = between(mp_quatv_rotate(hip.rotation, before), aim);
    const mp_quatv new_hip = mp_quatv_unit(mp_quatv_multiply(swing, mp_quatv_multiply(hip.rotation, back)));
    store_rotation(figures, nodes[0], new_hip);
    store_rotation(figures, nodes[1], new_knee);
    if (limb->keeps_orientation) {
        const mp_quatv held =
            mp_quatv_multiply(mp_quatv_multiply(hip.rotation, knee.rotation), ankle.rotation);
        const mp_quatv undone = mp_quatv_inverse(mp_quatv_multiply(new_hip, new_knee));
        store_rotation(figures, nodes[2], mp_quatv_unit(mp_quatv_multiply(undone, held)));
    }

    const mp_vec3 hinge = limb->hinges[limb->first + 1];
    const mp_f64v tolerance = MP_LIMB_TOLERANCE * (current + wanted);
    /* A hinge that is nearly straight needs its given axis, by the test in limb.c's closing_axis. */
    const mp_i64v is_bent = across > 4 * mp_vec3_dot(hinge, hinge) * radius * radius;
    return mp_i64v_bits(is_bent & (excess <= tolerance) & (-excess <= tolerance) &
                        (back.w > NEARLY_OPPOSITE) & (swing.w > NEARLY_OPPOSITE) & is_positive(hip.scale) &
                        is_positive(knee.scale));
}

const mp_two_bone_kernels MP_SIMD_NAME(mp_two_bones) = {LANES, reach};
