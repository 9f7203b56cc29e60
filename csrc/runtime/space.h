/* A compiled pose space, and the player that evaluates it. This is the runtime's only public header.
 *
 * Python compiles a space into *tables*: flat buffers, each of one `mp_table_kind`. `mp_space_open` checks
 * them, and the space never changes after that, so any number of threads may share it. A *player* holds one
 * thread's scratch memory, its phase and its root. Only opening a space and making a player allocate.
 *
 *     mp_space_open(&space, tables, count, &error);
 *     mp_player *player = mp_player_new(space, mp_simd_detect());
 *     while (playing) {
 *         mp_player_step(player, &pose, &(mp_step){.point = point, .seconds = 1.0 / 60});
 *     }
 *
 * A step runs these stages. Each may also be called on its own, and skipped or replaced.
 *
 *     point ─ mp_weigh_keys ─▶ weights ─ mp_advance_phase ─▶ phase
 *     weights, phase ─ mp_blend_keys ─ mp_bound_morphs ─ mp_solve_pins ─▶ pose
 *     pose ─ mp_advance_root ─ mp_place ─▶ pose over the ground
 *     pose ─ mp_weigh_targets, mp_pose_bones, mp_offset_vertices ─▶ what a renderer needs
 *
 * A stage does nothing if the space lacks its table. The caller owns every array, with the sizes that
 * `mp_space_sizes` gives. Results are bit-identical for any SIMD level, number of threads and division into
 * batches. The tables are not a file format: they change along with the code that writes them. */
#ifndef MP_SPACE_H
#define MP_SPACE_H

#include <stdint.h>

#include "core/base/runtime.h"
#include "core/blend/blend.h"

/* ---- Tables ----
 *
 * A table starts with int32 words: its kind, its number of arrays, and each array's type and length. The
 * arrays follow, each at the next multiple of MP_TABLE_ALIGNMENT bytes. The function that reads a kind lists
 * its arrays. A space may have any of the kinds, in any order, as long as those that they refer to are there
 * too. It has one of each at most, but for cycles and gradient morphs. */
typedef enum {
    MP_SCHEME_TABLE,   /* a fitted scheme; scheme.c */
    MP_EASING_TABLE,   /* where a cursor comes to a stop; scheme.c */
    MP_KEYS_TABLE,     /* the key poses; keys.c */
    MP_CYCLE_TABLE,    /* one for each key that is a clip, in the keys' order; cycles.c */
    MP_BOUNDS_TABLE,   /* the morphs' range; keys.c */
    MP_PINS_TABLE,     /* the pinned limbs; pins.c */
    MP_TRAVEL_TABLE,   /* the feet, and each clip's stride; travel.c */
    MP_TARGETS_TABLE,  /* the targets whose weights follow from a pose; targets.c */
    MP_SKELETON_TABLE, /* the hierarchy and the skin's bones; surface.c */
    MP_GRADIENT_TABLE, /* one for each mesh with gradient morphing; surface.c */
    MP_SURFACE_TABLE,  /* the drawn vertices that those meshes move; surface.c */
    MP_TABLE_KINDS
} mp_table_kind;

typedef enum { MP_UINT16, MP_INT32, MP_FLOAT32, MP_FLOAT64 } mp_array_type;

enum { MP_TABLE_ALIGNMENT = 64 };

typedef enum {
    MP_INVERSE_DISTANCE,
    MP_NEAREST,
    MP_RADIAL,
    MP_BANDS,
    MP_POLAR_BANDS,
    MP_LOCAL_FIELD,
    MP_BARYCENTRIC,
    MP_NATURAL_NEIGHBORS,
    MP_SAMPLED /* linear between samples of some other scheme, on a 2D pad */
} mp_scheme_kind;

typedef struct {
    const void *bytes; /* aligned to 8 bytes */
    size_t size;
} mp_space_table;

/* ---- Spaces ---- */

typedef struct mp_space mp_space;

/* A size is 0 if no table gives it. */
typedef struct {
    size_t dims, keys; /* of the pad; `dims` is 0 if there is no scheme */
    size_t joints, morphs;
    size_t targets;                            /* the morphs, and then the driven targets */
    size_t bones;                              /* of the skin */
    size_t gradient_morphs, gradient_vertices; /* of all the meshes with gradient morphing */
    size_t surface_vertices;                   /* the drawn vertices that have offsets */
} mp_sizes;

/* Opens `count` tables, whose bytes must stay unchanged until mp_space_close. Returns MP_BAD_FORMAT, with the
 * cause in `error`, if a table is cut short, inconsistent, or at odds with another. */
mp_status mp_space_open(mp_space **space, const mp_space_table *tables, size_t count, mp_error *error);
void mp_space_close(mp_space *space);

mp_sizes mp_space_sizes(const mp_space *space);
bool mp_space_has(const mp_space *space, mp_table_kind kind);

/* ---- Players ---- */

typedef struct mp_player mp_player;

/* Where a figure has got to: distances along its first front and its first left, in the units of the rig's
 * roots, and radians to its left. */
typedef struct {
    double ahead, aside, heading;
} mp_root;

