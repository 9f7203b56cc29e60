/* One call from Python: checks its arrays, owns their references and lets go of the GIL.
 *
 *     mpy_call call = {0};
 *     const float *points = mpy_input(&call, points_arg, "points", NPY_FLOAT32, "N3");
 *     float *lengths = mpy_output(&call, out_arg, NPY_FLOAT32, "N");
 *     if (mpy_enter(&call, module)) {
 *         mpy_leave(&call, mp_lengths(&call.runtime, lengths, points, mpy_size(&call, 'N')));
 *     }
 *     return mpy_finish(&call);
 *
 * A shape has one character an axis. A digit is that size; a capital letter takes the size at which it is
 * first seen, and must then agree. After a failure every step does nothing, so one check serves them all. */
#ifndef MPY_CALL_H
#define MPY_CALL_H

#include "python/common/api.h"

#include "core/base/runtime.h"

enum { MPY_MAX_ARRAYS = 32 };

typedef struct {
    bool failed;        /* an exception is set */
    mp_runtime runtime; /* valid between mpy_enter and mpy_leave */
    mp_error error;     /* for a kernel to fill */

    bool known[26];
    size_t sizes[26];
    PyObject *inputs[MPY_MAX_ARRAYS], *outputs[MPY_MAX_ARRAYS];
    size_t input_count, output_count;
    PyThreadState *thread;
    double next_poll;
} mpy_call;

/* The data of `object` as a C-ordered array of `type`, copied only if it isn't one. NULL on failure. The call
 * holds the array until mpy_finish. `name` is for error messages. */
const void *mpy_input(mpy_call *call, PyObject *object, const char *name, int type, const char *shape);

/* Adds an array to the results, and returns its data. The array is `out`, which must have this type and
 * shape, or a new uninitialised one if `out` is NULL or None. */
void *mpy_output(mpy_call *call, PyObject *out, int type, const char *shape);

/* Adds any object to the results, stealing the reference. NULL means that creating it failed. */
void mpy_result(mpy_call *call, PyObject *result);

size_t mpy_size(const mpy_call *call, char axis);
void mpy_set_size(mpy_call *call, char axis, size_t size);
/* Sets the size of a letter that is new, and otherwise requires it to agree. Returns false on failure. */
bool mpy_match_size(mpy_call *call, const char *name, char axis, size_t size);

/* These three raise ValueError if their condition is false, and return false if the call has failed. */
bool mpy_require(mpy_call *call, bool condition, const char *message);
/* Requires every index to be in [low, end). */
bool mpy_check_indices(mpy_call *call, const char *name, const int32_t *indices, size_t count, int32_t low,
                       size_t end);
/* Requires the `count` offsets to run from 0 to `total` without decreasing, as in a CSR matrix. */
bool mpy_check_starts(mpy_call *call, const char *name, const int32_t *starts, size_t count, size_t total);

/* Fills call->runtime and releases the GIL, unless the call has failed. Ctrl-C interrupts that runtime. */
bool mpy_enter(mpy_call *call, PyObject *module);
/* Reacquires the GIL, and then calls mpy_check. */
bool mpy_leave(mpy_call *call, mp_status status);
/* Raises any exception that `status` and call->error describe. Returns false if the call has failed. */
bool mpy_check(mpy_call *call, mp_status status);

/* Ends the call. Returns NULL if it failed, or else None, the one result, or a tuple of them all. */
PyObject *mpy_finish(mpy_call *call);

#endif
