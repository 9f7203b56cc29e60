/* The contents of a space and of a player, which only the runtime's own files may see. */
#ifndef MP_INTERNAL_H
#define MP_INTERNAL_H

#include "core/blend/mix.h"
#include "core/deform/gradient_morph.h"
#include "core/mesh/normal_changes.h"
#include "core/motion/goals.h"
#include "core/weights/band.h"
#include "core/weights/sampled.h"
#include "core/weights/simplices.h"
#include "runtime/reader.h"

/* Only the fit for its `kind` is set. */
typedef struct {
    mp_scheme_kind kind;
    mp_pad pad;
    double power;
    bool smooths;
    mp_band_fit bands; /* its `field` is also the fit of MP_RADIAL */
    mp_triangulation mesh;
    mp_samples samples;
} mp_fitted_scheme;

typedef struct {
    const double *axes;    /* (dims, dims): orthonormal rows */
    const double *margins; /* (dims): the cursor is free this far outside the hull, and stops at twice that */
} mp_easing;

/* Some values of a clip that share their knots. Between two knots, each is a polynomial in the fraction of
 * that segment. For a rotation, the first coefficient is a quaternion, and the others give a tangent from it
 * whose length is the arc's. So lerp and slerp have degree 1, and their eased forms degree 3. */
typedef struct {
    size_t degree, segments;
    const double *knots; /* (segments + 1) rising seconds */
    size_t column_count, joint_count, padded;
    const size_t *offsets;   /* (column_count): where each value goes among all the keys' numbers */
    const int32_t *joints;   /* (joint_count) */
    const double *values;    /* (segments, degree + 1, column_count) */
    const double *rotations; /* (segments, degree + 1, 4, padded) */
} mp_curves;

typedef struct {
    size_t key;
    double start, period; /* seconds */
    double shift;         /* the fraction of the clip that has played at phase 0 */
    size_t group_count;
    mp_curves *groups;
} mp_cycle;

typedef struct {
    mp_key_poses poses;   /* at phase 0. Its four channels lie end to end, from `translation` on. */
    const int32_t *slots; /* (joints): each one's index in poses.rotating_joints, or -1 */
    bool scales_agree;
    size_t cycle_count, cycles_read;
    mp_cycle *cycles;
    const int32_t *key_cycles; /* (keys): each one's index in `cycles`, or -1 */
    size_t widest_curves;      /* the doubles of scratch that any group needs */
} mp_keys;

typedef struct {
    mp_ik_problem problem;    /* without its poses and goals */
    const mp_vec3 *positions; /* (keys, limbs): each pinned node in each key at phase 0 */
} mp_pins;

typedef struct {
    double ahead, aside; /* in the figure's own directions */
} mp_ground_vector;

/* What one cycle of a clip key does over the ground. */
typedef struct {
    mp_ground_vector whole;
    mp_ground_vector unstepped; /* what to add to the feet's steps, so that on the key they come to `whole` */
    double turn;
} mp_stride;

/* A *sole* is a point that may touch the ground. All lengths are in the frame of the rig's roots. */
typedef struct {
    mp_vec3 front, left, up;
    mp_vec3 home; /* the figure turns about this point */
    double size;
    const int32_t *parents;
    size_t sole_count;
    const int32_t *sole_nodes;
    const mp_vec3 *sole_points; /* each in its node's frame */
    const double *floors;       /* (sole_count): the height at which each is on the ground */
    const mp_stride *strides;   /* (cycles) */
} mp_travel;

typedef struct {
    size_t morph, stop, stop_count;
    const double *stops;
} mp_in_between;

typedef struct {
    size_t column_count, rotation_count, ramp_count;
    const int32_t *columns;
    const double *values, *falloff, *ramps;
} mp_corrective;

/* Targets whose weights are a sum of Matérn kernels of some morphs' weights. */
typedef struct {
    size_t count, input_count, centre_count;
    double width;
    const int32_t *inputs;      /* (input_count) morphs */
    const double *centres;      /* (centre_count, input_count) */
    const double *coefficients; /* (centre_count, count) */
} mp_kernel_targets;

typedef struct {
    size_t in_between_count, corrective_count, most_columns;
    mp_in_between *in_betweens;
    mp_corrective *correctives;
    mp_kernel_targets fitted;
} mp_driven_targets;

typedef struct {
    const int32_t *parents;
    mp_bones bones;
    const double *conversion; /* (4, 4): from the frame of the rig's roots to the world */
} mp_skeleton;

typedef struct {
    const int32_t *starts, *vertices; /* each target's vertices, as in a CSR matrix */
    const float *deltas;              /* (.., 3) */
} mp_linear_targets;

typedef struct {
    const int32_t *morphs;  /* for each morph of each gradient table, the space's morph; -1 leaves it at 0 */
    const int32_t *sources; /* (surface_vertices): which of all the gradient tables' vertices each copies */
    const float *base;      /* (surface_vertices, 3) */
    mp_linear_targets points, normals;
    mp_clustered_mesh mesh;
} mp_surface;