typedef struct {
    double phase; /* the cycles that the clip keys have played */
    mp_root root;
} mp_progress;

/* Returns NULL if out of memory. The space must outlive the player. */
mp_player *mp_player_new(const mp_space *space, mp_simd simd);
void mp_player_free(mp_player *player);

const mp_space *mp_player_space(const mp_player *player);
mp_progress mp_player_progress(const mp_player *player);
/* Sets the progress, and forgets the previous step. */
void mp_player_seek(mp_player *player, mp_progress progress);

typedef struct {
    const double *point;   /* (dims) */
    const double *weights; /* (keys), from the caller's own scheme. If set, `point` isn't read. */
    double seconds;        /* 0 or more */
    double turn;           /* radians a second to the figure's left, on top of the keys' own turn */
    bool travels;          /* whether to advance the root and place the pose; it needs a travel table */
} mp_step;

/* The phase and the root advance in parts of a step, at this rate a second, and at most this many. */
enum { MP_STEP_RATE = 240, MP_MOST_STEP_PARTS = 4096 };

/* Advances the player, and fills `pose`. Returns false,
 * and changes nothing, if there are no keys, or the step is negative, or it or its weights aren't finite. */
bool mp_player_step(mp_player *player, const mp_blended *pose, const mp_step *step);

/* ---- The stages, for one frame ---- */

/* Moves `point` (dims) so that it slows to a stop a little outside the keys' convex hull. */
void mp_ease_cursor(mp_player *player, double *point);

/* Fills `weights` (keys). Returns false if there is no scheme, or the point is not finite. */
bool mp_weigh_keys(mp_player *player, double *weights, const double *point);

/* The seconds in a cycle: the weighted mean of the clips' periods. It is infinite if no key is a clip. */
double mp_blended_period(const mp_space *space, const double *weights);

/* Advances the phase by the blended period, and returns it. The cursor is taken to have
 * moved steadily since the previous call, unless it jumped. */
double mp_advance_phase(mp_player *player, const double *weights, double seconds);

/* Samples the clip keys at `*phase`, and blends all the keys. If `phase` is NULL, the clips aren't sampled
 * but stand at their poses for phase 0. */
void mp_blend_keys(mp_player *player, const mp_blended *pose, const double *weights, const double *phase);

void mp_bound_morphs(const mp_player *player, const mp_blended *pose);

/* Moves each pinned node to the weighted mean of its positions in the keys. `weights` must be those of the
 * latest mp_blend_keys, whose samples it uses. */
void mp_solve_pins(mp_player *player, const mp_blended *pose, const double *weights);

/* Advances the root to the frame that has this pose, these weights and this phase, `seconds` after the
 * previous call's. The figure goes so that its planted foot stays put, and turns as its keys do. */
mp_root mp_advance_root(mp_player *player, const mp_blended *pose, const double *weights, double phase,
                        double seconds, double turn);

/* Moves a pose from the spot to `root`. Only its translations and rotations are used. */
void mp_place(const mp_space *space, const mp_blended *pose, mp_root root);

/* Fills `weights` (targets): the pose's morphs, and then the weights that follow from the pose. */
void mp_weigh_targets(mp_player *player, double *weights, const mp_blended *pose);

/* Fills `matrices` (bones, 3, 4) with the first three rows of each skinning matrix. */
void mp_pose_bones(mp_player *player, float *matrices, const mp_blended *pose);

/* Fills `offsets` (surface_vertices, 2, 4) with how far each vertex's position and its normal are from
 * where linear morphing puts them, for the `weights` of mp_weigh_targets. */
void mp_offset_vertices(mp_player *player, float *offsets, const double *weights);

/* ---- Batches ----
 *
 * These share `count` frames among the runtime's threads. Each array has a first axis of that length. They
 * return MP_BAD_FORMAT if the space lacks a table that they need. */

/* Also returns MP_BAD_FORMAT if a point is not finite. */
mp_status mp_batch_weights(const mp_runtime *runtime, double *weights, const mp_space *space,
                           const double *points, size_t count);

/* Fills `gradients` (count, keys, dims). The scheme must be MP_INVERSE_DISTANCE or MP_RADIAL. */
mp_status mp_batch_gradients(const mp_runtime *runtime, double *gradients, const mp_space *space,
                             const double *points, size_t count);

typedef struct {
    size_t count;
    const double *weights;
    const double *phases;    /* or NULL, as for mp_blend_keys */
    const double *rotations; /* NULL, or (joints, 4) from the caller's own method, to replace the blend's */
} mp_frames;

/* Blends, bounds and pins each frame. */
mp_status mp_batch_poses(const mp_runtime *runtime, const mp_blended *poses, const mp_space *space,
                         const mp_frames *frames);

mp_status mp_batch_targets(const mp_runtime *runtime, double *weights, const mp_space *space,
                           const mp_blended *poses, size_t count);

/* Fills `offsets` (count, vertices, 3) from `morphs` (count, gradient_morphs), for a lone gradient table. */
mp_status mp_batch_offsets(const mp_runtime *runtime, float *offsets, const mp_space *space,
                           const float *morphs, size_t count);

#endif
