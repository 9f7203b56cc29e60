/* The runtime as a page calls it, in morphpose/_export/page/browser/runtime.js. tools/wasm.py builds this.
 *
 * JavaScript can pass only numbers. So a pose is one array, whose channels lie end to end, and a root is
 * three doubles in memory. Nothing is ever freed, as it all lasts as long as the page. */
#include <stdlib.h>

#include "runtime/space.h"

#ifdef __wasm__
#define EXPORTED(name) __attribute__((export_name(#name)))
#else
#define EXPORTED(name)
#endif

/* Python has checked a page's tables, so a cause is not worth the size of printf. */
mp_status mp_fail(mp_error *error, mp_status status, const char *format, ...) {
    (void)error, (void)format;
    return status;
}

static mp_blended channels_of(const mp_player *player, double *pose) {
    const size_t joints = mp_space_sizes(mp_player_space(player)).joints;
    return (mp_blended){pose, pose + 3 * joints, pose + 7 * joints, pose + 10 * joints};
}

EXPORTED(allocate) void *mp_js_allocate(size_t bytes) {
    return calloc(bytes + 1, 1);
}

/* Returns NULL if the tables are refused. */
EXPORTED(open) mp_player *mp_js_open(const mp_space_table *tables, size_t count, mp_sizes *sizes) {
    mp_space *space;
    if (mp_space_open(&space, tables, count, NULL) != MP_OK) {
        return NULL;
    }
    *sizes = mp_space_sizes(space);
    return mp_player_new(space, MP_BASELINE);
}

EXPORTED(ease) void mp_js_ease(mp_player *player, double *point) {
    mp_ease_cursor(player, point);
}

EXPORTED(weigh) void mp_js_weigh(mp_player *player, double *weights, const double *point) {
    mp_weigh_keys(player, weights, point);
}

EXPORTED(blend) void mp_js_blend(mp_player *player, double *numbers, const double *weights, double phase) {
    const mp_blended pose = channels_of(player, numbers);
    mp_blend_keys(player, &pose, weights, &phase);
    mp_bound_morphs(player, &pose);
    mp_solve_pins(player, &pose, weights);
}

/* Steps the player. If the figure travels, `root` says where it has got to, but it is posed on the spot. */
EXPORTED(step)
void mp_js_step(mp_player *player, double *numbers, mp_root *root, const double *weights, double seconds,
                bool travels) {
    const mp_blended pose = channels_of(player, numbers);
    mp_player_step(player, &pose, &(mp_step){.weights = weights, .seconds = seconds, .travels = travels});
    *root = mp_player_progress(player).root;
    if (travels) {
        mp_place(mp_player_space(player), &pose, (mp_root){-root->ahead, -root->aside, 0});
    }
}

EXPORTED(place) void mp_js_place(const mp_player *player, double *numbers, const mp_root *root) {
    const mp_blended pose = channels_of(player, numbers);
    mp_place(mp_player_space(player), &pose, *root);
}

/* Fills `table` as pose_numbers in morphpose/_rendering/gpu.py does. `weights` (targets) is scratch. */
EXPORTED(poseTable) void mp_js_pose_table(mp_player *player, float *table, double *numbers, double *weights) {
    const mp_blended pose = channels_of(player, numbers);
    const mp_sizes sizes = mp_space_sizes(mp_player_space(player));
    mp_pose_bones(player, table, &pose);
    table += 12 * sizes.bones;
    mp_weigh_targets(player, weights, &pose);
    for (size_t i = 0; i < sizes.targets; i++) {
        table[i] = (float)weights[i];
    }
    mp_offset_vertices(player, table + 4 * mp_chunks(sizes.targets, 4), weights);
}
