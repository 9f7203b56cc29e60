/* A lane for each joint. The matrix mean is the top eigenvector of the sum of w q q^T (Markley and others,
 * 2007): Newton's method finds the eigenvalue, and the adjugate gives its vector. */
#include "core/blend/mix.h"

#include "core/base/vector.h"

enum { MOST_NEWTON_STEPS = 24, LINEAR_VECTORS = 4, BATCH_VECTORS = 8 };

/* The adjugate is trusted if the product of the gaps to the other eigenvalues is at least this. */
static const double LEAST_SEPARATION = 1e-3;

typedef struct {
    mp_f64v x, y, z, w;
} quaternions;

typedef struct {
    mp_f64v xx, xy, xz, xw, yy, yz, yw, zz, zw, ww;
} symmetric;

/* Sums are taken about the heaviest key, which keeps a value that all keys share exact. */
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

static inline quaternions load_turns(const mp_key_poses *keys, size_t key, size_t first) {
    const size_t row = keys->padded;
    const double *from = keys->turns + key * 4 * row + first;
    return (quaternions){mp_f64v_load(from), mp_f64v_load(from + row), mp_f64v_load(from + 2 * row),
                         mp_f64v_load(from + 3 * row)};
}

static inline mp_f64v dot(quaternions a, quaternions b) {
    return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

static inline quaternions choose(mp_i64v mask, quaternions yes, quaternions no) {
    return (quaternions){mp_f64v_select(mask, yes.x, no.x), mp_f64v_select(mask, yes.y, no.y),
                         mp_f64v_select(mask, yes.z, no.z), mp_f64v_select(mask, yes.w, no.w)};
}

static inline quaternions normalised(quaternions q) {
    mp_f64v share = 1 / mp_f64v_sqrt(dot(q, q));
    return (quaternions){q.x * share, q.y * share, q.z * share, q.w * share};
}

/* Writes each with the sign that is nearer to the one that it replaces. */
static inline void store_turns(double *out, const mp_key_poses *keys, size_t first, quaternions q) {
    for (size_t lane = 0; lane < MP_F64_LANES && first + lane < keys->turning; lane++) {
        double *to = out + 4 * (size_t)keys->turning_joints[first + lane];
        double x = q.x[lane], y = q.y[lane], z = q.z[lane], w = q.w[lane];
        double sign = copysign(1, (x * to[0] + y * to[1]) + (z * to[2] + w * to[3]));
        to[0] = sign * x, to[1] = sign * y, to[2] = sign * z, to[3] = sign * w;
    }
}

static inline symmetric sum_outer_products(const mp_key_poses *keys, const mp_mix *mix, size_t first) {
    symmetric m = {0};
    for (const mp_term *term = mix->terms; term < mix->terms + mix->count; term++) {
        quaternions q = load_turns(keys, term->key, first);
        mp_f64v s = q.x * term->share; /* one at a time, as there are only just enough registers */
        m.xx += s * q.x, m.xy += s * q.y, m.xz += s * q.z, m.xw += s * q.w;
        s = q.y * term->share;
        m.yy += s * q.y, m.yz += s * q.z, m.yw += s * q.w;
        s = q.z * term->share;
        m.zz += s * q.z, m.zw += s * q.w;
        m.ww += q.w * term->share * q.w;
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

/* By the 2x2 minors of the first two rows, and of the last two. */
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

/* For a matrix with no trace, whose characteristic polynomial is x^4 - norm / 2 x^2 + c1 x + c0. */
typedef struct {
    mp_f64v norm, c1, c0;
    mp_f64v bound, value; /* the bound is met if the keys all agree */
    mp_i64v moving;
} eigenvalue_search;

static inline eigenvalue_search search_for(symmetric m) {
    symmetric a = adjugate(m);
    mp_f64v norm = squared_norm(m), bound = mp_f64v_sqrt(0.75 * norm);
    mp_f64v c0 = (m.xx * a.xx + m.xy * a.xy) + (m.xz * a.xz + m.xw * a.xw);
    return (eigenvalue_search){norm, -trace(a), c0, bound, bound, bound > 0};
}

/* Newton's steps fall to the root from the bound, and each lane stops by itself. Some may never settle. */
static inline void find_top_eigenvalues(eigenvalue_search *searches, size_t count) {
    unsigned any_moving = 1;
    for (int i = 0; i < MOST_NEWTON_STEPS && any_moving; i++) {
        any_moving = 0;
        for (eigenvalue_search *own = searches; own < searches + count; own++) {
            mp_f64v value = own->value, square = value * value, c2 = -0.5 * own->norm;
            mp_f64v step = ((square + c2) * square + (own->c1 * value + own->c0)) /
                           ((4 * square + 2 * c2) * value + own->c1);
            own->value = mp_f64v_select(own->moving, value - step, value);
            own->moving &= step > 1e-6 * own->bound;
            any_moving |= mp_i64v_bits(own->moving);
        }
    }
}

static inline quaternions times(symmetric m, quaternions q) {
    return (quaternions){
        dot((quaternions){m.xx, m.xy, m.xz, m.xw}, q), dot((quaternions){m.xy, m.yy, m.yz, m.yw}, q),
        dot((quaternions){m.xz, m.yz, m.zz, m.zw}, q), dot((quaternions){m.xw, m.yw, m.zw, m.ww}, q)};
}

/* The column with the most negative diagonal entry, which for this adjugate is the longest. */
static inline quaternions longest_column(symmetric a) {
    quaternions first =
        choose(a.xx < a.yy, (quaternions){a.xx, a.xy, a.xz, a.xw}, (quaternions){a.xy, a.yy, a.yz, a.yw});
    quaternions second =
        choose(a.zz < a.ww, (quaternions){a.xz, a.yz, a.zz, a.zw}, (quaternions){a.xw, a.yw, a.zw, a.ww});
    return choose(mp_f64v_min(a.xx, a.yy) < mp_f64v_min(a.zz, a.ww), first, second);
}

static __attribute__((noinline)) void solve_slowly(quaternions *q, const mp_key_poses *keys,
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

/* Each step is one long chain of dependent operations. Taking it for several vectors in turn lets the
 * processor overlap those chains. */
static void matrix_means(double *out, const mp_key_poses *keys, const mp_mix *mix, size_t first,
                         size_t count) {
    symmetric m[BATCH_VECTORS];
    eigenvalue_search searches[BATCH_VECTORS];
    quaternions q[BATCH_VECTORS];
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
        mp_i64v sound = (-trace(m[v]) > LEAST_SEPARATION * searches[v].norm * bound) & (bound > 1e-9);
        if (mp_i64v_bits(~sound | searches[v].moving)) {
            solve_slowly(&q[v], keys, mix, first + v * MP_F64_LANES,
                         mp_i64v_bits(~sound | searches[v].moving));
        }
    }
    for (size_t v = 0; v < count; v++) {
        q[v] = normalised(q[v]);
    }
    for (size_t v = 0; v < count; v++) {
        store_turns(out, keys, first + v * MP_F64_LANES, q[v]);
    }
}

static void matrix_mean(double *out, const mp_key_poses *keys, const mp_mix *mix) {
    for (size_t first = 0; first < keys->turning; first += (size_t)BATCH_VECTORS * MP_F64_LANES) {
        matrix_means(out, keys, mix, first,
                     mp_min_size(mp_chunks(keys->turning - first, MP_F64_LANES), BATCH_VECTORS));
    }
}

static void nlerp(double *out, const mp_key_poses *keys, const mp_mix *mix) {
    for (size_t first = 0; first < keys->turning; first += MP_F64_LANES) {
        quaternions sum = {0};
        for (const mp_term *term = mix->terms; term < mix->terms + mix->count; term++) {
            quaternions q = load_turns(keys, term->key, first);
            sum.x += term->share * q.x, sum.y += term->share * q.y;
            sum.z += term->share * q.z, sum.w += term->share * q.w;
        }
        quaternions heaviest = load_turns(keys, mix->heaviest, first);
        store_turns(out, keys, first, normalised(choose(dot(sum, sum) > 1e-28, sum, heaviest)));
    }
}

static void along_line(double *restrict out, const double *restrict values, size_t width, double share) {
    if (share == 0) {
        memcpy(out, values, width * sizeof *out);
        return;
    }
    for (size_t column = 0; column < width; column++) {
        out[column] = values[column] + share * (values[width + column] - values[column]);
    }
}

static void along_arc(double *out, const double *turns, const double *arcs, size_t padded, double share) {
    /* Taylor's series, which is exact to rounding up to a quarter of a circle. */
    enum { TERMS = 10 };
    for (size_t first = 0; first < padded; first += MP_F64_LANES) {
        mp_f64v step[4], square = {0}, cosine = mp_f64v_splat(1), sinc = cosine;
        for (size_t part = 0; part < 4; part++) {
            step[part] = share * mp_f64v_load(arcs + part * padded + first);
            square += step[part] * step[part];
        }
#pragma GCC unroll 10
        for (int n = 2 * TERMS; n > 0; n -= 2) {
            cosine = 1 - square * (1.0 / (n * (n - 1))) * cosine;
            sinc = 1 - square * (1.0 / (n * (n + 1))) * sinc;
        }
        for (size_t part = 0; part < 4; part++) {
            const size_t at = part * padded + first;
            mp_f64v_store(out + at, cosine * mp_f64v_load(turns + at) + sinc * step[part]);
        }
    }
}

const mp_mix_kernels MP_SIMD_NAME(mp_mixing) = {linear, matrix_mean, nlerp, along_line, along_arc};
