#include "python/core/module.h"

#include "core/motion/bounded.h"
#include "core/motion/goals.h"
#include "core/motion/motion_fit.h"
#include "core/motion/retarget.h"
#include "core/motion/viterbi.h"
#include "python/core/poses.h"

/* `shape` is the one letter that stands for the number of contacts. */
static mp_feet input_feet(mpy_call *call, PyObject *const arrays[2], const char *shape, size_t owner_count) {
    mp_feet feet;
    feet.owners = mpy_input(call, arrays[0], "owners", NPY_INT32, shape);
    feet.contacts = mpy_input(call, arrays[1], "contacts", NPY_FLOAT64, (const char[]){*shape, '4', 0});
    feet.count = mpy_size(call, *shape);
    mpy_require(call, feet.count > 0, "there must be a contact");
    mpy_check_indices(call, "owners", feet.owners, feet.count, 0, owner_count);
    return feet;
}

static PyObject *retarget(PyObject *module, PyObject *arguments) {
    PyObject *source[4], *rest[4], *links, *shapes, *feet[4], *hips, *frame;
    if (!PyArg_ParseTuple(arguments, "(OOOO)(OOOO)(OO)(OOOO)(OO)", &source[0], &source[1], &source[2],
                          &source[3], &rest[0], &rest[1], &rest[2], &rest[3], &links, &shapes, &feet[0],
                          &feet[1], &feet[2], &feet[3], &hips, &frame)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_retargeting work;
    work.source = mpy_input_poses(&call, source, 'N', 'S');
    work.rest = mpy_input_poses(&call, rest, 'R', 'J');
    mpy_require(&call, work.rest.frames == 1, "the target must be one pose");
    work.links = mpy_input(&call, links, "links", NPY_INT32, "L6");
    mpy_set_size(&call, 'W', sizeof(mp_link_shape) / sizeof(double));
    work.shapes = mpy_input(&call, shapes, "shapes", NPY_FLOAT64, "LW");
    work.link_count = mpy_size(&call, 'L');
    for (size_t i = 0; i < work.link_count && !call.failed; i++) {
        mpy_check_indices(&call, "a link's source", &work.links[i].source, 1, 0, work.source.nodes);
        mpy_check_indices(&call, "a link's target", &work.links[i].target, 1, 0, work.rest.nodes);
        mpy_check_indices(&call, "a link's parent", &work.links[i].parent, 1, -1, i);
        mpy_check_indices(&call, "a link's line", &work.links[i].line_start, 1, -1, work.source.nodes);
        mpy_check_indices(&call, "a link's line", &work.links[i].line_end, 1, -1, work.source.nodes);
    }
    work.source_feet = input_feet(&call, feet, "A", work.source.nodes);
    work.target_feet = input_feet(&call, feet + 2, "B", work.link_count);
    work.hips = mpy_input(&call, hips, "hips", NPY_INT32, "4");
    if (!call.failed) {
        mpy_check_indices(&call, "hips", work.hips, 2, 0, work.source.nodes);
        mpy_check_indices(&call, "hips", work.hips + 2, 2, 0, work.link_count);
    }
    mpy_set_size(&call, 'F', sizeof(mp_retarget_frame) / sizeof(double));
    work.frame = mpy_input(&call, frame, "frame", NPY_FLOAT64, "F");
    double *translation = mpy_output(&call, NULL, NPY_FLOAT64, "NJ3"),
           *rotation = mpy_output(&call, NULL, NPY_FLOAT64, "NJ4");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_retarget(&call.runtime, translation, rotation, &work));
    }
    return mpy_finish(&call);
}

static void input_limbs(mpy_call *call, mp_ik_problem *work, PyObject *const arrays[4]) {
    work->ends = mpy_input(call, arrays[0], "ends", NPY_INT32, "G3");
    work->limb_count = mpy_size(call, 'G');
    mpy_set_size(call, 'S', work->limb_count + 1);
    work->starts = mpy_input(call, arrays[1], "starts", NPY_INT32, "S");
    work->chains = mpy_input(call, arrays[2], "chains", NPY_INT32, "L");
    work->hinges = mpy_input(call, arrays[3], "hinges", NPY_FLOAT64, "L3");
    mpy_check_starts(call, "starts", work->starts, work->limb_count + 1, mpy_size(call, 'L'));
    mpy_check_indices(call, "chains", work->chains, mpy_size(call, 'L'), 0, work->poses.nodes);
    for (size_t i = 0; !call->failed && i < work->limb_count; i++) {
        mpy_check_indices(call, "ends", work->ends + 3 * i, 2, 0,
                          (size_t)(work->starts[i + 1] - work->starts[i]));
    }
}

