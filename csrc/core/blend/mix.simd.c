/* Blending with one SIMD lane for each joint. The matrix mean is the top eigenvector of the sum of w q q^T
 * (Markley and others, 2007): Newton's method finds the eigenvalue, and the adjugate gives its vector. */
#include "core/blend/mix.h"

#include "core/base/vector.h"

enum { MOST_NEWTON_STEPS = 24, LINEAR_VECTORS = 4, BATCH_VECTORS = 8 };

/* The adjugate is trusted if the product of the gaps to the other eigenvalues is at least this. */
static const double LEAST_SEPARATION = 1e-3;

typedef struct {
    mp_f64v x, y, z, w;
} quat_lanes;

typedef struct {
    mp_f64v xx, xy, xz, xw, yy, yz, yw, zz, zw, ww;
} symmetric;

/* Sums the differences from the heaviest key, so that a value that all keys share stays exact. */
MP_SPECIALISED void linear_span(double *out, const double *values, size_t width, const mp_mix *mix,
                                size_t vectors) {
    mp_f64v base[LINEAR_VECTORS], sum[LINEAR_VECTORS];
    for (size_t v = 0; v < vectors; v++) {
        base[v] = mp_f64v_load(values + mix->heaviest * width + v * MP_F64_LANES);
        sum[v] = base[v] * mix->total;
    }
    for (const mp_term *term = mix->terms; term < mix->terms + mix->count; term++) {
        for (size_t v = 0; v < vectors; v++) {
            sum[v] += term->weight * (mp_f64v_load(values + term->key * width + v * MP_F64_LANES) - base[v]);
        }
    }
    for (size_t v = 0; v < vectors; v++) {
        mp_f64v_store(out + v * MP_F64_LANES, sum[v]);
    }
}

static void linear(double *out, const double *values, size_t width, const mp_mix *mix) {
    const size_t span = (size_t)LINEAR_VECTORS * MP_F64_LANES;
    size_t column = 0;
    for (; column + span <= width; column += span) {
        linear_span(out + column, values + column, width, mix, LINEAR_VECTORS);
    }
    for (; column + MP_F64_LANES <= width; column += MP_F64_LANES) {
        linear_span(out + column, values + column, width, mix, 1);
    }
    for (; column < width; column++) {
        double base = values[mix->heaviest * width + column], sum = base * mix->total;
        for (const mp_term *term = mix->terms; term < mix->terms + mix->count; term++) {
            sum += term->weight * (values[term->key * width + column] - base);
        }
        out[column] = sum;
    }
}

static inline quat_lanes load_quaternions(const mp_key_poses *keys, size_t key, size_t first) {
    const size_t row = keys->padded;
    const double *from = keys->quaternions + key * 4 * row + first;
    return (quat_lanes){mp_f64v_load(from), mp_f64v_load(from + row), mp_f64v_load(from + 2 * row),
                        mp_f64v_load(from + 3 * row)};
}

static inline mp_f64v dot(quat_lanes a, quat_lanes b) {
    return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

static inline quat_lanes choose(mp_i64v mask, quat_lanes yes, quat_lanes no) {
    return (quat_lanes){mp_f64v_select(mask, yes.x, no.x), mp_f64v_select(mask, yes.y, no.y),
                        mp_f64v_select(mask, yes.z, no.z), mp_f64v_select(mask, yes.w, no.w)};
}

/* `q` at unit length, with the sign that is nearer to `reference`. */
static inline quat_lanes normalised(quat_lanes q, quat_lanes reference) {
    const mp_i64v sign_bits = (mp_i64v)dot(q, reference) & INT64_MIN;
    const mp_f64v scale = (mp_f64v)((mp_i64v)(1 / mp_f64v_sqrt(dot(q, q))) ^ sign_bits);
    return (quat_lanes){q.x * scale, q.y * scale, q.z * scale, q.w * scale};
}

static inline void store_quaternions(double *out, const mp_key_poses *keys, size_t first, quat_lanes q) {
    const size_t count = mp_min_size(MP_F64_LANES, keys->rotating - first);
    const int32_t *joints = keys->rotating_joints + first;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < MP_F64_LANES; lane++) {
        if (lane < count) {
            double *to = out + 4 * (size_t)joints[lane];
            to[0] = q.x[lane], to[1] = q.y[lane], to[2] = q.z[lane], to[3] = q.w[lane];
        }
    }
}

