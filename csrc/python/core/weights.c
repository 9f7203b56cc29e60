/* Each function takes a pad, a scheme's fit and points (N, D), and returns weights (N, K). */
#include "python/core/module.h"

#include "core/interp/distance.h"
#include "core/interp/radial.h"
#include "python/core/finite.h"

/* One call, in which the pad's sizes have the letters K, P (padded), D and R. */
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

/* Releases the GIL, unless the call has failed. */
static bool enter(weighing *job, PyObject *module, PyObject *points) {
    mpy_call *call = &job->call;
    job->points = mpy_input(call, points, "points", NPY_FLOAT64, "ND");
    mpy_require_finite(call, job->points, mpy_size(call, 'N') * job->pad.dims,
                       "points must be finite, with no NaN or infinity");
    job->weights = mpy_output(call, NULL, NPY_FLOAT64, "NK");
    return mpy_enter(call, module);
}

static void run(weighing *job, mp_scheme scheme) {
    mpy_call *call = &job->call;
    size_t count = mpy_size(call, 'N');
    mpy_leave(call, mp_weigh(&call->runtime, job->weights, &job->pad, &scheme, job->points, count));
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

static mp_radial_fit read_radial(weighing *job, int kernel, double sharpness, PyObject *panels) {
    mpy_call *call = &job->call;
    mpy_require(call, kernel >= MP_LINEAR_KERNEL && kernel <= MP_MULTIQUADRIC, "no such kernel");
    mpy_set_size(call, 'A', job->pad.padded / MP_KEY_PADDING);
    mpy_set_size(call, 'T', job->pad.keys + 1 + job->pad.rank);
    mpy_set_size(call, 'C', MP_KEY_PADDING);
    return (mp_radial_fit){(mp_kernel)kernel, sharpness,
                           mpy_input(call, panels, "panels", NPY_FLOAT64, "ATC")};
}

static PyObject *weigh_radial(PyObject *module, PyObject *arguments) {
    PyObject *pad, *panels, *points;
    int kernel, smooths;
    double sharpness;
    if (!PyArg_ParseTuple(arguments, "O!idOpO", &PyTuple_Type, &pad, &kernel, &sharpness, &panels, &smooths,
                          &points)) {
        return NULL;
    }
    weighing job = {0};
    read_pad(&job, pad);
    mp_radial_fit fit = read_radial(&job, kernel, sharpness, panels);
    if (enter(&job, module, points)) {
        run(&job, (mp_scheme){KERNELS(mp_radial, job)->weigh, &fit, mp_radial_scratch(&job.pad),
                              .cost = job.pad.padded * (job.pad.keys + 16), .smooths = smooths});
    }
    return mpy_finish(&job.call);
}

PyMethodDef mpy_weights_methods[] = {
    {"weigh_inverse_distance", weigh_inverse_distance, METH_VARARGS,
     "weigh_inverse_distance(pad, power, points, /)\n--\n\n"},
    {"weigh_radial", weigh_radial, METH_VARARGS,
     "weigh_radial(pad, kernel, sharpness, panels, smooths, points, /)\n--\n\n"},
    {0},
};
