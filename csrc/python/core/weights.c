/* Each function takes a pad, a scheme's fit and points (N, D), and returns weights (N, K) or their
 * gradients (N, K, D). */
#include "python/core/module.h"

#include "core/weights/band.h"
#include "core/weights/distance.h"
#include "core/weights/gradients.h"
#include "core/weights/simplices.h"
#include "python/common/call.h"

/* One call to a scheme. Its shape letters are K (keys), P (padded keys), D (dimensions) and R (rank). */
typedef struct {
    mpy_call call;
    mp_pad pad;
    const double *points;
    double *weights;
} weighing;

static void read_pad(weighing *job, PyObject *packed) {
    PyObject *origin, *axes, *sites, *local;
    Py_ssize_t keys = 0;
    mpy_call *call = &job->call;
    mp_pad *pad = &job->pad;
    if (!PyArg_ParseTuple(packed, "ndOOOO", &keys, &pad->scale, &origin, &axes, &sites, &local)) {
        call->failed = true;
        return;
    }
    mpy_require(call, keys > 0, "there must be at least one key");
    pad->keys = (size_t)keys;
    pad->padded = MP_KEY_PADDING * mp_chunks(pad->keys, MP_KEY_PADDING);
    mpy_set_size(call, 'K', pad->keys);
    mpy_set_size(call, 'P', pad->padded);
    pad->origin = mpy_input(call, origin, "origin", NPY_FLOAT64, "D");
    pad->axes = mpy_input(call, axes, "axes", NPY_FLOAT64, "RD");
    pad->sites = mpy_input(call, sites, "sites", NPY_FLOAT64, "DP");
    pad->local = mpy_input(call, local, "local", NPY_FLOAT64, "RP");
    pad->dims = mpy_size(call, 'D');
    pad->rank = mpy_size(call, 'R');
    mpy_require(call, pad->dims > 0, "the pad must have at least one dimension");
}

/* Reads the points, allocates a result of `shape`, and releases the GIL. Returns false if the call failed. */
static bool enter_for(weighing *job, PyObject *module, PyObject *points, const char *shape) {
    mpy_call *call = &job->call;
    job->points = mpy_input(call, points, "points", NPY_FLOAT64, "ND");
    job->weights = mpy_output(call, NULL, NPY_FLOAT64, shape);
    return mpy_enter(call, module);
}

static bool enter(weighing *job, PyObject *module, PyObject *points) {
    return enter_for(job, module, points, "NK");
}

static void run(weighing *job, mp_scheme scheme) {
    mpy_call *call = &job->call;
    size_t count = mpy_size(call, 'N');
    mp_status status = mp_weigh(&call->runtime, job->weights, &job->pad, &scheme, job->points, count);
    mpy_leave(call, status == MP_BAD_FORMAT ? MP_OK : status);
    mpy_require(call, status != MP_BAD_FORMAT, "points must be finite, with no NaN or infinity");
}

#define KERNELS(name, job) MP_SIMD_SELECT(name, (job).call.runtime.simd)

static PyObject *weigh_inverse_distance(PyObject *module, PyObject *arguments) {
    PyObject *pad, *points;
    double power;
    if (!PyArg_ParseTuple(arguments, "O!dO", &PyTuple_Type, &pad, &power, &points)) {
        return NULL;
    }
    weighing job = {0};
    read_pad(&job, pad);
    if (enter(&job, module, points)) {
        run(&job, (mp_scheme){KERNELS(mp_distance, job)->inverse, &power, .cost = 16 * job.pad.padded});
    }
    return mpy_finish(&job.call);
}

static PyObject *weigh_nearest(PyObject *module, PyObject *arguments) {
    PyObject *pad, *points;
    if (!PyArg_ParseTuple(arguments, "O!O", &PyTuple_Type, &pad, &points)) {
        return NULL;
    }
    weighing job = {0};
    read_pad(&job, pad);
    if (enter(&job, module, points)) {
        run(&job, (mp_scheme){KERNELS(mp_distance, job)->nearest, NULL, .cost = 16 * job.pad.padded});
    }
    return mpy_finish(&job.call);
}

static mp_radial_fit read_radial(weighing *job, PyObject *packed) {
    PyObject *centers, *panels;
    int kernel;
    mp_radial_fit fit = {0};
    mpy_call *call = &job->call;
    if (call->failed || !PyArg_ParseTuple(packed, "idOO", &kernel, &fit.sharpness, &centers, &panels)) {
        call->failed = true;
        return fit;
    }
    mpy_require(call, kernel >= MP_LINEAR_KERNEL && kernel <= MP_MULTIQUADRIC, "no such kernel");
    fit.kernel = (mp_kernel)kernel;
    fit.centers = mpy_input(call, centers, "centers", NPY_FLOAT64, "RP");
    mpy_set_size(call, 'A', job->pad.padded / MP_KEY_PADDING);
    mpy_set_size(call, 'T', job->pad.keys + 1 + job->pad.rank);
    mpy_set_size(call, 'C', MP_KEY_PADDING);
    fit.panels = mpy_input(call, panels, "panels", NPY_FLOAT64, "ATC");
    return fit;
}