/* The rotating joints of one pose's rotations (joints, 4), from `first` on. Spare lanes repeat the last. */
static inline quat_lanes gather_quaternions(const double *rotations, const mp_key_poses *keys, size_t first) {
    quat_lanes q = {0};
    for (size_t lane = 0; lane < MP_F64_LANES; lane++) {
        const double *from =
            rotations + 4 * (size_t)keys->rotating_joints[mp_min_size(first + lane, keys->rotating - 1)];
        q.x[lane] = from[0], q.y[lane] = from[1], q.z[lane] = from[2], q.w[lane] = from[3];
    }
    return q;
}

static inline symmetric sum_outer_products(const mp_key_poses *keys, const mp_mix *mix, size_t first) {
    symmetric m = {0};
    for (const mp_term *term = mix->terms; term < mix->terms + mix->count; term++) {
        quat_lanes q = load_quaternions(keys, term->key, first);
        mp_f64v s = q.x * term->relative_weight; /* one `s` at a time, as registers are scarce */
        m.xx += s * q.x, m.xy += s * q.y, m.xz += s * q.z, m.xw += s * q.w;
        s = q.y * term->relative_weight;
        m.yy += s * q.y, m.yz += s * q.z, m.yw += s * q.w;
        s = q.z * term->relative_weight;
        m.zz += s * q.z, m.zw += s * q.w;
        m.ww += q.w * term->relative_weight * q.w;
    }
    return m;
}

static inline symmetric shifted(symmetric m, mp_f64v by) {
    m.xx -= by, m.yy -= by, m.zz -= by, m.ww -= by;
    return m;
}

static inline mp_f64v trace(symmetric m) {
    return (m.xx + m.yy) + (m.zz + m.ww);
}

static inline mp_f64v squared_norm(symmetric m) {
    mp_f64v off = (m.xy * m.xy + m.xz * m.xz) + (m.xw * m.xw + m.yz * m.yz) + (m.yw * m.yw + m.zw * m.zw);
    return (m.xx * m.xx + m.yy * m.yy) + (m.zz * m.zz + m.ww * m.ww) + 2 * off;
}

/* Computed from the 2x2 minors of the first two rows and of the last two. */
static inline symmetric adjugate(symmetric m) {
    mp_f64v s0 = m.xx * m.yy - m.xy * m.xy, s1 = m.xx * m.yz - m.xy * m.xz, s2 = m.xx * m.yw - m.xy * m.xw;
    mp_f64v s3 = m.xy * m.yz - m.yy * m.xz, s4 = m.xy * m.yw - m.yy * m.xw, s5 = m.xz * m.yw - m.yz * m.xw;
    mp_f64v c1 = m.xz * m.zw - m.xw * m.zz, c2 = m.xz * m.ww - m.xw * m.zw, c3 = m.yz * m.zw - m.yw * m.zz;
    mp_f64v c4 = m.yz * m.ww - m.yw * m.zw, c5 = m.zz * m.ww - m.zw * m.zw;
    return (symmetric){
        .xx = m.yy * c5 - m.yz * c4 + m.yw * c3,
        .xy = m.xz * c4 - m.xy * c5 - m.xw * c3,
        .xz = m.yw * s5 - m.zw * s4 + m.ww * s3,
        .xw = m.zz * s4 - m.yz * s5 - m.zw * s3,
        .yy = m.xx * c5 - m.xz * c2 + m.xw * c1,
        .yz = m.zw * s2 - m.xw * s5 - m.ww * s1,
        .yw = m.xz * s5 - m.zz * s2 + m.zw * s1,
        .zz = m.xw * s4 - m.yw * s2 + m.ww * s0,
        .zw = m.yz * s2 - m.xz * s4 - m.zw * s0,
        .ww = m.xz * s3 - m.yz * s1 + m.zz * s0,
    };
}

/* The search for the top eigenvalue of a traceless matrix, whose characteristic polynomial is x^4 - norm / 2
 * x^2 + c1 x + c0. */