static PyObject *reach_goals(PyObject *module, PyObject *arguments) {
    PyObject *poses[4], *limbs[4], *helpers, *levers, *goals;
    mp_ik_problem work;
    if (!PyArg_ParseTuple(arguments, "(OOOO)(OOOO)(OO)Odd", &poses[0], &poses[1], &poses[2], &poses[3],
                          &limbs[0], &limbs[1], &limbs[2], &limbs[3], &helpers, &levers, &goals,
                          &work.tolerance, &work.softness)) {
        return NULL;
    }
    mpy_call call = {0};
    work.poses = mpy_input_poses(&call, poses, 'N', 'J');
    input_limbs(&call, &work, limbs);
    work.helpers = mpy_input(&call, helpers, "helpers", NPY_INT32, "H");
    work.levers = mpy_input(&call, levers, "levers", NPY_FLOAT64, "H");
    work.helper_count = mpy_size(&call, 'H');
    mpy_require(&call, work.helper_count <= MP_MAX_HELPERS, "there are too many helpers");
    mpy_check_indices(&call, "helpers", work.helpers, work.helper_count, 0, work.poses.nodes);
    work.goals = mpy_input(&call, goals, "goals", NPY_FLOAT64, "NG6");
    double *rotation = mpy_output(&call, NULL, NPY_FLOAT64, "NJ4");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_reach_goals(&call.runtime, rotation, &work));
    }
    return mpy_finish(&call);
}

static PyObject *fit_motion(PyObject *module, PyObject *arguments) {
    PyObject *parents, *joints, *goals, *follows, *is_determined;
    mp_motion_goals motion;
    if (!PyArg_ParseTuple(arguments, "OOOOOd", &parents, &joints, &goals, &follows, &is_determined,
                          &motion.noise)) {
        return NULL;
    }
    mpy_call call = {0};
    motion.tree.parents = mpy_input(&call, parents, "parents", NPY_INT32, "J");
    motion.tree.count = mpy_size(&call, 'J');
    mpy_require(&call, motion.tree.count > 0 && motion.noise > 0, "there must be a joint, and some noise");
    for (size_t joint = 1; joint < motion.tree.count && !call.failed; joint++) {
        mpy_check_indices(&call, "parents", motion.tree.parents + joint, 1, 0, joint);
    }
    mpy_set_size(&call, 'W', sizeof(mp_joint) / sizeof(double));
    motion.tree.joints = mpy_input(&call, joints, "joints", NPY_FLOAT64, "JW");
    motion.goals = mpy_input(&call, goals, "goals", NPY_FLOAT64, "NJ3");
    motion.follows = mpy_input(&call, follows, "follows", NPY_INT32, "N");
    motion.is_determined = mpy_input(&call, is_determined, "is_determined", NPY_UINT8, "NJ");
    motion.frames = mpy_size(&call, 'N');
    mp_vec3 *positions = mpy_output(&call, NULL, NPY_FLOAT64, "N3");
    mp_quat *rotations = mpy_output(&call, NULL, NPY_FLOAT64, "NJ4");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_fit_motion(&call.runtime, positions, rotations, &motion));
    }
    return mpy_finish(&call);
}

static PyObject *cheapest_path(PyObject *module, PyObject *arguments) {
    PyObject *costs, *transitions, *follows;
    mp_trellis trellis;
    if (!PyArg_ParseTuple(arguments, "OOOf", &costs, &transitions, &follows, &trellis.beam)) {
        return NULL;
    }
    mpy_call call = {0};
    trellis.costs = mpy_input(&call, costs, "costs", NPY_FLOAT64, "NS");
    trellis.transitions = mpy_input(&call, transitions, "transitions", NPY_FLOAT32, "SS");
    trellis.follows = mpy_input(&call, follows, "follows", NPY_INT32, "N");
    trellis.frames = mpy_size(&call, 'N');
    trellis.states = mpy_size(&call, 'S');
    mpy_require(&call, trellis.states > 0, "there must be at least one state");
    int32_t *path = mpy_output(&call, NULL, NPY_INT32, "N");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_cheapest_path(&call.runtime, path, &trellis));
    }
    return mpy_finish(&call);
}

static PyObject *solve_bounded(PyObject *module, PyObject *arguments) {
    PyObject *gram, *sides_arg, *low, *high;
    if (!PyArg_ParseTuple(arguments, "OOOO", &gram, &sides_arg, &low, &high)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_bounded_problem problem;
    problem.gram = mpy_input(&call, gram, "gram", NPY_FLOAT64, "MM");
    problem.low = mpy_input(&call, low, "low", NPY_FLOAT64, "M");
    problem.high = mpy_input(&call, high, "high", NPY_FLOAT64, "M");
    problem.size = mpy_size(&call, 'M');
    const double *rhs = mpy_input(&call, sides_arg, "rhs", NPY_FLOAT64, "NM");
    double *out = mpy_output(&call, NULL, NPY_FLOAT64, "NM");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_solve_bounded(&call.runtime, out, &problem, mpy_size(&call, 'N'), rhs));
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_motion_methods[] = {
    {"solve_bounded", solve_bounded, METH_VARARGS, "solve_bounded(gram, rhs, low, high, /)\n--\n\n"},
    {"retarget", retarget, METH_VARARGS, "retarget(source, target, links, feet, frame, /)\n--\n\n"},
    {"reach_goals", reach_goals, METH_VARARGS,
     "reach_goals(poses, limbs, helpers, goals, tolerance, softness, /)\n--\n\n"},
    {"fit_motion", fit_motion, METH_VARARGS,
     "fit_motion(parents, joints, goals, follows, is_determined, noise, /)\n--\n\n"},
    {"cheapest_path", cheapest_path, METH_VARARGS,
     "cheapest_path(costs, transitions, follows, beam, /)\n--\n\n"},
    {0},
};