static PyObject *weigh_radial(PyObject *module, PyObject *arguments) {
    PyObject *pad, *field, *points;
    int smooths;
    if (!PyArg_ParseTuple(arguments, "O!O!pO", &PyTuple_Type, &pad, &PyTuple_Type, &field, &smooths,
                          &points)) {
        return NULL;
    }
    weighing job = {0};
    read_pad(&job, pad);
    mp_radial_fit fit = read_radial(&job, field);
    if (enter(&job, module, points)) {
        run(&job, (mp_scheme){KERNELS(mp_radial, job)->weigh, &fit, job.pad.padded,
                              .cost = job.pad.padded * (job.pad.keys + 16), .smooths = smooths});
    }
    return mpy_finish(&job.call);
}

static PyObject *inverse_distance_gradients(PyObject *module, PyObject *arguments) {
    PyObject *pad, *points;
    double power;
    if (!PyArg_ParseTuple(arguments, "O!dO", &PyTuple_Type, &pad, &power, &points)) {
        return NULL;
    }
    weighing job = {0};
    read_pad(&job, pad);
    if (enter_for(&job, module, points, "NKD")) {
        mpy_leave(&job.call, mp_inverse_distance_gradients(&job.call.runtime, job.weights, &job.pad, power,
                                                           job.points, mpy_size(&job.call, 'N')));
    }
    return mpy_finish(&job.call);
}

static PyObject *radial_gradients(PyObject *module, PyObject *arguments) {
    PyObject *pad, *field, *points;
    if (!PyArg_ParseTuple(arguments, "O!O!O", &PyTuple_Type, &pad, &PyTuple_Type, &field, &points)) {
        return NULL;
    }
    weighing job = {0};
    read_pad(&job, pad);
    mp_radial_fit fit = read_radial(&job, field);
    if (enter_for(&job, module, points, "NKD")) {
        mpy_leave(&job.call, mp_radial_gradients(&job.call.runtime, job.weights, &job.pad, &fit, job.points,
                                                 mpy_size(&job.call, 'N')));
    }
    return mpy_finish(&job.call);
}

/* Reads the guards. The caller must set the scheme's `weigh`. */
static mp_scheme read_bands(weighing *job, mp_band_fit *fit, PyObject *guards) {
    fit->guards = mpy_input(&job->call, guards, "guards", NPY_FLOAT64, "GRP");
    fit->guard_count = mpy_size(&job->call, 'G');
    size_t candidates = mp_min_size(job->pad.keys, 2 * job->pad.rank * job->pad.rank);
    return (mp_scheme){.fit = fit,
                       .scratch_per_block = mp_band_scratch(&job->pad),
                       .cost = 8 * job->pad.padded * job->pad.rank * (fit->guard_count + candidates)};
}

static PyObject *weigh_bands(PyObject *module, PyObject *arguments) {
    PyObject *pad, *guards, *polar, *points;
    mp_band_fit fit = {0};
    if (!PyArg_ParseTuple(arguments, "O!OOdO", &PyTuple_Type, &pad, &guards, &polar, &fit.angle_weight,
                          &points)) {
        return NULL;
    }
    weighing job = {0};
    read_pad(&job, pad);
    mp_scheme scheme = read_bands(&job, &fit, guards);
    if (polar != Py_None) {
        mpy_require(&job.call, job.pad.rank == 2, "polar bands need a plane");
        fit.polar = mpy_input(&job.call, polar, "polar", NPY_FLOAT64, "2P");
    }
    if (enter(&job, module, points)) {
        scheme.weigh = fit.polar ? KERNELS(mp_band, job)->polar : KERNELS(mp_band, job)->cartesian;
        run(&job, scheme);
    }
    return mpy_finish(&job.call);
}

static PyObject *weigh_local_field(PyObject *module, PyObject *arguments) {
    PyObject *pad, *guards, *field, *points;
    if (!PyArg_ParseTuple(arguments, "O!OO!O", &PyTuple_Type, &pad, &guards, &PyTuple_Type, &field,
                          &points)) {
        return NULL;
    }
    weighing job = {0};
    read_pad(&job, pad);
    mp_band_fit fit = {.field = read_radial(&job, field)};
    mp_scheme scheme = read_bands(&job, &fit, guards);
    if (enter(&job, module, points)) {
        scheme.weigh = KERNELS(mp_band, job)->local_field;
        scheme.scratch_per_point = job.pad.padded;
        scheme.cost += job.pad.padded * job.pad.keys;
        run(&job, scheme);
    }
    return mpy_finish(&job.call);
}