typedef struct {
    mp_f64v norm, c1, c0;
    mp_f64v bound, value; /* an upper bound, reached if all keys agree, and the current estimate */
    mp_i64v unconverged;
} eigenvalue_search;

static inline eigenvalue_search search_for(symmetric m) {
    symmetric a = adjugate(m);
    mp_f64v norm = squared_norm(m), bound = mp_f64v_sqrt(0.75 * norm);
    mp_f64v c0 = (m.xx * a.xx + m.xy * a.xy) + (m.xz * a.xz + m.xw * a.xw);
    return (eigenvalue_search){norm, -trace(a), c0, bound, bound, bound > 0};
}

/* Newton's method descends from the bound to the root. Each lane stops on its own; some may not converge. */
static inline void find_top_eigenvalues(eigenvalue_search *searches, size_t count) {
    unsigned any_unconverged = 1;
    for (int i = 0; i < MOST_NEWTON_STEPS && any_unconverged; i++) {
        any_unconverged = 0;
        for (eigenvalue_search *search = searches; search < searches + count; search++) {
            mp_f64v value = search->value, square = value * value, c2 = -0.5 * search->norm;
            mp_f64v step = ((square + c2) * square + (search->c1 * value + search->c0)) /
                           ((4 * square + 2 * c2) * value + search->c1);
            search->value = mp_f64v_select(search->unconverged, value - step, value);
            search->unconverged &= step > 1e-6 * search->bound;
            any_unconverged |= mp_i64v_bits(search->unconverged);
        }
    }
}

static inline quat_lanes times(symmetric m, quat_lanes q) {
    return (quat_lanes){
        dot((quat_lanes){m.xx, m.xy, m.xz, m.xw}, q), dot((quat_lanes){m.xy, m.yy, m.yz, m.yw}, q),
        dot((quat_lanes){m.xz, m.yz, m.zz, m.zw}, q), dot((quat_lanes){m.xw, m.yw, m.zw, m.ww}, q)};
}

/* The column with the most negative diagonal entry, which for this adjugate is the longest. */
static inline quat_lanes longest_column(symmetric a) {
    quat_lanes first =
        choose(a.xx < a.yy, (quat_lanes){a.xx, a.xy, a.xz, a.xw}, (quat_lanes){a.xy, a.yy, a.yz, a.yw});
    quat_lanes second =
        choose(a.zz < a.ww, (quat_lanes){a.xz, a.yz, a.zz, a.zw}, (quat_lanes){a.xw, a.yw, a.zw, a.ww});
    return choose(mp_f64v_min(a.xx, a.yy) < mp_f64v_min(a.zz, a.ww), first, second);
}

static __attribute__((noinline)) void solve_by_jacobi(quat_lanes *q, const mp_key_poses *keys,
                                                      const mp_mix *mix, size_t first, unsigned lanes) {
    symmetric m = sum_outer_products(keys, mix, first);
    for (; lanes; lanes &= lanes - 1) {
        int i = __builtin_ctz(lanes);
        double vector[4];
        mp_top_eigenvector(vector, (double[4][4]){{m.xx[i], m.xy[i], m.xz[i], m.xw[i]},
                                                  {m.xy[i], m.yy[i], m.yz[i], m.yw[i]},
                                                  {m.xz[i], m.yz[i], m.zz[i], m.zw[i]},
                                                  {m.xw[i], m.yw[i], m.zw[i], m.ww[i]}});
        q->x[i] = vector[0], q->y[i] = vector[1], q->z[i] = vector[2], q->w[i] = vector[3];
    }
}

/* Each stage is one long chain of dependent operations. Running it for several vectors before the next stage
 * lets the processor overlap those chains. */
