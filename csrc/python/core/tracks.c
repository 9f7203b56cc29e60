#include "python/core/module.h"

#include "core/blend/splines.h"
#include "core/blend/tracks.h"
#include "python/common/call.h"

static bool track_fits(const mp_track *track, size_t columns, size_t times, size_t values) {
    if (track->column < 0 || track->width < 1 || track->width > 4 || track->keys < 1 ||
        track->first_time < 0 || track->first_value < 0 || track->interpolation < MP_STEP ||
        track->interpolation > MP_CUBIC) {
        return false;
    }
    size_t keys = track->keys, width = track->width;
    return track->column + width <= columns && track->first_time + keys <= times &&
           track->first_value + keys * width * (track->interpolation == MP_CUBIC ? 3 : 1) <= values;
}

static PyObject *sample_tracks(PyObject *module, PyObject *arguments) {
    PyObject *table, *times, *values, *defaults, *at_arg;
    if (!PyArg_ParseTuple(arguments, "OOOOO", &table, &times, &values, &defaults, &at_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_tracks tracks;
    tracks.tracks = mpy_input(&call, table, "table", NPY_INT32, "T6");
    tracks.times = mpy_input(&call, times, "times", NPY_FLOAT64, "K");
    tracks.values = mpy_input(&call, values, "values", NPY_FLOAT64, "V");
    tracks.defaults = mpy_input(&call, defaults, "defaults", NPY_FLOAT64, "C");
    tracks.count = mpy_size(&call, 'T');
    tracks.columns = mpy_size(&call, 'C');
    const double *at = mpy_input(&call, at_arg, "at", NPY_FLOAT64, "N");
    for (size_t i = 0; !call.failed && i < tracks.count; i++) {
        bool fits = track_fits(&tracks.tracks[i], tracks.columns, mpy_size(&call, 'K'), mpy_size(&call, 'V'));
        mpy_require(&call, fits, "a track reaches outside its arrays");
    }
    double *out = mpy_output(&call, NULL, NPY_FLOAT64, "NC");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_sample_tracks(&call.runtime, out, &tracks, at, mpy_size(&call, 'N')));
    }
    return mpy_finish(&call);
}

/* Returns the slopes, and the solver's scratch array. */
static PyObject *spline_slopes(PyObject *module, PyObject *arguments) {
    PyObject *gaps, *rates;
    int is_monotone;
    if (!PyArg_ParseTuple(arguments, "OOp", &gaps, &rates, &is_monotone)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_spline spline;
    spline.gaps = mpy_input(&call, gaps, "gaps", NPY_FLOAT64, "G");
    spline.rates = mpy_input(&call, rates, "rates", NPY_FLOAT64, "GC");
    spline.keys = mpy_size(&call, 'G') + 1;
    spline.curves = mpy_size(&call, 'C');
    mpy_require(&call, spline.keys > 1, "a spline needs two keys");
    mpy_set_size(&call, 'K', spline.keys);
    double *slopes = mpy_output(&call, NULL, NPY_FLOAT64, "KC");
    double *scratch = mpy_output(&call, NULL, NPY_FLOAT64, "K");
    if (mpy_enter(&call, module)) {
        if (is_monotone) {
            mp_monotone_slopes(slopes, &spline);
        } else {
            mp_natural_slopes(slopes, scratch, &spline);
        }
        mpy_leave(&call, MP_OK);
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_tracks_methods[] = {
    {"sample_tracks", sample_tracks, METH_VARARGS,
     "sample_tracks(table, times, values, defaults, at, /)\n--\n\n"},
    {"spline_slopes", spline_slopes, METH_VARARGS, "spline_slopes(gaps, rates, is_monotone, /)\n--\n\n"},
    {0},
};