struct mp_space {
    mp_arena arena;
    size_t table_counts[MP_TABLE_KINDS];
    mp_sizes sizes;
    bool knows_rig; /* a table has set sizes.joints and sizes.morphs */
    mp_fitted_scheme scheme;
    mp_easing easing;
    mp_keys keys;
    const double *bounds; /* (2, morphs) */
    mp_pins pins;
    mp_travel travel;
    mp_driven_targets driven;
    mp_skeleton skeleton;
    mp_gradient_morph *gradients;
    size_t gradient_count, most_unknowns;
    mp_surface surface;
};

/* What mp_advance_phase and mp_advance_root each remember of their previous call. */
typedef struct {
    bool is_set;
    double *weights; /* (keys) */
} mp_phase_memory;

typedef struct {
    bool is_set;
    double phase;
    double ground;          /* how far the ground has risen, as a fraction of the figure's size */
    mp_ground_vector drift; /* the speed that the feet have lately added to the keys' own */
} mp_root_memory;

typedef struct {
    mp_ground_vector position; /* from `home` */
    mp_ground_vector push;     /* the root's step that would have kept it still */
    double lift;               /* above the ground, as a fraction of the figure's size */
} mp_sole;

struct mp_player {
    const mp_space *space;
    mp_arena arena;
    mp_simd simd;
    mp_progress progress;
    mp_phase_memory last_phase;
    mp_root_memory last_root;
    mp_sole *soles; /* (sole_count), as of that call */

    /* Scratch, by stage. */
    mp_scheme scheme;
    double *weighing, *weights, *between;
    mp_mixer mixer;
    mp_key_poses sampled; /* the keys at the latest phase. A key is copied here when it is first needed. */
    double *sampled_numbers, *sampled_quaternions;
    bool *is_copied;
    const mp_key_poses *blended; /* `sampled`, or the space's own keys: whichever was blended last */
    double *curve_values, *alignment;
    mp_goal *goals;
    mp_quat *unpinned;
    void *reaching;
    double *corrective_offsets;
    double *world;
    float *gradient_morphs, *gradient_rhs, *gradient_offsets, *points, *normal_changes, *normal_scratch;
};

/* Each reads one kind of table into the space. Those of earlier kinds have been read. */
typedef void mp_table_reader(mp_space *space, mp_reader *reader);
mp_table_reader mp_read_scheme, mp_read_easing, mp_read_keys, mp_read_cycle, mp_read_bounds, mp_read_pins,
    mp_read_travel, mp_read_targets, mp_read_skeleton, mp_read_gradient, mp_read_surface;

/* Reads the numbers of joints and morphs, which must agree with those of any earlier table. */
void mp_read_rig_sizes(mp_space *space, mp_reader *reader);

/* Each allocates a player's scratch for some stages. */
typedef void mp_stage_preparer(mp_player *player);
mp_stage_preparer mp_prepare_scheme, mp_prepare_keys, mp_prepare_pins, mp_prepare_travel, mp_prepare_targets,
    mp_prepare_skeleton, mp_prepare_surface;

mp_scheme mp_scheme_of(const mp_fitted_scheme *fitted, mp_simd simd);

/* Overwrites the values that a cycle animates, in the player's copy of its key. */
void mp_sample_cycle(mp_player *player, const mp_cycle *cycle, double phase);

/* Whether the cursor has moved steadily since mp_advance_phase's previous call, and not jumped. */
bool mp_is_steady(const mp_player *player, const double *weights);

static inline size_t mp_step_parts(double seconds) {
    return (size_t)fmin(fmax(ceil(seconds * MP_STEP_RATE - 1e-6), 1), MP_MOST_STEP_PARTS);
}

/* A *column* indexes a pose's translations, rotations, scales and morphs, end to end. This is where that
 * number of one key is, among those of `count` poses whose channels lie end to end. */
static inline size_t mp_column_offset(const mp_sizes *sizes, size_t count, size_t key, size_t column) {
    const size_t joints = sizes->joints, firsts[] = {0, 3 * joints, 7 * joints, 10 * joints};
    const size_t widths[] = {3 * joints, 4 * joints, 3 * joints, sizes->morphs};
    const size_t channel = (column >= firsts[1]) + (column >= firsts[2]) + (column >= firsts[3]);
    return count * firsts[channel] + key * widths[channel] + column - firsts[channel];
}

static inline size_t mp_column_count(const mp_sizes *sizes) {
    return 10 * sizes->joints + sizes->morphs;
}

static inline bool mp_is_scale_column(const mp_sizes *sizes, size_t column) {
    return column >= 7 * sizes->joints && column < 10 * sizes->joints;
}

#endif
