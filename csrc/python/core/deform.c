#include "python/core/module.h"

#include "core/deform/deformer.h"
#include "core/deform/unwrap.h"
#include "python/core/poses.h"

static const char DEFORMER[] = "morphpose.deformer";

/* Poses (N) of J nodes, under `root`: a matrix, or None for the identity. */
static mp_poses input_hierarchy(mpy_call *call, PyObject *const arrays[4], PyObject *root) {
    mp_poses poses = mpy_input_poses(call, arrays, 'N', 'J');
    poses.root = root == Py_None ? NULL : mpy_input(call, root, "root", NPY_FLOAT64, "44");
    return poses;
}

typedef mp_status kinematics(const mp_runtime *runtime, double *out, const mp_poses *poses);

static PyObject *forward_kinematics(PyObject *module, PyObject *arguments, kinematics *kernel,
                                    const char *shape) {
    PyObject *pose[4], *root;
    if (!PyArg_ParseTuple(arguments, "(OOOO)O", &pose[0], &pose[1], &pose[2], &pose[3], &root)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_poses poses = input_hierarchy(&call, pose, root);
    double *out = mpy_output(&call, NULL, NPY_FLOAT64, shape);
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, kernel(&call.runtime, out, &poses));
    }
    return mpy_finish(&call);
}

static PyObject *world_matrices(PyObject *module, PyObject *arguments) {
    return forward_kinematics(module, arguments, mp_world_matrices, "NJ44");
}

static PyObject *world_positions(PyObject *module, PyObject *arguments) {
    return forward_kinematics(module, arguments, mp_world_positions, "NJ3");
}

static PyObject *bone_matrices(PyObject *module, PyObject *arguments) {
    PyObject *pose[4], *root, *nodes, *offsets;
    int for_normals;
    if (!PyArg_ParseTuple(arguments, "(OOOO)OOOp", &pose[0], &pose[1], &pose[2], &pose[3], &root, &nodes,
                          &offsets, &for_normals)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_poses poses = input_hierarchy(&call, pose, root);
    mp_bones bones;
    bones.nodes = mpy_input(&call, nodes, "nodes", NPY_INT32, "B");
    bones.offsets = mpy_input(&call, offsets, "offsets", NPY_FLOAT64, "B44");
    bones.count = mpy_size(&call, 'B');
    mpy_check_indices(&call, "nodes", bones.nodes, bones.count, -1, poses.nodes);
    float *matrices = mpy_output(&call, NULL, NPY_FLOAT32, "NB44");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_bone_matrices(&call.runtime, matrices, &poses, &bones, for_normals));
    }
    return mpy_finish(&call);
}

static PyObject *attached_points(PyObject *module, PyObject *arguments) {
    PyObject *pose[4], *nodes, *points;
    if (!PyArg_ParseTuple(arguments, "(OOOO)OO", &pose[0], &pose[1], &pose[2], &pose[3], &nodes, &points)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_poses poses = mpy_input_poses(&call, pose, 'N', 'J');
    mp_attachments attachments;
    attachments.nodes = mpy_input(&call, nodes, "nodes", NPY_INT32, "P");
    attachments.points = mpy_input(&call, points, "points", NPY_FLOAT64, "P4");
    attachments.count = mpy_size(&call, 'P');
    mpy_check_indices(&call, "nodes", attachments.nodes, attachments.count, 0, poses.nodes);
    double *world_points = mpy_output(&call, NULL, NPY_FLOAT64, "NP3");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_attached_points(&call.runtime, world_points, &poses, &attachments));
    }
    return mpy_finish(&call);
}

static void check_source(mpy_call *call, const mp_deformer_source *source) {
    mpy_require(call, mpy_size(call, 'S') == source->vertices + 1, "each vertex needs a start");
    mpy_check_starts(call, "starts", source->influence_starts, mpy_size(call, 'S'), mpy_size(call, 'I'));
    mpy_check_indices(call, "bones", source->influence_bones, mpy_size(call, 'I'), 0, source->bones);
    mpy_check_starts(call, "target_starts", source->target_starts, mpy_size(call, 'T'), mpy_size(call, 'E'));
    mpy_check_indices(call, "vertices", source->target_vertices, mpy_size(call, 'E'), 0, source->vertices);
    for (size_t target = 0; !call->failed && target < source->targets; target++) {
        bool rising = true;
        for (int32_t i = source->target_starts[target]; i < source->target_starts[target + 1] - 1; i++) {
            rising &= source->target_vertices[i] < source->target_vertices[i + 1];
        }
        mpy_require(call, rising, "the vertices of a target must rise");
    }
}

static void free_deformer(PyObject *capsule) {
    mp_deformer_free(PyCapsule_GetPointer(capsule, DEFORMER));
}

