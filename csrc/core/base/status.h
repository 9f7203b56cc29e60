/* How the core reports failure. */
#ifndef MP_STATUS_H
#define MP_STATUS_H

#include <stddef.h>

typedef enum {
    MP_OK,
    MP_NO_MEMORY,
    MP_INTERRUPTED,
    MP_BAD_FORMAT, /* becomes morphpose.FormatError */
    MP_OVER_LIMIT, /* becomes morphpose.LimitError */
    MP_NO_GRAPHICS /* becomes morphpose.GraphicsError */
} mp_status;

/* Why and where a call failed. The caller owns it, and zeroes it before the call. */
typedef struct {
    size_t line;     /* counted from 1, or 0 if the error has no line */
    size_t offset;   /* the byte offset in binary input plus 1, or 0 if the error has none */
    char cause[256]; /* the message in UTF-8, possibly truncated */
} mp_error;

/* Writes the cause and returns `status`, for `return mp_fail(error, MP_BAD_FORMAT, "...")`. */
mp_status mp_fail(mp_error *error, mp_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Like mp_fail, for an error at a byte offset in binary input. */
mp_status mp_fail_at(mp_error *error, size_t offset, mp_status status, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
