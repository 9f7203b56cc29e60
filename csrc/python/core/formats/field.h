/* Reading a Field's members from C. Each failure raises FormatError, with the path. */
#ifndef MPY_FIELD_H
#define MPY_FIELD_H

#include "python/common/api.h"

#include <stdbool.h>

/* Raises TypeError unless it is one. */
bool mpy_check_field(PyObject *object);

/* A member that is a count. With a `fallback` below 0, it must be there. Returns -1 on failure, and does
 * nothing if an exception is already set, so that one check serves several calls. */
long long mpy_field_whole(PyObject *field, const char *name, long long fallback);

/* Returns NULL. The format is PyUnicode_FromFormat's. */
PyObject *mpy_refuse(PyObject *field, const char *format, ...);

#endif