static PyObject *new_deformer(PyObject *module, PyObject *arguments) {
    PyObject *base, *starts, *bones, *weights, *duals, *target_starts, *vertices, *deltas;
    Py_ssize_t bone_count;
    if (!PyArg_ParseTuple(arguments, "OnOOOOOOO", &base, &bone_count, &starts, &bones, &weights, &duals,
                          &target_starts, &vertices, &deltas)) {
        return NULL;
    }
    mpy_call call = {0};
    mpy_require(&call, bone_count >= 0, "bone_count must not be negative");
    mp_deformer_source source = {.bones = bone_count};
    source.base = mpy_input(&call, base, "base", NPY_FLOAT32, "V3");
    source.influence_starts = mpy_input(&call, starts, "starts", NPY_INT32, "S");
    source.influence_bones = mpy_input(&call, bones, "bones", NPY_INT32, "I");
    source.influence_weights = mpy_input(&call, weights, "weights", NPY_FLOAT32, "I");
    source.duals = duals == Py_None ? NULL : mpy_input(&call, duals, "duals", NPY_FLOAT32, "V");
    source.target_starts = mpy_input(&call, target_starts, "target_starts", NPY_INT32, "T");
    source.target_vertices = mpy_input(&call, vertices, "vertices", NPY_INT32, "E");
    source.target_deltas = mpy_input(&call, deltas, "deltas", NPY_FLOAT32, "E3");
    source.vertices = mpy_size(&call, 'V');
    source.targets = mpy_size(&call, 'T') - 1;
    check_source(&call, &source);
    if (mpy_enter(&call, module)) {
        mp_deformer *deformer = mp_deformer_new(&source);
        if (mpy_leave(&call, deformer ? MP_OK : MP_NO_MEMORY)) {
            PyObject *capsule = PyCapsule_New(deformer, DEFORMER, free_deformer);
            if (!capsule) {
                mp_deformer_free(deformer);
            }
            mpy_result(&call, capsule);
        }
    }
    return mpy_finish(&call);
}

static PyObject *deform(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *matrices, *morphs, *offsets, *out_arg;
    if (!PyArg_ParseTuple(arguments, "OOOOO", &capsule, &matrices, &morphs, &offsets, &out_arg)) {
        return NULL;
    }
    const mp_deformer *deformer = PyCapsule_GetPointer(capsule, DEFORMER);
    if (!deformer) {
        return NULL;
    }
    size_t vertices, bones, targets;
    mp_deformer_sizes(deformer, &vertices, &bones, &targets);
    mpy_call call = {0};
    mpy_set_size(&call, 'V', vertices);
    mpy_set_size(&call, 'B', bones);
    mpy_set_size(&call, 'M', targets);
    mp_deformation how = {.morphs = mpy_input(&call, morphs, "morphs", NPY_FLOAT32, "NM")};
    how.offsets = offsets == Py_None ? NULL : mpy_input(&call, offsets, "offsets", NPY_FLOAT32, "NV3");
    how.matrices = matrices == Py_None ? NULL : mpy_input(&call, matrices, "matrices", NPY_FLOAT32, "NB44");
    how.frames = mpy_size(&call, 'N');
    float *out = mpy_output(&call, out_arg, NPY_FLOAT32, "NV3");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_deform(&call.runtime, out, deformer, &how));
    }
    return mpy_finish(&call);
}

static PyObject *unwrap_rotations(PyObject *module, PyObject *arguments) {
    PyObject *rotations_arg, *parents_arg;
    if (!PyArg_ParseTuple(arguments, "OO", &rotations_arg, &parents_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    const double *rotations = mpy_input(&call, rotations_arg, "rotations", NPY_FLOAT64, "N4");
    const int32_t *parents = mpy_input(&call, parents_arg, "parents", NPY_INT32, "N");
    size_t count = mpy_size(&call, 'N');
    for (size_t i = 0; !call.failed && i < count; i++) {
        mpy_check_indices(&call, "parents", parents + i, 1, -1, i);
    }
    double *vectors = mpy_output(&call, NULL, NPY_FLOAT64, "N3");
    if (mpy_enter(&call, module)) {
        mp_unwrap_rotations(vectors, rotations, parents, count);
        mpy_leave(&call, MP_OK);
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_deform_methods[] = {
    {"unwrap_rotations", unwrap_rotations, METH_VARARGS, "unwrap_rotations(rotations, parents, /)\n--\n\n"},
    {"world_matrices", world_matrices, METH_VARARGS, "world_matrices(poses, root, /)\n--\n\n"},
    {"world_positions", world_positions, METH_VARARGS, "world_positions(poses, root, /)\n--\n\n"},
    {"bone_matrices", bone_matrices, METH_VARARGS,
     "bone_matrices(poses, root, nodes, offsets, for_normals, /)\n--\n\n"},
    {"new_deformer", new_deformer, METH_VARARGS,
     "new_deformer(base, bone_count, starts, bones, weights, duals, target_starts, vertices, deltas, "
     "/)\n--\n\n"},
    {"deform", deform, METH_VARARGS, "deform(deformer, matrices, morphs, offsets, out, /)\n--\n\n"},
    {"attached_points", attached_points, METH_VARARGS, "attached_points(poses, nodes, points, /)\n--\n\n"},
    {0},
};