static void matrix_means(double *out, const mp_key_poses *keys, const mp_mix *mix, size_t first,
                         size_t count) {
    symmetric m[BATCH_VECTORS];
    eigenvalue_search searches[BATCH_VECTORS];
    quat_lanes q[BATCH_VECTORS];
    for (size_t v = 0; v < count; v++) {
        symmetric sum = sum_outer_products(keys, mix, first + v * MP_F64_LANES);
        m[v] = shifted(sum, 0.25 * trace(sum));
    }
    for (size_t v = 0; v < count; v++) {
        searches[v] = search_for(m[v]);
    }
    find_top_eigenvalues(searches, count);
    for (size_t v = 0; v < count; v++) {
        m[v] = adjugate(shifted(m[v], searches[v].value));
    }
    for (size_t v = 0; v < count; v++) {
        q[v] = times(m[v], times(m[v], longest_column(m[v]))); /* inverse iteration polishes it */
        mp_f64v bound = searches[v].bound;
        mp_i64v is_reliable = (-trace(m[v]) > LEAST_SEPARATION * searches[v].norm * bound) & (bound > 1e-9);
        if (mp_i64v_bits(~is_reliable | searches[v].unconverged)) {
            solve_by_jacobi(&q[v], keys, mix, first + v * MP_F64_LANES,
                            mp_i64v_bits(~is_reliable | searches[v].unconverged));
        }
    }
    for (size_t v = 0; v < count; v++) {
        q[v] = normalised(q[v], load_quaternions(keys, mix->heaviest, first + v * MP_F64_LANES));
    }
    for (size_t v = 0; v < count; v++) {
        store_quaternions(out, keys, first + v * MP_F64_LANES, q[v]);
    }
}

static void matrix_mean(double *out, const mp_key_poses *keys, const mp_mix *mix) {
    for (size_t first = 0; first < keys->rotating; first += (size_t)BATCH_VECTORS * MP_F64_LANES) {
        matrix_means(out, keys, mix, first,
                     mp_min_size(mp_chunks(keys->rotating - first, MP_F64_LANES), BATCH_VECTORS));
    }
}

static void nlerp(double *out, const mp_key_poses *keys, const mp_mix *mix) {
    for (size_t first = 0; first < keys->rotating; first += MP_F64_LANES) {
        quat_lanes sum = {0};
        for (const mp_term *term = mix->terms; term < mix->terms + mix->count; term++) {
            quat_lanes q = load_quaternions(keys, term->key, first);
            sum.x += term->relative_weight * q.x, sum.y += term->relative_weight * q.y;
            sum.z += term->relative_weight * q.z, sum.w += term->relative_weight * q.w;
        }
        /* The packed quaternions have had their signs aligned, but `out` has the heaviest key's own. */
        const quat_lanes heaviest = gather_quaternions(out, keys, first);
        store_quaternions(out, keys, first,
                          normalised(choose(dot(sum, sum) > 1e-28, sum, heaviest), heaviest));
    }
}

static void polynomial(double *out, const double *restrict coefficients, size_t width, size_t degree,
                       double at) {
    const double *highest = coefficients + degree * width;
    for (size_t power = degree; power-- > 0; highest = out) {
        for (size_t column = 0; column < width; column++) {
            out[column] = coefficients[power * width + column] + at * highest[column];
        }
    }
}

static void arcs(double *out, const double *coefficients, size_t padded, size_t degree, double at) {
    /* Taylor series of the cosine and of sin(x) / x, exact to rounding up to π/2. */
    enum { TERMS = 10 };
    for (size_t first = 0; first < padded; first += MP_F64_LANES) {
        mp_f64v step[4] = {{0}}, square = {0}, cosine = mp_f64v_splat(1), sinc = cosine;
        for (size_t power = degree; power > 0; power--) {
            for (size_t part = 0; part < 4; part++) {
                step[part] =
                    at * (step[part] + mp_f64v_load(coefficients + (4 * power + part) * padded + first));
            }
        }
        for (size_t part = 0; part < 4; part++) {
            square += step[part] * step[part];
        }
#pragma GCC unroll 10
        for (int n = 2 * TERMS; n > 0; n -= 2) {
            cosine = 1 - square * (1.0 / (n * (n - 1))) * cosine;
            sinc = 1 - square * (1.0 / (n * (n + 1))) * sinc;
        }
        for (size_t part = 0; part < 4; part++) {
            const size_t lanes = part * padded + first;
            mp_f64v_store(out + lanes, cosine * mp_f64v_load(coefficients + lanes) + sinc * step[part]);
        }
    }
}

const mp_mix_kernels MP_SIMD_NAME(mp_mixing) = {linear, matrix_mean, nlerp, polynomial, arcs};