static void read_simplices(weighing *job, mp_triangulation *mesh, PyObject *corners, PyObject *neighbors,
                           PyObject *hull) {
    mpy_call *call = &job->call;
    mpy_set_size(call, 'C', job->pad.rank + 1);
    mesh->corners = mpy_input(call, corners, "corners", NPY_INT32, "SC");
    mesh->neighbors = mpy_input(call, neighbors, "neighbors", NPY_INT32, "SC");
    mesh->hull = mpy_input(call, hull, "hull", NPY_INT32, "H");
    mesh->count = mpy_size(call, 'S');
    mesh->hull_count = mpy_size(call, 'H');
    size_t entries = mesh->count * mpy_size(call, 'C');
    mpy_check_indices(call, "corners", mesh->corners, entries, 0, job->pad.keys);
    mpy_check_indices(call, "neighbors", mesh->neighbors, entries, -1, mesh->count);
    mpy_check_indices(call, "hull", mesh->hull, mesh->hull_count, 0, job->pad.keys);
}

static void read_grid(weighing *job, mp_triangulation *mesh, PyObject *starts, int side, PyObject *grid) {
    mpy_call *call = &job->call;
    mesh->starts = mpy_input(call, starts, "starts", NPY_INT32, "G");
    mesh->grid = mpy_input(call, grid, "grid", NPY_FLOAT64, "2R");
    mesh->side = (size_t)side;
    size_t cells = mpy_size(call, 'G');
    mpy_require(call, side > 0 && pow(side, (double)job->pad.rank) == (double)cells,
                "starts must fill the grid");
    mpy_check_indices(call, "starts", mesh->starts, cells, 0, mesh->count);
}

static PyObject *weigh_simplices(PyObject *module, PyObject *arguments) {
    PyObject *pad, *corners, *neighbors, *hull, *gradients, *centers, *starts, *grid, *points;
    int side, natural;
    if (!PyArg_ParseTuple(arguments, "O!OOOOOOiOpO", &PyTuple_Type, &pad, &corners, &neighbors, &hull,
                          &gradients, &centers, &starts, &side, &grid, &natural, &points)) {
        return NULL;
    }
    weighing job = {0};
    mp_triangulation mesh;
    read_pad(&job, pad);
    read_simplices(&job, &mesh, corners, neighbors, hull);
    read_grid(&job, &mesh, starts, side, grid);
    mesh.gradients = mpy_input(&job.call, gradients, "gradients", NPY_FLOAT64, "SRR");
    mesh.centers = mpy_input(&job.call, centers, "centers", NPY_FLOAT64, "SR");
    mpy_require(&job.call, !natural || job.pad.rank == 2, "natural neighbours need a plane");
    if (enter(&job, module, points)) {
        size_t rank = job.pad.rank;
        run(&job, (mp_scheme){natural ? mp_weigh_natural_neighbors : mp_weigh_barycentric, &mesh,
                              .scratch_per_block = mp_simplex_scratch(&job.pad, &mesh),
                              .cost = 16 * rank * rank * (rank * rank + mesh.hull_count)});
    }
    return mpy_finish(&job.call);
}

PyMethodDef mpy_weights_methods[] = {
    {"weigh_inverse_distance", weigh_inverse_distance, METH_VARARGS,
     "weigh_inverse_distance(pad, power, points, /)\n--\n\n"},
    {"weigh_nearest", weigh_nearest, METH_VARARGS, "weigh_nearest(pad, points, /)\n--\n\n"},
    {"weigh_radial", weigh_radial, METH_VARARGS, "weigh_radial(pad, field, smooths, points, /)\n--\n\n"},
    {"weigh_bands", weigh_bands, METH_VARARGS,
     "weigh_bands(pad, guards, polar, angle_weight, points, /)\n--\n\n"},
    {"weigh_local_field", weigh_local_field, METH_VARARGS,
     "weigh_local_field(pad, guards, field, points, /)\n--\n\n"},
    {"weigh_simplices", weigh_simplices, METH_VARARGS,
     "weigh_simplices(pad, corners, neighbors, hull, gradients, centers, starts, side, grid, natural, "
     "points, /)"
     "\n--\n\n"},
    {"inverse_distance_gradients", inverse_distance_gradients, METH_VARARGS,
     "inverse_distance_gradients(pad, power, points, /)\n--\n\n"},
    {"radial_gradients", radial_gradients, METH_VARARGS, "radial_gradients(pad, field, points, /)\n--\n\n"},
    {0},
};
