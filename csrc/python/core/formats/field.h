/* Reading a Field's members from C. Each failure raises FormatError, with the path. */
#ifndef MPY_FIELD_H
#define MPY_FIELD_H

#include "python/common/api.h"

#include <stdbool.h>

/* Returns whether `object` is a Field, and raises TypeError if not. */
bool mpy_check_field(PyObject *object);

/* Reads a member that is a non-negative integer. A missing member gives `fallback`, or is an error if that is
 * negative. Returns -1 on failure, or if an exception is already set, so one check serves several calls. */
long long mpy_field_whole(PyObject *field, const char *name, long long fallback);

/* Whether a member is present and not null. It is false on failure too. */
bool mpy_field_has(PyObject *field, const char *name);

/* A new reference to the one of `fields` whose index a member holds, or NULL on failure. */
PyObject *mpy_field_link(PyObject *field, const char *name, PyObject *fields);

/* Raises FormatError about `field`, and returns NULL. The format is that of PyUnicode_FromFormat. */
PyObject *mpy_refuse(PyObject *field, const char *format, ...);

#endif
