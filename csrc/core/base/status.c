#include "core/base/status.h"

#include <stdarg.h>
#include <stdio.h>

mp_status mp_fail(mp_error *error, mp_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->cause, sizeof error->cause, format, arguments);
    va_end(arguments);
    return status;
}

mp_status mp_fail_at(mp_error *error, size_t offset, mp_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->cause, sizeof error->cause, format, arguments);
    va_end(arguments);
    error->line = 0;
    error->offset = offset + 1;
    return status;
}
